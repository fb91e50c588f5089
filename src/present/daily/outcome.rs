//! How an agent's period came out: its verdict, its `until` and its runs.

use super::agent_page::AgentPage;
use super::lists;
use super::told::Told;
use crate::api::{AgentReport, Report, RunCount, UntilReport, UntilTry};
use crate::model::{EndedBy, RunOutcome, UntilState, Verdict, words};
use crate::present::document::{LabelledField, Phrase, TextRole};

pub fn name_and_verdict(page: &AgentPage) -> Phrase {
    let name = Phrase::new(TextRole::Name, &page.name);

    let Some(work) = page.work else {
        return name;
    };
    let Some(verdict) = work.verdict else {
        return name;
    };

    let word = if verdict == Verdict::Done {
        how_it_ended(work)
    } else {
        verdict.to_string()
    };

    name.and_text(" (")
        .and(TextRole::Verdict(verdict), word)
        .and_text(")")
}

/// An agent that was stopped is `done` too, and that must not read as a success.
fn how_it_ended(work: &AgentReport) -> String {
    let last_try = work.until.as_ref().and_then(|until| until.last.as_ref());
    let has_passed = last_try.is_some_and(|last| last.state == UntilState::Holds);

    match &work.why_done {
        _ if has_passed => Verdict::Done.to_string(),
        Some(why) => format!("ended: {why}"),
        None => "ended".to_owned(),
    }
}

pub fn fields(page: &AgentPage, told: &mut Told) -> Vec<LabelledField> {
    let Some(work) = page.work else {
        return Vec::new();
    };
    let mut fields = Vec::new();

    if let Some(until) = &work.until {
        let mut line = until_phrase(until, page.report);

        if let Some(detail) = until
            .last
            .as_ref()
            .and_then(|last| until_detail(last, told))
        {
            line = line.and_text(format!(": it {detail}"));
        }
        fields.push(LabelledField::new("Until", line));
    }

    if !work.runs.is_empty() {
        let endings = work.runs.iter().map(|count| ending_and_why(count, told));
        let line = Phrase::joined(endings, "; ");

        told.add(&line);
        fields.push(LabelledField::new("Runs", line));
    }

    fields
}

/// Says whether `until` passed, failed or was never tried.
pub fn until_phrase(until: &UntilReport, report: &Report) -> Phrase {
    let Some(last) = &until.last else {
        return Phrase::of_text("`until` was never tried");
    };

    let (role, result) = match last.state {
        UntilState::Holds if until.outdated => (TextRole::Text, "passed"),
        UntilState::Holds => (TextRole::Good, "passed"),
        UntilState::Fails => (TextRole::Bad, "failed"),
        UntilState::Broken => (TextRole::Bad, "gave no answer"),
        UntilState::Unproven => (TextRole::Bad, "proved nothing, with a pinned file changed,"),
    };

    let at = report.calendar.clock(last.at, report.until);
    let phrase = Phrase::of_text("`until` ")
        .and(role, result)
        .and_text(format!(" at {at}"));

    if until.outdated {
        phrase.and_text(", before the latest run")
    } else {
        phrase
    }
}

/// Counts all of an agent's runs, and those that did not succeed.
pub fn runs_in_brief(work: &AgentReport) -> Option<Phrase> {
    let total: u64 = work.runs.iter().map(|count| count.count).sum();
    if total == 0 {
        return None;
    }

    let mut phrases = vec![Phrase::of_text(words::count(total, "run"))];
    for count in &work.runs {
        if count.outcome != Some(RunOutcome::Succeeded) {
            phrases.push(ending(count));
        }
    }

    Some(Phrase::joined(phrases, ", "))
}

/// Says how a try that did not pass ended, unless that has been told.
fn until_detail(last: &UntilTry, told: &Told) -> Option<String> {
    if let UntilState::Holds | UntilState::Unproven = last.state {
        return None;
    }
    if told.has(&last.how) && told.has(&last.output) {
        return None;
    }

    if last.output.is_empty() {
        Some(last.how.clone())
    } else {
        Some(format!("{}; output: {}", last.how, last.output))
    }
}

fn ending_and_why(count: &RunCount, told: &Told) -> Phrase {
    let phrase = ending(count);

    match count.why.as_deref().map(lists::remark) {
        Some(why) if !told.has(&why) => {
            let lead = if count.count > 1 { "the last: " } else { "" };

            phrase.and_text(format!(" ({lead}{why})"))
        }
        Some(_) | None => phrase,
    }
}

fn ending(count: &RunCount) -> Phrase {
    let (role, how) = match count.outcome {
        None => (TextRole::Text, "under way"),
        Some(RunOutcome::Succeeded) => (TextRole::Text, "succeeded"),
        Some(RunOutcome::Failed) => (TextRole::Bad, failure(count.ended_by)),
        Some(RunOutcome::Asked) => (TextRole::Bad, "ended with a question"),
        Some(RunOutcome::CutOff) => (TextRole::Bad, "cut off"),
        Some(RunOutcome::Deferred) => (TextRole::Text, "deferred"),
        Some(RunOutcome::Blocked) => (TextRole::Bad, "blocked"),
        Some(RunOutcome::Stopped) => (TextRole::Text, "stopped"),
    };

    Phrase::new(role, format!("{} {how}", count.count))
}

fn failure(ended_by: Option<EndedBy>) -> &'static str {
    match ended_by {
        Some(EndedBy::Timeout) => "timed out",
        Some(EndedBy::OutputLimit) => "printed too much",
        Some(EndedBy::Budget) => "went over budget",
        Some(EndedBy::SpawnError) => "could not start",
        Some(EndedBy::Exit | EndedBy::Linger | EndedBy::Operator | EndedBy::Crash) | None => {
            "failed"
        }
    }
}
