use std::fs::{self, File, FileTimes};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use super::{LogScan, LogVersion};
use crate::config::{self, Context};
use crate::model::{DatedLine, ErrorLine, Span, Time};
use crate::text::Masker;

fn written_at() -> Time {
    "2026-03-01T12:00:00Z".parse().unwrap()
}

fn scan_in(folder: &Path, config: &str, lines: &[&str]) -> Vec<DatedLine> {
    let path = folder.join("dogwatch.toml");
    let config = config::parse(config, Some(&path), &Context::default()).unwrap();
    let mut masker = Masker::default();
    masker.learn(["hunter2-xxxxx-real"]);

    let mut scan = LogScan::new(folder, &config, &masker, written_at());
    for line in lines {
        scan.add(line);
    }

    scan.finish()
}

fn scan(lines: &[&str]) -> Vec<DatedLine> {
    scan_in(tempfile::tempdir().unwrap().path(), "", lines)
}

#[track_caller]
fn error_in(line: &str) -> ErrorLine {
    let error = scan(&[line]).remove(0).error;

    ErrorLine::clone(&error.unwrap_or_else(|| panic!("no error in: {line}")))
}

#[test]
fn errors_are_known_however_their_logger_writes_them() {
    let lines = [
        "2026-03-01 09:00:00,123 [ERROR] 预算不足：需要 6",
        "ERROR:root:the review broke",
        "2026-03-01 09:00:00 - agent - CRITICAL - out of lessons",
        "2026-03-01 09:00:00,123 [WARNING] stock agent unreachable",
        "2026-03-01 09:00:00,123 [WARNING] 上传失败",
        r#"{"level":"error","msg":"upload broke"}"#,
        r#"{"level":50,"msg":"upload broke"}"#,
        "time=2026-03-01T09:00:00Z level=warn msg=\"sync failed\"",
        "2026/03/01 09:00:00 [error] 12#0: upstream broke",
        "E0301 09:00:00.000001 12 main.go:9] sync broke",
        "\x1b[31mERROR\x1b[0m the sync broke",
        "2026-03-01T09:00:00Z\terror\tsync.go:41\tupload broke",
        "2026-03-01 09:00:00 | error | upload broke",
        "2026-03-01 09:00:00 [error    ] upload broke",
        "2026-03-01 09:00:00 - sync - Error - upload broke",
        "2026-03-01 09:00:00 Error uploading batch 3",
        "2026-03-01 09:00:00 Failed to upload batch 3",
        "heal: python3: can't open file '/srv/gone/heal.py'",
        "health check failed: 401",
        "WARNING the script heal.sh does not exist",
        "WARNING invalid API key",
        "ERROR: 0 rows were written",
        "fatal: not a git repository",
        "KeyError: 'lesson'",
        "requests.exceptions.ConnectionError: host is down",
        "Mar  1 09:00:00 host CRON[12]: /bin/sh: 1: heal: not found",
        "curl: (22) The requested URL returned error: 503",
        "thread 'main' panicked at src/main.rs:4:5:",
        r#"Exception in thread "main" java.lang.IllegalStateException: boom"#,
        "job.rb:3:in `<main>': undefined method `x' for nil (NoMethodError)",
        "PHP Fatal error:  Uncaught boom in /x.php:3",
        "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'axios'",
        "[09:00:00 FTL] Host terminated",
        "2026/03/01 09:00:00 [emerg] 12#12: the port is taken",
        "./run.sh: line 4:  1234 Killed                  python3 agent.py",
        "line 4: 1234 Killed python3 agent.py",
        "curl: (28) Operation timed out",
        "/bin/sh: 1: cd: can't cd to /srv/gone/app",
        "run.sh: line 2: TOKEN: unbound variable",
        "npm error Missing script",
        "FAILED review x exit=1",
        "2026-03-01 09:00:00 ❌ Review failed for gk_pm_01",
        "Mar  1 09:00:00 host tutor ERROR the review broke",
        "[2026-03-01 09:00:00] production.ERROR: the review broke",
        "[2026-03-01 09:00:00,123: ERROR/MainProcess] the review broke",
        r#"{"record":{"level":{"icon":"x","name":"ERROR"},"message":"broke"}}"#,
        r#"{"lv":"ERROR","msg":"upload broke"}"#,
        r#"{"log_level":"error","msg":"upload broke"}"#,
        r#""2026-03-01 09:00:00","ERROR","upload broke""#,
        "[09:00:00] [Server thread/ERROR]: upload broke",
    ];

    for line in lines {
        error_in(line);
    }
}

