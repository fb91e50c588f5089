//! How an agent stands in the engine as a report is begun.

use crate::api::UntilTry;
use crate::engine::{Agent, Engine};
use crate::model::{AgentName, Cause, Time, Verdict};
use crate::present::agents;

/// All that a report needs of a listed agent, so that it can be finished away from the engine.
pub struct PresentStanding {
    pub name: AgentName,
    pub first_seen: Time,
    pub verdict: Verdict,
    pub why_done: Option<String>,
    pub causes: Vec<Cause>,
    pub has_until: bool,
    /// It outlives its milestone.
    pub latest_try: Option<UntilTry>,
}

impl PresentStanding {
    pub fn of(agent: &Agent, engine: &Engine) -> Self {
        let judgement = engine.judgement(agent.name());

        let doing = agents::doing(agent, judgement, engine);
        let says_why_done = judgement.verdict == Verdict::Done && !doing.is_empty();

        let latest_try = agent.goal().last().map(|last| UntilTry {
            at: last.at,
            state: last.state,
            how: last.how.clone(),
            output: last.quote(),
        });

        Self {
            name: agent.name().clone(),
            first_seen: agent.lifecycle().first_seen(),
            verdict: judgement.verdict,
            why_done: says_why_done.then_some(doing),
            causes: judgement.causes.clone(),
            has_until: agent.spec().until.is_some(),
            latest_try,
        }
    }
}
