//! What becomes of an agent's session from one run to the next.

use std::collections::BTreeSet;

use schemars::JsonSchema;

use crate::model::{Amount, BreakKind, named};

// A doc comment here would become a description in the JSON Schema.
named! {
    #[derive(Default, JsonSchema)]
    SessionUse { #[default] Fresh = "fresh", Same = "same" }
}

/// When a run goes on with the last one's session, unasked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Continuity {
    pub session: SessionUse,
    pub continue_after: BTreeSet<BreakKind>,
}

/// The percent of each of a plan's windows that is left for the human.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reserve {
    pub five_hour: Option<Amount>,
    pub week: Option<Amount>,
}
