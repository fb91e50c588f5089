//! Tries rules on the stored pauses, in the process of whoever asks.

use anyhow::Result;

use crate::api::TriedRules;
use crate::engine::Engine;
use crate::model::{PauseId, Problem, RuleTerms, Span};
use crate::present;
use crate::rules::{self, RuleTrial};
use crate::store::Store;

/// How far back a trial goes.
const TRIED_SPAN: Span = Span::days(7);

/// Tries each set of rules, in one pass over the pauses.
pub fn try_rules(
    sets: &[Vec<RuleTerms>],
    engine: &Engine,
    store: Option<&Store>,
) -> Result<Vec<TriedRules>> {
    let now = engine.now();
    let standing = engine.rules();

    let begin = |new| RuleTrial::new(new, standing.in_force(now), standing.guarded());
    let mut trials: Vec<RuleTrial> = sets.iter().map(|set| begin(set)).collect();

    if let Some(store) = store {
        store.visit_pauses(now - TRIED_SPAN, |pause| {
            for trial in &mut trials {
                trial.try_on(&pause);
            }
        })?;
    }

    let tried = sets.iter().zip(trials);

    Ok(tried
        .map(|(set, trial)| describe(set, trial, engine))
        .collect())
}

/// Returns the sets of rules that would resume a pause, the narrowest first, or why there are none.
pub fn propose(id: PauseId, engine: &Engine) -> Result<Vec<Vec<RuleTerms>>, Problem> {
    let pause = engine.pauses().get(id);
    let pause = pause.ok_or_else(|| Problem::new(format!("pause {id} is not in the store")))?;

    let rulebook = engine.rules().rulebook(None, engine.now());

    match rules::propose(pause, &rulebook) {
        Ok(sets) if sets.is_empty() => Err(Problem::new("the rules allow all of it already")),
        Ok(sets) => Ok(sets),
        Err(obstacle) => Err(Problem::new(format!("no rule can resume this: {obstacle}"))),
    }
}

fn describe(set: &[RuleTerms], trial: RuleTrial<'_>, engine: &Engine) -> TriedRules {
    let calendar = &engine.config().calendar;
    let findings = trial.finish();

    let grant = |terms| present::rules::grant(terms, calendar);
    let caveats = |terms| {
        let mut caveats = present::rules::caveats(terms, engine);
        caveats.extend(present::rules::redundancy(terms, engine));

        caveats
    };
    let history =
        |terms: &RuleTerms| present::rules::trial_lines(&findings, terms.decision, engine);

    TriedRules {
        rules: set.to_vec(),
        grants: set.iter().map(grant).collect(),
        caveats: set.iter().flat_map(caveats).collect(),
        history: set.first().map(history).unwrap_or_default(),
    }
}
