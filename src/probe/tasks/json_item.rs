//! One task of a JSON file, whatever its fields are called.

use serde_json::Value;

use super::entry::TaskEntry;
use super::status::{TaskStatus, bare_word, has_word};
use crate::model::{Object, packed};

// Each list has the field that is believed most first.
const DONE_FLAGS: &str = "passes passed pass passing done isdone completed complete iscompleted \
    iscomplete finished checked";
const STATUSES: &str = "status state taskstatus teststatus implementationstatus estado 状态";
const LESSER_FLAGS: &str = "implemented closed resolved fixed verified tested";
const DONE_DATES: &str = "completedat completed doneat closedat finishedat";
const KEYS: &str = "id taskid storyid featureid issueid testid key number";
const TITLES: &str = "title name subject summary task feature story content text description \
    desc requirement label goal titulo nombre descripcion";

/// Priorities in words, most urgent first.
const PRIORITIES: [&str; 4] = [
    "critical urgent blocker highest",
    "high must musthave",
    "medium normal should shouldhave",
    "low lowest could couldhave nicetohave",
];

/// The fields that hold an object's id and title. Lists of one kind of thing agree in them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NamingFields {
    key: Option<&'static str>,
    title: &'static str,
}

/// An object that may be a task.
pub struct JsonItem<'a> {
    /// Its key, in an object of tasks.
    name: Option<&'a str>,
    /// Its fields, by their bare names.
    fields: Vec<(String, &'a Value)>,
}

impl<'a> JsonItem<'a> {
    pub fn new(name: Option<&'a str>, object: &'a Object) -> Self {
        let fields = object.iter().filter(|(name, _)| !packed::is_run(name));
        let fields = fields.map(|(name, value)| (bare_word(name), value));

        Self {
            name,
            fields: fields.collect(),
        }
    }

    /// Whether a field of its own says yes or no to done.
    pub fn has_done_flag(&self) -> bool {
        self.values(DONE_FLAGS).any(Value::is_boolean)
    }

    /// Returns where it stands, if it says. A flag outweighs a status, since loops go by the flag.
    pub fn status(&self) -> Option<TaskStatus> {
        let word = self.values(STATUSES).find_map(word_of);
        let flag = self.values(DONE_FLAGS).find_map(flag_of);

        match (flag, word) {
            (Some(TaskStatus::Open), Some(TaskStatus::Done | TaskStatus::Unknown(_))) => {
                Some(TaskStatus::Open)
            }
            (Some(TaskStatus::Open), Some(TaskStatus::Dropped)) => {
                let word = self.values(STATUSES).find_map(text_of)?;

                Some(TaskStatus::waiting(&word))
            }
            (Some(TaskStatus::Open) | None, Some(word)) => Some(word),
            (Some(flag), _) => Some(flag),
            (None, None) => self.lesser_status(),
        }
    }

    fn lesser_status(&self) -> Option<TaskStatus> {
        let by_date = |date: &Value| match date {
            Value::Null => Some(TaskStatus::Open),
            Value::String(date) if date.starts_with(char::is_numeric) => Some(TaskStatus::Done),
            _ => None,
        };

        // What is implemented and not tested is not done, unless it is closed. Null denies nothing.
        let stated = |names| {
            self.values(names)
                .filter(|it| !it.is_null())
                .filter_map(flag_of)
        };

        stated("closed")
            .next()
            .or_else(|| stated(LESSER_FLAGS).find(TaskStatus::is_owed))
            .or_else(|| self.values(LESSER_FLAGS).find_map(flag_of))
            .or_else(|| self.values(DONE_DATES).find_map(by_date))
            .or_else(|| self.values(DONE_FLAGS).find_map(word_of))
    }

    pub fn key(&self) -> Option<String> {
        let own = self.values(KEYS).find_map(text_of);

        own.or(self.name.map(str::to_owned))
    }

    /// Returns `None` if it has no title.
    pub fn naming_fields(&self) -> Option<NamingFields> {
        let first_of = |names: &'static str| {
            let mut names = names.split_whitespace();

            names.find(|name| self.values(name).next().is_some())
        };

        Some(NamingFields {
            key: first_of(KEYS),
            title: first_of(TITLES)?,
        })
    }

    /// Returns its title, or else its id.
    pub fn title(&self) -> Option<String> {
        let title = self.values(TITLES).find_map(text_of);

        title.or_else(|| self.key()).or_else(|| self.longest_text())
    }

    /// A flag such as `passes` shows a task, even if its title is under a name that we do not know.
    fn longest_text(&self) -> Option<String> {
        if !self.has_done_flag() {
            return None;
        }

        let texts = self.fields.iter().filter_map(|(_, value)| value.as_str());
        texts.max_by_key(|text| text.len()).map(str::to_owned)
    }

    /// Returns its task, which is open unless it says otherwise.
    pub fn entry(&self, section: &str) -> Option<TaskEntry> {
        let category = self.values("category").find_map(text_of);

        Some(TaskEntry {
            key: self.key(),
            title: self.title()?,
            section: category.unwrap_or_else(|| section.to_owned()),
            status: self.status().unwrap_or(TaskStatus::Open),
            priority: self.values("priority").find_map(priority_of),
        })
    }

    /// Returns the values of the fields with these names, in the order of the names.
    fn values(&self, names: &'static str) -> impl Iterator<Item = &'a Value> {
        names.split_whitespace().filter_map(|wanted| {
            let field = self.fields.iter().find(|(name, _)| name == wanted);

            field.map(|(_, value)| *value)
        })
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn word_of(value: &Value) -> Option<TaskStatus> {
    if value.is_boolean() {
        return flag_of(value);
    }

    text_of(value).map(|word| TaskStatus::of_word(&word))
}

fn flag_of(value: &Value) -> Option<TaskStatus> {
    match value {
        Value::Bool(true) => Some(TaskStatus::Done),
        Value::Bool(false) | Value::Null => Some(TaskStatus::Open),
        Value::Number(_) if *value == 1 => Some(TaskStatus::Done),
        Value::Number(_) if *value == 0 => Some(TaskStatus::Open),
        Value::String(word) => TaskStatus::of_known_word(word),
        _ => None,
    }
}

/// Reads `2`, `"P2"` or `"medium"`.
fn priority_of(value: &Value) -> Option<f64> {
    if value.is_number() {
        return value.as_f64();
    }

    let word = bare_word(value.as_str()?);
    for (names, rank) in PRIORITIES.iter().zip(0..) {
        if has_word(names, &word) {
            return Some(f64::from(rank));
        }
    }

    let rank: u32 = word.trim_start_matches('p').parse().ok()?;
    Some(f64::from(rank))
}
