//! The stderr that the console holds, and how it is being looked at.

use super::focus::Focus;
use super::pane::Pane;
use super::{selected, step};
use crate::api::{RunEntry, Tail, TailQuery, View};
use crate::model::{AgentName, RunId, TailLine};

/// The lines that are asked for where the operator can scroll or search them.
const LOOK_BACK_LINES: usize = 2_000;

/// What becomes of a line that is wider than its pane.
#[derive(Clone, Copy, PartialEq)]
pub enum LongLines {
    Cut,
    Wrap,
}

/// The end of one agent's stderr. Only the answer to the latest query is kept.
pub struct StderrTail {
    lines: Vec<TailLine>,
    /// The query that was last sent over this connection.
    sent: Option<TailQuery>,
    /// How far it is scrolled up from the end. Above zero, the tail stands still.
    lines_back: usize,
    /// The earlier run that the operator has gone to, in place of the agent's latest lines.
    run: Option<RunId>,
    search: String,
    long_lines: LongLines,
}

impl StderrTail {
    pub fn new() -> Self {
        Self {
            lines: Vec::new(),
            sent: None,
            lines_back: 0,
            run: None,
            search: String::new(),
            long_lines: LongLines::Cut,
        }
    }

    pub fn lines(&self) -> &[TailLine] {
        &self.lines
    }

    /// Returns at most `count` lines from the end.
    pub fn last_lines(&self, count: usize) -> &[TailLine] {
        &self.lines[self.lines.len().saturating_sub(count)..]
    }

    pub fn lines_back(&self) -> usize {
        self.lines_back
    }

    pub fn is_following(&self) -> bool {
        self.lines_back == 0
    }

    pub fn run(&self) -> Option<RunId> {
        self.run
    }

    pub fn search(&self) -> &str {
        &self.search
    }

    pub fn long_lines(&self) -> LongLines {
        self.long_lines
    }

    pub fn set_search(&mut self, search: String) {
        self.search = search;
    }

    pub fn clear_search(&mut self) {
        self.search.clear();
    }

    pub fn toggle_wrapping(&mut self) {
        self.long_lines = match self.long_lines {
            LongLines::Cut => LongLines::Wrap,
            LongLines::Wrap => LongLines::Cut,
        };
    }

    /// Scrolls towards the end, or away from it if `by` is negative.
    pub fn scroll_by(&mut self, by: isize) {
        self.lines_back = step::within(self.lines_back, by.saturating_neg(), self.lines.len());
    }

    /// Goes to a later run's stderr, or an earlier one's if `by` is negative. After the last run come the latest lines.
    pub fn move_run(&mut self, by: isize, runs_latest_first: &[RunEntry]) {
        let mut choices = vec![None];
        choices.extend(runs_latest_first.iter().map(|run| Some(run.id)));

        let from = choices.iter().position(|run| *run == self.run);
        let to = step::within(from.unwrap_or(0), -by, choices.len());

        self.run = choices[to];
        self.lines_back = 0;
    }

    /// Goes back to following the agent's latest lines.
    pub fn follow_latest(&mut self) {
        self.lines_back = 0;
        self.run = None;
    }

    /// Takes new lines, unless they answer an earlier query or the tail stands still.
    pub fn receive(&mut self, tail: Tail) {
        if self.sent.as_ref() == Some(&tail.query) && self.is_following() {
            self.lines = tail.lines;
        }
    }

    /// Returns the query to send for this agent, if what is wanted has changed since the last one.
    pub fn next_query(
        &mut self,
        agent: AgentName,
        focus: &Focus,
        view: &View,
        screen_height: u16,
    ) -> Option<TailQuery> {
        if self.sent.as_ref().is_some_and(|sent| sent.agent != agent) {
            self.lines.clear();
            self.follow_latest();
        }

        let query = TailQuery {
            agent,
            run: self.wanted_run(focus, view),
            lines: self.wanted_lines(focus, screen_height),
            after: None,
        };
        if self.sent.as_ref() == Some(&query) {
            return None;
        }

        self.sent = Some(query.clone());

        Some(query)
    }

    /// Has the query sent again, since a new connection knows nothing of it.
    pub fn forget_sent(&mut self) {
        self.sent = None;
    }

    /// Returns the run whose stderr is shown. Some zoomed panes show that of their own selection.
    fn wanted_run(&self, focus: &Focus, view: &View) -> Option<RunId> {
        let cursor = focus.cursor();

        if focus.is_zoomed_on(Pane::Runs) {
            selected::runs(view).get(cursor).map(|run| run.id)
        } else if focus.is_zoomed_on(Pane::Findings) {
            selected::attempts(view).get(cursor).map(|run| run.id)
        } else if focus.is_zoomed_on(Pane::Pause) {
            None
        } else {
            self.run
        }
    }

    /// Returns how many lines to ask for. A tail that stands still wants none, and asks again when it follows.
    fn wanted_lines(&self, focus: &Focus, screen_height: u16) -> usize {
        if !self.is_following() {
            0
        } else if focus.is_on(Pane::Stderr) || !self.search.is_empty() {
            LOOK_BACK_LINES
        } else {
            usize::from(screen_height / 2)
        }
    }
}
