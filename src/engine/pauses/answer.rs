//! Whether an answer fits its pause.

use serde_json::Value;

use super::schema;
use super::strings::strings_in;
use crate::engine::mask::Mask;
use crate::engine::refusal::AnswerRefusal;
use crate::model::{Answer, MASK, PauseRow, Question, TextVisitor};

/// Returns the answer as it is to be sent, or why it does not fit.
pub fn check(pause: &PauseRow, mut answer: Answer, mask: &Mask) -> Result<Answer, AnswerRefusal> {
    let question = &pause.question;

    // Masked input that comes back as it was shown is no edit.
    if answer.input == question.input && answer.input.as_ref().is_some_and(holds_mask) {
        answer.input = None;
    }

    if answer.input.is_some() && pause.uneditable {
        return Err(AnswerRefusal::Uneditable(pause.agent.clone()));
    }

    // An option may be given as the agent spelt it, with its secret.
    if let Some(option) = &mut answer.option
        && !question.options.contains(option)
    {
        mask.name(option);
    }

    if let Some(given) = &mut answer.option
        && !question.options.contains(given)
        && let Some(option) = question.option_aliases.get(given)
    {
        given.clone_from(option);
    }

    if answer.resumes() {
        check_choice(question, &answer)?;

        if let Some(input) = &answer.input {
            check_input(question, input)?;
        } else if question.needs_answer
            && answer.option.is_none()
            && let Some(form) = &question.input
        {
            // A note does not fill in a form.
            check_input(question, form)?;
        }
    }

    Ok(answer)
}

fn holds_mask(input: &Value) -> bool {
    input.to_string().contains(MASK)
}

fn check_choice(question: &Question, answer: &Answer) -> Result<(), AnswerRefusal> {
    let options = &question.options;
    let says_something = answer.note.is_some() || answer.input.is_some();

    match &answer.option {
        Some(_) if options.is_empty() => Err(AnswerRefusal::NoOptions),
        Some(given) if !options.contains(given) => Err(AnswerRefusal::NotAnOption {
            given: given.clone(),
            options: options.clone(),
        }),
        None if question.needs_answer && !says_something => Err(AnswerRefusal::NeedsAnswer {
            options: options.clone(),
        }),
        Some(_) | None => Ok(()),
    }
}

fn check_input(question: &Question, input: &Value) -> Result<(), AnswerRefusal> {
    // A string that was left as shown gets its secret back on the way out. A changed one cannot.
    let shown = question.input.as_ref().map(strings_in).unwrap_or_default();
    let has_lost_secret = |text: &&str| text.contains(MASK) && !shown.contains(text);

    if strings_in(input).iter().any(has_lost_secret) {
        return Err(AnswerRefusal::HoldsMask);
    }

    match &question.schema {
        Some(schema) => schema::check(input, schema).map_err(AnswerRefusal::BadInput),
        None => Ok(()),
    }
}
