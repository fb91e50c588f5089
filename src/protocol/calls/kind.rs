//! The well-known tools, by what they do.

/// What a tool does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallKind {
    Read,
    List,
    Search,
    Fetch,
    Edit,
    Write,
    Delete,
    Move,
    Run,
    /// It types into a command that is still running.
    Type,
    /// It sets a sub-agent to work.
    Agent,
    Plan,
    Ask,
    Other,
}

/// The names that Claude Code, Codex, Gemini CLI, Pi and ACP have for each, in lower case.
#[rustfmt::skip]
const NAMES: &[(CallKind, &[&str])] = &[
    (CallKind::Read, &["read", "read_file", "read_many_files", "notebookread", "view image"]),
    (CallKind::List, &["ls", "list", "list_directory"]),
    (CallKind::Search, &[
        "search", "grep", "glob", "find", "grep_search", "websearch", "web_search",
        "google_web_search",
    ]),
    (CallKind::Fetch, &["fetch", "webfetch", "web_fetch"]),
    (CallKind::Edit, &["edit", "multiedit", "notebookedit", "replace", "apply_patch"]),
    (CallKind::Write, &["write", "write_file"]),
    (CallKind::Delete, &["delete"]),
    (CallKind::Move, &["move"]),
    (CallKind::Run, &["bash", "shell", "execute", "exec_command", "run_shell_command"]),
    (CallKind::Type, &["stdin"]),
    (CallKind::Agent, &["agent", "task", "sub-agent", "spawnagent", "spawn_agent"]),
    (CallKind::Plan, &[
        "todowrite", "write_todos", "update_plan", "taskcreate", "taskupdate", "tasklist",
        "taskget", "exitplanmode",
    ]),
    (CallKind::Ask, &["askuserquestion"]),
];

impl CallKind {
    pub fn of_tool(tool: &str) -> Self {
        let is_its_name = |name: &&str| tool.eq_ignore_ascii_case(name);

        for (kind, names) in NAMES {
            if names.iter().any(is_its_name) {
                return *kind;
            }
        }

        Self::Other
    }
}
