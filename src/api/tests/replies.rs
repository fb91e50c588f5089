//! Every reply. The large ones are empty here, and full in the tests beside this.

use super::goldens::goldens;
use crate::api::{ListedSession, Printout, Reply, Tail, TailQuery, TerminalCommand};
use crate::model::{Answer, Decision, Problem, RunId, TailLine};
use crate::testing::golden::Goldens;
use crate::testing::samples::{self, at};

#[test]
fn every_reply_keeps_its_encoding() {
    let mut goldens = goldens("replies");

    check_replies_in_words(&mut goldens);
    check_replies_about_agents(&mut goldens);
    check_replies_to_attach(&mut goldens);
    check_replies_about_discovery(&mut goldens);
    check_replies_with_data(&mut goldens);

    goldens.check_every_variant_of::<Reply>();
    goldens.finish();
}

fn check_replies_to_attach(goldens: &mut Goldens) {
    goldens.check("in_turn", Reply::InTurn);

    let command = TerminalCommand {
        session: "0199".into(),
        argv: vec!["claude".into(), "--resume".into(), "0199".into()],
        cwd: "/srv/shop".into(),
        env: [("HOME".into(), "/home/ada".into())].into(),
    };
    goldens.check("terminal", Reply::Terminal(Box::new(command)));
}

fn check_replies_about_discovery(goldens: &mut Goldens) {
    goldens.check("discovering", Reply::Discovering(true));

    let listed = ListedSession {
        agent: "claude-shop".into(),
        session: "0199".into(),
        pid: Some(4242),
    };
    goldens.check("listed_sessions", Reply::ListedSessions(vec![listed]));
    goldens.check("rules", Reply::Rules(vec![samples::rule()]));
}

fn check_replies_in_words(goldens: &mut Goldens) {
    let hello = Reply::Hello {
        version: "0.1.0".into(),
        link: 1,
        pid: 4242,
        newest_link: Some(2),
    };
    goldens.check("hello", hello);
    goldens.check("done", Reply::Done("tutor is held".into()));

    let refusal = Problem::new("there is no agent `tuter`");
    let with_help = refusal.clone().with_help("did you mean `tutor`?");
    goldens.check("refused", Reply::Refused(refusal));
    goldens.check("refused/help", Reply::Refused(with_help));

    let mistake = Problem::new("dogwatch.toml:3: unknown key `comand`");
    goldens.check("bad_config", Reply::BadConfig(mistake));
}

fn check_replies_about_agents(goldens: &mut Goldens) {
    let started = Reply::Started {
        agent: "tutor".into(),
    };
    goldens.check("started", started);

    goldens.check("notice", Reply::Notice("tutor waits on pause 7".into()));

    let printout = Printout {
        text: "1 of 57\n".into(),
        left_out: 12,
    };
    goldens.check("printed", Reply::Printed(printout));

    let finished = Reply::Finished {
        agent: "tutor".into(),
        run: RunId::new(31),
        outcome: Box::new(samples::outcome()),
    };
    goldens.check("finished", finished);

    let closed = Reply::Closed {
        pause: Box::new(samples::bare_pause()),
        answer: Some(Answer::plain(Decision::Resume)),
    };
    goldens.check("closed", closed);

    let emitted = Reply::Emitted {
        skipped: vec!["not UTF-8".into()],
    };
    goldens.check("emitted", emitted);
}

fn check_replies_with_data(goldens: &mut Goldens) {
    goldens.check("has_warning", Reply::HasWarning(true));
    goldens.check("snapshot", Reply::Snapshot(Box::default()));
    goldens.check("report", Reply::Report(Box::default()));
    goldens.check("view", Reply::View(Box::default()));

    let line = TailLine {
        at: at("09:29:59.250"),
        source: "review".into(),
        text: "\x1b[31merror\x1b[0m: no such lesson".into(),
        dropped: 3,
    };
    let tail = Tail {
        query: TailQuery::default(),
        lines: vec![line],
        cursor: 4096,
    };
    goldens.check("tail", Reply::Tail(tail));
}
