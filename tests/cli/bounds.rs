//! Input just under, at and over the bounds in docs/limits.md. Whatever is accepted can be shown.

use std::fs;

use crate::support::*;

const MIB: usize = 1 << 20;

/// A bound that one agent's lines can reach.
struct Bound {
    /// Its row in docs/limits.md begins so.
    documented: &'static str,
    figure: usize,
    /// Returns lines that come to this figure.
    lines: fn(usize) -> String,
    /// Returns what `status --json` has, blanks aside, if all of those were accepted.
    shown: fn(usize) -> String,
}

const NESTING: &str = "| Nesting of JSON | 128 levels |";
const OPEN_PAUSES: &str = "| Open pauses | 250 for each agent; 2,000 and 64 MiB in all |";
const NAMES: &str = "| A name or id; a target or resume token | 512 bytes; 4,096 bytes |";
const PER_AGENT: &str = "| For each agent: metrics; own budgets; units of spend | 200; 50; 20 |";

const BOUNDS: &[Bound] = &[
    Bound {
        documented: NESTING,
        figure: 128,
        lines: |levels| pause_with("input", &nested(levels - 1)),
        shown: |levels| format!("\"input\":{}", nested(levels - 1)),
    },
    Bound {
        documented: NESTING,
        figure: 128,
        lines: |levels| pause_with("context", &nested(levels - 1)),
        shown: |levels| format!("\"context\":{}", nested(levels - 1)),
    },
    Bound {
        documented: NESTING,
        figure: 128,
        lines: |levels| pause_with("resume_token", &nested(levels - 1)),
        shown: |levels| format!("\"resume_token\":{}", nested(levels - 1)),
    },
    Bound {
        documented: NESTING,
        figure: 128,
        lines: |levels| {
            let rows = nested(levels - 1);

            format!(r#"{{"type":"finding","id":"deep{levels}","rows":{rows}}}"#)
        },
        shown: |levels| format!("\"deep{levels}\""),
    },
    Bound {
        documented: "| One pause | 1 MiB of JSON",
        figure: MIB,
        lines: |bytes| pause_with("input", &quoted(bytes - BARE_PAUSE.len())),
        shown: |bytes| quoted(bytes - BARE_PAUSE.len()),
    },
    Bound {
        documented: OPEN_PAUSES,
        figure: 250,
        lines: |count| each(count, |it| pause_with("resume_token", &it.to_string())),
        shown: |count| format!("\"resume_token\":{count},"),
    },
    Bound {
        documented: OPEN_PAUSES,
        figure: 2_000,
        lines: |count| each(count, |it| spread_pause(it, "null")),
        shown: |count| format!("\"resume_token\":{count},"),
    },
    Bound {
        documented: NAMES,
        figure: 512,
        lines: |bytes| format!(r#"{{"type":"metric","value":1,"name":{}}}"#, quoted(bytes)),
        shown: quoted,
    },
    Bound {
        documented: NAMES,
        figure: 512,
        lines: |bytes| format!(r#"{{"type":"heartbeat","agent":{}}}"#, quoted(bytes)),
        shown: quoted,
    },
    Bound {
        documented: NAMES,
        figure: 512,
        lines: |bytes| format!(r#"{{"type":"finding","id":{}}}"#, quoted(bytes)),
        shown: quoted,
    },
    Bound {
        documented: NAMES,
        figure: 4_096,
        lines: |bytes| format!(r#"{{"type":"finding","id":1,"target":{}}}"#, quoted(bytes)),
        shown: quoted,
    },
    Bound {
        documented: NAMES,
        figure: 4_096,
        lines: |bytes| pause_with("resume_token", &quoted(bytes)),
        shown: quoted,
    },
    Bound {
        documented: PER_AGENT,
        figure: 200,
        lines: |count| named(count, r#""type":"metric","value":1,"name""#),
        shown: |count| format!("\"n{count}\""),
    },
    Bound {
        documented: PER_AGENT,
        figure: 50,
        lines: |count| named(count, r#""type":"budget","limit":1,"name""#),
        shown: |count| format!("\"n{count}\""),
    },
    Bound {
        documented: PER_AGENT,
        figure: 20,
        lines: |count| named(count, r#""type":"spend","amount":1,"unit""#),
        shown: |count| format!("\"n{count}\""),
    },
];

/// What counts toward the size of a [`pause_with`] an empty string as its input.
const BARE_PAUSE: &str = r#"{"resume_token":0,"message":"Proceed?","input":""}"#;

fn pause_with(field: &str, json: &str) -> String {
    format!(r#"{{"type":"pause","resume_token":0,"message":"Proceed?","{field}":{json}}}"#)
}

/// Returns a pause of one of ten agents. Without its type and agent, it is as long as a [`BARE_PAUSE`] with this token.
fn spread_pause(token: usize, input: &str) -> String {
    let agent = token % 10;

    format!(
        r#"{{"type":"pause","agent":"a{agent}","resume_token":{token},"message":"Proceed?","input":{input}}}"#
    )
}

fn nested(levels: usize) -> String {
    format!("{}7{}", "[".repeat(levels), "]".repeat(levels))
}

fn quoted(bytes: usize) -> String {
    format!("\"{}\"", "x".repeat(bytes))
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn named(count: usize, fields: &str) -> String {
    each(count, |number| format!("{{{fields}:\"n{number}\"}}"))
}

/// Returns what a command prints, without its blanks. It may be too deep for serde_json.
fn printed(home: &Home, args: &str) -> String {
    home.ok(args).split_whitespace().collect()
}

#[track_caller]
fn assert_every_view_has(home: &Home, json: &str) {
    let status = printed(home, "status --json");

    assert!(status.contains(json), "no {json:.80} in {status:.2000}");
    home.ok("status");
    home.ok("pauses");
}

#[test]
fn the_docs_have_each_figure() {
    let docs = fs::read_to_string(repository("docs/limits.md")).unwrap();

    for bound in BOUNDS {
        assert!(docs.contains(bound.documented), "{}", bound.documented);
    }
}

#[test]
fn what_is_within_a_bound_shows_everywhere_and_after_a_restart() {
    for bound in BOUNDS {
        for figure in [bound.figure - 1, bound.figure] {
            let home = Home::up("");
            let lines = (bound.lines)(figure);
            let shown = (bound.shown)(figure);

            let ran = home.emit("watched", format!("{{\"type\":\"heartbeat\"}}\n{lines}"));
            assert_eq!(ran.code, 0, "{} at {figure}: {ran:?}", bound.documented);

            assert_every_view_has(&home, &shown);

            let console = Terminal::open(&home, "", 120, 40);
            console.shows("watched");
            if lines.contains("Proceed?") {
                console.shows("Proceed?");
            }
            drop(console);

            home.ok("down");
            assert_every_view_has(&home, &shown);

            home.ok("up");
            assert_every_view_has(&home, &shown);
        }
    }
}

#[test]
fn what_is_over_a_bound_is_counted_and_harms_nothing() {
    for bound in BOUNDS {
        let home = Home::up("");
        let over = bound.figure + 1;

        home.emit("watched", (bound.lines)(over));

        let status = printed(&home, "status --json");
        assert!(
            !status.contains(&(bound.shown)(over)),
            "{}",
            bound.documented
        );
        assert!(
            status.contains("\"skipped\":1"),
            "{}: {status:.2000}",
            bound.documented
        );
    }
}

#[test]
fn a_line_of_max_frame_is_read_and_a_longer_one_is_skipped() {
    let lines = each(3, |number| {
        let line = format!(r#"{{"type":"metric","value":1,"name":"n{number}""#);
        let length = (64 << 10) - 2 + number;

        format!("{line}{}}}", " ".repeat(length - line.len() - 1))
    });

    let home = Home::with("[agents.a]\nfile = 'lines'\nmax_frame = '64KiB'");
    home.write("lines", lines);
    home.ok("up");

    let status = home.wait("/agents/0/skipped", 1);
    let metrics = status["metrics"].as_array().unwrap();
    let names: Vec<&Value> = metrics.iter().map(|metric| &metric["name"]).collect();

    assert_eq!(names, ["n1", "n2"]);
}

#[test]
fn a_pause_of_any_depth_takes_an_edit_as_deep_and_is_replayed() {
    for levels in [124, 127] {
        let script = format!(
            "echo '{}'; head -n 1 > answer; read never",
            pause_with("input", &nested(levels))
        );
        let home = Home::agent(&script, "");
        until("it has paused", || home.ok("pauses").contains("Proceed?"));

        let edit = nested(levels).replace('7', "8");
        home.ok(&format!("resume 1 --input '{edit}'"));

        let answer = format!(r#"{{"type":"resume","resume_token":0,"input":{edit}}}"#);
        assert_eq!(home.lines("answer", 1), [answer]);

        home.ok("down");
        home.write("log", home.ok("events"));

        let replayed = printed(&home, "replay log --json");
        assert!(replayed.contains(&nested(levels)), "{replayed}");
        assert!(replayed.contains("\"decision\":\"resume\""), "{replayed}");
    }
}

#[test]
fn open_pauses_fill_their_64_mib_and_are_all_listed_after_a_restart() {
    // Tokens from 10 on are one digit longer than that of a bare pause.
    let input = quoted(MIB - BARE_PAUSE.len() - 1);
    let home = Home::up("");

    home.emit("a", each(64, |it| spread_pause(it + 9, &input)));
    home.emit("a", spread_pause(99, "null"));

    home.ok("down");
    home.ok("up");

    let status = home.json("status");
    let pauses = status["pauses"].as_array().unwrap();
    let agents = status["agents"].as_array().unwrap().iter();
    let skipped: u64 = agents.filter_map(|agent| agent["skipped"].as_u64()).sum();

    assert_eq!(pauses.len(), 64);
    assert_eq!(pauses[63]["input"].to_string(), input);
    assert_eq!(skipped, 1);

    Terminal::open(&home, "", 120, 40).shows("Proceed?");
}
