//! Notices and reports on their way to a service, which a mock stands in for.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use crate::support::*;

const OK: &str = "200 OK";

/// A request that waits for its reply.
struct Call {
    /// Its first line and its headers, in lower case.
    head: String,
    body: Value,
    stream: TcpStream,
}

impl Call {
    fn next(service: &TcpListener) -> Self {
        let (request, stream) = request(service);
        let (head, body) = request.split_at(request.find('{').unwrap_or(request.len()));

        Self {
            head: head.to_owned(),
            body: body.parse().unwrap_or_default(),
            stream,
        }
    }

    /// Replies with a status, which further headers may follow.
    fn reply(&mut self, status: &str, body: &str) {
        let length = body.len();
        let reply = format!("HTTP/1.1 {status}\r\ncontent-length: {length}\r\n\r\n{body}");

        self.stream.write_all(reply.as_bytes()).unwrap();
    }
}

fn accept(service: &TcpListener) -> Call {
    let mut call = Call::next(service);
    call.reply(OK, "");

    call
}

fn config(address: &str, format: &str) -> String {
    format!("[notify]\nurl = 'http://{address}/hook/Xk29fjw83hd'\nformat = '{format}'\n")
}

fn raise(home: &Home, message: &str) {
    let pause = json!({"type": "pause", "resume_token": message.len(), "message": message});

    home.emit("a", pause.to_string());
}

