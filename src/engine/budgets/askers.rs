//! Who has asked each budget for room, and what each was told.
//!
//! So a charge wakes only the agents whose answer it changes, however many share the budget.

use std::collections::{BTreeMap, BTreeSet};

use super::line::LineTicket;
use crate::engine::outbox::Outbox;
use crate::model::{AgentName, Amount};

/// What an agent's next work needs of one budget, and whether that was there.
#[derive(Clone, PartialEq)]
pub struct BudgetAsk {
    pub budget: String,
    pub ticket: LineTicket,
    pub least: Amount,
    pub has_room: bool,
}

/// Those that have asked one budget.
#[derive(Default)]
struct Crowd {
    /// Those that had room, the dearest last.
    granted: BTreeSet<(Amount, AgentName)>,
    /// Those that had none, in the order in which they would get it.
    denied: BTreeSet<(LineTicket, Amount, AgentName)>,
}

#[derive(Default)]
pub struct Askers {
    by_agent: BTreeMap<AgentName, Vec<BudgetAsk>>,
    by_budget: BTreeMap<String, Crowd>,
}

impl Askers {
    /// Keeps these in place of the agent's earlier asks. Returns the budgets that had no room for it,
    /// and no longer say so: the next in each is owed a look.
    pub fn replace(&mut self, agent: &AgentName, asks: Vec<BudgetAsk>) -> Vec<String> {
        let mut earlier = self.by_agent.remove(agent).unwrap_or_default();

        for ask in &earlier {
            self.remove(agent, ask);
        }
        for ask in &asks {
            self.insert(agent, ask);
        }

        earlier.retain(|ask| !ask.has_room && !asks.contains(ask));

        if !asks.is_empty() {
            self.by_agent.insert(agent.clone(), asks);
        }

        earlier.into_iter().map(|ask| ask.budget).collect()
    }

    /// Wakes those to whom a budget would now say otherwise. `room_for` gives its room at a place in line.
    ///
    /// The first that it still denies is woken too, to learn anew how long it must wait.
    pub fn wake_changed(
        &self,
        budget: &str,
        room_for: impl Fn(LineTicket) -> Amount,
        out: &mut Outbox,
    ) {
        let Some(crowd) = self.by_budget.get(budget) else {
            return;
        };

        for (ticket, least, agent) in &crowd.denied {
            out.wake(agent);

            if *least > room_for(*ticket) {
                break;
            }
        }

        let room = room_for(LineTicket::BEHIND_ALL);
        let dearest_first = crowd.granted.iter().rev();

        for (_, agent) in dearest_first.take_while(|(least, _)| *least > room) {
            out.wake(agent);
        }
    }

    /// Wakes all that a budget has denied.
    pub fn wake_denied(&self, budget: &str, out: &mut Outbox) {
        let crowd = self.by_budget.get(budget);

        for (_, _, agent) in crowd.iter().flat_map(|crowd| &crowd.denied) {
            out.wake(agent);
        }
    }

    fn insert(&mut self, agent: &AgentName, ask: &BudgetAsk) {
        let crowd = self.by_budget.entry(ask.budget.clone()).or_default();

        // One that has room at its place in line asks again before it starts.
        if !ask.has_room {
            crowd.denied.insert((ask.ticket, ask.least, agent.clone()));
        } else if ask.ticket == LineTicket::BEHIND_ALL {
            crowd.granted.insert((ask.least, agent.clone()));
        }
    }

    fn remove(&mut self, agent: &AgentName, ask: &BudgetAsk) {
        let Some(crowd) = self.by_budget.get_mut(&ask.budget) else {
            return;
        };

        crowd.denied.remove(&(ask.ticket, ask.least, agent.clone()));
        crowd.granted.remove(&(ask.least, agent.clone()));

        if crowd.denied.is_empty() && crowd.granted.is_empty() {
            self.by_budget.remove(&ask.budget);
        }
    }
}
