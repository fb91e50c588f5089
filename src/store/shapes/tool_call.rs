//! The `tool_call` column of `pauses`.

use serde::{Deserialize, Serialize};

use crate::model::{Object, ResolvedEdit, ToolAction, ToolCall, packed};
use crate::store::columns::json::Shape;

/// The call that a pause asks leave for.
#[derive(Serialize, Deserialize)]
pub struct StoredToolCall {
    tool: String,
    cwd: Option<String>,
    action: StoredToolAction,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(
        default,
        skip_serializing_if = "Object::is_empty",
        with = "packed::field::shrunk"
    )]
    other_fields: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved_edit: Option<StoredResolvedEdit>,
}

impl Shape for ToolCall {
    type Stored = StoredToolCall;

    fn to_stored(&self) -> StoredToolCall {
        let Self {
            tool,
            cwd,
            action,
            title,
            other_fields,
            resolved_edit,
            undrawn_edits: _,
        } = self;

        StoredToolCall {
            tool: tool.clone(),
            cwd: cwd.clone(),
            action: action.to_stored(),
            title: title.clone(),
            other_fields: other_fields.clone(),
            resolved_edit: resolved_edit.to_stored(),
        }
    }

    fn from_stored(stored: StoredToolCall) -> Self {
        Self {
            tool: stored.tool,
            cwd: stored.cwd,
            action: Shape::from_stored(stored.action),
            title: stored.title,
            other_fields: stored.other_fields,
            resolved_edit: Shape::from_stored(stored.resolved_edit),
            undrawn_edits: Vec::new(),
        }
    }
}

/// What the call does: `{"run":{…}}`, `{"edit":{…}}` or `"other"`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredToolAction {
    Run { command: String },
    Edit { paths: Vec<String> },
    Other,
}

impl Shape for ToolAction {
    type Stored = StoredToolAction;

    fn to_stored(&self) -> StoredToolAction {
        match self.clone() {
            Self::Run { command } => StoredToolAction::Run { command },
            Self::Edit { paths } => StoredToolAction::Edit { paths },
            Self::Other => StoredToolAction::Other,
        }
    }

    fn from_stored(stored: StoredToolAction) -> Self {
        match stored {
            StoredToolAction::Run { command } => Self::Run { command },
            StoredToolAction::Edit { paths } => Self::Edit { paths },
            StoredToolAction::Other => Self::Other,
        }
    }
}

/// Where an edit's files really were.
#[derive(Serialize, Deserialize)]
pub struct StoredResolvedEdit {
    folder: String,
    files: Vec<String>,
    guarded: bool,
}

impl Shape for ResolvedEdit {
    type Stored = StoredResolvedEdit;

    fn to_stored(&self) -> StoredResolvedEdit {
        let Self {
            folder,
            files,
            is_guarded,
        } = self.clone();

        StoredResolvedEdit {
            folder,
            files,
            guarded: is_guarded,
        }
    }

    fn from_stored(stored: StoredResolvedEdit) -> Self {
        Self {
            folder: stored.folder,
            files: stored.files,
            is_guarded: stored.guarded,
        }
    }
}
