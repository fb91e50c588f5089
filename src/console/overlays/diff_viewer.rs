//! What an agent changed: today, or in one of its runs.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::outcome::OverlayOutcome;
use crate::api::View;
use crate::console::errand::{DiffSubject, Errand, ShownDiff};
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::key_refusal::KeyRefusal;
use crate::console::options::DEMO_LABEL;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::step::{self, Stepped};
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET};
use crate::console::widgets::border::{Border, draw_foot, padded};
use crate::console::widgets::diff::{self, DiffLine, DiffLineKind};
use crate::console::widgets::diff_rows;
use crate::console::widgets::hints::{hint, hint_row};
use crate::console::widgets::row::{Row, paragraph, put};
use crate::console::widgets::scroll::Scroll;
use crate::model::{Problem, words};

/// How the lines begin that git puts before a file's header, and that say no more than it does.
const PREAMBLE: &[&str] = &[
    "diff --git ",
    "index ",
    "new file mode 100644",
    "deleted file mode ",
];

const COUNT_WIDTH: usize = 5;

pub struct DiffViewer {
    subject: DiffSubject,
    /// `None` until it has come.
    diff: Option<Result<ShownDiff, Problem>>,
    page: Option<DiffPage>,
    scroll: Scroll,
}

/// A diff, laid out.
struct DiffPage {
    width: u16,
    rows: Vec<Row>,
    /// Its size in words.
    size: Option<String>,
}

impl DiffViewer {
    pub fn new(subject: DiffSubject) -> Self {
        Self {
            subject,
            diff: None,
            page: None,
            scroll: Scroll::default(),
        }
    }

    /// Takes a diff, unless the operator has moved on from it.
    pub fn receive(&mut self, subject: &DiffSubject, diff: Result<ShownDiff, Problem>) {
        if *subject == self.subject {
            self.diff = Some(diff);
            self.page = None;
        }
    }

    pub fn on_key(&mut self, command: Option<KeyCommand>, view: &View) -> OverlayOutcome {
        let Some(command) = command else {
            return OverlayOutcome::Refused(KeyRefusal::NotHere);
        };

        if let Some(stepped) = self.scroll.on_key(command) {
            stepped.into()
        } else if let Some(by) = step::sideways(command) {
            self.move_run(by, view)
        } else if matches!(
            command,
            KeyCommand::Back | KeyCommand::Quit | KeyCommand::Guarded(GuardedCommand::Diff)
        ) {
            OverlayOutcome::Dismissed
        } else {
            OverlayOutcome::Refused(KeyRefusal::NotHere)
        }
    }

    /// Goes to an earlier run, or a later one. After the last run comes all of today.
    fn move_run(&mut self, by: isize, view: &View) -> OverlayOutcome {
        let mut run = self.subject.run;
        let stepped = selected::step_run(&mut run, by, view);
        if stepped != Stepped::Moved {
            return stepped.into();
        }

        let agent = self.subject.agent.clone();
        *self = Self::new(DiffSubject { agent, run });

        OverlayOutcome::Asks(Errand::Diff(self.subject.clone()))
    }

    pub fn draw(&mut self, scene: &Scene, area: Rect, footer: Rect, buffer: &mut Buffer) {
        let agent = &self.subject.agent;
        let title = match self.subject.run {
            Some(run) => format!("What {agent} changed in run {run}"),
            None => format!("What {agent} changed today"),
        };

        let width = padded(padded(area)).width;
        self.page.take_if(|page| page.width != width);
        let page = self
            .page
            .get_or_insert_with(|| lay_out(self.diff.as_ref(), width));

        let border = Border::new(title, ACCENT).with_note(page.size.clone());
        let inner = padded(border.draw(area, buffer));
        self.scroll.draw(&page.rows, inner, area, buffer);

        if scene.options.label == Some(DEMO_LABEL) {
            put(
                [Row::of(
                    " The demo's past is made up: only its changes since it began are here.",
                    QUIET,
                )],
                footer,
                buffer,
            );
        }

        let hints = [
            hint(KeyCommand::Back, "back"),
            hint(KeyCommand::Down, "down"),
            hint(KeyCommand::PageDown, "page"),
            hint(KeyCommand::Left, "earlier run"),
            hint(KeyCommand::Right, "later run"),
        ];
        draw_foot(
            hint_row(&hints, scene.keys(), inner.width.into()),
            area,
            buffer,
        );
    }
}

fn lay_out(diff: Option<&Result<ShownDiff, Problem>>, width: u16) -> DiffPage {
    let mut rows = Vec::new();
    let mut size = None;

    match diff {
        None => rows.push(Row::of("Reading its changes…", QUIET)),
        Some(Err(problem)) => rows.extend(paragraph(&problem.to_string(), width, BAD)),
        Some(Ok(ShownDiff { text, caveats })) => {
            for caveat in caveats {
                rows.extend(paragraph(caveat, width, CAUTION));
            }

            let lines = without_preambles(diff::read(text));
            size = describe_size(&lines);
            rows.extend(contents(&lines, width));
            rows.extend(diff_rows::rows(&lines, width.into(), without_side));
        }
    }

    DiffPage { width, rows, size }
}

/// Puts a blank line in place of what git says before each file's header.
fn without_preambles(lines: Vec<DiffLine<'_>>) -> Vec<DiffLine<'_>> {
    let is_preamble = |line: &mut DiffLine| {
        line.kind == DiffLineKind::Other
            && PREAMBLE.iter().any(|start| line.text.starts_with(start))
    };

    let mut kept = Vec::new();
    for line in lines {
        if line.is_header() {
            while kept.pop_if(is_preamble).is_some() {}

            if !kept.is_empty() {
                kept.push(diff::BLANK);
            }
        }

        kept.push(line);
    }

    kept
}

/// Returns a path without the `a/` or `b/` by which git names the old side or the new.
fn without_side(path: &str) -> &str {
    path.strip_prefix("a/")
        .or(path.strip_prefix("b/"))
        .unwrap_or(path)
}

fn describe_size(lines: &[DiffLine]) -> Option<String> {
    let count = |kind| lines.iter().filter(|line| line.kind == kind).count();
    let files = lines.iter().filter(|line| line.is_header()).count();
    if files == 0 {
        return None;
    }

    let added = count(DiffLineKind::Added);
    let removed = count(DiffLineKind::Removed);

    Some(format!(
        "{} · +{added} -{removed}",
        words::count(files, "file")
    ))
}

/// Returns a row for each file with its counts, and then a blank one. One file needs no list.
fn contents(lines: &[DiffLine], width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    for file in lines.chunk_by(|_, next| !next.is_header()) {
        let count = |kind| file.iter().filter(|line| line.kind == kind).count();

        if file[0].is_header() {
            let row = Row::new()
                .number(
                    &format!("+{}", count(DiffLineKind::Added)),
                    COUNT_WIDTH,
                    GOOD,
                )
                .number(
                    &format!("-{}", count(DiffLineKind::Removed)),
                    COUNT_WIDTH,
                    BAD,
                );

            rows.push(row.rest(without_side(file[0].text), width, PLAIN));
        }
    }

    if rows.len() < 2 {
        return Vec::new();
    }

    rows.push(Row::new());
    rows
}
