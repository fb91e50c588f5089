//! The requests in which Codex asks leave: what each card shows, and how each is answered.

use serde_json::{Value, json};

use crate::model::{Answer, FileEdit, Question, ToolAction, ToolCall, lenient, packed};
use crate::protocol::adapters::codex_tools::edit_of;
use crate::protocol::adapters::codex_tools::{EDIT_TOOL, SHELL_TOOL, STDIN_TOOL};
use crate::protocol::approval::{ALLOW_ONCE, ALLOW_SESSION, Approval, DECLINED};
use crate::protocol::json::Loose;

const NETWORK_TOOL: &str = "network";
const PERMISSIONS_TOOL: &str = "permissions";

const ALLOW_TURN: &str = "allow these permissions for this turn";

/// Fields of a request that approve nothing, or that every card shows in its own way. The proposed
/// amendments apply only to decisions that we never send.
const NOT_OTHER_FIELDS: &[&str] = &[
    "approvalId",
    "availableDecisions",
    "callId",
    "command",
    "commandActions",
    "conversationId",
    "cwd",
    "fileChanges",
    "itemId",
    "kind",
    "parsedCmd",
    "permissions",
    "proposedExecpolicyAmendment",
    "proposedNetworkPolicyAmendments",
    "reason",
    "startedAtMs",
    "threadId",
    "turnId",
];

/// The `environmentId` of the machine on which Codex itself runs.
const LOCAL: &str = "local";

/// A request for leave, before it becomes a pause.
pub struct Leave {
    approval: Approval,
    /// The label of the option that lasts for the session, if Codex has one for this request.
    session_option: Option<String>,
    /// It would widen the sandbox, or does not say what it would do.
    is_risky: bool,
    wording: Wording,
}

/// How the reply to a request is spelt.
enum Wording {
    Decision,
    LegacyDecision,
    Permissions { asked: Value },
    McpAction,
}

/// What is kept of a request for leave until it is answered.
pub struct OpenLeave {
    session_option: Option<String>,
    wording: Wording,
}

/// How far an answer reaches.
enum AnswerReach {
    Declined,
    Least,
    Session,
}

impl Leave {
    /// Reads `item/commandExecution/requestApproval`.
    pub fn for_command(params: &Value) -> Self {
        let command = command_line(&params["command"]);
        let cwd = params["cwd"].non_empty_text();
        let host = params["networkApprovalContext"]["host"].non_empty_text();
        let adds_permissions = !params["additionalPermissions"].is_null();

        let mut is_risky = adds_permissions;
        let mut approval = Approval::to_run(SHELL_TOOL, command, cwd.as_deref());
        let mut session_option = None;

        if let Some(host) = host {
            approval.message = format!("wants to reach {host} over the network:");
            session_option = Some(format!("allow {host} for this session"));

            if approval.detail.is_empty() {
                approval.call = ToolCall::new(NETWORK_TOOL, None, ToolAction::Other);
                approval.detail = host;
            }
        } else if approval.detail.is_empty() {
            approval.message = "wants to run a command that it has not named.".into();
            is_risky = true;
        } else if params["kind"] == "writeStdin" {
            approval.message = "wants to type into a running command:".into();
            approval.call.tool = STDIN_TOOL.into();
        } else if adds_permissions {
            approval.message = qualified(&approval.message, "with more permissions");
            session_option = Some("allow this command, with them, for this session".into());
        } else {
            // Codex does not ask again before it retries an approved command with no sandbox.
            approval.message = qualified(&approval.message, "possibly outside the sandbox");

            if params["kind"] != "humanCommand" {
                session_option = Some("allow this command for this session".into());
            }
        }

        Self {
            approval: with_the_rest(approval, params),
            session_option,
            is_risky,
            wording: Wording::Decision,
        }
    }

    /// Reads `item/fileChange/requestApproval`, with the `changes` of the item that began before it.
    pub fn for_changes(params: &Value, changes: &Value) -> Self {
        let edits = packed::items(changes).map(|change| edit_of(&change));

        Self::for_edits(params, edits.collect())
    }

