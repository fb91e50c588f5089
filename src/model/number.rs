//! Reads a number from JSON, where it may be written as text.

use serde_json::Value;

use super::clip::clip;
use super::loose_json;
use super::packed;
use super::problem::Problem;

/// Enough of a value to recognise it in a message.
const QUOTED_BYTES: usize = 60;

/// Reads a finite number, bare or in a string.
pub fn number(value: &Value) -> Result<f64, Problem> {
    let number = match value.as_str() {
        Some(text) if loose_json::is_non_finite(value) => {
            return Err(Problem::new(format!("{text} is not a finite number")));
        }
        Some(text) if text.contains(',') => {
            let fault = "has a comma, which could mean decimals or thousands";

            return Err(bad_value(value, fault));
        }
        Some(text) => text.trim().parse().ok(),
        None => value.as_f64(),
    };

    match number {
        Some(number) if number.is_finite() => Ok(number),
        Some(_) | None => Err(bad_value(value, "is not a number")),
    }
}

/// Quotes `value`, and says what is wrong with it.
pub fn bad_value(value: &Value, fault: &str) -> Problem {
    let quoted = clip(&packed::text(value), QUOTED_BYTES);

    Problem::new(format!("{quoted} {fault}"))
}
