//! Picks the pause that is on a console's card, and those around it.

use super::facts::Facts;
use crate::api::{Anchor, Card, PauseLine, Query, Window};
use crate::model::AgentName;

/// With no list of pauses on screen, a console needs only the pause on each side, to step to it.
const NEIGHBOURING_PAUSES: usize = 1;
/// A console learns from the latest decided pauses how its own answers ended, so it always gets a few.
const FEWEST_DECIDED_PAUSES: usize = 3;

/// Whose pauses may be on the card.
#[derive(Clone, Copy)]
pub enum CardScope<'a> {
    Anyone,
    /// Only those of the selected agent, if there is one.
    Of(Option<&'a AgentName>),
}

impl CardScope<'_> {
    fn admits(self, agent: &AgentName) -> bool {
        match self {
            Self::Anyone => true,
            Self::Of(selected) => selected == Some(agent),
        }
    }
}

/// The part of a view that is about pauses.
pub struct PauseRows {
    pub open: Window<PauseLine>,
    pub oldest: Option<PauseLine>,
    pub newest: Option<PauseLine>,
    pub card: Option<Card>,
    pub decided: Vec<PauseLine>,
    /// The first pause after the card's, going round, that is out of the card's scope.
    pub next_of_others: Option<PauseLine>,
    pub count_of_others: usize,
}

impl PauseRows {
    pub fn pick<F: Facts>(facts: &F, query: &Query, scope: CardScope) -> Self {
        let open = facts.open_pauses();
        let decided = facts.decided_pauses();

        let has_id = |pause: &F::Pause, id: &str| facts.has_id(pause, id);
        let line = |pause: &F::Pause| facts.pause_line(pause);
        let is_in_scope = |pause: &F::Pause| scope.admits(facts.agent_of(pause));

        let wanted = query.pause.place_in(&open, has_id);
        let place = nearest_in_scope(&open, wanted, is_in_scope);

        // The pause that was asked for stays on the card once it has closed, so that the console
        // can say how it ended.
        let asked_for = query.pause.id.as_deref();
        let just_closed = asked_for.and_then(|id| decided.iter().find(|pause| has_id(pause, id)));
        let just_closed = just_closed.filter(|pause| is_in_scope(pause));
        let on_card = just_closed.or(place.map(|place| &open[place]));

        let reach = if query.deep {
            query.reach
        } else {
            NEIGHBOURING_PAUSES
        };
        let most_decided = reach.max(FEWEST_DECIDED_PAUSES);

        let anchor = Anchor {
            id: None,
            index: place.unwrap_or(0),
        };
        let (before, from_card) = open.split_at(anchor.index);
        let of_others = || from_card.iter().chain(before).filter(|it| !is_in_scope(it));

        Self {
            open: Window::around(&open, &anchor, reach, has_id, line),
            oldest: open.first().map(line),
            newest: open.last().map(line),
            card: on_card.map(|pause| facts.card(pause, query)),
            decided: decided.iter().take(most_decided).map(line).collect(),
            next_of_others: of_others().next().map(line),
            count_of_others: of_others().count(),
        }
    }
}

/// Returns the place of the wanted pause if it is in scope, and otherwise of the oldest that is.
fn nearest_in_scope<P>(
    open: &[P],
    wanted: usize,
    is_in_scope: impl Fn(&P) -> bool,
) -> Option<usize> {
    if open.get(wanted).is_some_and(&is_in_scope) {
        Some(wanted)
    } else {
        open.iter().position(is_in_scope)
    }
}
