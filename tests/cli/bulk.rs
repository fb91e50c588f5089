//! JSON of many small parts. tests/bench/bulk.py measures each way in, at full size.

use crate::support::*;

/// As values, these would take the supervisor 100 MB more.
const ROWS: usize = 200_000;

/// A debug build at rest takes about half of this.
#[cfg(target_os = "linux")]
const MOST_KIB: u64 = 100 << 10;

const SECRET: &str = "hunter2-hunter2";

fn rows_ending_in(last: &str, count: usize) -> String {
    format!(r#"[{}"{last}"]"#, r#"{"a":1},"#.repeat(count))
}

#[cfg(target_os = "linux")]
fn peak_kib(pid: u64) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let (_, rest) = status.split_once("VmHWM:").unwrap();

    rest.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn bulky_events_are_stored_whole_and_masked_in_little_memory() {
    let mut home = Home::with("");
    home.set("API_KEY", SECRET);
    home.ok("up");

    let starts = [
        r#""type":"step","tool":"query","output""#,
        r#""type":"result","ok":true,"output""#,
        r#""type":"rows","rows""#,
    ];
    for start in starts {
        let line = format!("{{{start}:{}}}", rows_ending_in(SECRET, ROWS));

        assert_eq!(home.emit("a", line).code, 0);
    }

    let log = home.ok("events");
    for start in starts {
        let stored = format!("{start}:{}}}\n", rows_ending_in("[masked]", ROWS));

        assert!(log.contains(&stored), "{start}");
    }

    #[cfg(target_os = "linux")]
    {
        let peak = peak_kib(home.supervisor());
        assert!(peak < MOST_KIB, "{peak} KiB");
    }
}

#[test]
fn a_bulky_pause_is_judged_shown_and_edited_whole() {
    let input = |last: &str| rows_ending_in(&format!("{last} {SECRET}"), 5_000);
    let pause = format!(
        r#"{{"type":"pause","resume_token":1,"input":{}}}"#,
        input("rm -rf /")
    );

    let mut home = Home::with("[agents.a]\ncommand = 'cat pause; head -n 1 > answer'");
    home.set("API_KEY", SECRET);
    home.write("pause", pause + "\n");
    home.ok("up");

    let status = home.wait("/pauses/0/state", "open");
    let shown = &status["pauses"][0];
    assert_eq!(shown["input"][5_000], "rm -rf / [masked]");
    assert_eq!(shown["risky"], true);

    let mut edit = shown["input"].clone();
    edit[4_000]["a"] = 2.into();
    home.ok(&format!("resume 1 --input '{edit}'"));

    edit[5_000] = format!("rm -rf / {SECRET}").into();
    let answer: Value = serde_json::from_str(&home.lines("answer", 1)[0]).unwrap();
    assert_eq!(answer["input"], edit);
}

#[test]
fn bulky_files_are_counted_to_their_ends() {
    let open = r#"{"title":"t","done":false},"#.repeat(20_000);
    let tasks = format!(r#"{{"tasks":[{open}{{"title":"last","done":true}}]}}"#);

    let home = Home::with(
        "[agents.a.metrics]\nrows = { file = 'tasks.json', pointer = '/tasks' }\n\
         [agents.b]\ntasks = 'tasks.json'",
    );
    home.write("tasks.json", tasks);
    home.ok("up");

    home.wait("/metrics/0/value", 20_001);
    home.wait("/metrics/1/value", 1);
    home.wait("/metrics/1/goal", 20_001);
}
