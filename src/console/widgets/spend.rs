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

/// Returns the spend for a narrow column, with `?` for dollars that are not known.
pub fn in_brief(spend: &Spend, marks: SpendMarks) -> Option<String> {
    if !marks.is_unknown {
        return in_one_unit(spend, marks);
    }

    let known = spend.get(USD).copied().filter(|it| it.is_positive());
    let known_marks = SpendMarks {
        is_unknown: false,
        ..marks
    };

    match words::marked_dollars(known, known_marks) {
        Some(known) => Some(format!("{known}+?")),
        None => Some("$?".to_owned()),
    }
}
