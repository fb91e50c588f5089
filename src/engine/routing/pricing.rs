//! Puts an agent's tokens in dollars, and says whether its budgets let it go on.

use super::metering::{Metering, Unpriced};
use crate::config::Price;
use crate::engine::duty::Mode;
use crate::engine::processes::Process;
use crate::model::{Body, Protocol, SpendGap, Spent, TOKENS, USD};
use crate::protocol;

/// Where a run stands after an expense.
#[derive(Debug, PartialEq)]
pub enum Balance {
    WithinLimits,
    /// It has passed a limit, or a dollar budget can count nothing of what it spends.
    CannotGoOn,
}

/// Books reported spend, with the dollars for any tokens in it. `payer` is the process that pays.
pub fn book(mut metering: Metering, spent: &Spent, payer: Option<&Process>) -> Balance {
    let unpriced = metering.report(spent);

    // A replayed log has the priced amounts in it.
    if let Some(Unpriced(tokens)) = unpriced
        && metering.out.mode() == Mode::Live
    {
        match price_for(spent, payer, &metering) {
            Ok(price) => metering.estimate(price.of(tokens)),
            Err(gap) => metering.open_gap(gap),
        }
    }

    if is_overspent(&metering, spent) || is_beyond_counting(&mut metering, spent, payer) {
        Balance::CannotGoOn
    } else {
        Balance::WithinLimits
    }
}

/// The agent's own `price`, or else that of the model that it names, or that its arguments do.
fn price_for(
    spent: &Spent,
    payer: Option<&Process>,
    metering: &Metering,
) -> Result<Price, SpendGap> {
    if let Some(price) = metering.agent.present_settings().price {
        return Ok(price);
    }

    let named = spent.model.as_deref().filter(|name| !name.is_empty());
    let Some(model) = named.or(payer.and_then(Process::model)) else {
        return Err(SpendGap::UnnamedModel);
    };

    let price = metering.budgets.prices().of(model);
    price.ok_or_else(|| SpendGap::UnpricedModel {
        model: model.to_owned(),
    })
}

fn is_overspent(metering: &Metering, spent: &Spent) -> bool {
    let Some(run) = metering.run() else {
        return false;
    };
    let is_over_in = |unit| metering.budgets.is_overspent(run, unit, metering.out.now());

    is_over_in(&spent.unit) || (spent.unit == TOKENS && is_over_in(USD))
}

/// Whether the run draws on a dollar budget that can count none of it, now or later. If so, its
/// agent starts no other.
fn is_beyond_counting(metering: &mut Metering, spent: &Spent, payer: Option<&Process>) -> bool {
    let Some(run) = metering.account.run.and_then(|id| metering.runs.get(id)) else {
        return false;
    };

    // After a guess, the count may still name a model that has a price.
    let may_report_dollars = |it: &Process| protocol::spec(it.protocol()).can_report(USD);
    if run.gap.is_none() || spent.estimated || payer.is_none_or(may_report_dollars) {
        return false;
    }

    metering.budgets.record_gap(run);
    metering.agent.findings_mut().invalidate_summary();

    metering.budgets.has_gap(&run.agent)
}

/// Whether an event could only have come of a model's work.
pub fn shows_use_of_model(body: &Body, protocol: Protocol) -> bool {
    let is_work = matches!(
        body,
        Body::Message { .. } | Body::StepStarted(_) | Body::Step(_)
    );

    is_work && protocol::spec(protocol).pays_a_model()
}
