//! Which key does what, once the config's `[keys]` has been applied.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::bindings;
use super::key_command::KeyCommand;
use super::pane_id::PaneId;
use crate::model::{Problem, words};

/// A key that is spelt as a word.
struct NamedKey {
    name: &'static str,
    code: KeyCode,
}

const fn named(name: &'static str, code: KeyCode) -> NamedKey {
    NamedKey { name, code }
}

const NAMED_KEYS: &[NamedKey] = &[
    named("enter", KeyCode::Enter),
    named("esc", KeyCode::Esc),
    named("tab", KeyCode::Tab),
    named("backtab", KeyCode::BackTab),
    named("up", KeyCode::Up),
    named("down", KeyCode::Down),
    named("left", KeyCode::Left),
    named("right", KeyCode::Right),
    named("home", KeyCode::Home),
    named("end", KeyCode::End),
    named("pgup", KeyCode::PageUp),
    named("pgdn", KeyCode::PageDown),
    named("delete", KeyCode::Delete),
    named("backspace", KeyCode::Backspace),
    named("space", KeyCode::Char(' ')),
];

/// A key that was pressed, and what it is bound to.
#[derive(Clone, Copy)]
pub struct Keystroke {
    pub event: KeyEvent,
    pub bound: Option<BoundKey>,
}

impl Keystroke {
    pub fn command(&self) -> Option<KeyCommand> {
        self.bound.map(|bound| bound.command)
    }

    /// Returns the key as the config spells it.
    pub fn name(&self) -> String {
        spell_event(&self.event).unwrap_or_else(|| self.event.code.to_string())
    }

    /// Whether it could be part of a text.
    pub fn is_character(&self) -> bool {
        let has_control = self.event.modifiers.contains(KeyModifiers::CONTROL);

        matches!(self.event.code, KeyCode::Char(_)) && !has_control
    }
}

/// What a key is bound to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundKey {
    pub command: KeyCommand,
    /// Its place among that command's keys.
    pub place: usize,
}

/// A setting under `[keys]` that cannot be used.
#[derive(Debug)]
pub struct KeyMistake {
    pub setting: String,
    pub problem: Problem,
}

/// The keys of every command. No key belongs to two commands.
#[derive(Clone, Debug)]
pub struct Keys {
    by_command: Vec<CommandKeys>,
}

#[derive(Clone, Debug)]
struct CommandKeys {
    command: KeyCommand,
    keys: Vec<String>,
}

impl Default for Keys {
    fn default() -> Self {
        let by_command = bindings::all().map(|binding| CommandKeys {
            command: binding.command,
            keys: binding.default_keys.iter().map(|&key| key.into()).collect(),
        });

        Self {
            by_command: by_command.collect(),
        }
    }
}

impl Keys {
    /// Returns the default keys with these settings applied, or the first setting at fault.
    pub fn remapped(settings: &BTreeMap<String, Vec<String>>) -> Result<Self, KeyMistake> {
        let mut keys = Self::default();
        let mut setting_of_key = BTreeMap::new();

        for (setting, wanted) in settings {
            let mistake = |problem| KeyMistake {
                setting: setting.clone(),
                problem,
            };

            let command = command_named(setting).map_err(mistake)?;
            let wanted: Result<Vec<_>, _> = wanted.iter().map(|key| spell_setting(key)).collect();
            let wanted = wanted.map_err(mistake)?;

            for key in &wanted {
                check_suits_command(key, command).map_err(mistake)?;

                if let Some(other) = setting_of_key.insert(key.clone(), setting) {
                    let problem = Problem::new(format!("`{key}` is given to {other} too"));
                    return Err(mistake(problem.with_help("choose another key")));
                }
            }

            keys.assign(command, &wanted);
        }

        Ok(keys)
    }

    /// Gives a command these keys and no others. A key that is given away loses its default meaning.
    fn assign(&mut self, command: KeyCommand, wanted: &[String]) {
        for entry in &mut self.by_command {
            if entry.command == command {
                entry.keys = wanted.to_vec();
            } else {
                entry.keys.retain(|key| !wanted.contains(key));
            }
        }
    }

