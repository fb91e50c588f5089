use std::fs;
use std::path::Path;

use super::LogScan;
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
    ];

    for line in lines {
        assert_eq!(scan(&[line])[0].error, None, "{line}");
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
fn files_that_are_missing_from_one_relative_folder_are_one_error() {
    let missing = |path| error_in(&format!("ERROR No such file: '{path}'")).wording;

    assert_eq!(missing("data/maths.html"), missing("data/music.html"));
    assert_ne!(missing("data/maths.html"), missing("logs/maths.html"));
    assert_ne!(missing("/srv/heal.py"), missing("/srv/sync.py"));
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
