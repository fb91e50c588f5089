//! Every request.

use std::collections::BTreeMap;

use serde_json::json;

use super::goldens::goldens;
use crate::api::{
    Anchor, AskRequest, AttachRequest, Emission, ExecReport, ExecStart, FindingOrder, Query,
    Request, RuleRequest, RunRequest, Seek, TailQuery, UnsentLine, UpRequest, WatchRequest,
};
use crate::model::{
    Amount, Answer, Decision, Environment, MidTurn, Operation, PauseId, Period, Protocol, Question,
    RuleSubject, RuleTerms, RunId, ToolAction, ToolCall, Verb, WarningTopic, Watch, WatchOptions,
    WrappedEnd, WrappedProcess,
};
use crate::testing::golden::Goldens;
use crate::testing::samples::{self, at};

#[test]
fn every_request_keeps_its_encoding() {
    let mut goldens = goldens("requests");

    check_the_supervisors_requests(&mut goldens);
    check_requests_that_add_agents(&mut goldens);
    check_requests_about_sessions(&mut goldens);
    check_rule_requests(&mut goldens);
    check_requests_from_agents(&mut goldens);
    check_reports_of_exec(&mut goldens);
    check_requests_that_read(&mut goldens);
    check_requests_that_follow(&mut goldens);

    goldens.check_every_variant_of::<Request>();
    goldens.finish();
}

#[test]
fn every_verb_keeps_its_encoding() {
    let mut goldens = goldens("verbs");

    goldens.check("start", Verb::Start);
    goldens.check("start_afresh", Verb::StartAfresh);
    goldens.check("stop", Verb::Stop);
    goldens.check("interrupt", Verb::Interrupt);
    goldens.check("hold", Verb::Hold);
    goldens.check("release", Verb::Release);
    goldens.check("tick", Verb::Tick);
    goldens.check("forget", Verb::Forget);
    goldens.check("say", Verb::Say("Go on.".into()));
    goldens.check("retry", Verb::Retry("lesson-2".into()));
    goldens.check("dismiss", Verb::Dismiss("lesson-2".into()));

    goldens.check_every_variant_of::<Verb>();
    goldens.finish();
}

#[test]
fn every_operation_keeps_its_encoding() {
    let mut goldens = goldens("operations");
    let answering = |answer| Operation::Answer {
        pause: "12".into(),
        answer,
    };
    let edit = Answer {
        decision: Decision::Resume,
        note: Some("Only the cache.".into()),
        option: Some("once".into()),
        options: Vec::new(),
        input: Some(json!({"command": "rm -r build/cache"})),
    };

    goldens.check("answer", answering(edit));
    goldens.check("answer/bare", answering(Answer::plain(Decision::Cancel)));
    goldens.check("agent", hold());

    goldens.check_every_variant_of::<Operation>();
    goldens.finish();
}

#[test]
fn every_period_keeps_its_encoding() {
    let mut goldens = goldens("periods");

    goldens.check("today", Period::Today);
    goldens.check("day", Period::Day("2026-05-01".parse().unwrap()));
    goldens.check("between", Period::Between(at("01:00:00"), at("09:30:00")));

    goldens.check_every_variant_of::<Period>();
    goldens.finish();
}

#[test]
fn every_control_of_a_replay_keeps_its_encoding() {
    let mut goldens = goldens("seeks");

    goldens.check("toggle", Seek::Toggle);
    goldens.check("step", Seek::Step);
    goldens.check("faster", Seek::Faster);
    goldens.check("slower", Seek::Slower);
    goldens.check("next_moment", Seek::NextMoment);
    goldens.check("rewind", Seek::Rewind);

    goldens.check_every_variant_of::<Seek>();
    goldens.finish();
}

fn env() -> Environment {
    Environment::from([("HOME".into(), "/home/ada".into())])
}

fn hold() -> Operation {
    Operation::Agent {
        agent: "tutor".into(),
        verb: Verb::Hold,
    }
}