#[test]
fn lines_that_only_mention_errors_are_none() {
    let lines = [
        "2026-03-01 09:00:00,123 [INFO] 0 errors, and no such file is left",
        "2026-03-01 09:00:00,123 [INFO] fixed the ERROR in app.py",
        r#"{"level":"info","msg":"retried","error":null}"#,
        "2026-03-01 09:00:00,123 [WARNING] the option `fast` is deprecated",
        "app.py:3: DeprecationWarning: utcnow is deprecated",
        "test result: ok. 11 passed; 0 failed",
        "3 failed, 20 passed in 0.4s",
        "Traceback (most recent call last):",
        "    raise ValueError(lesson)",
        "I added error handling to the parser.",
        "summary OK: 12 WARN: 0 ERROR: 0",
        "2026-03-01 09:00:00 Error: None",
        "2026-03-01 09:00:00 error count: 0",
        "uploads failed: 0",
        "12 sent, 0 failed to send",
        "2026-03-01T09:00:00Z\tinfo\tconnection refused is now handled",
        "2026-03-01 09:00:00 [Information] answered an HTTP 401 challenge",
        "GET /favicon.ico 404 Not Found",
        "run.sh: line 3: warning: command substitution: ignored null byte in input",
        "run.sh: line 9:  1234 Terminated              sleep 60",
        "Killed 3 idle workers",
        "a non-fatal error: skipped",
        "Checking for FAILED jobs to retry",
        "NAME PASSED FAILED SKIPPED",
        "GET /api/jobs?status=FAILED",
        "SELECT id FROM jobs WHERE status = 'FAILED'",
        "+ grep -c FAILED out.txt",
        "config: loglevel=error workers=4",
        "  ✓ returns 500 Server Error on crash (3 ms)",
        "  ✓ reports a parse error: bad token (3 ms)",
        "Files that failed:",
        "FAILED tests:",
    ];

    for line in lines {
        assert_eq!(scan(&[line])[0].error, None, "{line}");
    }
}

#[test]
fn a_word_of_the_message_is_no_level() {
    let errors = [
        "KeyError: 'DEBUG'",
        "ValueError: DEBUG is no mode",
        "ValueError: bad settings {'level': 'debug'}",
        r#"{"msg":"fetch of INFO page died","level":"error"}"#,
        r#"msg="level=debug was ignored" level=error"#,
        r#"ERROR bad entry {"level":"info"}"#,
    ];
    let others = [
        r#"{"event":"saw ERROR in page, ignored","level":"info"}"#,
        r#"{"finding":{"severity":"critical"},"level":"info"}"#,
        r#"{"msg":"connection refused is handled","level":"info"}"#,
        r#"msg="saw ERROR in page" level=info"#,
        "checked 12 logs, no ERROR found",
        "scanning for [ERROR] lines",
        "starting with log_level=error",
        r#"::1 - - [01/Mar/2026:09:00:00 +0000] "GET /ERROR HTTP/1.1" 200 3"#,
    ];

    for line in errors {
        error_in(line);
    }
    for line in others {
        assert_eq!(scan(&[line])[0].error, None, "{line}");
    }
}

#[test]
fn a_routine_level_is_believed_wherever_it_stands() {
    let lines = [
        "[09:00:00] [main/DEBUG]: Failed to load optional plugin",
        "[09:00:00] [Server thread/INFO]: Could not find cache",
        r#""2026-03-01 09:00:00","INFO","probe: connection refused, waiting""#,
        "2026-03-01 09:00:00 prod eu worker INFO probe: connection refused",
        "2026-03-01 09:00:00 prod eu worker level=info probe: connection refused",
        "2026-03-01 09:00:00 Daily report job [INFO] last upload failed",
        "DEBUG Traceback (most recent call last):",
        r#"DEBUG   File "job.py", line 9, in <module>"#,
        "DEBUG KeyError: 1",
    ];

    for (line, entry) in lines.iter().zip(scan(&lines)) {
        assert_eq!(entry.error, None, "{line}");
    }
}

