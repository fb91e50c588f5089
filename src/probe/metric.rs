//! Numbers from progress files and commands.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::model::{Amount, Problem, lenient, words};

const LARGEST_FILE: u64 = 64 << 20;
/// A file that does not parse may be half written, so it is read again after each of these.
const SECOND_LOOKS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

pub fn read_file(path: &Path, pointer: &str) -> Result<Amount, Problem> {
    let mut document = parse_file(path);
    for wait in SECOND_LOOKS {
        if document.is_err() && path.exists() {
            std::thread::sleep(wait);
            document = parse_file(path);
        }
    }
    document
        .and_then(|document| at(&document, pointer))
        .map_err(|why| Problem::new(format!("{}: {why}", path.display())))
}

fn parse_file(path: &Path) -> Result<Value, String> {
    let file = std::fs::metadata(path).map_err(|error| error.to_string())?;
    if !file.is_file() || file.len() > LARGEST_FILE {
        return Err(format!(
            "it is not a regular file of at most {}",
            words::size(LARGEST_FILE)
        ));
    }
    let text = crate::text::decode(&std::fs::read(path).map_err(|error| error.to_string())?)?;
    serde_json::from_str(&text).map_err(|error| {
        if text.trim().is_empty() {
            "it is empty".into()
        } else {
            format!("it is not JSON ({error})")
        }
    })
}

fn at(document: &Value, pointer: &str) -> Result<Amount, String> {
    match document.pointer(pointer) {
        Some(Value::Array(items)) => Ok(Amount::count(items.len())),
        Some(Value::Object(fields)) => Ok(Amount::count(fields.len())),
        Some(value) => lenient::amount(value).map_err(|why| format!("at {pointer}: {why}")),
        None => {
            let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
            let siblings = document
                .pointer(parent)
                .and_then(Value::as_object)
                .into_iter()
                .flat_map(|it| it.keys().map(String::as_str));
            let slip = words::nearest(key, siblings).map_or(String::new(), |near| {
                format!("; did you mean {parent}/{near}?")
            });
            Err(format!("it has nothing at {pointer}{slip}"))
        }
    }
}

/// What a metric's command printed.
pub fn number(output: &str) -> Result<Amount, Problem> {
    let last = output
        .lines()
        .map(str::trim)
        .rfind(|line| !line.is_empty())
        .ok_or_else(|| Problem::new("its command printed nothing"))?;
    lenient::amount(&serde_json::from_str(last).unwrap_or_else(|_| last.into()))
        .map_err(|why| why.within("its command's output"))
}
