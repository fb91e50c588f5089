//! The selected agent, finding and pause, and the query that asks for them.

use super::pane::PaneSize;
use super::step;
use crate::api::{Anchor, FindingOrder, Query, View, Window};

/// A pane of the dashboard has under half of the screen's rows. These are asked for besides.
const SPARE_ROWS: u16 = 2;

/// What is selected, filtered and sorted. Rows are held by id, so those that come and go never move a selection.
pub struct Selection {
    query: Query,
    /// The query as it was last sent over this connection.
    sent: Option<Query>,
    /// The agent that the console was opened on. It stays wanted while it is absent, until the operator moves.
    awaited_agent: Option<String>,
}

/// Whether a step changed a selection. At the end of a list it does not.
#[derive(Clone, Copy, PartialEq)]
pub enum Stepped {
    Moved,
    Stayed,
}

impl Selection {
    pub fn new(awaited_agent: Option<String>) -> Self {
        let agent = Anchor {
            id: awaited_agent.clone(),
            index: 0,
        };

        Self {
            query: Query {
                agent,
                ..Query::default()
            },
            sent: None,
            awaited_agent,
        }
    }

    /// Returns the name of the agent that is wanted, which no view may have shown yet.
    pub fn agent_name(&self) -> Option<&str> {
        self.query.agent.id.as_deref()
    }

    /// Returns the selected agent's place in the list.
    pub fn agent_place(&self) -> usize {
        self.query.agent.index
    }

    pub fn agent_filter(&self) -> &str {
        &self.query.agent_filter
    }

    pub fn finding_filter(&self) -> &str {
        &self.query.finding_filter
    }

    pub fn finding_order(&self) -> FindingOrder {
        self.query.finding_order
    }

    pub fn filter_agents(&mut self, filter: String) {
        self.query.agent_filter = filter;
    }

    pub fn filter_findings(&mut self, filter: String) {
        self.query.finding_filter = filter;
    }

    pub fn clear_filters(&mut self) {
        self.query.agent_filter.clear();
        self.query.finding_filter.clear();
    }

    /// Sorts the findings in the next order, selects the first of them, and returns the order.
    pub fn sort_findings(&mut self) -> FindingOrder {
        let order = match self.query.finding_order {
            FindingOrder::Queue => FindingOrder::Age,
            FindingOrder::Age => FindingOrder::Name,
            FindingOrder::Name => FindingOrder::Attempts,
            FindingOrder::Attempts => FindingOrder::Queue,
        };

        self.query.finding_order = order;
        self.query.finding = Anchor::default();

        order
    }

    /// Selects another agent, and the first of its findings.
    pub fn move_agent(&mut self, by: isize, view: &View) {
        self.awaited_agent = None;

        let stepped = move_anchor(&mut self.query.agent, by, &view.agents, |agent| &agent.name);
        if stepped == Stepped::Moved {
            self.query.finding = Anchor::default();
        }
    }

    pub fn move_finding(&mut self, by: isize, view: &View) {
        if let Some(detail) = &view.detail {
            let anchor = &mut self.query.finding;
            move_anchor(anchor, by, &detail.findings, |finding| &finding.id);
        }
    }

    pub fn move_pause(&mut self, by: isize, view: &View) -> Stepped {
        move_anchor(&mut self.query.pause, by, &view.pauses, |pause| &pause.id)
    }

    /// Lets go of the selected pause, so that the open one in its place is shown.
    pub fn release_pause(&mut self) {
        self.query.pause.id = None;
    }

    /// Whether a view answers the latest query. An earlier answer must not move a selection back.
    pub fn is_answered_by(&self, view: &View) -> bool {
        view.serial == self.query.serial
    }

    /// Holds on to the agent that a view selected, unless that only stands in for the awaited one.
    pub fn hold_agent(&mut self, view: &View) {
        let shown = anchor_at(view.agents.selected, &view.agents, |agent| &agent.name);
        let is_awaiting = self.awaited_agent.is_some() && self.query.agent.id == self.awaited_agent;

        if !is_awaiting || shown.id == self.awaited_agent {
            self.query.agent = shown;
        }
    }

    /// Holds on to the finding that a view selected. Until the operator chooses one, the top row stays selected.
    pub fn hold_finding(&mut self, view: &View) {
        if let Some(detail) = &view.detail
            && self.query.finding.id.is_some()
        {
            let findings = &detail.findings;
            self.query.finding = anchor_at(findings.selected, findings, |finding| &finding.id);
        }
    }

    /// Holds on to the open pause that a view selected. One that has closed so gives way to the next.
    pub fn hold_pause(&mut self, view: &View) {
        self.query.pause = anchor_at(view.pauses.selected, &view.pauses, |pause| &pause.id);
    }

    /// Returns the query to send, if what is wanted has changed since the last one.
    pub fn next_query(&mut self, size: PaneSize, screen_height: u16) -> Option<Query> {
        let reach = match size {
            PaneSize::Tiled => screen_height / 2 + SPARE_ROWS,
            PaneSize::Zoomed => screen_height,
        };
        self.query.reach = reach.into();
        self.query.deep = size == PaneSize::Zoomed;

        if self.sent.as_ref() == Some(&self.query) {
            return None;
        }

        self.query.serial += 1;
        self.sent = Some(self.query.clone());

        Some(self.query.clone())
    }

    /// Has the query sent again, since a new connection knows nothing of it.
    pub fn forget_sent(&mut self) {
        self.sent = None;
    }
}

/// Returns an anchor on the row at `index`. It has no id if that row lies outside the window.
fn anchor_at<T>(index: usize, window: &Window<T>, id_of: impl Fn(&T) -> &str) -> Anchor {
    Anchor {
        id: window.get(index).map(|row| id_of(row).to_owned()),
        index,
    }
}

fn move_anchor<T>(
    anchor: &mut Anchor,
    by: isize,
    window: &Window<T>,
    id_of: impl Fn(&T) -> &str,
) -> Stepped {
    let from = anchor.index;
    let to = step::within(from, by, window.total);

    *anchor = anchor_at(to, window, id_of);

    if to == from {
        Stepped::Stayed
    } else {
        Stepped::Moved
    }
}
