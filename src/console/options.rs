//! How a console is set up.

use super::keys::Keys;
use super::theme::Theme;
use crate::api::RuleEntry;

pub const DEMO_LABEL: &str = "demo";

/// What the command line and the config say of a console. None of it changes while the console runs.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The agent to select, as soon as it appears.
    pub agent: Option<String>,
    pub read_only: bool,
    pub mouse: bool,
    pub bell: bool,
    pub theme: Theme,
    pub keys: Keys,
    /// The folder that it was opened in, where a new agent works unless it is given another.
    pub folder: String,
    /// Who answers from here, for the record.
    pub operator: String,
    /// Shown beside the name in the header: `demo`, `replay` or `fleet`.
    pub label: Option<&'static str>,
    /// The rules that the config has just put in force. The console opens on them.
    pub new_rules: Vec<RuleEntry>,
}
