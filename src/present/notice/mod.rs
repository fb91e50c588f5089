//! What `[notify]` and `[report] url` are sent.

mod message;
mod pause_text;

use serde_json::json;

use self::message::NoticeMessage;
use super::pauses;
use crate::config::{NoticeFormat, Program};
use crate::engine::{
    Dispatch, Engine, Launch, Letter, LetterWording, News, Notice, PhoneNotice, Urgency,
};
use crate::model::{PauseId, ReportText, Verdict};
use crate::text;

const TITLE: &str = "dogwatch";

const TEST_TEXT: &str = "This is a test from dogwatch. Nothing needs you.";

/// Gives a messenger's launch what it is to pass on.
pub fn put_into_words(
    launch: &mut Launch,
    dispatch: Dispatch,
    format: NoticeFormat,
    engine: &Engine,
) {
    let letter = match dispatch {
        Dispatch::Notice(notice) => notice_letter(&notice, format, engine),
        Dispatch::Withdrawal(sequence_id) => Letter::NtfyWithdrawal(sequence_id),
        Dispatch::Report(report) => report_letter(&report, format),
    };

    match (letter, &launch.task.program) {
        (Letter::Json(line), Program::Command(_)) => launch.input = Some(line),
        (letter, _) => launch.letter = Some(Box::new(letter)),
    }
}

/// Returns what `notify --test` sends.
pub fn test_letter(format: NoticeFormat) -> Letter {
    let wording = || LetterWording {
        title: TITLE.to_owned(),
        text: TEST_TEXT.to_owned(),
        cut_mark: String::new(),
        footer: String::new(),
        urgency: Urgency::Ordinary,
    };

    letter(format, || json_line("test", TEST_TEXT), wording, None)
}

fn notice_letter(notice: &Notice, format: NoticeFormat, engine: &Engine) -> Letter {
    let json = || NoticeMessage::of(&notice.news, engine).into_json(notice.folded);
    let wording = || notice_wording(notice, engine);

    letter(format, json, wording, notice.on_phone.clone())
}

fn report_letter(report: &ReportText, format: NoticeFormat) -> Letter {
    let wording = || LetterWording {
        title: format!("{TITLE}: the daily report"),
        text: report.plain.trim_end().to_owned(),
        cut_mark: cut_mark("the whole report is under reports/ in the state folder"),
        footer: String::new(),
        urgency: Urgency::Ordinary,
    };

    letter(
        format,
        || json_line("report", &report.markdown),
        wording,
        None,
    )
}

fn letter(
    format: NoticeFormat,
    json: impl FnOnce() -> String,
    wording: impl FnOnce() -> LetterWording,
    on_phone: Option<PhoneNotice>,
) -> Letter {
    match format {
        NoticeFormat::Json => Letter::Json(json()),
        NoticeFormat::Slack => Letter::Slack(wording()),
        NoticeFormat::Discord => Letter::Discord(wording()),
        NoticeFormat::Feishu => Letter::Feishu(wording()),
        NoticeFormat::Ntfy => Letter::Ntfy(wording(), on_phone),
    }
}

/// Returns the JSON of something that is about no one agent.
fn json_line(kind: &str, words: &str) -> String {
    let payload = json!({"type": kind, "agent": null, "text": words});

    format!("{}\n", text::inert_json(&payload.to_string()))
}

fn notice_wording(notice: &Notice, engine: &Engine) -> LetterWording {
    let message = NoticeMessage::of(&notice.news, engine);

    let mut wording = LetterWording {
        title: match &message.agent {
            Some(agent) => format!("{TITLE}: {agent}"),
            None => TITLE.to_owned(),
        },
        text: message::without_terminal_codes(&message.text),
        cut_mark: cut_mark("see `dogwatch status`"),
        footer: String::new(),
        urgency: urgency_of(&notice.news),
    };

    if let News::Pause(id) = notice.news {
        show_pause(&mut wording, id, engine);
    }

    if notice.folded > 0 {
        wording.footer += &format!("\n{}", message::folded_words(notice.folded));
    }

    wording
}

/// Puts all that a pause asks in place of its headline.
fn show_pause(wording: &mut LetterWording, id: PauseId, engine: &Engine) {
    let Some(row) = engine.pauses().get(id) else {
        return;
    };
    let pause = pauses::entry(row, engine);

    wording.text = pause_text::whole(&pause, row.question.tool_call.as_deref());
    wording.cut_mark = cut_mark("read it whole in the console");
    wording.footer = format!("\n\n{}", pause_text::how_to_answer(&pause));
}

fn cut_mark(remedy: &str) -> String {
    format!("…\n(shortened; {remedy})")
}

fn urgency_of(news: &News) -> Urgency {
    let needs_attention = match news {
        News::Pause(_) => true,
        News::Verdict { verdict, .. } => Verdict::needs_attention(*verdict),
        News::YourTurn(_) => false,
        News::Check(check) => check.ok == Some(false),
    };

    if needs_attention {
        Urgency::NeedsAttention
    } else {
        Urgency::Ordinary
    }
}
