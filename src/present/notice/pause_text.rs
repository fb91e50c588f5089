//! A pause in plain text, for a reader who has no card. Nothing that a resume would approve is left out.

use crate::api::PauseEntry;
use crate::model::{ToolAction, ToolCall, packed};
use crate::present::pause_fields;
use crate::protocol::{APPROVAL, ASK, QUESTION};

/// Returns all that a pause asks. Our own labelled lines come first, so that its detail cannot pass
/// for one of them.
pub fn whole(pause: &PauseEntry, call: Option<&ToolCall>) -> String {
    let request = pause.message.as_deref().or(pause.reason.as_deref());
    let request = request.unwrap_or("paused");
    let detail = pause.detail.as_deref().unwrap_or_default();

    let mut lines = vec![format!("{} is waiting: {request}", pause.agent)];
    let mut add = |label: &str, text: &str| {
        // Further lines are indented, so that none can pass for a field.
        lines.push(format!("{label}: {text}").replace('\n', "\n  "));
    };

    if pause.message.is_some()
        && let Some(reason) = &pause.reason
        && ![APPROVAL, ASK, QUESTION].contains(&reason.as_str())
    {
        add("reason", reason);
    }

    if let Some(call) = call {
        add("tool", &call.tool);

        if let Some(folder) = &call.cwd {
            add("folder", folder);
        }

        match &call.action {
            ToolAction::Run { command } if command != detail => add("command", command),
            ToolAction::Edit { paths } => add("files", &paths.join(", ")),
            ToolAction::Run { .. } | ToolAction::Other => {}
        }
    }

    for field in pause_fields::of(pause) {
        add(&field.name, &field.text);
    }

    if let Some(input) = &pause.input
        && !pause_fields::detail_stands_for_input(pause, call)
    {
        add("input", &packed::text(input));
    }

    // A tool call's options only widen the leave that it asks for, and a plain resume takes none.
    if call.is_none() && !pause.options.is_empty() {
        add("options", &pause.options.join(", "));
    }

    if !detail.is_empty() {
        lines.push(format!("\n{}", detail.trim_end_matches('\n')));
    }

    lines.join("\n")
}

pub fn how_to_answer(pause: &PauseEntry) -> String {
    let id = &pause.id;

    if !pause.answerable {
        format!("Pause {id} cannot be answered from dogwatch: its source has no way back.")
    } else if pause.risky {
        format!("Pause {id} is risky. Read it in the console before you resume it.")
    } else {
        format!("Pause {id}: `dogwatch resume {id}` or `dogwatch cancel {id}`")
    }
}