fn check_the_supervisors_requests(goldens: &mut Goldens) {
    goldens.check("down", Request::Down);
    goldens.check("speak", Request::Speak(2));
    goldens.check("learn", Request::Learn(env()));
    goldens.check("reload", Request::Reload(Some("dogwatch.toml".into())));
    goldens.check("reload/bare", Request::Reload(None));
    goldens.check("has_warning", Request::HasWarning(WarningTopic::Fleet));

    let up = Request::Up(UpRequest {
        config: Some("dogwatch.toml".into()),
        env: env(),
        refresh: true,
    });
    goldens.check("up", up);

    let operate = Request::Operate {
        operation: hold(),
        via: "cli".into(),
    };
    goldens.check("operate", operate);

    let warn = Request::Warn {
        topic: WarningTopic::Prometheus,
        text: Some("the disk is full".into()),
    };
    goldens.check("warn", warn);

    let bookmark = Request::Bookmark {
        name: "fleet".into(),
        value: "1024".into(),
    };
    goldens.check("bookmark", bookmark);
}

fn check_requests_about_sessions(goldens: &mut Goldens) {
    let folders = [("HOME".into(), "/home/ada".into())];
    goldens.check("discover", Request::Discover(Some(folders.into())));
    goldens.check("discover/off", Request::Discover(None));
    goldens.check("listed_sessions", Request::ListedSessions);

    let lend = Request::Lend {
        agent: "coder".into(),
        env: env(),
    };
    goldens.check("lend", lend);

    let attach = AttachRequest {
        agent: "coder".into(),
        mid_turn: MidTurn::Interrupt,
        via: "ada".into(),
    };
    goldens.check("attach", Request::Attach(attach));
}

fn check_requests_that_add_agents(goldens: &mut Goldens) {
    let run = RunRequest {
        name: Some("coder".into()),
        protocol: Protocol::CodexExec,
        prompt: Some("Fix the tests.".into()),
        command: vec!["codex".into(), "exec".into()],
        url: Some("https://agent.test/run".into()),
        cwd: "/srv/shop".into(),
        env: env(),
        wait: true,
        jq: None,
        timeout: None,
        prompt_file: None,
        until: None,
        budget: None,
        session: None,
    };
    goldens.check("run", Request::Run(Box::new(run.clone())));

    let night = RunRequest {
        prompt_file: Some("/srv/shop/PROMPT.md".into()),
        until: Some("make test".into()),
        budget: Some(Amount::whole(20)),
        session: Some("0199".into()),
        ..run.clone()
    };
    goldens.check("run/night", Request::Run(Box::new(night)));

    let timed = RunRequest {
        timeout: Some(std::time::Duration::from_secs(600)),
        ..run
    };
    goldens.check("run/timeout", Request::Run(Box::new(timed)));
    goldens.check("abandon", Request::Abandon);

    let watch = Request::Watch(Box::new(WatchRequest {
        name: "tutor".into(),
        is_named: true,
        watch: Watch {
            source: "wss://agent.test/events".into(),
            protocol: Protocol::Native,
            headers: vec![("X-Team".into(), "edu".into())],
            options: WatchOptions::default(),
        },
        env: env(),
    }));
    goldens.check("watch", watch);
}

fn check_reports_of_exec(goldens: &mut Goldens) {
    let began = ExecReport::Began(ExecStart {
        agent: "tutor".into(),
        cwd: "/srv/edu".into(),
        process: Some(WrappedProcess {
            pid: 4243,
            relay_pid: 4242,
            has_unseen_output: false,
        }),
    });
    goldens.check("exec", Request::Exec(began));

    let wrote = ExecReport::Wrote {
        stdout: "1 of 57\n".into(),
        stderr: String::new(),
    };
    goldens.check("exec/wrote", Request::Exec(wrote));

    let ended = ExecReport::Ended(WrappedEnd::Code(3));
    goldens.check("exec/ended", Request::Exec(ended));
}

