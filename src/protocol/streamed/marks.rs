//! The fields by which a call or a turn says how it went.

use serde_json::Value;

use super::TurnEnding;
use super::lookup::{answer_in, error_in, find_as, flag, has_status, has_value, values_of};
use super::names;
use crate::model::{DATA_PREFIX, Object};

/// Whether a flag or a status among the fields says that the work failed.
pub fn is_marked_failed(fields: &Object) -> bool {
    stated_success(fields) == Some(false)
}

/// Whether the work succeeded, if the fields say. One sign of failure outweighs any of success.
pub fn stated_success(fields: &Object) -> Option<bool> {
    let has_failed = flag(fields, names::FAILURE_FLAG);
    let has_succeeded = flag(fields, names::SUCCESS_FLAG);
    let exit_code = find_as(fields, names::EXIT_CODE, 1, &Value::as_i64);

    if has_failed == Some(true)
        || has_succeeded == Some(false)
        || exit_code.is_some_and(|code| code != 0)
        || has_status(fields, names::FAILED)
    {
        return Some(false);
    }

    let is_stated = has_failed.is_some() || has_succeeded.is_some() || exit_code.is_some();
    if is_stated || has_status(fields, names::SUCCEEDED) {
        Some(true)
    } else {
        None
    }
}

/// Returns how a turn went whose last event has this type and these fields.
pub fn ending(word: &str, fields: &Object) -> TurnEnding {
    if let Some(setback) = setback_in(fields) {
        return setback;
    }

    let is_success = flag(fields, names::SUCCESS_FLAG) == Some(true);
    let is_answer = names::ANSWERING_ENDS.contains(&word) && answer_in(fields).is_some();

    if is_success || is_answer || has_status(fields, names::SUCCEEDED) {
        TurnEnding::Succeeded
    } else {
        TurnEnding::Over
    }
}

/// Returns the failure or the cancel that the fields of a `result` tell of, if they do.
///
/// Most of what it carries is data: a job that checks things reports their errors and statuses.
pub fn setback_in_result(mut fields: Object) -> Option<TurnEnding> {
    if fields.contains_key("output") || fields.contains_key("summary") {
        fields.retain(|name, _| !name.starts_with(DATA_PREFIX));
        if !is_marked_failed(&fields) {
            return None;
        }

        return Some(TurnEnding::Failed(error_in(&fields)));
    }

    if fields.len() > 1 {
        fields.shift_remove("errors");
    }

    let denies_success = |answer: &Object| flag(answer, names::SUCCESS_FLAG) == Some(false);
    fields.retain(|name, value| {
        !names::ANSWER.contains(&name.as_str()) || value.as_object().is_some_and(denies_success)
    });

    setback_in(&fields)
}

/// Returns the failure or the cancel that a turn's last word tells of, if it does.
pub fn setback_in(fields: &Object) -> Option<TurnEnding> {
    let has_reason = |values| has_value(fields, names::ENDING_REASON, values);

    if has_status(fields, names::CANCELLED) || has_reason(names::CANCELLED) {
        return Some(TurnEnding::Cancelled);
    }
    if is_marked_failed(fields) || has_reason(names::FAILED) {
        return Some(TurnEnding::Failed(error_in(fields)));
    }

    // What else it carries is then only data.
    if claims_success(fields) {
        return None;
    }

    let mut wrapped = values_of(fields, names::ENDING_WRAPPERS).filter_map(Value::as_object);

    if wrapped.clone().any(|it| has_status(it, names::CANCELLED)) {
        Some(TurnEnding::Cancelled)
    } else if names_errors(fields) || wrapped.any(is_marked_failed) {
        Some(TurnEnding::Failed(error_in(fields)))
    } else {
        None
    }
}

fn claims_success(fields: &Object) -> bool {
    flag(fields, names::SUCCESS_FLAG) == Some(true)
        || has_status(fields, names::SUCCEEDED)
        || has_value(fields, &["subtype"], names::SUCCEEDED)
}

/// Whether the end of a turn lists errors, or gives a reason such as `error_max_turns`.
fn names_errors(fields: &Object) -> bool {
    let has_list = values_of(fields, names::ENDING_ERRORS)
        .filter_map(Value::as_array)
        .any(|errors| !errors.is_empty());
    let has_reason = values_of(fields, names::ENDING_REASON)
        .filter_map(Value::as_str)
        .any(|reason| reason.starts_with(names::FAILED_PREFIX));

    has_list || has_reason || flag(fields, names::ENDING_ERRORS) == Some(true)
}
