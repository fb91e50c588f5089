//! An agent's final answers: the latest in full, and of earlier ones only what that does not repeat.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use super::agent_page::AgentPage;
use super::told::Told;
use crate::api::LastWords;
use crate::model::words;
use crate::present::document::{LabelledField, Phrase, TextRole};
use crate::present::report::gist;
use crate::text::plain;

/// Stands for what has been left out of an answer.
const CUT_MARK: &str = "[…]";

/// Of a long answer, so many lines are shown from its start, and from its end.
const FIRST_LINES: usize = 6;
const LAST_LINES: usize = 18;

/// So many earlier answers are quoted, and so many bytes from the start and the end of each.
const EARLIER_ANSWERS: usize = 8;
const EARLIER_START_BYTES: usize = 120;
const EARLIER_END_BYTES: usize = 280;

/// A shorter sentence may be part of another by chance.
const SHORTEST_QUOTE: usize = 16;

pub fn fields(page: &AgentPage, told: &Told) -> Vec<LabelledField> {
    let Some(work) = page.work else {
        return Vec::new();
    };
    let Some((latest, earlier)) = work.last_words.split_first() else {
        return Vec::new();
    };

    let mut fields = Vec::new();
    let quote = quote_of(&latest.text, told);
    let mut shown: HashSet<u64> = quote
        .iter()
        .flat_map(|it| sentences(it))
        .map(gist)
        .collect();

    if !quote.is_empty() {
        let at = page.report.calendar.clock(latest.at, page.report.until);
        let whose = format!("run {} at {at}{}", latest.run, and_others(latest));

        fields.push(LabelledField {
            quote,
            ..LabelledField::new("Last words", Phrase::new(TextRole::Aside, whose))
        });
    }

    let mut lines = Vec::new();
    let mut runs_left_out = work.last_words_left_out;

    for answer in earlier {
        let Some(line) = earlier_line(answer, &mut shown, told) else {
            continue;
        };

        if lines.len() < EARLIER_ANSWERS {
            lines.push(line);
        } else {
            runs_left_out += answer.runs;
        }
    }

    if runs_left_out > 0 {
        let rest = format!("the answers of {}", words::count(runs_left_out, "more run"));
        lines.push(Phrase::new(TextRole::Aside, format!("and {rest}")));
    }
    if !lines.is_empty() {
        let what = Phrase::new(
            TextRole::Aside,
            "what it said in earlier runs, without repeats",
        );
        fields.push(LabelledField::new("Earlier", what).with_items(lines));
    }

    fields
}

/// Quotes what a run that is still under way has last said.
pub fn so_far_field(page: &AgentPage, told: &Told) -> Option<LabelledField> {
    let quote = quote_of(page.work?.latest_message.as_deref()?, told);
    if quote.is_empty() {
        return None;
    }

    let whose = Phrase::new(TextRole::Aside, "the latest message of the run under way");

    Some(LabelledField {
        quote,
        ..LabelledField::new("So far", whose)
    })
}

fn and_others(answer: &LastWords) -> String {
    if answer.runs > 1 {
        format!(", and {} more like it", answer.runs - 1)
    } else {
        String::new()
    }
}

/// Returns the lines of an answer, less its middle if it is long, and less what has been told.
fn quote_of(answer: &str, told: &Told) -> Vec<String> {
    let mut lines: Vec<String> = answer.lines().map(|line| untold(line, told)).collect();

    // This also leaves one blank line of several.
    lines.dedup();

    if lines.iter().all(|it| it.is_empty() || it == CUT_MARK) {
        return Vec::new();
    }

    if lines.len() > FIRST_LINES + LAST_LINES + 1 {
        let middle = FIRST_LINES..lines.len() - LAST_LINES;
        lines.splice(middle, [CUT_MARK.to_owned()]);
    }

    lines
}

/// Returns a line with a mark in place of the sentences that have been told.
fn untold(line: &str, told: &Told) -> String {
    let line = plain(line);
    let mut kept = String::new();

    for sentence in line.split_sentence_bounds() {
        if !is_told(sentence.trim(), told) {
            kept += sentence;
        } else if !kept.trim_end().ends_with(CUT_MARK) {
            kept += CUT_MARK;
            kept.push(' ');
        }
    }

    kept.trim().to_owned()
}

fn is_told(sentence: &str, told: &Told) -> bool {
    sentence.len() >= SHORTEST_QUOTE && told.has(sentence)
}

/// Returns what an earlier answer adds to the sentences that have been `shown`, if anything.
fn earlier_line(answer: &LastWords, shown: &mut HashSet<u64>, told: &Told) -> Option<Phrase> {
    let mut new = Vec::new();

    for line in answer.text.lines() {
        for sentence in sentences(&plain(line)) {
            if !is_told(sentence, told) && shown.insert(gist(sentence)) {
                new.push(sentence.to_owned());
            }
        }
    }

    if new.is_empty() {
        return None;
    }

    let whose = format!("run {}{}: ", answer.run, and_others(answer));

    Some(Phrase::new(TextRole::Aside, whose).and_text(start_and_end(&new.join(" "))))
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.unicode_sentences().map(str::trim)
}

fn start_and_end(text: &str) -> String {
    if text.len() <= EARLIER_START_BYTES + EARLIER_END_BYTES {
        return text.to_owned();
    }

    let start = &text[..text.floor_char_boundary(EARLIER_START_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - EARLIER_END_BYTES)..];

    format!("{start} {CUT_MARK} {end}")
}
