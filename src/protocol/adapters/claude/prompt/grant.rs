//! What an option allows for the rest of a session.
//!
//! Claude suggests changes to its permissions, and none is passed on as it is. A grant is only ever
//! rules that allow, kept for the session. A mode reaches further than its name says: `rm -rf` runs
//! unasked under `acceptEdits`. A working directory opens that folder to every tool. Any other
//! destination writes to the user's settings.

use std::path::{Component, Path};

use serde_json::{Value, json};

use crate::model::limits;
use crate::protocol::json::Loose;

/// The tools that a rule for `Edit` covers.
const EDIT_TOOLS: &[&str] = &["Write", "Edit", "MultiEdit", "NotebookEdit"];
/// The tools that a rule for `Read` covers.
const READ_TOOLS: &[&str] = &["Read", "Glob", "Grep"];

/// These have a meaning in a rule's pattern, unless a backslash comes first.
const PATTERN_CHARACTERS: &str = r"\*?[]()";

/// Bytes of a grant's words. With the rest of its label, they fit in a name.
const LONGEST_REACH: usize = limits::NAME - 64;

/// Some rules that allow.
pub struct Grant {
    rules: Vec<AllowRule>,
}

#[derive(PartialEq)]
enum AllowRule {
    /// As Claude suggested it. With no pattern it covers every call of the tool.
    Suggested {
        tool: String,
        pattern: Option<String>,
    },
    EditsIn(String),
    ReadsIn(String),
}

impl Grant {
    /// Returns the grant that a request's suggestions ask for. `project` may be empty.
    pub fn suggested_by(request: &Value, project: &str) -> Option<Self> {
        let tool = request["tool_name"].text();
        let suggestions = request["permission_suggestions"].items();

        let rules = suggested_rules(suggestions);
        if !rules.is_empty() {
            return Self::new(rules);
        }

        let folders = suggested_folders(suggestions);
        if READ_TOOLS.contains(&tool) {
            return Self::new(folders.into_iter().map(AllowRule::ReadsIn).collect());
        }
        if !EDIT_TOOLS.contains(&tool) {
            return None;
        }
        if !folders.is_empty() {
            return Self::new(folders.into_iter().map(AllowRule::EditsIn).collect());
        }

        let suggests_edits = |it: &Value| it["type"] == "setMode" && it["mode"] == "acceptEdits";
        if !suggestions.iter().any(suggests_edits) {
            return None;
        }

        Self::of_edits_in(folder_of_edit(&request["input"], project)?)
    }

    /// Returns the grant of edits in a folder, if that is a plain absolute path.
    pub fn of_edits_in(folder: &str) -> Option<Self> {
        if !is_plain_folder(folder) {
            return None;
        }

        Self::new(vec![AllowRule::EditsIn(folder.into())])
    }

    /// Says what it allows: `edits in /srv/shop`.
    pub fn reach(&self) -> String {
        let reaches: Vec<String> = self.rules.iter().map(AllowRule::reach).collect();

        reaches.join(" and ")
    }

    /// Returns it as one of Claude's `updatedPermissions`.
    pub fn into_update(self) -> Value {
        let rules: Vec<Value> = self.rules.iter().map(AllowRule::to_json).collect();

        json!({"type": "addRules", "rules": rules, "behavior": "allow", "destination": "session"})
    }

    /// There is no grant that one line cannot state whole.
    fn new(rules: Vec<AllowRule>) -> Option<Self> {
        let grant = Self { rules };
        let reach = grant.reach();

        if reach.is_empty() || reach.len() > LONGEST_REACH || reach.contains(char::is_control) {
            return None;
        }

        Some(grant)
    }
}

impl AllowRule {
    fn reach(&self) -> String {
        match self {
            Self::EditsIn(folder) => format!("edits in {folder}"),
            Self::ReadsIn(folder) => format!("reads in {folder}"),
            Self::Suggested { tool, pattern } => match (tool.as_str(), pattern) {
                (_, None) => format!("every {tool} call"),
                ("Bash", Some(pattern)) => format!("`{pattern}`"),
                ("Edit", Some(pattern)) => format!("edits of {}", as_path(pattern)),
                ("Read", Some(pattern)) => format!("reads of {}", as_path(pattern)),
                (_, Some(pattern)) => format!("{tool}({pattern})"),
            },
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::EditsIn(folder) => json!({"toolName": "Edit", "ruleContent": all_in(folder)}),
            Self::ReadsIn(folder) => json!({"toolName": "Read", "ruleContent": all_in(folder)}),
            Self::Suggested { tool, pattern } => match pattern {
                Some(pattern) => json!({"toolName": tool, "ruleContent": pattern}),
                None => json!({"toolName": tool}),
            },
        }
    }
}

fn suggested_rules(suggestions: &[Value]) -> Vec<AllowRule> {
    let mut rules = Vec::new();

    for suggestion in suggestions {
        let allows = suggestion["behavior"] == "allow" || suggestion["behavior"].is_null();
        if suggestion["type"] != "addRules" || !allows {
            continue;
        }

        for rule in suggestion["rules"].items().iter().filter_map(read_rule) {
            if !rules.contains(&rule) {
                rules.push(rule);
            }

            // Each takes more than a byte to state, so these are already too many for a grant.
            if rules.len() > LONGEST_REACH {
                return rules;
            }
        }
    }

    rules
}

fn read_rule(rule: &Value) -> Option<AllowRule> {
    let pattern = &rule["ruleContent"];

    // A pattern that cannot be read must not pass for none, which allows the whole tool.
    if !pattern.is_null() && !pattern.is_string() {
        return None;
    }

    Some(AllowRule::Suggested {
        tool: rule["toolName"].non_empty_text()?,
        pattern: pattern.non_empty_text(),
    })
}

fn suggested_folders(suggestions: &[Value]) -> Vec<String> {
    suggestions
        .iter()
        .filter(|suggestion| suggestion["type"] == "addDirectories")
        .flat_map(|suggestion| suggestion["directories"].items())
        .filter_map(Value::non_empty_text)
        .filter(|folder| is_plain_folder(folder))
        .collect()
}

/// The project if the edited file is in it, and otherwise the file's own folder.
fn folder_of_edit<'a>(input: &'a Value, project: &'a str) -> Option<&'a str> {
    let file = input["file_path"].as_str();
    let file = Path::new(file.or(input["notebook_path"].as_str())?);

    if file.is_relative() || (!project.is_empty() && file.starts_with(project)) {
        Some(project)
    } else {
        file.parent()?.to_str()
    }
}

fn is_plain_folder(folder: &str) -> bool {
    let path = Path::new(folder);

    path.is_absolute() && !path.components().any(|it| it == Component::ParentDir)
}

/// The pattern for everything in a folder. An absolute path begins with two slashes.
fn all_in(folder: &str) -> String {
    let mut pattern = String::from("/");

    for character in folder.trim_end_matches('/').chars() {
        if PATTERN_CHARACTERS.contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }

    pattern + "/**"
}

/// A rule's pattern for files, as a shell would spell it. One slash begins a path in the project.
fn as_path(pattern: &str) -> String {
    match pattern.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.into(),
        Some(_) => format!(".{pattern}"),
        None => pattern.into(),
    }
}
