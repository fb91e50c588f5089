//! A pause as the snapshot lists it.

use crate::api::PauseEntry;
use crate::engine::Engine;
use crate::model::{PauseId, PauseRow, PauseState, Route, ToolCall};

/// One pause, if it is open or among the latest to close.
pub fn pause(engine: &Engine, id: PauseId) -> Option<PauseEntry> {
    engine.pauses().get(id).map(|row| entry(row, engine))
}

pub fn entry(row: &PauseRow, engine: &Engine) -> PauseEntry {
    let question = &row.question;
    let answer = row.answer.as_ref();
    let call = question.tool_call.as_deref();

    PauseEntry {
        id: row.id.to_string(),
        agent: row.agent.clone(),
        resume_token: question.resume_token.clone(),
        reason: question.reason.clone(),
        message: question.message.clone(),
        detail: question.detail.clone(),
        options: question.options.clone(),
        input: question.input.clone(),
        risky: question.risky,
        opened_at: row.opened_at,
        expires_at: row.expires_at,
        closed_at: row.closed_at,
        state: row.state,
        why: row.why.clone(),
        decision: answer.map(|answer| answer.decision),
        note: answer.and_then(|answer| answer.note.clone()),
        option: answer.and_then(|answer| answer.option.clone()),
        by: row.answered_by.clone(),
        rule: row.rule.map(|rule| rule.to_string()),
        answerable: row.state == PauseState::Open && row.route != Route::Nowhere,
        unconfirmed: engine.pauses().is_unconfirmed(row.id),
        tool: call.map(|call| call.tool.clone()),
        command: call.and_then(ToolCall::command).map(String::from),
        cwd: call.and_then(|call| call.cwd.clone()),
        other_fields: call
            .map_or(&question.other_fields, |call| &call.other_fields)
            .clone(),
        multiple: question.multiple,
    }
}
