//! Finds the question, if any, with which an agent ended its last message.

use std::collections::VecDeque;

use unicode_segmentation::UnicodeSegmentation;

use crate::model::words;
use crate::text::Pattern;

/// Only the end of a message is read: this many lines, and of those, this many sentences of prose.
const READ_LINES: usize = 60;
const READ_SENTENCES: usize = 4;

/// Of a longer line, only the end is read.
const READ_BYTES: usize = 64 << 10;

/// Of the question, this much is kept.
const QUESTION_BYTES: usize = 300;

const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

/// A line of a list or a table, as the choices that follow a question are.
static LIST_ITEM: Pattern = Pattern::any_of(&[r"^\s*([-*+|]|\(?(\d+|[a-z])[.)])\s"]);

/// A question that is put to the reader, and is not one that the writer goes on to answer.
static TO_THE_READER: Pattern = Pattern::any_of(&[
    r"\b(you|your)\b",
    r"\b(should|shall|can|may) (i|we)\b",
    r"\bwant me\b",
    r"^\W*(which|should|ok|okay|proceed|continue)\b",
]);

/// A question with no question mark.
static REQUEST: Pattern = Pattern::any_of(&[
    r"\b(let me know|tell me) (which|what|how|whether|where)\b",
    r"\bplease (confirm|clarify|specify|choose|pick|advise|provide|approve)\b",
    r"\b(awaiting|waiting for|i need) your\b",
]);

/// Good manners, which wait for no answer.
static COURTESY: Pattern = Pattern::any_of(&[
    r"\banything else\b",
    r"\bany (other |more |further )?questions\b",
    r"\b(that|this) (help|make sense)\b",
    r"\bwhat you think\b",
]);

/// Returns what `message` ends by asking of its reader.
pub fn closing_question(message: &str) -> Option<String> {
    let mut prose_read = 0;
    let mut request = None;

    for line in last_lines_outside_code(message).into_iter().rev() {
        let is_list_item = LIST_ITEM.is_in(line);
        let sentences: Vec<&str> = line.unicode_sentences().collect();

        for sentence in sentences.into_iter().rev() {
            let is_last_word = prose_read == 0 && !is_list_item;
            let awaits_answer = !COURTESY.is_in(sentence);

            if awaits_answer
                && is_question(sentence)
                && (is_last_word || request.is_some() || TO_THE_READER.is_in(sentence))
            {
                return Some(quote(sentence));
            }
            if awaits_answer && is_last_word && REQUEST.is_in(sentence) {
                request = Some(quote(sentence));
            }

            if !is_list_item {
                prose_read += 1;
            }
            if prose_read == READ_SENTENCES {
                return request;
            }
        }
    }

    request
}

fn last_lines_outside_code(message: &str) -> VecDeque<&str> {
    let mut lines = VecDeque::new();
    let mut is_in_code = false;

    for line in message.lines() {
        if line.trim_start().starts_with("```") {
            is_in_code = !is_in_code;
        } else if !is_in_code {
            if lines.len() == READ_LINES {
                lines.pop_front();
            }
            lines
                .push_back(&line[line.ceil_char_boundary(line.len().saturating_sub(READ_BYTES))..]);
        }
    }

    lines
}

/// Whether a sentence ends with a question mark, emphasis and emoji aside. One that ends a quotation
/// or some code is not the writer's own.
fn is_question(sentence: &str) -> bool {
    let Some((asked, after)) = sentence.rsplit_once(QUESTION_MARKS) else {
        return false;
    };

    let is_quoted = after.contains(['"', '\'', '”', '’']);
    let is_in_code = !asked.matches('`').count().is_multiple_of(2);
    let goes_on = after.contains(char::is_alphanumeric);

    asked.contains(char::is_alphabetic) && !is_quoted && !is_in_code && !goes_on
}

fn quote(sentence: &str) -> String {
    words::line(sentence.trim().trim_matches(['*', '_']), QUESTION_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_found_however_the_message_closes() {
        let question = "Which one should I start with?";

        for message in [
            "Q",
            "I found three tasks. Q",
            "I found three tasks.\n\n**Q**\n",
            "1. Login\n2. Search\n\nQ",
            "Q\n\n1. Login\n2. Search\n3. Billing. It is the largest.\n- Or none",
            "Q\n\na) Login\nb) Search\n\nI would take login. It is the smallest.",
            "Q Let me know.",
            "Q\r\n\r\nLet me know which, and I will begin.",
            "Q\n```\nlogin\nsearch\n```",
        ] {
            let message = message.replace('Q', question);

            assert_eq!(
                closing_question(&message).as_deref(),
                Some(question),
                "{message}"
            );
        }
    }

    #[test]
    fn other_ways_to_ask_are_questions() {
        for message in [
            "Postgres or SQLite?",
            "Ready when you are. Go ahead? 🙂",
            "Continue? [y/N]",
            "どちらから始めますか？",
            "Two things are open:\n1. Do you want a migration?\n2. Is the old API still used?",
            "There are two ways. Let me know how you would like to proceed.",
            "The task is unclear. Please specify the branch.",
        ] {
            assert!(closing_question(message).is_some(), "{message}");
        }
    }

    #[test]
    fn a_report_is_no_question() {
        for message in [
            "",
            "?",
            "All tests pass.",
            "Why did it fail? The cache was stale. It is fixed.",
            "Done. Is there anything else I can help you with?",
            "Done. Let me know if you have any questions.",
            "Done. Let me know what you think.",
            "It now reads:\n```rust\nlet text = read(path)?\n```",
            "The call is now `read(path)?`",
            "The dialog now says \"Are you sure?\"",
            "See https://example.com/search?q=you",
            "New headings:\n- What is it?\n- How does it work?",
            "Should I retry? I did. It passed. I committed it. Nothing is left.",
        ] {
            assert_eq!(closing_question(message), None, "{message}");
        }
    }
}
