//! Guesses what a line that could not be used was meant to be.

use super::adapters::specs;
use super::glimpse::Glimpse;
use super::spec::Framing;
use crate::model::SkipSubject;

/// Judges from the start of an agent's own line whether it was meant as a pause, in any protocol.
pub fn skip_subject(line: &str) -> SkipSubject {
    let glimpse = Glimpse::of(line);
    let is_pause = specs().any(|spec| match spec.framing {
        Framing::PlainText => false,
        Framing::Json { is_pause, .. } => is_pause(&glimpse),
    });

    if is_pause {
        SkipSubject::Pause
    } else {
        SkipSubject::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_known_however_it_is_malformed_or_cut() {
        let lines = [
            r#"{"type":"pause","message":"cut sho"#,
            r#"{"input":{"type":"file"},"note":"a \"}\"", "event_type" : "autonomy_paused",}"#,
            r#"{"data":{"type":"pause"}}"#,
            "{'type': 'pause', 'risky': True}",
            "{ type: 'pause' }",
            r#"{"type":"control_request","request":{"subtype":"can_use_tool","input":{"#,
            r#"{"type":"extension_ui_request","id":"1","method":"confirm","#,
            r#"{"type":"RUN_FINISHED","outcome":{"type":"interrupt","#,
            r#"{"jsonrpc":"2.0","id":1,"method":"session/request_permission","#,
            r#"{"id":1,"method":"item/fileChange/requestApproval","#,
        ];

        for line in lines {
            assert_eq!(skip_subject(line), SkipSubject::Pause, "{line}");
        }
    }

    #[test]
    fn a_line_that_only_mentions_a_pause_is_not_one() {
        let lines = [
            r#"{"type":"metric","name":"gc_pause_ms"}"#,
            r#"{"input":{"type":"pause"},"type":"step"}"#,
            r#"{"type":"pause_closed"}"#,
            "pause",
            "",
        ];

        for line in lines {
            assert_eq!(skip_subject(line), SkipSubject::Other, "{line}");
        }
    }
}
