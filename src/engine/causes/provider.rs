//! The model's provider refuses the agent: by a limit, an outage or an empty account.

use super::case::Case;
use super::rule::Evidence;
use super::session;
use crate::engine::agent::LASTING_OUTAGE;
use crate::model::{Finish, Holdup, HoldupKind, Origin, Remedy, Span};

/// An agent that retries by itself is often held up for this long, with no harm done.
const LONGEST_PASSING_LIMIT: Span = Span::minutes(5);

/// Its provider has told it to wait.
pub fn rate_limited(case: &Case) -> Vec<Evidence> {
    let Some(limit) = holdup_of(HoldupKind::RateLimit, case) else {
        return Vec::new();
    };

    if is_waiting_to_retry(case) {
        let since = case.clock(limit.since);
        let text = format!(
            "It has been rate limited since {since}, and has not said when it will try again: {}",
            limit.what
        );

        return vec![Evidence::new(text, "Nothing, unless it lasts.")];
    }

    let Some(until) = limit.until.filter(|at| !case.alarm.has_passed(*at)) else {
        return Vec::new();
    };

    let until = case.clock(until);
    let text = format!("It is rate limited until {until}: {}", limit.what);
    let remedy = way_to_go_on("It does not go on by itself. After that, ", case);
    let remedy = match remedy {
        Some(remedy) => remedy,
        None if case.agent.break_to_continue().is_some() => {
            "The same session then goes on by itself.".into()
        }
        None => "Nothing, unless it happens often.".into(),
    };

    vec![Evidence::new(text, remedy)]
}

/// The rate limit in force, if it has ended a run or is to last for longer than a retry takes.
pub fn lasting_limit<'a>(case: &'a Case) -> Option<&'a Holdup> {
    if rate_limited(case).is_empty() {
        return None;
    }

    holdup_of(HoldupKind::RateLimit, case).filter(|limit| {
        limit.in_a_row > 0 || limit.until > Some(limit.since + LONGEST_PASSING_LIMIT)
    })
}

/// A rate limit ended its work and has lifted, and nothing will take the work up.
pub fn left_by_rate_limit(case: &Case) -> Vec<Evidence> {
    let found = left_by(HoldupKind::RateLimit, "A rate limit", case);

    found.into_iter().collect()
}

/// An outage ended its work, and nothing will take the work up.
pub fn left_by_outage(case: &Case) -> Vec<Evidence> {
    let found = left_by(HoldupKind::Outage, "A fault of its provider", case);

    found.into_iter().collect()
}

/// Its provider fails, and has not done so for long.
pub fn provider_down(case: &Case) -> Vec<Evidence> {
    let Some(outage) = outage(case).filter(|outage| !has_lasted(outage, case)) else {
        return Vec::new();
    };

    let since = case.clock(outage.since);
    let text = format!(
        "Its model's provider has failed since {since}: {}",
        outage.what
    );

    let remedy = way_to_go_on("It does not try again by itself: ", case);
    let remedy = remedy.unwrap_or_else(|| "Nothing, unless it lasts.".into());

    vec![Evidence::new(text, remedy)]
}

/// Its provider has failed for so long that somebody should look.
pub fn lasting_outage(case: &Case) -> Vec<Evidence> {
    let Some(outage) = outage(case).filter(|outage| has_lasted(outage, case)) else {
        return Vec::new();
    };

    let age = case.age(outage.since);
    let text = format!("Its model has not answered for {age}: {}", outage.what);
    let remedy = "Check the provider's status page, the network and the agent's base URL. \
        It clears with the model's next reply.";

    vec![Evidence::new(text, remedy)]
}

/// Its account is empty.
pub fn out_of_credit(case: &Case) -> Vec<Evidence> {
    let Some(holdup) = holdup_of(HoldupKind::NoCredit, case) else {
        return Vec::new();
    };
    if holdup.until.is_none() {
        return Vec::new();
    }

    let text = format!("Its account is out of credit: {}", holdup.what);
    let fill = "Add credit, or raise the spending limit, with its provider.";
    let lead = format!("{fill} Then ");

    let remedy = match way_to_go_on(&lead, case) {
        Some(remedy) => remedy,
        None if case.agent.is_run_by_us() => {
            Remedy::with_command(lead, "start", case.agent.name(), ".")
        }
        None => fill.into(),
    };

    vec![Evidence::new(text, remedy)]
}

/// The agent's holdup, if it is of this kind and the operator has not stopped the agent.
fn holdup_of<'a>(kind: HoldupKind, case: &'a Case) -> Option<&'a Holdup> {
    let holdup = case.history().holdup.as_ref()?;

    if holdup.kind != kind || case.agent.lifecycle().is_stopped() {
        return None;
    }

    Some(holdup)
}

/// An outage that ended a run stands until the model replies. One that the agent only retried
/// through lapses when the retries do.
fn outage<'a>(case: &'a Case) -> Option<&'a Holdup> {
    let outage = holdup_of(HoldupKind::Outage, case)?;
    let until = outage.until?;

    let has_lapsed = outage.in_a_row == 0 && case.alarm.has_passed(until);
    if (has_lapsed && !is_waiting_to_retry(case)) || !left_by_outage(case).is_empty() {
        return None;
    }

    Some(outage)
}

fn is_waiting_to_retry(case: &Case) -> bool {
    case.run().is_some_and(|run| run.is_waiting_to_retry())
}

/// An outage is not counted as spinning, so it must not hide a standstill beyond `spin_after`.
fn has_lasted(outage: &Holdup, case: &Case) -> bool {
    case.has_lasted(outage.since, LASTING_OUTAGE.min(case.spin_after()))
}

/// That a holdup, which `subject` names, ended the agent's work, and the wait after it is over.
fn left_by(kind: HoldupKind, subject: &str, case: &Case) -> Option<Evidence> {
    let holdup = holdup_of(kind, case)?;
    let remedy = way_to_go_on("To go on, ", case)?;

    if holdup.in_a_row == 0 || holdup.until.is_some_and(|at| !case.alarm.has_passed(at)) {
        return None;
    }

    let what = &holdup.what;
    let lack = session::lack(case);
    let text = format!("{subject} ended its work, and nothing will start it again{lack}: {what}");

    Some(Evidence::new(text, remedy))
}

/// The command that takes its work up again, after `lead`, if nothing else will.
fn way_to_go_on(lead: &str, case: &Case) -> Option<Remedy> {
    let agent = case.agent;
    let is_continued = agent.break_to_continue().is_some();
    if agent.wants_to_run()
        || (is_continued && session::goes_on_by_itself(case))
        || session::may_be_starting(case)
    {
        return None;
    }

    let is_between_turns = case.process().is_some() && case.run().is_none();

    if agent.spec().conversation && is_between_turns {
        let rest = " with your next prompt.";
        return Some(Remedy::with_command(lead, "say", agent.name(), rest));
    }

    let lifecycle = agent.lifecycle();
    let has_nothing_to_come = match lifecycle.finished() {
        Some(Finish::Ran | Finish::MaxRuns) => true,
        Some(Finish::Until | Finish::Stopped) => false,
        None if agent.is_busy() => false,
        None => {
            agent.spec().conversation
                || (lifecycle.origin() == Origin::Run && !lifecycle.is_enabled())
        }
    };

    if has_nothing_to_come {
        Some(session::way_to_go_on(lead, case))
    } else {
        None
    }
}