    /// Reads `execCommandApproval`.
    pub fn for_legacy_command(params: &Value) -> Self {
        Self {
            wording: Wording::LegacyDecision,
            ..Self::for_command(params)
        }
    }

    /// Reads `applyPatchApproval`.
    pub fn for_legacy_patch(params: &Value) -> Self {
        let changes = params["fileChanges"]
            .as_object()
            .into_iter()
            .flat_map(packed::fields);
        let edits = changes.map(|(path, change)| legacy_edit_of(&path, &change));

        Self {
            wording: Wording::LegacyDecision,
            ..Self::for_edits(params, edits.collect())
        }
    }

    /// Reads `item/permissions/requestApproval`.
    pub fn for_permissions(params: &Value) -> Self {
        let asked = without_nulls(&params["permissions"]);
        let cwd = params["cwd"].non_empty_text();

        let approval = Approval {
            call: ToolCall::new(PERMISSIONS_TOOL, cwd.as_deref(), ToolAction::Other),
            message: "wants these permissions for all its commands in this turn:".into(),
            detail: packed::pretty(&asked),
        };

        Self {
            approval: with_the_rest(approval, params),
            session_option: Some("allow these permissions for this session".into()),
            is_risky: true,
            wording: Wording::Permissions { asked },
        }
    }

    /// Reads the `mcpServer/elicitation/request` in which Codex asks leave to call an MCP tool.
    pub fn for_mcp_call(params: &Value) -> Self {
        let meta = &params["_meta"];
        let server = params["serverName"].text();
        let tool = meta["tool_name"].as_str().or(meta["tool_title"].as_str());
        let tool = format!("mcp__{server}__{}", tool.unwrap_or("tool"));

        let input = meta["tool_params"].non_null().unwrap_or_else(|| json!({}));
        let mut approval = Approval::for_input(&tool, &input, None);
        add_reason(&mut approval, &params["message"]);

        let persist = &meta["persist"];
        let mut session_option = None;
        if persist == "session" || persist.items().iter().any(|scope| scope == "session") {
            session_option = Some("allow this tool, with any input, for this session".into());
        }

        Self {
            approval,
            session_option,
            is_risky: false,
            wording: Wording::McpAction,
        }
    }

    fn for_edits(params: &Value, edits: Vec<FileEdit>) -> Self {
        let is_blind = edits.is_empty();
        let root = params["grantRoot"].non_empty_text();

        let mut approval = Approval::to_change(EDIT_TOOL, edits, None);
        let mut session_option = "allow edits to these files for this session".to_owned();

        if is_blind {
            approval.message = "wants to change files that it has not named:".into();
        }

        if let Some(root) = &root {
            let grant = format!("and to write under {root} for the rest of the session");

            approval.message = qualified(&approval.message, &grant);
            session_option = format!("allow writes under {root} for this session");
        }

        Self {
            approval: with_the_rest(approval, params),
            session_option: Some(session_option),
            is_risky: is_blind || root.is_some(),
            wording: Wording::Decision,
        }
    }

    /// Returns its pause, and what its answer will need.
    pub fn open(self, token: &Value) -> (Question, OpenLeave) {
        let least = match self.wording {
            Wording::Permissions { .. } => ALLOW_TURN,
            Wording::Decision | Wording::LegacyDecision | Wording::McpAction => ALLOW_ONCE,
        };
        let most = self.session_option.as_deref().unwrap_or(least);

        let mut question = self.approval.into_question(token);
        question.risky = self.is_risky;
        question.options.push(least.into());
        question.options.extend(self.session_option.clone());
        question
            .option_aliases
            .insert(ALLOW_SESSION.into(), most.into());

        let open = OpenLeave {
            session_option: self.session_option,
            wording: self.wording,
        };

        (question, open)
    }
}

