//! What a rule is about: reading it as the operator wrote it, and matching a call's parts against it.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::parts::CallPart;
use super::script;
use crate::model::{Problem, RuleSubject, RuleTerms, limits};
use crate::protocol::{CallKind, UNNAMED_TOOL};

/// The characters that make a glob more than a path.
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

const EVERYTHING: &str = "**";

/// Names that stand for many tools, or for a wider sandbox: ACP's kinds, and Codex's requests.
const VAGUE_TOOLS: &[&str] = &[
    UNNAMED_TOOL,
    "other",
    "switch_mode",
    "network",
    "permissions",
];

/// Programs that run the command or the code that they are given.
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "bash", "sh", "zsh", "dash", "eval", "exec", "source", ".", "command", "env", "sudo", "xargs",
    "timeout", "nice", "nohup", "find", "awk", "ssh", "python", "python3", "node", "ruby", "perl",
    "npx", "uvx", "git",
];

/// A subject, ready to be matched.
#[derive(Clone)]
pub enum SubjectMatcher {
    Command(Vec<String>),
    /// The glob is compiled when the first file is matched against it.
    Edit {
        glob: String,
        compiled: OnceLock<GlobSet>,
    },
    Tool(String),
}

impl SubjectMatcher {
    pub fn new(subject: &RuleSubject) -> Self {
        match subject {
            RuleSubject::Command(words) => Self::Command(words.clone()),
            RuleSubject::Edit(glob) => Self::Edit {
                glob: glob.clone(),
                compiled: OnceLock::new(),
            },
            RuleSubject::Tool(name) => Self::Tool(name.clone()),
        }
    }

    pub(super) fn matches(&self, part: &CallPart) -> bool {
        match (self, part) {
            (Self::Command(leading), CallPart::Command(words)) => {
                !leading.is_empty() && words.starts_with(leading)
            }
            (Self::Edit { glob, compiled }, CallPart::File(path)) => {
                // One that does not compile was refused as it was read.
                let globs = compiled.get_or_init(|| compile(glob).unwrap_or_default());

                globs.is_match(path)
            }
            (Self::Tool(name), CallPart::Tool(tool)) => name.eq_ignore_ascii_case(tool),
            (Self::Command(_) | Self::Edit { .. } | Self::Tool(_), _) => false,
        }
    }
}

/// Reads a command's leading words.
pub fn read_command(written: &str) -> Result<RuleSubject, Problem> {
    let written = within_bound(written, "command")?;

    if written.contains('*') && script::plain_commands_as_written(written).is_err() {
        return Err(Problem::new(format!("`{written}` has a wildcard"))
            .with_help("give only the leading words: \"cargo test\" takes any arguments"));
    }

    let not_plain = || {
        Problem::new(format!("`{written}` is not one command in plain words"))
            .with_help("give a rule for each command, such as \"cargo test\", with no operator, redirection or variable")
    };

    let commands = script::plain_commands_as_written(written).map_err(|_| not_plain())?;
    let [words] = commands.try_into().map_err(|_| not_plain())?;

    Ok(RuleSubject::Command(words))
}

/// Reads a glob of files, from the agent's folder.
pub fn read_glob(written: &str) -> Result<RuleSubject, Problem> {
    const EXAMPLE: &str = "write it from the agent's folder, like \"src/**\" or \"**/*.md\"";

    let written = within_bound(written, "glob")?;
    let refusal = |fault: &str| Problem::new(format!("`{written}` {fault}")).with_help(EXAMPLE);

    let steps = written.split('/').filter(|step| !matches!(*step, "" | "."));
    let mut steps: Vec<&str> = steps.collect();

    if written.starts_with(['/', '~']) || steps.contains(&"..") {
        return Err(refusal("is not a path inside the agent's folder"));
    }
    if written.starts_with('!') {
        return Err(refusal("cannot be negated").with_help("give those files a cancel rule"));
    }
    if written.contains('\\') {
        return Err(refusal("has a backslash"));
    }

    if steps.is_empty() || written.ends_with('/') {
        steps.push(EVERYTHING);
    }
    let glob = steps.join("/");

    match compile(&glob) {
        Ok(_) => Ok(RuleSubject::Edit(glob)),
        Err(error) => Err(refusal(&format!("is no glob: {}", error.kind()))),
    }
}

