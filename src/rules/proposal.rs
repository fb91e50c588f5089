//! Proposes the rules that would resume a pause.

use std::path::Path;

use super::obstacle::RuleObstacle;
use super::parts::CallPart;
use super::rulebook::Rulebook;
use super::subject;
use crate::model::{Decision, PauseRow, RuleSubject, RuleTerms, limits};

/// After all of a command's words, these many are offered. Fewer are wider.
const LEADING_WORDS: [usize; 3] = [3, 2, 1];

/// After a file itself, this many of the folders above it are offered.
const FOLDERS_ABOVE: usize = 3;

/// Returns sets of rules for the pause's own agent, the narrowest first. Each would resume the pause.
///
/// A set has a rule for each part of the call that `rulebook` does not allow yet.
pub fn propose(
    pause: &PauseRow,
    rulebook: &Rulebook<'_>,
) -> Result<Vec<Vec<RuleTerms>>, RuleObstacle> {
    let parts = rulebook.unallowed_parts(pause)?;
    if parts.len() > limits::PROPOSED_RULES {
        return Err(RuleObstacle::TooLong);
    }

    let choices: Vec<Vec<RuleSubject>> = parts.iter().map(narrowest_first).collect();
    if choices.iter().any(Vec::is_empty) {
        return Err(RuleObstacle::TooLong);
    }

    // The parts widen together. One that has fewer choices stays narrow for longer.
    let most = choices.iter().map(Vec::len).max().unwrap_or_default();
    let mut proposals = Vec::new();

    for from_widest in (1..=most).rev() {
        let subjects = choices
            .iter()
            .map(|it| &it[it.len().saturating_sub(from_widest)]);

        proposals.push(terms_for(subjects, pause));
    }

    Ok(proposals)
}

/// Returns a rule for each subject, but for those that another of them covers.
fn terms_for<'a>(
    subjects: impl Iterator<Item = &'a RuleSubject>,
    pause: &PauseRow,
) -> Vec<RuleTerms> {
    let mut rules: Vec<RuleTerms> = Vec::new();

    for subject in subjects {
        let agents = vec![pause.agent.clone()];
        let terms = RuleTerms::new(Decision::Resume, subject.clone(), agents, None);

        if !rules.iter().any(|known| subject::covers(known, &terms)) {
            rules.retain(|known| !subject::covers(&terms, known));
            rules.push(terms);
        }
    }

    rules
}

/// Returns the subjects that allow a part, and that the operator could have written.
fn narrowest_first(part: &CallPart) -> Vec<RuleSubject> {
    let mut subjects = match part {
        CallPart::Command(words) => command_subjects(words),
        CallPart::File(path) => file_subjects(path),
        CallPart::Tool(name) => vec![RuleSubject::Tool(name.clone())],
    };

    subjects.retain(reads_back);
    subjects
}

fn command_subjects(words: &[String]) -> Vec<RuleSubject> {
    let fewer = LEADING_WORDS.into_iter().filter(|it| *it < words.len());
    let counts = std::iter::once(words.len()).chain(fewer);

    counts
        .map(|count| RuleSubject::Command(words[..count].to_vec()))
        .collect()
}

fn file_subjects(path: &str) -> Vec<RuleSubject> {
    let mut subjects = vec![RuleSubject::Edit(globset::escape(path))];

    for folder in Path::new(path).ancestors().skip(1).take(FOLDERS_ABOVE) {
        let folder = globset::escape(&folder.to_string_lossy());
        let glob = Path::new(&folder).join("**");

        subjects.push(RuleSubject::Edit(glob.to_string_lossy().into_owned()));
    }

    subjects
}

fn reads_back(subject: &RuleSubject) -> bool {
    let read = match subject {
        RuleSubject::Command(_) => subject::read_command,
        RuleSubject::Edit(_) => subject::read_glob,
        RuleSubject::Tool(_) => subject::read_tool,
    };

    read(&subject.written()).is_ok_and(|it| it == *subject)
}