#[test]
fn a_summary_is_an_error_only_if_it_counts_one() {
    let errors = [
        "ERROR None",
        "ERROR: none of the files were sent",
        "2026-03-01 09:00:00 - app - ERROR - None",
        "summary WARN=0 ERROR=7",
        "summary WARN: 0 ERROR: 7",
        "FAILED: 0 ERROR: 7",
        "WARNING run finished with 10 failed",
        "WARNING worker 0 failed to start",
    ];
    let others = [
        "run finished, none failed",
        "FAILED jobs: 0",
        "WARNING run finished with 0 failed",
        "WARNING slow run, errors=0",
        "summary OK=12 WARN=3 ERROR=0",
        "PASSED: 9 FAILED: 0 ERROR: 0",
        "✅ 9 passed ❌ 0 failed",
        "PASSED: 12  FAILED: 0  (3.2s)",
        "12 PASSED | 0 FAILED | 1 SKIPPED",
        "[OK: 12] [FAILED: 0]",
        r#"{"counts":{"SUCCEEDED":12,"FAILED":0}}"#,
        "❌ Failed: 0 (0.0%)",
        "❌ Failed tests: 0",
        "❌ Failure rate: 0%",
        "ERROR: none",
        "ERROR: None",
        "ERROR: false",
        "fatal: none",
        "ERROR: 0 total=12",
    ];

    for line in errors {
        error_in(line);
    }
    for line in others {
        assert_eq!(scan(&[line])[0].error, None, "{line}");
    }
}

#[test]
fn the_line_that_ends_a_traceback_is_an_error_whatever_its_class() {
    let endings = [
        "subprocess.TimeoutExpired: Command 'review' timed out after 600 seconds",
        "socket.gaierror: [Errno -2] Name or service not known",
        "app.models.DoesNotExist",
    ];

    for margin in ["", "Mar  1 09:00:00 host tutor[12]: "] {
        for ending in endings {
            let lines = [
                "Traceback (most recent call last):",
                r#"  File "job.py", line 9, in <module>"#,
                "    main()",
                ending,
                "lessons: 12",
            ]
            .map(|line| format!("{margin}{line}"));

            let entries = scan(&lines.each_ref().map(String::as_str));
            let is_error: Vec<bool> = entries.iter().map(|it| it.error.is_some()).collect();

            assert_eq!(is_error, [false, false, false, true, false], "{lines:?}");
        }
    }
}

#[test]
fn errors_that_differ_only_in_numbers_ids_and_dates_are_the_same() {
    let first = "Sat Feb 28 23:59:01 2026 ERROR job 9f3c-dead-41 on gk_pm_01 took 31s（第3次）";
    let second = "Sun Mar  1 00:14:07 2026 ERROR job 77ab-09e1-fe on gk_pm_02 took 2.5s（第4次）";

    assert_eq!(error_in(first).wording, error_in(second).wording);
    assert_ne!(
        error_in("ERROR 上传失败").wording,
        error_in("ERROR 下载失败").wording
    );
    assert_ne!(
        error_in("ERROR upload").wording,
        error_in("ERROR download").wording
    );
}

#[test]
fn files_that_are_missing_from_one_relative_or_absent_folder_are_one_error() {
    let missing = |path| error_in(&format!("ERROR No such file: '{path}'")).wording;

    assert_eq!(missing("data/maths.html"), missing("data/music.html"));
    assert_ne!(missing("data/maths.html"), missing("logs/maths.html"));
    assert_eq!(missing("/srv/gone/heal.py"), missing("/srv/gone/sync.py"));
    assert_ne!(missing("/etc/heal.py"), missing("/etc/sync.py"));
}

#[test]
fn a_missing_path_is_named() {
    let cases = [
        (
            "[WARNING] heal: python3: can't open file '/srv/gone/bridge.py': No such file or directory",
            "/srv/gone/bridge.py",
        ),
        (
            "FileNotFoundError: [Errno 2] No such file or directory: 'my data/a b.html'",
            "my data/a b.html",
        ),
        (
            "bash: line 1: /srv/gone/heal.sh: No such file or directory",
            "/srv/gone/heal.sh",
        ),
        ("/bin/sh: 1: healer: not found", "healer"),
        ("zsh: command not found: healer", "healer"),
        (
            "Error: Cannot find module '/srv/gone/index.js'",
            "/srv/gone/index.js",
        ),
        (
            r#"{"level":"error","msg":"open /srv/gone/x.db: no such file or directory"}"#,
            "/srv/gone/x.db",
        ),
        (
            "ERROR app.jobs: script /srv/gone/x.sh does not exist",
            "/srv/gone/x.sh",
        ),
        (
            r#"{"level":"error","msg":"open /srv/gone/x.yaml: no such file or directory","caller":"worker/main.go:42"}"#,
            "/srv/gone/x.yaml",
        ),
        (
            "ERROR ENOENT: no such file or directory, open 'data/x.json' at lib/read.js",
            "data/x.json",
        ),
        (
            "PHP Fatal error: No such file or directory: 'x.csv' in /srv/gone/x.php",
            "x.csv",
        ),
        ("cat: notes.txt: No such file or directory", "notes.txt"),
        (
            "ERROR could not open config file conf/x.toml",
            "conf/x.toml",
        ),
        ("ERROR 文件不存在：数据/课.html", "数据/课.html"),
        ("/bin/sh: 1: cd: can't cd to /srv/gone/app", "/srv/gone/app"),
    ];

    for (line, path) in cases {
        assert_eq!(error_in(line).missing_path.as_deref(), Some(path), "{line}");
    }
}

