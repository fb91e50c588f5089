//! Reads a metric's number from a progress file, or from what a command printed.

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;
use tracing::debug;

use super::whole_file::{self, WholeFileFailure};
use crate::model::{Amount, Problem, Time, lenient, packed, words};

/// A file that does not parse may be half written, so it is read again after each of these waits.
const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];
/// Archives and build tools put stand-in dates on files, such as 1970 or 1980. This is 2001.
const EARLIEST_TRUE_DATE: i64 = 978_307_200;

/// Returns the number at `pointer` in a JSON file. An array or an object counts its entries.
pub fn metric_from_file(path: &Path, pointer: &str) -> Result<Amount, Problem> {
    parse_with_retries(path)
        .and_then(|document| number_at(&document, pointer))
        .map_err(|problem| problem.within(path.display()))
}

/// Returns when a file was last written, unless its date is a stand-in.
pub fn written_at(path: &Path) -> Option<Time> {
    let modified = fs::metadata(path).ok()?.modified().ok()?;
    let since_epoch = modified.duration_since(UNIX_EPOCH).ok()?;

    let seconds = i64::try_from(since_epoch.as_secs()).ok()?;
    if seconds < EARLIEST_TRUE_DATE {
        return None;
    }

    Time::from_timestamp(seconds, since_epoch.subsec_nanos())
}

/// Returns the number on the last line that a metric's command printed.
pub fn metric_from_output(output: &str) -> Result<Amount, Problem> {
    let mut lines = output.lines().map(str::trim);
    let Some(last_line) = lines.rfind(|line| !line.is_empty()) else {
        return Err(Problem::new("its command printed nothing"));
    };

    let value = packed::parse(last_line).unwrap_or_else(|_| Value::from(last_line));

    lenient::amount(&value).map_err(|problem| problem.within("its command's output"))
}

fn parse_with_retries(path: &Path) -> Result<Value, Problem> {
    let mut document = parse_file(path);

    for wait in RETRY_WAITS {
        if document.is_ok() || !path.exists() {
            break;
        }

        debug!(path = %path.display(), ?wait, "a metric file does not parse; reading it again");
        std::thread::sleep(wait);
        document = parse_file(path);
    }

    document
}

fn parse_file(path: &Path) -> Result<Value, Problem> {
    let text = whole_file::read(path).map_err(|failure| match failure {
        WholeFileFailure::Io(error) => Problem::new(error.to_string()),
        WholeFileFailure::Content(fault) => fault.problem,
    })?;

    packed::parse(&text).map_err(|error| Problem::new(format!("it is not JSON ({error})")))
}

fn number_at(document: &Value, pointer: &str) -> Result<Amount, Problem> {
    match value_at(document, pointer) {
        Some(list @ Value::Array(_)) => Ok(Amount::count(packed::items(&list).count())),
        Some(Value::Object(fields)) => Ok(Amount::count(packed::fields(&fields).count())),
        Some(value) => {
            lenient::amount(&value).map_err(|problem| problem.within(format!("at {pointer}")))
        }
        None => Err(nothing_at(document, pointer)),
    }
}

/// Follows a JSON Pointer, also into what is packed.
fn value_at(document: &Value, pointer: &str) -> Option<Value> {
    let Some((parent, step)) = pointer.rsplit_once('/') else {
        return pointer.is_empty().then(|| document.clone());
    };
    let key = step.replace("~1", "/").replace("~0", "~");

    let parent = value_at(document, parent)?;
    let value = match &parent {
        Value::Object(fields) => packed::fields(fields).find(|(name, _)| *name == key)?.1,
        list => packed::items(list).nth(key.parse().ok()?)?,
    };

    Some(value.into_owned())
}

fn nothing_at(document: &Value, pointer: &str) -> Problem {
    let what = format!("it has nothing at {pointer}");

    match nearest_pointer(document, pointer) {
        Some(nearest) => Problem::new(format!("{what}; did you mean {nearest}?")),
        None => Problem::new(what),
    }
}

/// Returns the pointer that was probably meant, if only its last key is misspelt.
fn nearest_pointer(document: &Value, pointer: &str) -> Option<String> {
    let (parent, key) = pointer.rsplit_once('/')?;
    let siblings = value_at(document, parent)?;
    let nearest = words::nearest(key, siblings.as_object()?.keys().map(String::as_str))?;

    Some(format!("{parent}/{nearest}"))
}
