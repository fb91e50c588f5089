//! Whether an answer fits its pause.

use serde_json::Value;

use super::{choices, schema};
use crate::engine::mask::Mask;
use crate::engine::refusal::AnswerRefusal;
use crate::model::{Answer, MASK, PauseRow, Question, packed};

/// Returns the answer as it is to be sent, or why it does not fit.
pub fn check(pause: &PauseRow, mut answer: Answer, mask: &Mask) -> Result<Answer, AnswerRefusal> {
    let question = &pause.question;

    // Masked input that comes back as it was shown is no edit.
    if let (Some(input), Some(shown)) = (&answer.input, &question.input)
        && holds_mask(input)
        && packed::unpacked(input) == packed::unpacked(shown)
    {
        answer.input = None;
    }

    if answer.input.is_some() && pause.uneditable {
        return Err(AnswerRefusal::Uneditable(pause.agent.clone()));
    }

    if answer.resumes() {
        answer.choose(choices::check(question, answer.chosen(), mask)?);
        check_not_bare(question, &answer)?;

        if let Some(input) = &answer.input {
            check_input(question, input)?;
        } else if question.needs_answer
            && answer.option.is_none()
            && let Some(form) = &question.input
        {
            // A note does not fill in a form.
            check_input(question, form)?;
        }
    } else {
        answer.choose(Vec::new());
    }

    Ok(answer)
}

fn holds_mask(input: &Value) -> bool {
    packed::text(input).contains(MASK)
}

fn check_not_bare(question: &Question, answer: &Answer) -> Result<(), AnswerRefusal> {
    let says_something = answer.option.is_some() || answer.note.is_some() || answer.input.is_some();

    if question.needs_answer && !says_something {
        let options = question.options.clone();

        return Err(AnswerRefusal::NeedsAnswer { options });
    }

    Ok(())
}

fn check_input(question: &Question, input: &Value) -> Result<(), AnswerRefusal> {
    let input = &*packed::unpacked(input);
    let shown = question.input.as_ref().map(packed::unpacked);

    // A string that was left as shown gets its secret back on the way out. A changed one cannot.
    let shown = shown.as_deref().map(strings_in).unwrap_or_default();
    let has_lost_secret = |text: &&str| text.contains(MASK) && !shown.contains(text);

    if strings_in(input).iter().any(has_lost_secret) {
        return Err(AnswerRefusal::HoldsMask);
    }

    match &question.schema {
        Some(schema) => {
            schema::check(input, &packed::unpacked(schema)).map_err(AnswerRefusal::BadInput)
        }
        None => Ok(()),
    }
}

/// Every string in the value, at any depth. Keys are left out.
fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(object) => object.values().flat_map(strings_in).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}
