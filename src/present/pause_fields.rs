//! The other fields of a pause, as a person reads them.

use serde_json::{Value, json};

use crate::api::PauseEntry;
use crate::model::{Object, Span, ToolCall, lenient, packed, words};

/// Of each field, a line that lists several shows this much.
const BRIEF_BYTES: usize = 80;

/// Such a line has this many fields, and counts the rest.
const BRIEF_FIELDS: usize = 12;

/// The endings by which a name gives the unit of a duration, and the milliseconds in each.
const DURATION_ENDINGS: &[(&str, f64)] = &[
    ("_seconds", 1_000.0),
    ("_secs", 1_000.0),
    ("_sec", 1_000.0),
    ("_s", 1_000.0),
    ("Seconds", 1_000.0),
    ("_ms", 1.0),
    ("Ms", 1.0),
];

/// A shorter duration is clear as a number, and a longer one is more likely a date.
const SHORTEST_SPELT: Span = Span::minutes(1);
const LONGEST_SPELT: Span = Span::days(30);

/// The names of how far some work has got, each with the name of how far it has to go.
const COUNTS: &[(&str, &str)] = &[
    ("step", "total_steps"),
    ("step", "max_steps"),
    ("step", "total"),
    ("current_step", "total_steps"),
    ("iteration", "max_iterations"),
    ("current", "total"),
    ("completed", "total"),
    ("done", "total"),
];

/// One row of a card.
#[derive(Debug, PartialEq)]
pub struct ShownField {
    pub name: String,
    pub text: String,
}

/// Returns every other field of a pause. A tool's input is what gets run, so that stays exact JSON.
pub fn of(pause: &PauseEntry) -> Vec<ShownField> {
    let mut shown = Vec::new();

    for (name, value) in packed::fields(&pause.other_fields) {
        if pause.tool.is_some() {
            shown.push(field(&name, lenient::prose(&value)));
        } else {
            add_leaves(&name, &packed::unpacked(&value), &mut shown);
        }
    }

    shown
}

/// Whether the detail and the other fields show all of the input, so that it need not be repeated.
pub fn detail_stands_for_input(pause: &PauseEntry, call: Option<&ToolCall>) -> bool {
    let Some(detail) = &pause.detail else {
        return false;
    };
    let input = pause.input.as_ref();

    call.is_some_and(|call| call.title.is_none())
        || input == Some(&json!({"command": detail}))
        || input.map(lenient::prose).as_ref() == Some(detail)
}

/// Returns the fields as the end of a line: ` (step: 2) (reason: cost)`.
pub fn in_brief(pause: &PauseEntry) -> String {
    let fields = of(pause);
    let mut line = String::new();

    for field in fields.iter().take(BRIEF_FIELDS) {
        let name = words::line(&field.name, BRIEF_BYTES);

        line += &format!(" ({name}: {})", words::line(&field.text, BRIEF_BYTES));
    }

    if fields.len() > BRIEF_FIELDS {
        line += &format!(" (and {} more)", fields.len() - BRIEF_FIELDS);
    }

    line
}

/// The same, for a pause that has no tool to speak for it.
pub fn of_own_in_brief(pause: &PauseEntry) -> String {
    match pause.tool {
        Some(_) => String::new(),
        None => in_brief(pause),
    }
}

/// Adds a row for each plain value in `value`, named by the way to it.
fn add_leaves(name: &str, value: &Value, shown: &mut Vec<ShownField>) {
    match value {
        Value::Object(object) if !object.is_empty() => add_object(name, object, shown),
        Value::Array(items) if !items.is_empty() && items.iter().all(is_one_word) => {
            let words: Vec<String> = items.iter().map(lenient::prose).collect();

            shown.push(field(name, words.join(", ")));
        }
        Value::Array(items) if !items.is_empty() => {
            for (place, item) in (1..).zip(items) {
                add_leaves(&format!("{name}.{place}"), item, shown);
            }
        }
        Value::Object(_) | Value::Array(_) | Value::Null => shown.push(field(name, "none".into())),
        Value::Number(number) => {
            let text = match number.as_f64().and_then(|it| duration(name, it)) {
                Some(duration) => format!("{number} ({duration})"),
                None => number.to_string(),
            };

            shown.push(field(name, text));
        }
        Value::String(_) | Value::Bool(_) => shown.push(field(name, lenient::prose(value))),
    }
}

fn add_object(name: &str, object: &Object, shown: &mut Vec<ShownField>) {
    let is_count = |key: &str| object.get(key).is_some_and(Value::is_u64);
    let mut told = Vec::new();

    if let Some(&(part, whole)) = COUNTS.iter().find(|(a, b)| is_count(a) && is_count(b)) {
        let text = format!("{part} {} of {}", object[part], object[whole]);

        shown.push(field(name, text));
        told = vec![part, whole];
    }

    for (key, value) in object {
        if !told.contains(&key.as_str()) {
            add_leaves(&format!("{name}.{key}"), value, shown);
        }
    }
}

/// Whether an item of a list cannot be taken for two, once commas join them.
fn is_one_word(item: &Value) -> bool {
    match item {
        Value::String(text) => !text.is_empty() && !text.contains([',', '\n']),
        Value::Number(_) | Value::Bool(_) => true,
        Value::Null | Value::Array(_) | Value::Object(_) => false,
    }
}

/// The number in words, if its name says that it is a duration.
fn duration(name: &str, number: f64) -> Option<String> {
    let mut endings = DURATION_ENDINGS.iter();
    let (_, unit) = endings.find(|(ending, _)| name.ends_with(ending))?;

    let span = Span::try_milliseconds((number * unit) as i64)?;
    if !(SHORTEST_SPELT..LONGEST_SPELT).contains(&span) {
        return None;
    }

    Some(words::setting(Span::seconds(span.num_seconds())))
}

fn field(name: &str, text: String) -> ShownField {
    ShownField {
        name: name.to_owned(),
        text,
    }
}
