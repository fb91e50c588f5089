//! Writes a survey as a config. Names of files and fields are other people's text.

use std::path::Path;

use super::survey::{FolderSurvey, JsonFile};
use super::walk;
use crate::model::{TextVisitor, words};
use crate::text::{plain, visible};

/// Comments name no more other task files, or other logs, than this.
const OTHERS_NAMED: usize = 10;

const NAME_BYTES: usize = 40;

/// The agent's name where its folder gives none.
const DEFAULT_NAME: &str = "system";

pub fn of(survey: &FolderSurvey, masker: &dyn TextVisitor) -> String {
    let mut draft = ConfigDraft {
        survey,
        masker,
        table: format!("agents.{}", agent_key(&survey.root)),
        text: String::new(),
    };

    draft.add_opening();
    draft.add_tasks();
    draft.add_log();
    draft.add_documents();
    draft.text
}

struct ConfigDraft<'a> {
    survey: &'a FolderSurvey,
    masker: &'a dyn TextVisitor,
    table: String,
    text: String,
}

impl ConfigDraft<'_> {
    fn add_opening(&mut self) {
        let survey = self.survey;

        self.comment("Watches an existing system as it is. dogwatch only reads these files.");
        self.comment("Check it with `dogwatch doctor`; take up changes with `dogwatch reload`.");
        if survey.is_partial {
            self.comment(&format!(
                "Some folders were not searched: unreadable, over {} deep, or past {} entries.",
                walk::DEEPEST,
                walk::MOST_ENTRIES,
            ));
        }
        self.line("");

        let heading = format!("[{}]", self.table);
        let cwd = format!("cwd = {}", quoted(&survey.root.to_string_lossy()));

        // An agent with nothing to watch would not load.
        let has_agent = survey.task_file.is_some() || survey.log.is_some();
        let lead = if has_agent { "" } else { "# " };
        self.line(&format!("{lead}{heading}\n{lead}{cwd}"));
    }

    fn add_tasks(&mut self) {
        let survey = self.survey;
        self.line("");

        if let Some(chosen) = &survey.task_file {
            self.comment(&format!("Its task file: {}.", chosen.list.describe()));
            if let Some(doubt) = chosen.list.doubt() {
                self.comment(&format!("{}.", doubt.what));
            }
            self.line(&self.setting("tasks", &chosen.path));
        } else {
            self.comment("No task file was found in use.");
        }

        for other in survey.other_task_files.iter().take(OTHERS_NAMED) {
            let setting = self.setting("tasks", &other.path);
            self.line(&format!("# {setting}  # {}", other.list.describe()));
        }
        self.count_rest(survey.other_task_files.len(), "task file");

        for file in survey.unusable_task_files.iter().take(OTHERS_NAMED) {
            let (path, why) = (file.path.display(), &file.problem.what);
            self.comment(&format!("{path} is no task file: {why}."));
        }
    }

    fn add_log(&mut self) {
        let survey = self.survey;
        self.line("");

        if let Some(log) = &survey.log {
            self.comment("The log that it wrote last.");
            self.line(&self.setting("log", log));
        } else {
            self.comment("No log of its own was found.");
        }

        for other in survey.other_logs.iter().take(OTHERS_NAMED) {
            self.line(&format!("# {}", self.setting("log", other)));
        }
        self.count_rest(survey.other_logs.len(), "log");
    }

    fn add_documents(&mut self) {
        let survey = self.survey;
        if survey.documents.is_empty() {
            return;
        }

        self.line("");
        self.comment(
            "To bring in a JSON file, uncomment its three lines, and replace `empty` with",
        );
        self.comment(
            "a jq filter that gives native events, as '.[] | {type: \"finding\", id}' may.",
        );

        for document in &survey.documents {
            self.add_document(document);
        }

        if survey.documents_left_out > 0 {
            let rest = words::count(survey.documents_left_out, "more JSON file");
            self.line("");
            self.comment(&format!("Not shown: {rest}."));
        }
    }

    fn add_document(&mut self, document: &JsonFile) {
        let path = document.path.display();
        self.line("");

        match &document.fields {
            Ok(fields) => {
                self.comment(&format!("The fields of {path}:"));
                for field in fields {
                    self.comment(&format!("  {field}"));
                }
            }
            Err(why) => self.comment(&format!("The fields of {path} are unknown: {}.", why.what)),
        }

        self.line(&format!("# [[{}.documents]]", self.table));
        self.line(&format!("# {}", self.setting("file", &document.path)));
        self.line("# jq = 'empty'");
    }

    fn count_rest(&mut self, found: usize, noun: &str) {
        if found > OTHERS_NAMED {
            let rest = words::count(found - OTHERS_NAMED, &format!("more {noun}"));
            self.comment(&format!("Not shown: {rest}."));
        }
    }

    fn setting(&self, key: &str, path: &Path) -> String {
        let path = self.survey.root.join(path);

        format!("{key} = {}", quoted(&path.to_string_lossy()))
    }

    fn comment(&mut self, text: &str) {
        let mut text = text.to_owned();
        self.masker.text(&mut text);

        self.line(&format!("# {}", visible(&text).replace('\n', "<U+000A>")));
    }

    fn line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }
}

/// Returns a TOML string on one line, so that it can stand in a comment too. The toml crate would
/// write a line break as it is.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');

    for character in text.chars() {
        let alone = character.to_string();

        if matches!(character, '"' | '\\') {
            quoted.extend(['\\', character]);
        } else if character.is_control() || visible(&alone) != alone {
            quoted.push_str(&format!("\\U{:08X}", u32::from(character)));
        } else {
            quoted.push(character);
        }
    }

    quoted + "\""
}

/// Returns the folder's name as a TOML key, and as a word that needs no quotes in a shell.
fn agent_key(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = plain(&name);

    let parts = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    let mut name = parts.join("-");
    name.truncate(name.floor_char_boundary(NAME_BYTES));

    if name.is_empty() {
        DEFAULT_NAME.to_owned()
    } else if name.is_ascii() {
        name
    } else {
        quoted(&name)
    }
}
