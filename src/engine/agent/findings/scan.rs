//! What a scanner's finding does to the one that is known by its id.

use std::sync::Arc;

use super::row;
use crate::engine::dropped::Dropped;
use crate::model::{Body, Event, FindingRow, FindingState, FindingUpdate, REPORT, Time, packed};

/// A finding's other fields are kept for `DOGWATCH_FINDING` if they take no more than this.
const EXTRA_BYTES: usize = 32 << 10;

/// One finding of one scan.
pub struct Scanned {
    scanner: String,
    /// Its place in the scanner's output.
    place: u32,
    update: FindingUpdate,
    /// The event that it came in.
    event: Event,
}

/// A known finding, with a scan's word on it.
pub struct Merged {
    pub row: FindingRow,
    /// The event, if it is worth a line in the log.
    pub news: Option<Arc<Event>>,
    /// The state to which a finding that had left the queue goes, now that it is found again.
    pub comes_back_as: Option<FindingState>,
}

impl Scanned {
    /// Only the queue moves a scanner's findings, so a state that the scanner gives is dropped.
    pub fn new(scanner: &str, place: u32, mut update: FindingUpdate, mut event: Event) -> Self {
        update.state = None;
        event.body = Body::Finding(Box::new(update.clone()));

        Self {
            scanner: scanner.to_owned(),
            place,
            update,
            event,
        }
    }

    pub fn id(&self) -> &str {
        &self.update.id
    }

    /// Returns the finding as it now stands, or None if it is another scanner's.
    pub fn merge_into(mut self, known: &FindingRow, now: Time) -> Result<Option<Merged>, Dropped> {
        if let Some(owner) = &known.scanner
            && *owner != self.scanner
            && known.state != FindingState::Resolved
        {
            self.check_agrees_with(owner, known)?;
            return Ok(None);
        }

        let mut row = known.clone();
        row.scanner = Some(self.scanner);
        row.unmasked = self.event.unmasked.take();
        row::apply(&mut row, self.update);

        if packed::Whole(&self.event.extra).to_json().len() <= EXTRA_BYTES {
            row.extra = self.event.extra.clone();
        }

        let is_new = !known.is_ours();
        let comeback = comeback(&row, known, now);
        if is_new || comeback == Some(Comeback::Afresh) {
            row.queued_at = now;
            row.place = self.place;
            row.attempts = 0;
            row.not_before = None;
            row.failed_at = None;
        }

        let mut merged = Merged {
            news: None,
            comes_back_as: None,
            row,
        };
        if is_new || differs_beyond_its_turn(&merged.row, known) {
            merged.news = Some(Arc::new(self.event));
        }
        if !is_new {
            merged.comes_back_as = comeback.map(Comeback::state);
        }

        Ok(Some(merged))
    }

    fn check_agrees_with(&self, owner: &str, known: &FindingRow) -> Result<(), Dropped> {
        if self.update.action.as_deref().unwrap_or(REPORT) == known.action {
            return Ok(());
        }

        Err(Dropped::ScannersClash {
            first: owner.to_owned(),
            second: self.scanner.clone(),
            id: known.id.clone(),
        })
    }
}

/// What becomes of a finding that is found again.
#[derive(Clone, Copy, PartialEq)]
enum Comeback {
    /// It is queued as if it were new.
    Afresh,
    /// It was resolved during a rest or a backoff, and takes that up again in this state.
    AsItWas(FindingState),
}

impl Comeback {
    fn state(self) -> FindingState {
        match self {
            Self::Afresh => FindingState::Queued,
            Self::AsItWas(state) => state,
        }
    }
}

fn comeback(row: &FindingRow, known: &FindingRow, now: Time) -> Option<Comeback> {
    let is_rested = row.not_before.is_none_or(|at| at <= now);

    let stays_put = matches!(row.state, FindingState::Running | FindingState::Dismissed);
    if row.action != known.action && !stays_put {
        return Some(Comeback::Afresh);
    }

    match row.state {
        FindingState::Done | FindingState::Reported | FindingState::Resolved if is_rested => {
            Some(Comeback::Afresh)
        }
        FindingState::Resolved => Some(Comeback::AsItWas(state_before_resolved(row))),
        FindingState::Done
        | FindingState::Reported
        | FindingState::Queued
        | FindingState::Blocked
        | FindingState::Parked
        | FindingState::Failed
        | FindingState::Refused
        | FindingState::Running
        | FindingState::Dismissed => None,
    }
}

fn state_before_resolved(row: &FindingRow) -> FindingState {
    let was_handled = row.handled_at.is_some() && row.handled_at >= row.tried_at;

    if !was_handled {
        FindingState::Queued
    } else if row.is_actionable() {
        FindingState::Done
    } else {
        FindingState::Reported
    }
}

/// Whether two versions of a finding differ in more than when its turn comes.
fn differs_beyond_its_turn(row: &FindingRow, known: &FindingRow) -> bool {
    let with_the_old_turn = FindingRow {
        queued_at: known.queued_at,
        place: known.place,
        not_before: known.not_before,
        ..row.clone()
    };

    with_the_old_turn != *known
}
