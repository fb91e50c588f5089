//! The options of a prompt, and how each changes Claude's permissions.

use serde_json::{Value, json};

use super::grant::Grant;
use crate::model::Question;
use crate::protocol::approval::{ALLOW_ONCE, ALLOW_SESSION};

const START_ASKING: &str = "start, asking before edits and commands";
const START_AS_BEFORE: &str = "start, in the permission mode that it had before planning";

/// The ways to say yes. A resume that names none takes the first.
pub struct Choices {
    narrowest_first: Vec<Choice>,
}

struct Choice {
    label: String,
    /// Another label that chooses it.
    alias: Option<&'static str>,
    /// Claude's `updatedPermissions`.
    updates: Vec<Value>,
}

impl Choices {
    pub fn for_call(grant: Option<Grant>) -> Self {
        let mut choices = vec![Choice {
            label: ALLOW_ONCE.into(),
            alias: None,
            updates: Vec::new(),
        }];

        if let Some(grant) = grant {
            choices.push(Choice {
                label: format!("allow {} for this session", grant.reach()),
                alias: Some(ALLOW_SESSION),
                updates: vec![grant.into_update()],
            });
        }

        Self {
            narrowest_first: choices,
        }
    }

    /// Left alone, Claude goes back to its mode from before the plan, which may ask about nothing.
    pub fn for_plan(grant: Option<Grant>) -> Self {
        let asking = json!({"type": "setMode", "mode": "default", "destination": "session"});

        let mut choices = vec![Choice {
            label: START_ASKING.into(),
            alias: Some(ALLOW_ONCE),
            updates: vec![asking.clone()],
        }];

        if let Some(grant) = grant {
            choices.push(Choice {
                label: format!("start, and allow {} for this session", grant.reach()),
                alias: Some(ALLOW_SESSION),
                updates: vec![asking, grant.into_update()],
            });
        }

        choices.push(Choice {
            label: START_AS_BEFORE.into(),
            alias: None,
            updates: Vec::new(),
        });

        Self {
            narrowest_first: choices,
        }
    }

    /// Makes them the options of a pause, unless there is nothing to choose between.
    pub fn offer(&self, question: &mut Question) {
        if self.narrowest_first.len() == 1 {
            return;
        }

        for Choice { label, alias, .. } in &self.narrowest_first {
            question.options.push(label.clone());

            if let Some(alias) = *alias {
                question.option_aliases.insert(alias.into(), label.clone());
            }
        }
    }

    /// Returns the changes that an option makes, or `None` if there is no such option.
    pub fn updates_for(&self, option: Option<&str>) -> Option<&[Value]> {
        let mut choices = self.narrowest_first.iter();

        let choice = match option {
            Some(option) => choices.find(|it| it.label == option || it.alias == Some(option))?,
            None => choices.next()?,
        };

        Some(&choice.updates)
    }
}
