//! Spend, where there is room for one figure.

use crate::model::{Spend, words};

/// Returns the spend in one unit: dollars, or else the first.
pub fn in_one_unit(spend: &Spend) -> Option<String> {
    let (unit, amount) = spend.get_key_value("usd").or(spend.first_key_value())?;

    Some(words::quantity(*amount, unit))
}
