//! What each kind of request makes of a redirect.

use std::io::Write;
use std::net::TcpListener;

use crate::support::*;

const STATUSES: [u16; 5] = [301, 302, 303, 307, 308];
const KEEPING_THE_METHOD: [u16; 2] = [307, 308];
const HEADERS: &str = "headers.X-Api-Key = 'k-123456'";
const LOGIN: &str = "me:p%40ss";
const STREAM: &str = "200 OK\r\ncontent-type: text/event-stream";
const PAGE: &str = "200 OK\r\ncontent-type: Text/HTML; charset=utf-8\r\ncontent-length: 0";
const EMPTY: &str = "200 OK\r\ncontent-length: 0";

/// Replies to the next request with this status and headers, and returns the request.
fn reply(listener: &TcpListener, head: &str) -> String {
    let (request, mut stream) = request(listener);
    write!(stream, "HTTP/1.1 {head}\r\n\r\n").unwrap();

    request
}

fn redirect(listener: &TcpListener, status: u16, location: &str) -> String {
    reply(
        listener,
        &format!("{status} Go\r\nlocation: {location}\r\ncontent-length: 0"),
    )
}

fn credentials_in(request: &str) -> Vec<&str> {
    let names = ["x-api-key", "authorization", "referer"].into_iter();

    names.filter(|name| request.contains(name)).collect()
}

fn assert_never_called(listener: &TcpListener) {
    let error = listener.accept().unwrap_err();

    assert_eq!(error.kind(), std::io::ErrorKind::WouldBlock);
}

/// An agent behind an event stream, which is answered by POST.
struct Subscribed {
    home: Home,
    answers: TcpListener,
    events: std::net::TcpStream,
    pauses: usize,
}

impl Subscribed {
    fn new() -> Self {
        let ((source, address), (answers, back)) = (listen(), listen());
        let home = Home::up(&format!(
            "[agents.a]\nurl = 'http://{address}'\nanswer_url = 'http://{LOGIN}@{back}/answer'\n{HEADERS}"
        ));

        let (_head, mut events) = request(&source);
        write!(events, "HTTP/1.1 {STREAM}\r\n\r\n").unwrap();

        Self {
            home,
            answers,
            events,
            pauses: 0,
        }
    }

    /// Opens a pause and resumes it, so that a POST is on its way.
    fn resume_another(&mut self) {
        self.pauses += 1;

        let pause = json!({"type": "pause", "resume_token": self.pauses});
        write!(self.events, "data: {pause}\n\n").unwrap();

        self.wait_for("open");
        self.home.ok(&format!("resume {}", self.pauses));
    }

    /// Waits until the last pause is in this state, and returns its `why`.
    fn wait_for(&self, state: &str) -> String {
        let pause = format!("/pauses/{}", self.pauses - 1);
        let status = self.home.wait(&format!("{pause}/state"), state);

        status.pointer(&pause).unwrap()["why"].to_string()
    }
}

#[test]
fn an_agent_whose_answer_was_lost_is_blocked_until_it_is_heard_again() {
    let mut agent = Subscribed::new();

    agent.resume_another();
    redirect(&agent.answers, 302, "/login");
    assert!(agent.home.wait_for_cause("answer_lost").contains("/login"));
    assert_eq!(agent.home.run("status --check").code, 1);

    write!(
        agent.events,
        "data: {}\n\n",
        json!({"type": "message", "text": "on"})
    )
    .unwrap();
    agent.home.wait("/agents/0/causes", json!([]));
}

#[test]
fn an_answer_that_is_redirected_to_a_login_page_is_lost() {
    let mut agent = Subscribed::new();

    for status in STATUSES {
        agent.resume_another();
        redirect(&agent.answers, status, "/login?next=answer");
        if KEEPING_THE_METHOD.contains(&status) {
            reply(&agent.answers, PAGE);
        }

        let why = agent.wait_for("lost");
        assert!(why.contains(&format!("HTTP {status}")), "{why}");
        assert!(why.contains("/login, "), "{why}");
        assert!(why.contains("check the credentials"), "{why}");
        assert_never_called(&agent.answers);
    }
}

#[test]
fn an_answer_is_never_posted_to_another_origin() {
    let mut agent = Subscribed::new();
    let (other, elsewhere) = listen();

    for status in STATUSES {
        agent.resume_another();
        redirect(
            &agent.answers,
            status,
            &format!("http://{elsewhere}/answer"),
        );

        let why = agent.wait_for("lost");
        assert!(why.contains("another origin"), "{why}");
        assert_never_called(&other);
    }
}

#[test]
fn an_answer_follows_a_trailing_slash_with_its_body_and_credentials() {
    let mut agent = Subscribed::new();

    for status in KEEPING_THE_METHOD {
        agent.resume_another();
        let first = redirect(&agent.answers, status, "/answer/");
        let second = reply(&agent.answers, PAGE);

        assert_eq!(second, first.replace("/answer", "/answer/"));
        assert_eq!(credentials_in(&second), ["x-api-key", "authorization"]);
        agent.wait_for("delivered");
    }
}

