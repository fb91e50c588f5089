//! The agents that wait for budget.

use std::collections::BTreeMap;

use super::need::Need;
use crate::model::{AgentName, Amount, LedgerRow};

/// A place in line. The lower comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineTicket(u64);

impl LineTicket {
    /// The place of an agent that is not in line.
    pub const BEHIND_ALL: Self = Self(u64::MAX);
}

struct Claim {
    ticket: LineTicket,
    need: Need,
}

/// First come, first served. Later comers must leave room for those ahead, so that cheap runs never
/// starve a costly one.
#[derive(Default)]
pub struct Line {
    claims: BTreeMap<AgentName, Claim>,
    /// The same claims, by budget and unit.
    costs: BTreeMap<(String, String), Costs>,
    last_ticket: LineTicket,
}

impl Line {
    pub fn claim_of(&self, agent: &str) -> Option<&Need> {
        self.claims.get(agent).map(|claim| &claim.need)
    }

    pub fn ticket_of(&self, agent: &str) -> LineTicket {
        let claim = self.claims.get(agent);

        claim.map_or(LineTicket::BEHIND_ALL, |claim| claim.ticket)
    }

    /// What those ahead of a ticket need of a budget.
    pub fn claimed_ahead_of(&self, ticket: LineTicket, ledger: &LedgerRow) -> Amount {
        let key = (ledger.name.clone(), ledger.unit.clone());

        let costs = self.costs.get(&key);
        costs.map_or(Amount::ZERO, |costs| {
            costs.sum_before(costs.place_of(ticket))
        })
    }

    /// Puts the agent in line. One that is in line keeps its place.
    pub fn join(&mut self, agent: &AgentName, need: &Need) {
        let mut ticket = self.ticket_of(agent);
        if ticket == LineTicket::BEHIND_ALL {
            ticket = LineTicket(self.last_ticket.0 + 1);
            self.last_ticket = ticket;
        }

        self.leave(agent);

        for (key, cost) in costs_of(need) {
            self.costs.entry(key).or_default().insert(ticket, cost);
        }

        let need = need.clone();
        self.claims.insert(agent.clone(), Claim { ticket, need });
    }

    /// Returns what the agent waited for, if it was in line.
    pub fn leave(&mut self, agent: &str) -> Option<Need> {
        let Claim { ticket, need } = self.claims.remove(agent)?;

        for key in costs_of(&need).into_keys() {
            if let Some(costs) = self.costs.get_mut(&key) {
                costs.remove(ticket);

                if costs.in_order.is_empty() {
                    self.costs.remove(&key);
                }
            }
        }

        Some(need)
    }
}

/// A need's cost, by budget and unit.
fn costs_of(need: &Need) -> BTreeMap<(String, String), Amount> {
    let mut costs = BTreeMap::new();

    for budget in &need.budgets {
        for (unit, cost) in &need.cost {
            costs.insert((budget.clone(), unit.clone()), *cost);
        }
    }

    costs
}

/// What those in line need of one budget. It is asked far more often than it changes, so it keeps
/// its sums.
#[derive(Default)]
struct Costs {
    in_order: Vec<QueuedCost>,
}

struct QueuedCost {
    ticket: LineTicket,
    amount: Amount,
    /// This amount, and all ahead of it.
    sum: Amount,
}

impl Costs {
    fn place_of(&self, ticket: LineTicket) -> usize {
        self.in_order.partition_point(|cost| cost.ticket < ticket)
    }

    fn sum_before(&self, place: usize) -> Amount {
        let last_ahead = self.in_order[..place].last();

        last_ahead.map_or(Amount::ZERO, |cost| cost.sum)
    }

    fn insert(&mut self, ticket: LineTicket, amount: Amount) {
        let place = self.place_of(ticket);
        let cost = QueuedCost {
            ticket,
            amount,
            sum: Amount::ZERO,
        };

        self.in_order.insert(place, cost);
        self.sum_from(place);
    }

    /// Takes out a ticket that has been inserted.
    fn remove(&mut self, ticket: LineTicket) {
        let place = self.place_of(ticket);

        self.in_order.remove(place);
        self.sum_from(place);
    }

    fn sum_from(&mut self, place: usize) {
        let mut sum = self.sum_before(place);

        for cost in &mut self.in_order[place..] {
            sum += cost.amount;
            cost.sum = sum;
        }
    }
}
