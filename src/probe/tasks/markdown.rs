//! The tasks of a Markdown file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use pulldown_cmark::HeadingLevel;
use regex::Regex;

use super::entry::TaskEntry;
use super::mark::{MarkKind, TaskMark};
use super::passage::{PassageForm, PlanPassage, passages_of};
use super::problem::TaskFileProblem;
use super::status::{TaskStatus, bare_word};

/// Titles below which boxes may only explain the marks.
const LEGENDS: [&str; 3] = ["legend", "statuslegend", "statuskey"];

/// Headings that say that what is below them is still to be done.
const OWED_HEADINGS: [&str; 5] = ["remaining", "todo", "pending", "notstarted", "inprogress"];

/// What such a heading may end with.
const WORK_WORDS: [&str; 4] = ["", "tasks", "work", "items"];

/// What an item begins with that only says that its list is empty.
const NOTHING: [&str; 5] = ["none", "nothing", "no", "na", "empty"];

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
        self.passage.form == PassageForm::Item && self.has_checkbox()
    }

    fn has_known_mark(&self) -> bool {
        self.mark.as_ref().is_some_and(TaskMark::is_known)
    }

    fn heading_level(&self) -> Option<HeadingLevel> {
        let PassageForm::Heading(level) = self.passage.form else {
            return None;
        };

        Some(level)
    }

    /// Returns its task, which is open unless it is marked otherwise.
    fn entry(&self) -> TaskEntry {
        let (title, status) = match &self.mark {
            Some(mark) => (&mark.title, mark.status.clone()),
            None => (&self.passage.text, TaskStatus::Open),
        };

        TaskEntry {
            key: KEY.captures(title).map(|found| found[1].to_owned()),
            title: title.clone(),
            section: self.passage.section.clone(),
            status,
            priority: None,
        }
    }
}

/// Returns the checklist, and whatever else marks tasks. No open box is left out, but a legend's.
pub fn entries(text: &str) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let mut lines = Vec::new();
    for passage in passages_of(text) {
        let mark = TaskMark::of(&passage);
        lines.push(PlanLine { passage, mark });
    }
    unmark_legends(&mut lines);

    let mut tasks = marked_tasks(&lines);
    if tasks.is_empty() {
        return Err(TaskFileProblem::NoCheckboxes);
    }
    tasks.extend(owed_by_heading(&lines));

    Ok(tasks
        .into_iter()
        .map(|place| lines[place].entry())
        .collect())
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

        follows_title = LEGENDS.contains(&bare_word(&run[0].passage.text).as_str());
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

/// Returns the places of the marked lines that are tasks. Those of one form stand or fall together.
fn marked_tasks(lines: &[PlanLine]) -> BTreeSet<usize> {
    let has_checklist = lines
        .iter()
        .any(|line| line.is_checklist_item() && line.has_known_mark());

    let mut tasks = BTreeSet::new();
    let mut by_form: BTreeMap<PassageForm, Vec<usize>> = BTreeMap::new();

    for (place, line) in lines.iter().enumerate() {
        if line.is_checklist_item() || (has_checklist && line.has_checkbox()) {
            tasks.insert(place);
        }
        if !line.is_checklist_item() {
            by_form.entry(line.passage.form).or_default().push(place);
        }
    }

    for peers in by_form.into_values() {
        let marks = peers.iter().filter_map(|place| lines[*place].mark.as_ref());
        let marks: Vec<&TaskMark> = marks.collect();

        let stands_alone = !has_checklist && is_systematic(&marks, peers.len());
        if marks.iter().any(|mark| mark.is_known()) && (has_open_task(&marks) || stands_alone) {
            tasks.extend(peers.iter().filter(|place| lines[**place].mark.is_some()));
        }
    }

    tasks
}

fn has_open_task(marks: &[&TaskMark]) -> bool {
    marks
        .iter()
        .any(|mark| mark.kind != MarkKind::Hint && mark.status.is_owed())
}

/// Whether the marks on so many lines tell open from done.
///
/// A few ✅ among plain lines say nothing of what is left, and a few symbols are only ornament.
fn is_systematic(marks: &[&TaskMark], lines: usize) -> bool {
    let has_open = marks.iter().any(|mark| mark.status.is_owed());
    let are_all_marked = marks.len() > 1 && marks.len() == lines;

    are_all_marked || (has_open && marks.len() * 2 >= lines)
}

/// Returns the places of the plain items under a heading such as "Remaining", or else its headings.
///
/// Where that section marks its tasks, its plain lines are notes.
fn owed_by_heading(lines: &[PlanLine]) -> Vec<usize> {
    let mut owed = Vec::new();

    for (start, heading) in lines.iter().enumerate() {
        // The first level is the name of the file, as in `# TODO`.
        let level = heading.heading_level().filter(|it| *it != HeadingLevel::H1);
        let Some(level) = level else {
            continue;
        };
        if !says_work_is_owed(&heading.passage.text) {
            continue;
        }

        let is_within = |place: &usize| lines[*place].heading_level().is_none_or(|it| it > level);
        let section: Vec<usize> = (start + 1..lines.len()).take_while(is_within).collect();
        if section.iter().any(|place| lines[*place].mark.is_some()) {
            continue;
        }

        let is_item = |place: &usize| {
            let passage = &lines[*place].passage;

            passage.form == PassageForm::Item && passage.depth == 1
        };
        let (mut listed, others): (Vec<usize>, Vec<usize>) = section.into_iter().partition(is_item);
        if listed.is_empty() {
            listed.extend(
                others
                    .iter()
                    .filter(|place| lines[**place].heading_level().is_some()),
            );
        }

        owed.extend(
            listed
                .iter()
                .filter(|place| !says_nothing(&lines[**place].passage.text)),
        );
    }

    owed
}

fn says_work_is_owed(heading: &str) -> bool {
    let heading = bare_word(heading);
    let mut rests = OWED_HEADINGS
        .iter()
        .filter_map(|start| heading.strip_prefix(start));

    rests.any(|rest| WORK_WORDS.contains(&rest))
}

fn says_nothing(item: &str) -> bool {
    let first_word = bare_word(item.split_whitespace().next().unwrap_or_default());

    bare_word(item).is_empty() || NOTHING.contains(&first_word.as_str())
}