#[test]
fn a_say_that_is_redirected_is_told_as_not_sent() {
    let agent = Subscribed::new();

    agent.home.ok("say a hello");
    redirect(&agent.answers, 302, "/login");

    eventually(|| {
        let log = agent.home.ok("events");

        if log.contains("302 Found redirects to") {
            Ok(())
        } else {
            Err(log)
        }
    });
    assert_never_called(&agent.answers);
}

#[test]
fn an_ag_ui_run_that_is_redirected_elsewhere_fails() {
    let ((server, address), (other, elsewhere)) = (listen(), listen());

    for status in STATUSES {
        let home = Home::up(&format!(
            "[agents.a]\nprotocol = 'ag-ui'\nurl = 'http://{address}'\nprompt = 'go'\nbackoff = '1h'\n{HEADERS}"
        ));
        redirect(&server, status, &format!("http://{elsewhere}/"));

        home.wait("/runs/0/ok", false);
        home.wait_until_it_contains("/runs/0/summary", "another origin");
        assert_never_called(&other);
    }
}

#[test]
fn a_notice_that_is_redirected_to_a_login_is_a_failure() {
    let (pager, address) = listen();
    let home = Home::up(&format!("[notify]\nurl = 'http://{address}'\n{HEADERS}"));

    home.emit("a", json!({"type": "pause", "resume_token": 1}).to_string());
    redirect(&pager, 302, "/login");

    home.wait_until_it_contains("/warnings/0", "302 Found redirects to");
}

#[test]
fn an_event_stream_takes_no_credential_to_another_origin_or_back_from_it() {
    for status in STATUSES {
        let ((server, address), (other, elsewhere)) = (listen(), listen());
        let home = Home::up(&format!(
            "[agents.a]\nurl = 'http://{LOGIN}@{address}/events'\n{HEADERS}"
        ));

        redirect(&server, status, "/events/");
        let same = redirect(&server, status, &format!("http://{elsewhere}/"));
        let foreign = redirect(&other, status, &format!("http://{address}/back"));
        let (back, mut stream) = request(&server);

        assert_eq!(credentials_in(&same), ["x-api-key", "authorization"]);
        assert_eq!(credentials_in(&foreign), [""; 0]);
        assert_eq!(credentials_in(&back), [""; 0]);
        assert!(foreign.contains("accept: text/event-stream"), "{foreign}");

        let pause = json!({"type": "pause", "resume_token": 1});
        write!(stream, "HTTP/1.1 {STREAM}\r\n\r\ndata: {pause}\n\n").unwrap();
        home.wait("/pauses/0/state", "open");
    }
}

fn checking(address: &str) -> Home {
    Home::up(&format!(
        "[checks.c]\nurl = 'http://{LOGIN}@{address}/health'\n{HEADERS}"
    ))
}

#[test]
fn a_check_follows_a_redirect_to_another_origin_without_its_credentials() {
    let ((server, address), (other, elsewhere)) = (listen(), listen());

    let home = checking(&address);
    redirect(&server, 301, &format!("http://{elsewhere}/up"));
    assert_eq!(credentials_in(&reply(&other, EMPTY)), [""; 0]);
    home.wait("/checks/0/ok", true);
}

#[test]
fn a_check_that_lacks_its_credentials_at_another_origin_says_so() {
    let ((server, address), (other, elsewhere)) = (listen(), listen());

    let home = checking(&address);
    redirect(&server, 307, &format!("http://{elsewhere}/up"));
    reply(&other, "401 Unauthorized\r\ncontent-length: 0");
    home.wait_until_it_contains("/checks/0/detail", "none of the headers or login");
}

#[test]
fn a_check_that_is_sent_on_to_a_front_page_passes() {
    let (server, address) = listen();

    let home = checking(&address);
    redirect(&server, 302, "/en/");
    reply(&server, PAGE);
    home.wait("/checks/0/ok", true);
}

#[test]
fn a_check_that_goes_round_fails() {
    let (server, address) = listen();

    let home = checking(&address);
    for _ in 0..=10 {
        redirect(&server, 302, "/health");
    }
    home.wait_until_it_contains("/checks/0/detail", "after 10 others");
    home.wait("/checks/0/ok", false);
}

#[test]
fn a_websocket_names_the_redirect_that_it_does_not_follow() {
    let ((server, address), (other, elsewhere)) = (listen(), listen());
    let home = Home::up(&format!("[agents.a]\nurl = 'ws://{address}'\n{HEADERS}"));

    redirect(&server, 302, &format!("http://{elsewhere}/login"));

    let evidence = home.wait_for_cause("unreachable");
    assert!(evidence.contains("/login, and a WebSocket"), "{evidence}");
    assert_never_called(&other);
}
