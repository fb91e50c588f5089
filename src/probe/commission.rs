//! Tells a file that an `until` runs, and that the agent is meant to write, from one that is lost.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::check_command::{first_command, steps_of};
use super::command_line::CommandLine;
use crate::config::{AgentSpec, Prompt};
use crate::model::limits;
use crate::os;

/// The words by which a prompt asks for a file. "Make" is not one, as in "make test.sh pass".
const VERBS: &[&str] = &[
    "add",
    "build",
    "create",
    "generate",
    "implement",
    "produce",
    "write",
];

/// Returns a file that the agent's `until` cannot run yet, and that its prompt asks it to write.
pub fn awaited_file(spec: &AgentSpec) -> Option<PathBuf> {
    let until = spec.until.as_ref()?;
    let first_folder = first_command(until).map(|first| first.folder);
    let folder = spec.settings.cwd.join(first_folder.unwrap_or_default());

    let steps = steps_of(until);
    let mut lacking = steps.iter().filter_map(|step| lacking_file(step, &folder));

    lacking.find(|path| is_writable_by_a_run(path, spec) && is_asked_for(path, spec))
}

/// Whether a file is in the agent's own folder, and is not pinned.
pub fn is_writable_by_a_run(path: &Path, spec: &AgentSpec) -> bool {
    let Ok(inside) = path.strip_prefix(&spec.settings.cwd) else {
        return false;
    };
    let leaves_folder = inside.components().any(|part| part == Component::ParentDir);

    !leaves_folder && !spec.pins.iter().any(|pin| pin == path)
}

fn lacking_file(step: &CommandLine, folder: &Path) -> Option<PathBuf> {
    if let Some(script) = step.script() {
        let path = folder.join(script);
        return if path.exists() { None } else { Some(path) };
    }

    let path = folder.join(step.program());
    if step.program().contains('/') && !os::is_executable(&path) {
        Some(path)
    } else {
        None
    }
}

fn is_asked_for(path: &Path, spec: &AgentSpec) -> bool {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
        return false;
    };

    let prompts = spec.work().filter_map(|(_, task)| task.prompt.as_ref());
    prompts.filter_map(text_of).any(|it| asks_for(&it, name))
}

fn text_of(prompt: &Prompt) -> Option<String> {
    match prompt {
        Prompt::Text(text) => Some(text.clone()),
        Prompt::File(path) => {
            let mut start = Vec::new();
            let mut file = os::open_regular(path).ok()?.take(limits::PROMPT_SEARCHED);
            file.read_to_end(&mut start).ok()?;

            Some(String::from_utf8_lossy(&start).into_owned())
        }
    }
}

/// Whether one of the verbs comes before the file's name, with no clause or sentence ending between.
fn asks_for(prompt: &str, name: &str) -> bool {
    let clauses = prompt.split(['\n', ';']).flat_map(|line| line.split(". "));

    clauses
        .flat_map(|clause| clause.split(" until "))
        .flat_map(|clause| clause.split(" so that "))
        .any(|clause| clause_asks_for(clause, name))
}

fn clause_asks_for(clause: &str, name: &str) -> bool {
    let words = clause.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let mut after_verb = words.skip_while(|word| !VERBS.contains(&word.to_lowercase().as_str()));

    after_verb.any(|word| word.trim_end_matches('.') == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_asks_for_a_file_that_it_says_to_write() {
        for prompt in [
            "Write hello.sh.",
            "Read SPEC.md. Then create a script, `bin/hello.sh`, that greets.",
        ] {
            assert!(asks_for(prompt, "hello.sh"), "{prompt}");
        }
    }

    #[test]
    fn a_prompt_that_only_names_a_file_does_not_ask_for_it() {
        for prompt in [
            "Make hello.sh pass.",
            "Write the parser. Run hello.sh to check it.",
            "Write code until hello.sh passes.",
            "Write say-hello.sh.",
        ] {
            assert!(!asks_for(prompt, "hello.sh"), "{prompt}");
        }
    }
}
