//! Spend, where there is room for one figure.

use crate::model::{Spend, SpendMarks, USD, words};

/// Returns the spend in one unit: dollars, even unknown ones, or else the first.
pub fn in_one_unit(spend: &Spend, marks: SpendMarks) -> Option<String> {
    if let Some(dollars) = words::marked_dollars(spend.get(USD).copied(), marks) {
        return Some(dollars);
    }

    let (unit, amount) = spend.first_key_value()?;
    Some(format!(
        "{}{}",
        words::about(marks),
        words::quantity(*amount, unit)
    ))
}

/// Returns the spend for each outcome in one unit. Where no dollars are known, that is another.
pub fn for_each_outcome(cost: &Spend, mut marks: SpendMarks) -> Option<String> {
    marks.is_unknown &= cost.get(USD).is_some_and(|it| it.is_positive());

    in_one_unit(cost, marks)
}