    /// Returns what a key is bound to, if anything.
    pub fn lookup(&self, event: &KeyEvent) -> Option<BoundKey> {
        let spelt = spell_event(event)?;

        self.by_command.iter().find_map(|entry| {
            let place = entry.keys.iter().position(|key| *key == spelt)?;

            Some(BoundKey {
                command: entry.command,
                place,
            })
        })
    }

    /// Returns a command's keys.
    pub fn all(&self, command: KeyCommand) -> &[String] {
        match self
            .by_command
            .iter()
            .find(|entry| entry.command == command)
        {
            Some(entry) => &entry.keys,
            None => &[],
        }
    }

    /// Returns the key that goes to a pane, if it has one.
    pub fn of_pane(&self, pane: PaneId) -> Option<&str> {
        self.all(KeyCommand::Pane)
            .get(pane.place())
            .map(String::as_str)
    }

    /// Returns the key that hints show for a command, unless all of its keys have been given away.
    pub fn first(&self, command: KeyCommand) -> Option<&str> {
        self.all(command).first().map(String::as_str)
    }

    /// Returns how a sentence names a command: by its key or, if it has none, by its name.
    pub fn name(&self, command: KeyCommand) -> String {
        if let Some(key) = self.first(command) {
            return format!("`{key}`");
        }

        let binding = bindings::all().find(|binding| binding.command == command);

        format!("`:{}`", binding.map_or("", |binding| binding.name))
    }
}

/// Returns the command that has this name under `[keys]`.
fn command_named(name: &str) -> Result<KeyCommand, Problem> {
    if let Some(binding) = bindings::all().find(|binding| binding.name == name) {
        return Ok(binding.command);
    }

    let names = bindings::all().map(|binding| binding.name);
    let help = match words::nearest(name, names) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "see docs/console.md".to_owned(),
    };

    Err(Problem::new("there is no such command").with_help(help))
}

/// Refuses Enter and Esc as answers to a pause, since they are pressed without thinking.
fn check_suits_command(key: &str, command: KeyCommand) -> Result<(), Problem> {
    if command.answers_pause() && matches!(key, "enter" | "esc") {
        let problem = Problem::new(format!("{key} never answers a pause"));
        return Err(problem.with_help("choose a letter"));
    }

    Ok(())
}

/// Spells a key that was pressed as the table does, if the table can name it.
fn spell_event(event: &KeyEvent) -> Option<String> {
    let base = match event.code {
        KeyCode::Char(character) if character != ' ' => character.to_string(),
        KeyCode::F(number) => format!("f{number}"),
        code => NAMED_KEYS.iter().find(|key| key.code == code)?.name.into(),
    };

    let mut spelt = String::new();
    if event.modifiers.contains(KeyModifiers::CONTROL) {
        spelt.push_str("ctrl-");
    }
    if event.modifiers.contains(KeyModifiers::ALT) {
        spelt.push_str("alt-");
    }

    Some(spelt + &base)
}

/// Spells a key from the config as the table does. Only a lone character keeps its case.
fn spell_setting(key: &str) -> Result<String, Problem> {
    if key == " " {
        return Ok("space".to_owned());
    }
    if is_one_character(key) {
        return Ok(key.to_owned());
    }

    let key = key
        .to_lowercase()
        .replace("ctrl+", "ctrl-")
        .replace("alt+", "alt-");
    let base = key.trim_start_matches("ctrl-").trim_start_matches("alt-");

    let is_named = NAMED_KEYS.iter().any(|known| known.name == base);
    if is_named || is_one_character(base) || is_function_key(base) {
        return Ok(key);
    }

    let names: Vec<&str> = NAMED_KEYS.iter().map(|known| known.name).collect();
    let help = format!(
        "use a character, ctrl-x, alt-x, f1, or one of {}",
        names.join(", ")
    );

    Err(Problem::new(format!("`{key}` is not a key")).with_help(help))
}

fn is_one_character(key: &str) -> bool {
    key.chars().count() == 1
}

fn is_function_key(key: &str) -> bool {
    key.strip_prefix('f')
        .is_some_and(|number| number.parse::<u8>().is_ok())
}
