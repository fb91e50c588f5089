//! An agent's spend over the days, for its charts.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use chrono::Days;

use super::days::{chart, today};
use crate::api::{Burn, Spender};
use crate::engine::{Agent, Engine};
use crate::model::{Amount, PastSpend, SpendMarks, USD, limits};

/// Spend over the days in each of the agent's units, dollars first.
pub fn burns(agent: &Agent, engine: &Engine) -> Vec<Burn> {
    let past = engine.discoveries().past_of(agent);

    let mut units: BTreeSet<&String> = agent.tallies().units().collect();
    units.extend(past.into_iter().flat_map(PastSpend::units));

    let mut burns: Vec<Burn> = units.iter().map(|it| burn(agent, it, engine)).collect();
    burns.sort_by_key(|burn| burn.unit != USD);

    if let Some(past) = past {
        for burn in &mut burns {
            fill_in(burn, past, engine);
        }
    }

    burns
}

/// Gives each day its folder's spend, which includes the row's own if those logs are still there.
fn fill_in(burn: &mut Burn, past: &PastSpend, engine: &Engine) {
    let of_folder = chart(today(engine), |day| past.on(day, &burn.unit));

    for (own, of_folder) in burn.days.iter_mut().zip(of_folder) {
        *own = of_folder.max(*own);
    }

    if burn.unit == USD {
        burn.spend_marks = [burn.spend_marks, past.marks()].into_iter().sum();
    }
}

/// Spend in one unit, by the agent and those that share a budget in that unit with it.
fn burn(agent: &Agent, unit: &str, engine: &Engine) -> Burn {
    let mut shared = agent.spec().budgets();
    shared.retain(|name| engine.budgets().get(name).is_some_and(|it| it.unit == unit));

    let is_included = |other: &&Agent| {
        let shares = |name: &&str| other.spec().budgets().contains(name);

        other.name() == agent.name() || shared.iter().any(shares)
    };

    let mut burn = Burn {
        unit: unit.to_owned(),
        days: vec![Amount::ZERO; limits::CHART_DAYS],
        today_by_agent: Vec::new(),
        spend_marks: SpendMarks::default(),
    };

    if unit == USD {
        let last_day = today(engine);
        let first_day = last_day - Days::new(limits::CHART_DAYS as u64 - 1);
        let spenders = engine.roster().listed().filter(is_included);

        burn.spend_marks = spenders
            .map(|it| it.tallies().spend_marks_between(first_day, last_day))
            .sum();
    }

    for spender in engine.roster().listed().filter(is_included) {
        let days = chart(today(engine), |day| {
            spender.tallies().spend_in(unit, day..=day)
        });

        if let Some(&today) = days.last()
            && today.is_positive()
        {
            burn.today_by_agent.push(Spender {
                agent: spender.name().clone(),
                amount: today,
            });
        }

        for (sum, amount) in burn.days.iter_mut().zip(days) {
            *sum += amount;
        }
    }

    burn.today_by_agent
        .sort_by_key(|spender| Reverse(spender.amount));
    burn
}
