//! The options of an agent's request for permission, and the replies to it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::program::AcpProgram;
use crate::model::{Answer, Question, lenient};
use crate::protocol::json::Loose;

/// The options that one request offers.
pub struct PermissionOptions {
    /// Those that allow the call, the narrowest first.
    grants: Vec<AllowingOption>,
    /// The id of the option that allows this call alone.
    once: Option<Value>,
    /// The id of the option that refuses this call alone.
    rejection: Option<Value>,
}

/// An option that allows a call.
struct AllowingOption {
    id: Value,
    /// What the agent calls it.
    name: String,
    /// Its name, and how far it reaches.
    label: String,
}

impl PermissionOptions {
    /// Reads the `options` for a call of this `kind`.
    pub fn new(options: &Value, kind: &str, program: AcpProgram) -> Self {
        let of_kind = |kind: &'static str| {
            let options = options.items().iter();

            options.filter(move |option| option["kind"] == kind)
        };
        let first_id = |kind| {
            of_kind(kind)
                .next()
                .map(|option| option["optionId"].clone())
        };

        let mut options = Self {
            grants: Vec::new(),
            once: first_id("allow_once"),
            rejection: first_id("reject_once"),
        };

        for option in of_kind("allow_once") {
            let says_once = option["name"].text().to_lowercase().contains("once");

            options.add(option, if says_once { None } else { Some("once") });
        }

        for option in of_kind("allow_always") {
            options.add(option, program.reach(option["optionId"].text(), kind));
        }

        options
    }

    /// Returns `question` with these options. The agent's own names choose them too.
    pub fn offer(&self, question: Question) -> Question {
        let mut option_aliases = BTreeMap::new();

        for grant in self.grants.iter().filter(|grant| grant.name != grant.label) {
            let alias = option_aliases.entry(grant.name.clone());

            alias.or_insert_with(|| grant.label.clone());
        }

        Question {
            options: self.grants.iter().map(|it| it.label.clone()).collect(),
            option_aliases,
            // A plain resume is "allow once" or nothing.
            needs_answer: self.once.is_none(),
            ..question
        }
    }

    /// Returns the result that selects the option which `answer` means, if there is one.
    pub fn select(&self, answer: &Answer) -> Option<Value> {
        let id = if !answer.resumes() {
            self.rejection.as_ref()?
        } else if let Some(label) = &answer.option {
            &self.grant(label)?.id
        } else {
            self.once.as_ref()?
        };

        Some(json!({"outcome": {"outcome": "selected", "optionId": id}}))
    }

    fn grant(&self, label: &str) -> Option<&AllowingOption> {
        let labelled = self.grants.iter().find(|grant| grant.label == label);

        labelled.or(self.grants.iter().find(|grant| grant.name == label))
    }

    fn add(&mut self, option: &Value, reach: Option<&str>) {
        let id = option["optionId"].clone();
        let name = option["name"].non_empty_text();
        let name = name.unwrap_or_else(|| lenient::prose(&id));

        let mut label = match reach {
            Some(reach) => format!("{name} ({reach})"),
            None => name.clone(),
        };

        if self.grants.iter().any(|grant| grant.label == label) {
            label += &format!(" [{}]", lenient::prose(&id));
        }

        self.grants.push(AllowingOption { id, name, label });
    }
}

/// Returns the result that selects no option.
pub fn cancelled() -> Value {
    json!({"outcome": {"outcome": "cancelled"}})
}