fn check_requests_from_agents(goldens: &mut Goldens) {
    let ask = |question, tool_call| {
        Request::Ask(AskRequest {
            key: "k1".into(),
            agent: "tutor".into(),
            question: Box::new(question),
            tool_call,
            option_aliases: BTreeMap::new(),
            again: true,
            confirms_delivery: false,
        })
    };
    let call = ToolCall::new(
        "Bash",
        Some("/srv/shop"),
        ToolAction::Run {
            command: "rm -r build".into(),
        },
    );
    goldens.check("ask", ask(samples::question(), Some(Box::new(call))));
    goldens.check("ask/bare", ask(Question::default(), None));

    let from_hook = Request::Ask(AskRequest {
        key: "k1".into(),
        agent: "claude-shop".into(),
        question: Box::default(),
        tool_call: None,
        option_aliases: [("allow".into(), "allow edits".into())].into(),
        again: false,
        confirms_delivery: true,
    });
    goldens.check("ask/hook", from_hook);
    goldens.check(
        "confirm_delivery",
        Request::ConfirmDelivery(PauseId::new(7)),
    );

    let emission = Emission {
        id: "e1".into(),
        agent: "tutor".into(),
        lines: vec![r#"{"type":"heartbeat"}"#.into()],
        skipped: vec![UnsentLine {
            why: "not UTF-8".into(),
            start: "caf\u{fffd}".into(),
        }],
    };
    goldens.check("emit", Request::Emit(emission));
    goldens.check("unspool", Request::Unspool);
    goldens.check("preview_changes", Request::PreviewChanges("tutor".into()));
}

fn check_requests_that_read(goldens: &mut Goldens) {
    goldens.check("snapshot", Request::Snapshot);
    goldens.check("summary", Request::Summary);
    goldens.check("pending_pauses", Request::PendingPauses("tutor".into()));
    goldens.check("report", Request::Report(Period::Today));

    let snapshot = Request::SnapshotForFleet { host: "oak".into() };
    goldens.check("snapshot_for_fleet", snapshot);

    let summary = Request::SummaryForFleet { host: "oak".into() };
    goldens.check("summary_for_fleet", summary);

    let tail = TailQuery {
        agent: "tutor".into(),
        run: Some(RunId::new(31)),
        lines: 200,
        after: Some(4096),
    };
    goldens.check("tail", Request::Tail(tail));
}

fn check_requests_that_follow(goldens: &mut Goldens) {
    let anchor = |id: &str, index| Anchor {
        id: Some(id.into()),
        index,
    };
    let query = Query {
        serial: 5,
        reach: 20,
        agent: anchor("tutor", 1),
        agent_filter: "tut".into(),
        pause: anchor("12", 2),
        finding: anchor("lesson-2", 3),
        finding_filter: "failed".into(),
        finding_order: FindingOrder::Attempts,
        deep: true,
        ..Query::default()
    };

    goldens.check("follow_view", Request::FollowView(query));
    goldens.check("follow_view/bare", Request::FollowView(Query::default()));
    goldens.check("follow_tail", Request::FollowTail(TailQuery::default()));
    goldens.check("seek", Request::Seek(Seek::Toggle));
}

fn check_rule_requests(goldens: &mut Goldens) {
    let subject = RuleSubject::Edit("src/**".into());
    let add = RuleRequest::Add {
        rules: vec![RuleTerms::new(
            Decision::Resume,
            subject,
            vec!["coder".into()],
            None,
        )],
        via: "ada (cli)".into(),
    };
    let remove = RuleRequest::Remove {
        id: "3".into(),
        via: "ada (cli)".into(),
    };

    goldens.check("rules/list", Request::Rules(RuleRequest::List));
    goldens.check("rules/take_new", Request::Rules(RuleRequest::TakeNew));
    goldens.check("rules/add", Request::Rules(add));
    goldens.check("rules/remove", Request::Rules(remove));
}
