//! Which of a pause's options an answer names.

use std::collections::BTreeSet;

use crate::engine::mask::Mask;
use crate::engine::refusal::AnswerRefusal;
use crate::model::{Question, TextVisitor};

/// Returns the options that the `given` labels name, each once and in the pause's order.
pub fn check(
    question: &Question,
    given: &[String],
    mask: &Mask,
) -> Result<Vec<String>, AnswerRefusal> {
    let options = &question.options;
    if options.is_empty() && !given.is_empty() {
        return Err(AnswerRefusal::NoOptions);
    }

    let mut places = BTreeSet::new();
    for label in given {
        places.extend(places_named(question, label, mask)?);
    }

    if places.len() > 1 && !question.multiple {
        let options = options.clone();

        return Err(AnswerRefusal::TakesOneOption { options });
    }

    Ok(places.into_iter().map(|it| options[it].clone()).collect())
}

/// The places of the options that one label names.
fn places_named(
    question: &Question,
    label: &str,
    mask: &Mask,
) -> Result<Vec<usize>, AnswerRefusal> {
    let options = &question.options;

    // An option may be given as the agent spelt it, with its secret.
    let mut given = label.to_owned();
    if !options.contains(&given) {
        mask.name(&mut given);
    }

    let place_of = |label: &String| options.iter().position(|option| option == label);
    let by_alias = || place_of(question.option_aliases.get(&given)?);

    if let Some(place) = place_of(&given).or_else(by_alias) {
        return Ok(vec![place]);
    }

    if question.multiple
        && let Some(places) = places_in_list(options, &given)
    {
        return Ok(places);
    }

    let options = options.clone();

    Err(AnswerRefusal::NotAnOption { given, options })
}

/// The places of the options in a list, or `None` if it holds anything else.
///
/// Commas part them, and a label may hold commas of its own. The longest label that fits is taken.
fn places_in_list(options: &[String], list: &str) -> Option<Vec<usize>> {
    let mut places = Vec::new();
    let mut rest = list;

    loop {
        let place = first_in_list(options, rest)?;
        places.push(place);

        match rest[options[place].len()..].strip_prefix(',') {
            Some(after_comma) => rest = after_comma.trim_start(),
            None => return Some(places),
        }
    }
}

/// The place of the longest option that is all of `list`, or all of it up to a comma.
fn first_in_list(options: &[String], list: &str) -> Option<usize> {
    let is_first = |place: &usize| {
        let after = list.strip_prefix(&options[*place]);

        after.is_some_and(|after| after.is_empty() || after.starts_with(','))
    };

    (0..options.len())
        .filter(is_first)
        .max_by_key(|place| options[*place].len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(list: &str) -> Option<Vec<usize>> {
        let options = ["lint", "lint, then fix", "test"].map(String::from);

        places_in_list(&options, list)
    }

    #[test]
    fn options_are_parted_by_commas_that_are_not_their_own() {
        assert_eq!(places("test,lint"), Some(vec![2, 0]));
        assert_eq!(places("lint, then fix, test"), Some(vec![1, 2]));
    }

    #[test]
    fn a_list_with_anything_else_in_it_chooses_nothing() {
        for list in ["", "test,", "test, deploy", "tests", "then fix"] {
            assert_eq!(places(list), None, "{list}");
        }
    }
}
