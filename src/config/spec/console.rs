//! The `[console]` table. It is read straight from the file, so its doc comments are descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConsoleOptions {
    /// Click to select, and scroll with the wheel.
    pub mouse: bool,
    /// Draw with ASCII only. Default: when the locale is set and is not UTF-8.
    pub ascii: Option<bool>,
    /// Ring the bell when a pause opens or it becomes your turn, and notify if the terminal can.
    pub bell: bool,
}

impl Default for ConsoleOptions {
    fn default() -> Self {
        Self {
            mouse: false,
            ascii: None,
            bell: true,
        }
    }
}