/// Reads a tool's name.
pub fn read_tool(written: &str) -> Result<RuleSubject, Problem> {
    let written = within_bound(written, "tool")?;

    if written.contains(['*', '(']) {
        return Err(Problem::new(format!("`{written}` is more than a tool's name"))
            .with_help("give the whole name alone, such as \"WebFetch\", as `dogwatch pauses --json` has it"));
    }

    Ok(RuleSubject::Tool(written.to_owned()))
}

/// Whether a rule for a tool of this name can resume it. One that runs or edits needs a rule that says what.
pub fn is_resumable_tool(name: &str) -> bool {
    match CallKind::of_tool(name) {
        CallKind::Read | CallKind::List | CallKind::Search | CallKind::Fetch | CallKind::Agent => {
            true
        }
        CallKind::Other => !VAGUE_TOOLS.iter().any(|it| it.eq_ignore_ascii_case(name)),

        CallKind::Edit
        | CallKind::Write
        | CallKind::Delete
        | CallKind::Move
        | CallKind::Run
        | CallKind::Type
        | CallKind::Plan
        | CallKind::Ask => false,
    }
}

/// Whether these leading words leave a well-known program free to run anything. It is only a warning.
pub fn runs_its_arguments(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let name = program.rsplit('/').next().unwrap_or(program);

    RUNNERS.contains(&name) && arguments.iter().all(|word| word.starts_with('-'))
}

/// Whether `wide` is certain to give every answer that `narrow` gives.
pub fn covers(wide: &RuleTerms, narrow: &RuleTerms) -> bool {
    // A rule that names no agent is not for a hook's session, which a name may stand for.
    let has_its_agents = if narrow.agents.is_empty() {
        wide.agents.is_empty()
    } else {
        narrow.agents.iter().all(|name| wide.agents.contains(name))
    };

    let lasts_as_long = match (wide.until, narrow.until) {
        (None, _) => true,
        (Some(wide), Some(narrow)) => narrow <= wide,
        (Some(_), None) => false,
    };

    wide.decision == narrow.decision
        && has_its_agents
        && lasts_as_long
        && covers_subject(&wide.subject, &narrow.subject)
}

fn covers_subject(wide: &RuleSubject, narrow: &RuleSubject) -> bool {
    match (wide, narrow) {
        (RuleSubject::Command(wide), RuleSubject::Command(narrow)) => narrow.starts_with(wide),
        (RuleSubject::Edit(wide), RuleSubject::Edit(narrow)) => {
            let folder = wide.strip_suffix(EVERYTHING);
            let folder = folder.filter(|it| it.is_empty() || it.ends_with('/'));

            wide == narrow || folder.is_some_and(|folder| narrow.starts_with(folder))
        }
        (RuleSubject::Tool(wide), RuleSubject::Tool(narrow)) => wide.eq_ignore_ascii_case(narrow),
        (RuleSubject::Command(_) | RuleSubject::Edit(_) | RuleSubject::Tool(_), _) => false,
    }
}

/// Returns the text without the blanks around it.
fn within_bound<'a>(written: &'a str, noun: &str) -> Result<&'a str, Problem> {
    let written = written.trim();
    let most = limits::RULE_SUBJECT;

    if written.is_empty() || written.len() > most || written.contains(char::is_control) {
        let what = format!("a rule's {noun} takes 1 to {most} bytes, on one line");

        return Err(Problem::new(what)
            .with_help("write it like \"cargo test\", \"src/**\" or \"WebFetch\""));
    }

    Ok(written)
}

/// A `*` stays inside one folder. A path with no wildcard may be a folder, and stands for all in it too.
fn compile(glob: &str) -> Result<GlobSet, globset::Error> {
    let mut patterns = vec![glob.to_owned()];
    if !glob.contains(WILDCARDS) {
        patterns.push(format!("{glob}/{EVERYTHING}"));
    }

    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(GlobBuilder::new(&pattern).literal_separator(true).build()?);
    }

    set.build()
}