#[test]
fn a_refused_notice_is_sent_again_when_the_service_says_and_its_url_stays_secret() {
    for (status, body) in [
        (
            "429 Too Many Requests\r\nretry-after: 2",
            "no /hook/Xk29fjw83hd",
        ),
        ("429 Too Many Requests", r#"{"retry_after": 2.1}"#),
    ] {
        let (service, address) = listen();
        let home = Home::up(&config(&address, "discord"));
        raise(&home, "go?");

        let mut refused = Call::next(&service);
        let refused_at = Instant::now();
        refused.reply(status, body);

        let mut again = Call::next(&service);
        assert!(refused_at.elapsed() >= Duration::from_secs(2), "{status}");
        assert_eq!(again.body, refused.body);

        let seen = home.ok("status") + &home.ok("events");
        assert!(seen.contains("[notify] failed: HTTP 429"), "{seen}");
        assert!(!seen.contains("Xk29fjw83hd"), "{seen}");

        again.reply("204 No Content", "");
        home.wait("/warnings", json!([]));
    }
}

#[test]
fn a_login_that_is_echoed_as_it_was_sent_stays_secret() {
    let encoded = "dTpwdzByZHB3MHJk";
    let (service, address) = listen();
    let home = Home::up(&config(&format!("u:pw0rdpw0rd@{address}"), "slack"));
    raise(&home, "go?");

    Call::next(&service).reply("401 Unauthorized", &format!("bad login {encoded} given"));
    home.wait_until_it_contains("/warnings/0", "bad login");

    let seen = home.ok("status") + &home.ok("events");
    assert!(!seen.contains(encoded), "{seen}");
}

#[test]
fn an_echoed_login_of_a_check_stays_secret() {
    let encoded = "dTpwdzByZHB3MHJk";
    let (service, address) = listen();
    let home = Home::up(&format!(
        "[checks.db]\nurl = 'http://u:pw0rdpw0rd@{address}'"
    ));

    Call::next(&service).reply("401 Unauthorized", &format!("bad login {encoded} given"));
    until("the check has failed", || {
        home.ok("events").contains("bad login")
    });

    let seen = home.ok("events");
    assert!(!seen.contains(encoded), "{seen}");
}

#[test]
fn a_notice_outlives_a_kill_and_is_not_repeated_once_it_has_arrived() {
    let (service, address) = listen();
    let home = Home::up(&config(&address, "json"));
    raise(&home, "first");

    let _unanswered = Call::next(&service);
    home.crash();
    home.ok("up");
    assert_eq!(accept(&service).body["text"], "a is waiting: first");

    home.ok("down");
    home.ok("up");
    raise(&home, "second");
    assert_eq!(accept(&service).body["text"], "a is waiting: second");
}

#[test]
fn a_command_that_fails_is_run_again() {
    let home = Home::up("[notify]\ncommand = 'cat >> tries; test $(wc -l < tries) -ge 2'");

    raise(&home, "go?");

    let tries = home.lines("tries", 2);
    assert_eq!(tries[0], tries[1]);
    home.wait("/warnings", json!([]));
}

#[test]
fn each_service_gets_its_own_shape_within_its_own_limit() {
    let hostile = format!("<!channel> <at user_id=\"all\"> {}", "界😀&".repeat(20_000));

    for (format, target, pointer, most_bytes, start) in [
        (
            "slack",
            "/hook/xk29fjw83hd ",
            "/text",
            12_000,
            "&lt;!channel&gt; &lt;at",
        ),
        (
            "discord",
            "/hook/xk29fjw83hd?wait=true ",
            "/content",
            6_000,
            "\\<!channel>",
        ),
        (
            "feishu",
            "/hook/xk29fjw83hd ",
            "/content/text",
            20_000,
            "<!channel> ＜at",
        ),
        ("ntfy", "/hook/ ", "/message", 4_000, "<!channel> <at"),
    ] {
        let (service, address) = listen();
        let home = Home::up(&config(&address, format));
        raise(&home, &hostile);

        let call = accept(&service);
        let text = call.body.pointer(pointer).unwrap().as_str().unwrap();

        assert!(
            call.head.starts_with(&format!("post {target}")),
            "{}",
            call.head
        );
        assert!(
            text.starts_with(&format!("a is waiting: {start}")),
            "{text}"
        );
        assert!(text.contains("(shortened;"), "{text}");
        assert!(text.len() <= most_bytes, "{format}: {}", text.len());
    }
}

#[test]
fn an_error_inside_a_success_is_a_failure() {
    let (service, address) = listen();
    let home = Home::up(&config(&address, "feishu"));
    raise(&home, "go?");

    Call::next(&service).reply(OK, r#"{"code":11232,"msg":"frequency limited"}"#);
    home.wait_until_it_contains("/warnings/0", "frequency limited");

    Call::next(&service).reply(OK, r#"{"code":0,"msg":"success"}"#);
    home.wait("/warnings", json!([]));
}

#[test]
fn a_report_goes_to_its_url_until_it_arrives() {
    let (service, address) = listen();
    let at = (chrono::Utc::now() + chrono::Duration::hours(12)).format("%H:%M");
    let home = Home::up(&format!(
        "timezone = 'UTC'\n[report]\nat = '{at}'\nurl = 'http://{address}'\nformat = 'slack'\n\
         headers = {{ X-Team = 'night' }}"
    ));

    // A report that was missed while down is written at the next start.
    home.ok("down");
    let missed = "UPDATE meta SET reported_until = '2026-01-01T00:00:00Z'";
    open_store(&home).execute(missed, []).unwrap();
    home.ok("up");

    let mut refused = Call::next(&service);
    refused.reply("503 Service Unavailable", "");
    home.wait_until_it_contains("/warnings/0", "[report] url failed: HTTP 503");

    let accepted = accept(&service);
    assert!(accepted.head.contains("x-team: night"), "{}", accepted.head);
    assert!(
        accepted.body["text"]
            .as_str()
            .unwrap()
            .contains("2026-01-01")
    );
    assert_eq!(accepted.body, refused.body);
    home.wait("/warnings", json!([]));
}

#[test]
fn a_report_url_with_no_time_is_warned_of() {
    let (_service, address) = listen();
    let home = Home::with(&format!("[report]\nurl = 'http://{address}'"));

    for command in ["doctor", "up"] {
        let ran = home
            .spawn(&format!("dogwatch {command} > said 2>&1"))
            .wait();

        assert!(ran.unwrap().success(), "{command}");
        assert!(home.read("said").contains("there is no `at`"), "{command}");
    }
}

#[test]
fn a_listener_goes_on_from_its_cursor_with_only_the_credentials_of_the_notices() {
    let ((service, address), (topic, replies)) = (listen(), listen());
    let home = Home::up(&format!(
        "{}reply_url = 'http://{replies}/taps'\n\
         headers = {{ Authorization = 'Bearer tk_1a2b3c4d5e', Priority = '5' }}",
        config(&address, "ntfy")
    ));
    let mut asker = home.spawn("dogwatch ask go");

    let mut notice = accept(&service).body;
    assert!(
        !notice["message"].to_string().contains("reason:"),
        "{notice}"
    );

    let resume = notice["actions"][0].take();
    assert_eq!(
        resume["headers"],
        json!({"Authorization": "Bearer tk_1a2b3c4d5e"})
    );

    let mut first = Call::next(&topic);
    assert!(
        first.head.starts_with("get /taps/json?since=all "),
        "{}",
        first.head
    );
    assert!(
        first.head.contains("authorization: bearer"),
        "{}",
        first.head
    );
    assert!(!first.head.contains("priority"), "{}", first.head);

    let flood = "x".repeat(200_000);
    let noise = json!({"id": "one", "event": "message", "message": "made-up"});
    first.reply(OK, &format!("{flood}\n{noise}\n"));

    let mut second = Call::next(&topic);
    assert!(second.head.contains("since=one "), "{}", second.head);
    second.reply("400 Bad Request", "");

    let mut third = Call::next(&topic);
    assert!(third.head.contains("since=all "), "{}", third.head);
    let tap = json!({"id": "two", "event": "message", "message": resume["body"]});
    third.reply(OK, &format!("{tap}\n"));

    assert!(asker.wait().unwrap().success());
    assert!(
        accept(&service)
            .head
            .starts_with("delete /hook/xk29fjw83hd/dogwatch-")
    );
}

// `notify --test`

#[test]
fn a_test_notice_shows_the_reply_and_needs_no_supervisor() {
    for (flags, reply, code) in [
        ("", r#"{"code":0,"msg":"success"}"#, 0),
        (
            "--report",
            r#"{"code":19024,"msg":"Key Words Not Found"}"#,
            1,
        ),
    ] {
        let (service, address) = listen();
        let notify = config(&address, "feishu");
        let home = Home::with(&format!("{notify}{}", notify.replace("notify", "report")));

        let mut test = home.spawn(&format!("dogwatch notify --test {flags} 2>&1"));
        Call::next(&service).reply(OK, reply);

        let mut shown = String::new();
        let mut output = BufReader::new(test.stdout.take().unwrap());
        output.read_line(&mut shown).unwrap();

        assert!(shown.contains(reply), "{shown}");
        assert_eq!(test.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn a_test_notice_goes_to_a_command_too() {
    let home = Home::with("[notify]\ncommand = 'cat'");
    assert!(home.ok("notify --test").contains(r#"{"type":"test""#));

    let home = Home::with("[notify]\ncommand = 'echo no pager >&2; exit 3'");
    home.run("notify --test").fails(1, "3 no pager");
    home.run("notify --test --report")
        .fails(2, "no [report] url");

    let home = Home::with("[notify]\ncommand = ['/nope']");
    home.run("notify --test").fails(1, "could not start /nope");
}

#[test]
fn a_mistake_in_where_notices_go_is_refused_with_its_remedy() {
    let ntfy = "[notify]\nformat = 'ntfy'\nurl = 'http://localhost/ask'";

    for (config, saying) in [
        (
            "[notify]\ncommand = 'x'\nformat = 'slack'",
            "only for a `url`",
        ),
        (
            "[report]\ncommand = 'x'\nformat = 'slack'",
            "only for a `url`",
        ),
        (
            "[notify]\nurl = 'http://localhost'\nformat = 'slak'",
            "slack",
        ),
        (
            "[notify]\nurl = 'http://localhost'\nformat = 'ntfy'",
            "an ntfy topic",
        ),
        (
            "[notify]\ncommand = 'x'\nreply_url = 'http://localhost/b'",
            "only ntfy",
        ),
        (
            &format!("{ntfy}\nreply_url = 'http://localhost:80/ask/'"),
            "same topic",
        ),
        (
            &format!("{ntfy}\nreply_url = 'ws://localhost/b'"),
            "http://",
        ),
    ] {
        Home::with(config).run("doctor").fails(2, saying);
    }
}