#[test]
fn no_path_is_named_that_is_there_or_is_no_file() {
    let lines = [
        "ERROR cannot open /etc/passwd: too many open files",
        "ERROR app.jobs: cannot open /etc/passwd",
        "ERROR GET /api/lessons.json 404 not found",
        "ERROR could not open https://example.com/a.json",
        "ERROR app.worker: [Errno 2] No such file or directory",
        "ERROR app.worker: not found",
        "ERROR No such file or directory worker/main.go:42",
        "scripts/run.sh: line 3: venv: No such file or directory",
        r#"level=error msg="open config: no such file or directory" caller=worker/main.go:42"#,
    ];

    for line in lines {
        assert_eq!(error_in(line).missing_path, None, "{line}");
    }
}

#[test]
fn a_path_that_another_folder_has_is_found_there() {
    let folder = tempfile::tempdir().unwrap();
    let cwd = folder.path().join("srv/jobs/tutor");
    let other = cwd.join("edu");
    fs::create_dir_all(other.join("data")).unwrap();
    fs::write(other.join("data/a.html"), "").unwrap();

    let line = "FileNotFoundError: [Errno 2] No such file or directory: 'data/a.html'";

    for config in ["[agents.other]\ncwd = 'edu'", ""] {
        let entries = scan_in(&cwd, config, &[line]);
        let error = entries[0].error.as_ref().unwrap();

        assert_eq!(error.found_in, Some(other.display().to_string()));
    }

    let of_another_path = "data/a.html: line 3: cd: /srv/gone: No such file or directory";
    let entries = scan_in(&cwd, "", &[of_another_path]);
    assert_eq!(entries[0].error.as_ref().unwrap().found_in, None);
}

#[test]
fn a_placeholder_credential_is_named() {
    let cases = [
        (
            "WARNING unreachable: HTTP 401 with token ab_12...cd34",
            "ab_12...cd34",
        ),
        (
            "ERROR Incorrect API key provided: YOUR_API_KEY.",
            "YOUR_API_KEY",
        ),
        ("ERROR 403 with Authorization: Bearer None", "None"),
        (
            "ERROR unauthorized: GET /v1?access_token=changeme&x=1",
            "changeme",
        ),
        ("health check failed with token=REPLACE_ME", "REPLACE_ME"),
        ("ERROR 401 for auth token <your-token>", "<your-token>"),
        (
            "403 Client Error: Forbidden for url: https://example.com/x?key=YOUR_API_KEY",
            "YOUR_API_KEY",
        ),
        (
            "ERROR 403 for https://example.com/x?q=1&key=YOUR_API_KEY_GOES_HERE",
            "YOUR_API_KEY_GOES_HERE",
        ),
    ];

    for (line, value) in cases {
        assert_eq!(error_in(line).placeholder.as_deref(), Some(value), "{line}");
    }
}

#[test]
fn a_credential_that_is_real_or_hidden_is_no_placeholder() {
    let lines = [
        "ERROR 401 with token 4f9ac1d2",
        "ERROR Incorrect API key provided: sk-ab***********cd",
        "ERROR 401 with token [REDACTED]",
        "ERROR invalid secret token",
        "ERROR 401: token expired...",
        "ERROR the model wrote the token TODO",
        "ERROR 401 with token hunter2-xxxxx-real",
    ];

    for line in lines {
        let error = error_in(line);

        assert_eq!(error.placeholder, None, "{line}");
        assert!(!error.line.contains("hunter2"), "{}", error.line);
    }
}

