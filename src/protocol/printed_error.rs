//! The model's error in what a program printed, where it gave no result.

use super::outcome::failure;
use crate::model::{Outcome, words};
use crate::text::Pattern;

/// Only this many of a stream's last lines can be why a program gave up.
const LAST_LINES: usize = 3;

const LINE_BYTES: usize = 500;

/// The lines in which agent programs and model SDKs report their provider's error. Any program may
/// print "rate limit" or "connection refused" of something else, so those alone prove nothing.
static MODEL_ERROR: Pattern = Pattern::any_of(&[concat!(
    r"^(?:\[[\dTZ:. -]+\])?\W*(?:error: )?(?:",
    // Claude Code
    r"(?:failed to authenticate\. )?(?-i:API Error)\b|(?:your )?credit balance is too low",
    r"|you\W+ve (?:hit|reached) your (?:[\w-]+ ){0,2}limit(?:$|\W+(?:resets|try again|upgrade|visit|to ))",
    r"|you\W+re out of extra usage|claude (?:ai )?usage limit reached",
    r"|(?:[\w-]+ ){1,2}limit reached\W+resets\b",
    r"|(?:invalid api key|not logged in)\W+(?:please run /login|fix external)",
    // Codex
    r"|you\W+ve hit your usage limit|quota exceeded\. check your plan|you exceeded your current quota",
    r"|unexpected status \d{3}\b.*url: \S+/responses\b|exceeded retry limit, last status",
    r"|stream disconnected before completion|selected model is at capacity",
    r"|we\W+re currently experiencing high demand",
    // Gemini CLI, and Python's SDKs
    r"|(?:terminal|retryable)quotaerror:|(?:openai|anthropic|litellm|google\.genai)\.[\w.]*error:",
    r")",
)]);

/// Returns the failure that the end of one stream tells of, if it is the model's.
pub fn printed_error(output: &str) -> Option<Outcome> {
    let lines = output.lines().rev().map(str::trim);
    let mut last_lines = lines.filter(|line| !line.is_empty()).take(LAST_LINES);

    let line = last_lines.find(|line| MODEL_ERROR.is_in(line))?;

    Some(failure(&words::line(line, LINE_BYTES), None))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Fault;

    #[track_caller]
    fn assert_all(fault: Option<Fault>, outputs: &[&str]) {
        for output in outputs {
            let found = printed_error(output).map(|outcome| outcome.fault);

            assert_eq!(found, Some(fault), "{output}");
        }
    }

    #[test]
    fn the_errors_of_agent_programs_are_told_apart() {
        let limits = [
            "You've hit your limit · resets 6pm (Europe/Paris)",
            "ERROR: You’ve hit your usage limit. Try again at Dec 28th, 2026 4:45 PM.\ntokens used\n0",
            "5-hour limit reached ∙ resets 3pm",
            "Claude AI usage limit reached|1798476300",
            "API Error: Request rejected (429) · slow down",
            "Traceback:\nopenai.RateLimitError: Error code: 429 - {}",
        ];
        let empty_accounts = [
            "Credit balance is too low",
            "[2026-12-28T16:45:00] ERROR: Quota exceeded. Check your plan and billing details.",
        ];
        let outages = [
            "API Error: 529 Overloaded.",
            "ERROR: unexpected status 502 Bad Gateway: no, url: http://127.0.0.1/v1/responses",
        ];

        assert_all(Some(Fault::RateLimit), &limits);
        assert_all(Some(Fault::OutOfCredit), &empty_accounts);
        assert_all(Some(Fault::ProviderDown), &outages);
        assert_all(Some(Fault::Auth), &["Not logged in · Please run /login"]);
        assert_all(
            Some(Fault::Auth),
            &["Failed to authenticate. API Error: 401 no"],
        );
        assert_all(None, &["API Error: 400 disk quota exceeded"]);
    }

    #[test]
    fn other_programs_errors_and_old_ones_are_not_the_models() {
        let outputs = [
            "cp: disk quota exceeded",
            "error: rate limit exceeded",
            "curl: (7) Connection refused",
            "error: unexpected status 503",
            "You have reached your pull rate limit.",
            "FAILED test_a.py - openai.RateLimitError: 429",
            "API Error: 529\nrunning the tests\n1 passed\n1 failed",
        ];

        for output in outputs {
            assert_eq!(printed_error(output), None, "{output}");
        }
    }
}
