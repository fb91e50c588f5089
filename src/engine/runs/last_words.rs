//! What an agent said last in a run, at a length that can be kept.

use crate::model::{Outcome, limits, words};

/// Of a run's summary, or a model's error, this much is kept.
pub const SUMMARY_BYTES: usize = 500;

/// Stands where the middle of a long answer has been left out.
const CUT_MARK: &str = "\n[…]\n";

/// An answer opens with what was done, and closes with what is asked, so its end gets most room.
const START_BYTES: usize = limits::LAST_WORDS / 4;

/// Two texts that begin with the same this many bytes are one answer, told twice.
const COMPARED_BYTES: usize = 200;

/// Returns the text, or its start and its end if it is long. A blank text is none.
pub fn excerpt(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() {
        return None;
    }
    if text.len() <= limits::LAST_WORDS {
        return Some(text.to_owned());
    }

    let end_bytes = limits::LAST_WORDS - START_BYTES - CUT_MARK.len();
    let start = &text[..text.floor_char_boundary(START_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - end_bytes)..];

    Some(format!("{start}{CUT_MARK}{end}"))
}

/// Returns the agent's own words in a result, after the `message` that came just before it.
pub fn of_result(outcome: &Outcome, message: Option<&str>) -> Option<String> {
    let output = outcome.output.as_str();

    // A failure's summary is kept as its error, unless it is an account too long for that.
    let is_an_account = |text: &&str| outcome.fault.is_none() && text.len() > SUMMARY_BYTES;
    let summary = outcome.summary.as_deref();
    let summary = summary.filter(|text| outcome.ok || is_an_account(text));

    of_parts([output, message, summary])
}

/// Returns the excerpt of several texts, one after another, less those that repeat an earlier one.
pub fn of_parts<const N: usize>(parts: [Option<&str>; N]) -> Option<String> {
    let mut kept: Vec<&str> = Vec::new();

    for part in parts.into_iter().flatten() {
        if !kept.iter().any(|earlier| is_same_answer(earlier, part)) {
            kept.push(part);
        }
    }

    excerpt(&kept.join("\n\n"))
}

fn is_same_answer(first: &str, second: &str) -> bool {
    words::line(first, COMPARED_BYTES) == words::line(second, COMPARED_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn success(summary: &str, output: &str) -> Outcome {
        Outcome {
            ok: true,
            summary: Some(summary.into()),
            output: output.into(),
            ..Outcome::default()
        }
    }

    #[test]
    fn a_long_answer_keeps_its_start_and_its_end() {
        let answer = format!("Done. {} Please review.", "é".repeat(50_000));

        let kept = excerpt(&answer).unwrap();

        assert!(kept.len() <= limits::LAST_WORDS, "{}", kept.len());
        assert!(kept.starts_with("Done. é"), "{kept}");
        assert!(kept.ends_with("é Please review."), "{kept}");
    }

    #[test]
    fn an_answer_that_the_result_repeats_is_kept_once() {
        let outcome = success("One. Two.", "One.\nTwo.");

        assert_eq!(
            of_result(&outcome, Some("One.\nTwo.")).unwrap(),
            "One.\nTwo."
        );
    }

    #[test]
    fn a_short_summary_does_not_hide_the_message_before_it() {
        assert_eq!(
            of_result(&success("done", ""), Some("I deleted a test.")).unwrap(),
            "I deleted a test.\n\ndone"
        );
    }

    #[test]
    fn an_error_is_not_the_agents_words() {
        let failure = Outcome {
            summary: Some("HTTP 500".into()),
            ..Outcome::default()
        };

        assert_eq!(of_result(&failure, None), None);
    }

    #[test]
    fn a_long_account_of_a_failure_keeps_its_end() {
        let account = format!("{} Please review.", "I tried again.".repeat(50));
        let failure = Outcome {
            summary: Some(account.clone()),
            ..Outcome::default()
        };

        assert_eq!(of_result(&failure, None), Some(account));
    }
}