#[test]
fn a_key_in_the_url_of_an_error_is_masked_and_a_stand_in_is_not() {
    let quoted = |query| error_in(&format!("ERROR 403 for /x?{query}&page=2")).line;

    for name in ["key", "apiKey", "access_token"] {
        assert_eq!(
            quoted(format!("{name}=9f8e7d6c5b4a39281706")),
            format!("ERROR 403 for /x?{name}=[masked]&page=2")
        );
    }
    assert_eq!(
        quoted("token=hush&key=YOUR_API_KEY&password=größe".into()),
        "ERROR 403 for /x?token=[masked]&key=YOUR_API_KEY&password=[masked]&page=2"
    );
}

#[test]
fn a_parameter_that_only_ends_like_a_credential_is_left() {
    let result = "see /x?sortKey=lastModifiedTimestamp";

    assert_eq!(Masker::default().mask(result), result);
}

#[test]
fn only_a_short_log_that_one_run_could_write_is_taken_for_rewritten() {
    let stamped = "2026-03-01 09:00:00 ERROR broke\n2026-03-01 09:15:00 ERROR broke\n";
    let long = "ERROR broke\n".repeat(10_000);
    let written = FileTimes::new().set_modified(UNIX_EPOCH + Duration::from_secs(9));
    let touched = written.set_accessed(UNIX_EPOCH + Duration::from_secs(9));

    let is_rewritten = |text: &str, times: FileTimes| {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(text.as_bytes()).unwrap();
        log.as_file().set_modified(UNIX_EPOCH).unwrap();
        let stored = LogVersion::at(log.path()).unwrap().to_string();

        log.as_file().set_times(times).unwrap();

        let version = LogVersion::parse(&stored).unwrap();
        version.is_rewritten(log.path(), written_at())
    };

    assert!(is_rewritten("ERROR broke\n", written));
    assert!(!is_rewritten("ERROR broke\n", FileTimes::new()));
    assert!(!is_rewritten("ERROR broke\n", touched));
    assert!(!is_rewritten(stamped, written));
    assert!(!is_rewritten(&long, written));
}

#[test]
fn a_log_that_is_replaced_by_a_copy_is_not_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let copy = folder.path().join("copy");

    fs::write(&log, "ERROR broke\n").unwrap();
    File::open(&log).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let version = LogVersion::at(&log).unwrap();

    fs::write(&copy, "ERROR broke\n").unwrap();
    let written = UNIX_EPOCH + Duration::from_secs(9);
    File::open(&copy).unwrap().set_modified(written).unwrap();
    fs::rename(&copy, &log).unwrap();

    assert!(!version.is_rewritten(&log, written_at()));
}

#[test]
fn text_that_is_read_again_has_errors_only_if_it_ends_in_one() {
    let config = config::parse("", None, &Context::default()).unwrap();
    let masker = Masker::default();

    let errors_in = |text: &str| {
        let mut scan = LogScan::new(Path::new("/"), &config, &masker, written_at());
        text.lines().for_each(|line| scan.add(line));
        scan.keep_errors_only_of_a_crash();

        let entries = scan.finish();
        assert_eq!(entries.len(), text.lines().count());

        entries.iter().filter(|it| it.error.is_some()).count()
    };

    assert_eq!(errors_in("start\nERROR broke"), 1);
    assert_eq!(errors_in("Error: x\n  at a\n  at b\n}\nNode.js v20"), 1);
    assert_eq!(errors_in("ERROR hiccup\nok\nok\nok"), 0);
}

#[test]
fn lines_are_dated_back_from_the_last_whatever_their_zone() {
    let lines = [
        "started",
        "2026-03-01 19:00:00,5 INFO one",
        "  and more of it",
        "",
        "[2026-03-01T20:00:00+08:00] two",
    ];

    let ages: Vec<Span> = scan(&lines).iter().map(|it| written_at() - it.at).collect();

    assert_eq!(ages, [1, 1, 1, 0].map(Span::hours));
}

#[test]
fn the_usual_stamps_are_read_across_the_turn_of_a_year() {
    let two_days_apart = [
        ["Dec 30 09:00:00 host a", "Jan  1 09:00:00 host b"],
        ["Tue Dec 30 09:00:00 UTC 2025", "[Thu Jan  1 09:00:00 2026]"],
        [
            "::1 - - [30/Dec/2025:09:00:00 +0000]",
            "01 Jan 2026 09:00:00",
        ],
        [r#"{"time":1767085200000}"#, "ts=1767258000.5 msg=b"],
    ];

    for lines in two_days_apart {
        assert_eq!(
            written_at() - scan(&lines)[0].at,
            Span::days(2),
            "{lines:?}"
        );
    }
}
