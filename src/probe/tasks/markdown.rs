//! The tasks of a Markdown file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::entry::TaskEntry;
use super::mark::{MarkKind, TaskMark};
use super::passage::{PassageForm, PlanPassage, passages_of};
use super::problem::TaskFileProblem;
use super::status::{TaskStatus, bare_word};
use crate::model::limits;

/// Titles below which boxes may only explain the marks.
const LEGENDS: [&str; 3] = ["legend", "statuslegend", "statuskey"];

/// A task's own id at the start of its title: `T001`, `US-3`.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Z]+(-[A-Z]+)*[-0-9][0-9]+(\.[0-9]+)*[a-z]?)([: ]|$)")
        .expect("a valid pattern")
});

struct PlanLine {
    passage: PlanPassage,
    mark: Option<TaskMark>,
}

impl PlanLine {
    fn has_checkbox(&self) -> bool {
        self.mark
            .as_ref()
            .is_some_and(|mark| mark.kind == MarkKind::Checkbox)
    }

    fn is_checklist_item(&self) -> bool {
        let is_bracketed = |mark: &TaskMark| mark.is_known() && !mark.is_square();

        self.is_boxed_item() && self.mark.as_ref().is_some_and(is_bracketed)
    }

    fn is_boxed_item(&self) -> bool {
        self.passage.form == PassageForm::Item && self.has_checkbox()
    }

    /// Whether it is a sentence that shows no box, such as may introduce a legend.
    fn is_plain_sentence(&self) -> bool {
        let text = &self.passage.text;

        self.passage.form == PassageForm::Prose && text.ends_with(['.', ':']) && !text.contains('[')
    }

    fn entry(&self) -> Option<TaskEntry> {
        let mark = self.mark.as_ref()?;

        Some(TaskEntry {
            key: KEY.captures(&mark.title).map(|found| found[1].to_owned()),
            title: mark.title.clone(),
            section: self.passage.section.clone(),
            status: mark.status.clone(),
            priority: None,
        })
    }
}

/// Returns the lines that begin with a box. With no checklist, other marks are tasks too.
pub fn entries(text: &str) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let written = text
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty());
    if written.count() > limits::TASK_FILE_ENTRIES {
        return Err(TaskFileProblem::TooLong);
    }

    let mut lines = Vec::new();
    for passage in passages_of(text) {
        let mark = TaskMark::of(&passage);
        lines.push(PlanLine { passage, mark });
    }
    unmark_legends(&mut lines);

    if lines.iter().any(PlanLine::is_checklist_item) {
        lines.retain(PlanLine::has_checkbox);
    } else if let Some(form) = form_of_tasks(&lines) {
        lines.retain(|line| line.has_checkbox() || line.passage.form == form);
    } else {
        lines.retain(PlanLine::is_boxed_item);
    }

    if lines.is_empty() {
        return Err(TaskFileProblem::NoCheckboxes);
    }

    Ok(lines.iter().filter_map(PlanLine::entry).collect())
}

fn unmark_legends(lines: &mut [PlanLine]) {
    let mut follows_title = false;

    for run in lines.chunk_by_mut(|line, next| line.mark.is_some() && next.mark.is_some()) {
        let length = distinct_marks(run);
        let opening = &mut run[..length];

        if (follows_title && length > 1) || names_its_own_marks(opening) {
            for line in opening {
                line.mark = None;
            }
        }

        let is_title = LEGENDS.contains(&bare_word(&run[0].passage.text).as_str());
        follows_title = is_title || (follows_title && run[0].is_plain_sentence());
    }
}

/// Returns how many lines come before a mark is used again. A legend shows each mark once.
fn distinct_marks(run: &[PlanLine]) -> usize {
    let mut signs = BTreeSet::new();
    let marks = run.iter().filter_map(|line| line.mark.as_ref());

    marks.take_while(|mark| signs.insert(&mark.sign)).count()
}

/// Whether the lines have both `[ ] To do` and `[x] Done`.
fn names_its_own_marks(lines: &[PlanLine]) -> bool {
    let names = |status: &TaskStatus| {
        let mut marks = lines.iter().filter_map(|line| line.mark.as_ref());

        marks.any(|mark| mark.status == *status && mark.names_itself())
    };

    names(&TaskStatus::Open) && names(&TaskStatus::Done)
}

/// Returns the form that marks the most tasks, of those whose marks tell open from done.
fn form_of_tasks(lines: &[PlanLine]) -> Option<PassageForm> {
    let mut by_form: BTreeMap<PassageForm, Vec<&PlanLine>> = BTreeMap::new();
    for line in lines {
        by_form.entry(line.passage.form).or_default().push(line);
    }

    let mut counts = Vec::new();
    for (form, peers) in by_form {
        let marks: Vec<&TaskMark> = peers.iter().filter_map(|line| line.mark.as_ref()).collect();

        if marks.iter().any(|mark| mark.is_known()) && is_systematic(&marks, peers.len()) {
            counts.push((marks.len(), form));
        }
    }

    let (_, form) = counts.into_iter().max()?;
    Some(form)
}

/// Whether the marks on so many lines tell open from done.
///
/// A few ✅ among plain lines say nothing of what is left, and a few symbols are only ornament.
fn is_systematic(marks: &[&TaskMark], lines: usize) -> bool {
    let are_all_marked = marks.len() > 1 && marks.len() == lines;
    let are_half_marked = marks.len() * 2 >= lines;

    let mut open = marks.iter().filter(|mark| mark.status.is_owed());

    are_all_marked || open.any(|mark| are_half_marked || mark.kind != MarkKind::Hint)
}
