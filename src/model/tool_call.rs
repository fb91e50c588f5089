//! A request to use a tool, whatever the protocol that made it.

use serde::{Deserialize, Serialize};

use super::aliases::Object;
use super::file_edit::FileEdit;
use super::packed;
use super::visitor::TextVisitor;

/// The call that a pause asks leave for. Its input, where the operator may edit it, is the pause's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    /// The folder that it works in, if the agent says.
    pub cwd: Option<String>,
    pub action: ToolAction,
    /// The agent's own words for the call, where the pause quotes them in place of a sentence of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The fields of its input that the pause's detail does not show.
    #[serde(
        default,
        skip_serializing_if = "Object::is_empty",
        with = "packed::field::shrunk"
    )]
    pub other_fields: Object,
    /// Where its edits really go, if its source could tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolved_edit: Option<Box<ResolvedEdit>>,
    /// Its changes to files, until the pause's source has drawn them. They never reach the engine.
    #[serde(skip)]
    pub undrawn_edits: Vec<FileEdit>,
}

/// The files of an edit as they were found when it was asked for, with every link followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolvedEdit {
    /// The agent's own folder.
    pub folder: String,
    /// Those that it changes, and those that it moves them to.
    pub files: Vec<String>,
    /// One of them is pinned, or belongs to git, an agent program or dogwatch.
    pub is_guarded: bool,
}

/// What a tool call does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolAction {
    Run { command: String },
    Edit { paths: Vec<String> },
    Other,
}

impl ToolCall {
    /// The tool through which Claude Code asks to carry out its plan.
    pub const PLAN_TOOL: &str = "ExitPlanMode";

    /// A call of `tool` that does `action` in the folder `cwd`, if that is known.
    pub fn new(tool: &str, cwd: Option<&str>, action: ToolAction) -> Self {
        Self {
            tool: tool.into(),
            cwd: cwd.map(String::from),
            action,
            title: None,
            other_fields: Object::new(),
            resolved_edit: None,
            undrawn_edits: Vec::new(),
        }
    }

    /// Whether it asks leave to carry out a plan, which is written in Markdown.
    pub fn is_plan(&self) -> bool {
        self.tool == Self::PLAN_TOOL
    }

    /// The shell command, if it runs one.
    pub fn command(&self) -> Option<&str> {
        match &self.action {
            ToolAction::Run { command } => Some(command),
            ToolAction::Edit { .. } | ToolAction::Other => None,
        }
    }

    /// Visits everything that could hold a secret.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.tool);

        if let Some(cwd) = &mut self.cwd {
            visitor.text(cwd);
        }

        if let Some(title) = &mut self.title {
            visitor.text(title);
        }

        visitor.object(&mut self.other_fields);

        for (mut name, value) in std::mem::take(&mut self.other_fields) {
            visitor.name(&mut name);
            self.other_fields.insert(name, value);
        }

        if let Some(edit) = &mut self.resolved_edit {
            visitor.text(&mut edit.folder);

            for file in &mut edit.files {
                visitor.text(file);
            }
        }

        match &mut self.action {
            ToolAction::Run { command } => visitor.text(command),
            ToolAction::Edit { paths } => {
                for path in paths {
                    visitor.text(path);
                }
            }
            ToolAction::Other => {}
        }
    }
}
