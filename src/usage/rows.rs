//! What `usage` reports: sums, and what each is the sum of.

use std::iter::Sum;
use std::ops::AddAssign;

use chrono::NaiveDate;
use serde::Serialize;

use crate::model::{Amount, ModelName, Tokens, named};
use crate::protocol::SessionStore;
use crate::text::Masker;

named! {
    /// What a report has one row for.
    Grouping {
        Day = "day",
        Project = "project",
        Model = "model",
        Program = "program",
    }
}

/// Which replies a row is the sum of. A part is `None` if the row spans it, or the logs do not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UsageKey {
    pub day: Option<NaiveDate>,
    pub program: Option<SessionStore>,
    /// The folder in which the session began.
    pub project: Option<String>,
    pub model: Option<ModelName>,
}

impl UsageKey {
    /// Returns the key of the wider row that this one is part of.
    pub(super) fn within(&self, grouping: Grouping) -> Self {
        let mut wider = Self::default();

        match grouping {
            Grouping::Day => wider.day = self.day,
            Grouping::Project => wider.project.clone_from(&self.project),
            Grouping::Model => wider.model.clone_from(&self.model),
            Grouping::Program => wider.program = self.program,
        }

        wider
    }

    pub fn mask(&mut self, masker: &Masker) {
        if let Some(project) = &mut self.project {
            *project = masker.mask(project).into_owned();
        }

        if let Some(model) = &mut self.model {
            *model = masker.mask(model).as_ref().into();
        }
    }
}

/// The tokens and dollars of some replies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UsageSum {
    pub tokens: Tokens,
    /// The dollars of the replies that have a price.
    pub known_dollars: Amount,
    pub unpriced_replies: u64,
}

impl UsageSum {
    pub(super) fn of_reply(tokens: Tokens, dollars: Option<Amount>) -> Self {
        Self {
            tokens,
            known_dollars: dollars.unwrap_or_default(),
            unpriced_replies: dollars.is_none().into(),
        }
    }

    /// Returns the dollars of all the replies, if every one has a price.
    pub fn dollars(&self) -> Option<Amount> {
        if self.unpriced_replies == 0 {
            Some(self.known_dollars)
        } else {
            None
        }
    }
}

impl AddAssign for UsageSum {
    fn add_assign(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.known_dollars += other.known_dollars;
        self.unpriced_replies += other.unpriced_replies;
    }
}

impl Sum for UsageSum {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total += part;
        }

        total
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct UsageRow {
    pub key: UsageKey,
    pub sum: UsageSum,
    /// Its project's commits, if they have been counted and it has a repository.
    pub commits: Option<u64>,
}
