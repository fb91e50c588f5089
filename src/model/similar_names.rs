//! Names that a person would take for one, since they differ only by case, spaces or Unicode form.

use std::collections::{BTreeMap, BTreeSet};

use icu_normalizer::ComposingNormalizerBorrowed;

use super::ids::AgentName;

/// How many sets of names are warned of, and how many names of each.
const MOST_WARNINGS: usize = 5;
const MOST_NAMED: usize = 4;

/// Names, by what they have in common with those that look the same.
#[derive(Default)]
pub struct SimilarNames {
    by_likeness: BTreeMap<String, BTreeSet<AgentName>>,
    /// The likenesses that more than one name has.
    shared: BTreeSet<String>,
}

impl SimilarNames {
    pub fn add(&mut self, name: &AgentName) {
        let likeness = likeness(name);
        let names = self.by_likeness.entry(likeness.clone()).or_default();

        names.insert(name.clone());
        if names.len() > 1 {
            self.shared.insert(likeness);
        }
    }

    pub fn remove(&mut self, name: &AgentName) {
        let likeness = likeness(name);
        let Some(names) = self.by_likeness.get_mut(&likeness) else {
            return;
        };

        names.remove(name);
        if names.len() < 2 {
            self.shared.remove(&likeness);
        }
        if names.is_empty() {
            self.by_likeness.remove(&likeness);
        }
    }

    /// Returns a warning for each set of names that look the same, counting only those `in_use`.
    pub fn warnings(&self, in_use: impl Fn(&AgentName) -> bool) -> Vec<String> {
        let mut warnings = Vec::new();

        for names in self.shared.iter().filter_map(|it| self.by_likeness.get(it)) {
            let names: Vec<&AgentName> = names.iter().filter(|name| in_use(name)).collect();
            if names.len() < 2 {
                continue;
            }

            if warnings.len() == MOST_WARNINGS {
                warnings.push("More agents have names that differ as little.".to_owned());
                break;
            }
            warnings.push(warning(&names));
        }

        warnings
    }
}

impl<'a> FromIterator<&'a AgentName> for SimilarNames {
    fn from_iter<Names: IntoIterator<Item = &'a AgentName>>(names: Names) -> Self {
        let mut similar = Self::default();
        for name in names {
            similar.add(name);
        }

        similar
    }
}

/// Returns what is left of a name without its case, its spaces and its Unicode form.
pub fn likeness(name: &str) -> String {
    let normalizer = ComposingNormalizerBorrowed::new_nfkc();

    let mut letters = normalizer.normalize(name).into_owned();
    letters.retain(|it| !it.is_whitespace() && !is_invisible(it));

    // Upper case comes first, so that `ß` meets `SS`.
    let folded = letters.to_uppercase().to_lowercase();

    normalizer.normalize(&folded).into_owned()
}

/// Whether a character takes no room: a joiner, a soft hyphen, a mark of direction and the like.
pub fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
    )
}

fn warning(names: &[&AgentName]) -> String {
    let without_case_or_spaces = |name: &str| name.replace(' ', "").to_lowercase();
    let first = without_case_or_spaces(names[0]);
    let differ_in_form = names.iter().any(|it| without_case_or_spaces(it) != first);

    // Two forms of a name look the same on the screen, so they are spelt out.
    let quote = |name: &&AgentName| {
        if differ_in_form {
            format!("`{}`", name.escape_default())
        } else {
            format!("`{name}`")
        }
    };

    let mut quoted: Vec<String> = names.iter().take(MOST_NAMED).map(quote).collect();
    if names.len() > MOST_NAMED {
        quoted.push(format!("{} more", names.len() - MOST_NAMED));
    }

    format!(
        "{} are separate agents, whose names differ only by case, spaces or Unicode form. \
         If one was meant, keep to one spelling and `dogwatch forget` the rest.",
        quoted.join(" and ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings(names: &[&str]) -> Vec<String> {
        let names: Vec<AgentName> = names.iter().copied().map(AgentName::from).collect();

        SimilarNames::from_iter(&names).warnings(|_| true)
    }

    #[test]
    fn names_that_a_person_would_take_for_one_get_one_warning() {
        let pairs = [
            ["tutor", "Tutor"],
            ["tutor", "tutor "],
            ["my agent", "myagent"],
            ["my agent", "my\u{a0}agent"],
            ["tutor", "tu\u{200b}tor"],
            ["tutor", "ｔｕｔｏｒ"],
            ["caf\u{e9}", "CAFE\u{301}"],
            ["straße", "STRASSE"],
        ];

        for pair in pairs {
            assert_eq!(warnings(&pair).len(), 1, "{pair:?}");
        }
    }

    #[test]
    fn other_names_get_none() {
        let names = ["tutor", "tutor2", "tutor-2", "cafe", "café", "导师", "教师"];

        assert_eq!(warnings(&names), Vec::<String>::new());
    }

    #[test]
    fn forms_that_look_the_same_are_spelt_out() {
        let warning = warnings(&["caf\u{e9}", "cafe\u{301}"]).remove(0);

        assert!(
            warning.starts_with(r"`cafe\u{301}` and `caf\u{e9}` are"),
            "{warning}"
        );
    }

    #[test]
    fn the_warnings_are_bounded() {
        let names: Vec<String> = (0..1_000)
            .flat_map(|n| [format!("a{n}"), format!("A{n}")])
            .collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();

        assert_eq!(warnings(&names).len(), MOST_WARNINGS + 1);
    }
}
