//! The `metric` event.

use serde::{Deserialize, Serialize};

use crate::model::amount::Amount;
use crate::model::named::named;

/// A metric's new value, or a change to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub better: Option<Better>,
}

// The direction in which a metric improves. A doc comment here would go into the config's schema.
named! {
    #[derive(Default, schemars::JsonSchema)]
    Better {
        #[default]
        Up = "up",
        Down = "down",
    }
}

impl Better {
    /// Returns a change, signed so that more is better.
    pub fn gain(self, change: Amount) -> Amount {
        match self {
            Self::Up => change,
            Self::Down => -change,
        }
    }
}