impl OpenLeave {
    /// Returns the `result` that carries an answer.
    pub fn reply(&self, answer: &Answer) -> Value {
        match (&self.wording, self.reach_of(answer)) {
            (Wording::Decision, AnswerReach::Declined) => json!({"decision": "decline"}),
            (Wording::Decision, AnswerReach::Least) => json!({"decision": "accept"}),
            (Wording::Decision, AnswerReach::Session) => json!({"decision": "acceptForSession"}),

            (Wording::LegacyDecision, AnswerReach::Declined) => {
                json!({"decision": {"denied": {"rejection": DECLINED}}})
            }
            (Wording::LegacyDecision, AnswerReach::Least) => json!({"decision": "approved"}),
            (Wording::LegacyDecision, AnswerReach::Session) => {
                json!({"decision": "approved_for_session"})
            }

            (Wording::Permissions { .. }, AnswerReach::Declined) => {
                json!({"permissions": {}, "scope": "turn"})
            }
            (Wording::Permissions { asked }, AnswerReach::Least) => {
                json!({"permissions": asked, "scope": "turn"})
            }
            (Wording::Permissions { asked }, AnswerReach::Session) => {
                json!({"permissions": asked, "scope": "session"})
            }

            (Wording::McpAction, AnswerReach::Declined) => json!({"action": "decline"}),
            (Wording::McpAction, AnswerReach::Least) => json!({"action": "accept", "content": {}}),
            (Wording::McpAction, AnswerReach::Session) => {
                json!({"action": "accept", "content": {}, "_meta": {"persist": "session"}})
            }
        }
    }

    fn reach_of(&self, answer: &Answer) -> AnswerReach {
        if !answer.resumes() {
            return AnswerReach::Declined;
        }

        // A label that held a secret comes back masked, so it is told by what it is not.
        let chose_more = answer
            .option
            .as_deref()
            .is_some_and(|option| ![ALLOW_ONCE, ALLOW_TURN].contains(&option));

        if chose_more && self.session_option.is_some() {
            AnswerReach::Session
        } else {
            AnswerReach::Least
        }
    }
}

/// Whether an elicitation is Codex's own question about a tool call, which has no form to fill in.
pub fn is_mcp_call(params: &Value) -> bool {
    let fields = params["requestedSchema"]["properties"].as_object();

    params["_meta"]["codex_approval_kind"] == "mcp_tool_call"
        && params["url"].is_null()
        && fields.is_none_or(|fields| fields.is_empty())
}

/// Puts a request's reason on its card, and every field that the card does not show yet.
fn with_the_rest(mut approval: Approval, params: &Value) -> Approval {
    add_reason(&mut approval, &params["reason"]);

    let mut shown = NOT_OTHER_FIELDS.to_vec();
    if params["environmentId"] == LOCAL {
        shown.push("environmentId");
    }

    approval.with_other_fields(&without_nulls(params), &shown)
}

fn add_reason(approval: &mut Approval, reason: &Value) {
    if let Some(reason) = reason.non_empty_text() {
        approval.message = format!("{} ({reason})", approval.message);
    }
}

/// Adds a clause to a message that ends in a colon.
fn qualified(message: &str, clause: &str) -> String {
    format!("{}, {clause}:", message.trim_end_matches(':'))
}

/// A command that is given as a line or as its words.
fn command_line(command: &Value) -> String {
    if !command.is_array() {
        return lenient::prose(command);
    }

    let words: Vec<String> = packed::items(command)
        .map(|it| lenient::prose(&it))
        .collect();

    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| packed::text(command))
}

fn legacy_edit_of(path: &str, change: &Value) -> FileEdit {
    match change["type"].text() {
        "add" => FileEdit::written(path, change["content"].text()),
        "delete" => FileEdit::deleted(path, change["content"].text()),
        _ => FileEdit::patched(
            path,
            change["move_path"].as_str(),
            change["unified_diff"].text(),
        ),
    }
}

/// A copy of `value` with no null fields in its objects.
fn without_nulls(value: &Value) -> Value {
    let Some(fields) = value.as_object() else {
        return value.clone();
    };

    fields
        .iter()
        .filter(|(_, field)| !field.is_null())
        .map(|(name, field)| (name.clone(), without_nulls(field)))
        .collect()
}
