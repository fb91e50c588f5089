//! What is stored in the place of a secret.

use crate::model::Environment;

/// Returns the text that stands for a variable's value.
pub fn stand_in(variable: &str) -> String {
    format!("${{{variable}}}")
}

/// Returns a variable whose value is this secret.
pub fn holder_of<'a>(secret: &str, env: &'a Environment) -> Option<&'a str> {
    let (name, _) = env.iter().find(|(_, value)| *value == secret)?;

    Some(name)
}
