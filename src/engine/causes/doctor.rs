//! What `doctor` lists.

use super::flaws::stray_flaws;
use super::setup::unmeasured_actions;
use super::verdicts::Verdicts;
use crate::engine::checks::Checks;
use crate::engine::mask::Mask;
use crate::engine::roster::Roster;
use crate::model::{Diagnosis, Flaw};

/// Every agent's causes and warnings, and then those of `flaws` that bear on no agent.
pub fn diagnose(
    roster: &Roster,
    verdicts: &Verdicts,
    checks: &Checks,
    flaws: &[Flaw],
    mask: &Mask,
) -> Vec<Diagnosis> {
    let mut found = Vec::new();

    for agent in roster.listed() {
        let mut causes = verdicts.of(agent.name()).causes.clone();
        causes.extend(unmeasured_actions(agent.spec(), mask));

        for cause in causes {
            let agent = Some(agent.name().clone());
            found.push(Diagnosis { agent, cause });
        }
    }

    for cause in stray_flaws(flaws, checks, mask) {
        found.push(Diagnosis { agent: None, cause });
    }

    found
}
