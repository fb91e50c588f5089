//! The agents that wait for budget.

use std::collections::BTreeMap;

use super::need::Need;
use crate::engine::outbox::Outbox;
use crate::model::{AgentName, Amount, LedgerRow, Time};

struct Claim {
    since: Time,
    need: Need,
}

/// First come, first served. Later comers must leave room for those ahead, so that cheap runs never
/// starve a costly one.
#[derive(Default)]
pub struct Line {
    claims: BTreeMap<AgentName, Claim>,
}

impl Line {
    pub fn claim_of(&self, agent: &str) -> Option<&Need> {
        self.claims.get(agent).map(|claim| &claim.need)
    }

    /// What those ahead of the agent need of a budget. One that is not in line is behind them all.
    pub fn claimed_ahead_of(&self, agent: &AgentName, ledger: &LedgerRow) -> Amount {
        let own = self.claims.get(agent);
        let mut claimed = Amount::ZERO;

        for (other, claim) in &self.claims {
            // The name breaks a tie.
            let is_ahead = own.is_none_or(|own| (claim.since, other) < (own.since, agent));

            if is_ahead && claim.need.budgets.contains(&ledger.name) {
                claimed += claim.need.cost_in(&ledger.unit);
            }
        }

        claimed
    }

    pub fn join(&mut self, agent: &AgentName, need: &Need, now: Time) {
        let since = self.claims.get(agent).map_or(now, |claim| claim.since);
        let need = need.clone();

        self.claims.insert(agent.clone(), Claim { since, need });
    }

    pub fn leave(&mut self, agent: &str, out: &mut Outbox) {
        if self.claims.remove(agent).is_some() {
            self.wake(out);
        }
    }

    pub fn wake(&self, out: &mut Outbox) {
        for agent in self.claims.keys() {
            out.wake(agent);
        }
    }
}
