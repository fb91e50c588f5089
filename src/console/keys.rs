//! The one key table. Dispatch, the hints and `?` are all read from it.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::model::words;

macro_rules! actions {
    ($($group:literal { $($action:ident $name:literal [$($key:literal),+] $help:literal)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Action { $($($action,)+)+ }

        pub const TABLE: &[Binding] = &[
            $($(Binding { action: Action::$action, group: $group, name: $name, keys: &[$($key),+], help: $help },)+)+
        ];
    };
}

pub struct Binding {
    pub action: Action,
    pub group: &'static str,
    /// Its name under `[keys]`.
    pub name: &'static str,
    keys: &'static [&'static str],
    pub help: &'static str,
}

actions! {
    "Pauses" {
        Resume "resume" ["r"] "resume the pause on screen"
        Cancel "cancel" ["c"] "cancel it"
        Note "note" ["n"] "write a note first"
        Edit "edit" ["e"] "edit its input first"
        Choose "option" ["o"] "choose among its options"
        PreviousPause "previous_pause" ["["] "the pause before"
        NextPause "next_pause" ["]"] "the next pause"
    }
    "Agents" {
        Instruct "instruct" ["i"] "send an instruction"
        Hold "hold" ["h"] "hold, or release"
        Stop "stop" ["x"] "stop (asks first)"
        Start "start" ["S"] "start, or tick now"
    }
    "Findings and stderr" {
        Retry "retry" ["R"] "retry the finding"
        Dismiss "dismiss" ["D"] "dismiss the finding"
        Sort "sort" ["s"] "sort findings"
        Wrap "wrap" ["w"] "wrap long lines"
        Left "left" ["left"] "an earlier run's stderr"
        Right "right" ["right"] "a later run's stderr"
    }
    "Moving" {
        Down "down" ["j", "down"] "down"
        Up "up" ["k", "up"] "up"
        Top "top" ["g", "home"] "to the top"
        Bottom "bottom" ["G", "end"] "to the end; follow stderr"
        PageUp "page_up" ["pgup"] "a page up"
        PageDown "page_down" ["pgdn"] "a page down"
        NextPane "next_pane" ["tab"] "next pane"
        PreviousPane "previous_pane" ["backtab"] "previous pane"
        Pane "pane" ["1", "2", "3", "4", "5", "6", "7", "8"] "a pane; 7 feed, 8 runs"
        Open "open" ["enter"] "open; explain the verdict"
        Back "back" ["esc"] "back"
        Zoom "zoom" ["z"] "zoom the pane"
        Filter "filter" ["/"] "filter or search"
    }
    "Console" {
        Copy "copy" ["y"] "copy what is selected"
        Help "help" ["?"] "this help"
        Suspend "suspend" ["ctrl-z"] "suspend"
        Quit "quit" ["q", "ctrl-c"] "leave"
    }
    "Replay" {
        Play "play" ["space", "p"] "play or pause"
        Step "step" ["."] "one event on"
        Jump "jump" [">"] "to the next pause or verdict"
        Faster "faster" ["+", "="] "faster"
        Slower "slower" ["-"] "slower"
        Rewind "rewind" ["0"] "to the start"
    }
}

const NAMED: &[(&str, KeyCode)] = &[
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
    ("delete", KeyCode::Delete),
    ("backspace", KeyCode::Backspace),
    ("space", KeyCode::Char(' ')),
];

/// Each binding's keys, in the table's order.
#[derive(Clone, Debug)]
pub struct Keys(Vec<Vec<String>>);

impl Default for Keys {
    fn default() -> Self {
        Self(
            TABLE
                .iter()
                .map(|binding| binding.keys.iter().map(|key| (*key).to_owned()).collect())
                .collect(),
        )
    }
}

impl Keys {
    /// The error names the setting at fault, and says what is wrong with it.
    pub fn remapped(settings: &BTreeMap<String, Vec<String>>) -> Result<Self, (String, String)> {
        let mut keys = Self::default();
        let mut taken = BTreeMap::new();
        for (name, wanted) in settings {
            let fail = |why: String| (name.clone(), why);
            let place = TABLE
                .iter()
                .position(|binding| binding.name == name)
                .ok_or_else(|| {
                    let nearest = words::nearest(name, TABLE.iter().map(|binding| binding.name));
                    fail(format!(
                        "there is no such action\nhelp: {}",
                        nearest.map_or("see docs/console.md".into(), |it| format!(
                            "did you mean `{it}`?"
                        ))
                    ))
                })?;
            let wanted = wanted
                .iter()
                .map(|key| spelling(key).map_err(fail))
                .collect::<Result<Vec<_>, _>>()?;
            for key in &wanted {
                if matches!(TABLE[place].action, Action::Resume | Action::Cancel)
                    && (key == "enter" || key == "esc")
                {
                    return Err(fail(format!(
                        "{key} never answers a pause\nhelp: choose a letter"
                    )));
                }
                if let Some(other) = taken.insert(key.clone(), name) {
                    return Err(fail(format!(
                        "`{key}` is given to {other} too\nhelp: choose another key"
                    )));
                }
            }
            // A key that the user has given away no longer has its default meaning.
            for bound in &mut keys.0 {
                bound.retain(|key| !wanted.contains(key));
            }
            keys.0[place] = wanted;
        }
        Ok(keys)
    }

    /// The key's action, and its place among that action's keys.
    pub fn lookup(&self, key: &KeyEvent) -> Option<(Action, usize)> {
        let base = match key.code {
            KeyCode::Char(c) if c != ' ' => c.to_string(),
            KeyCode::F(number) => format!("f{number}"),
            code => NAMED.iter().find(|(_, known)| *known == code)?.0.into(),
        };
        let prefix = |modifier: KeyModifiers, name: &'static str| {
            if key.modifiers.contains(modifier) {
                name
            } else {
                ""
            }
        };
        let spelt = format!(
            "{}{}{base}",
            prefix(KeyModifiers::CONTROL, "ctrl-"),
            prefix(KeyModifiers::ALT, "alt-")
        );
        TABLE.iter().zip(&self.0).find_map(|(binding, keys)| {
            Some((binding.action, keys.iter().position(|key| *key == spelt)?))
        })
    }

    pub fn all(&self, action: Action) -> &[String] {
        &self.0[action as usize]
    }

    pub fn first(&self, action: Action) -> &str {
        self.all(action).first().map_or("", String::as_str)
    }
}

fn spelling(key: &str) -> Result<String, String> {
    if key.chars().count() == 1 {
        return Ok(if key == " " {
            "space".into()
        } else {
            key.into()
        });
    }
    let key = key
        .to_lowercase()
        .replace("ctrl+", "ctrl-")
        .replace("alt+", "alt-");
    let base = key.trim_start_matches("ctrl-").trim_start_matches("alt-");
    let is_function = base
        .strip_prefix('f')
        .is_some_and(|number| number.parse::<u8>().is_ok());
    let is_known =
        base.chars().count() == 1 || is_function || NAMED.iter().any(|(name, _)| *name == base);
    let names = || {
        NAMED
            .iter()
            .map(|(name, _)| *name)
            .collect::<Vec<_>>()
            .join(", ")
    };
    is_known.then_some(key.clone()).ok_or_else(|| {
        format!(
            "`{key}` is not a key\nhelp: use a character, ctrl-x, alt-x, f1, or one of {}",
            names()
        )
    })
}
