//! How a provider's refusals hold an agent up, and when it is tried again.

use crate::config::Settings;
use crate::engine::runs::ProviderRefusal;
use crate::model::{Holdup, HoldupKind, Span, Time};

/// An outage that has lasted this long needs attention.
pub const LASTING_OUTAGE: Span = Span::minutes(30);

/// The wait in an outage stops doubling here, so that work goes on soon after it ends.
const LONGEST_OUTAGE_WAIT: Span = Span::minutes(15);

/// An empty account is tried no more often than this, in case it has been filled.
const CREDIT_WAIT: Span = Span::minutes(30);

/// A longer wait is probed this often, since a limit may lift early or be misread.
const PROBE_EVERY: Span = Span::hours(1);

/// After this many refusals in a row, a stated wait is stretched to [`SHORT_WAIT`].
const TRUSTED_REFUSALS: u32 = 5;
const SHORT_WAIT: Span = Span::minutes(1);

/// How long past its next try an agent that retries by itself counts as held up.
const RETRYING_FOR: Span = Span::minutes(1);

/// Whether a long wait is broken by trial runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Probing {
    NowAndThen,
    /// Each run would ask for the operator's approval.
    Never,
}

/// A run that a provider's refusal has ended.
pub struct RefusedRun<'a> {
    pub refusal: &'a ProviderRefusal,
    pub at: Time,
    /// When the agent said that it would lift.
    pub lifts_at: Option<Time>,
    pub settings: &'a Settings,
    pub probing: Probing,
}

/// The holdup that follows a refused run. `moved_at` is when the agent last made progress.
pub fn after_run(before: Option<&Holdup>, run: &RefusedRun, moved_at: Option<Time>) -> Holdup {
    let kind = run.refusal.kind;
    let before = before.filter(|before| before.kind == kind);
    let in_a_row = before.map_or(0, |before| before.in_a_row) + 1;

    let is_unbroken = |before: &&Holdup| {
        let is_fruitless = before.in_a_row > 0 && moved_at < Some(before.since);

        is_fruitless || is_unanswered(before, run.at)
    };
    let since = before.filter(is_unbroken).map_or(run.at, |it| it.since);

    let until = run.at + wait_after(run, in_a_row);
    let next_try = match run.probing {
        Probing::NowAndThen => until.min(run.at + PROBE_EVERY.max(run.settings.backoff)),
        Probing::Never => until,
    };

    Holdup {
        kind,
        what: run.refusal.what.clone(),
        since,
        until: Some(until),
        next_try: Some(next_try),
        in_a_row,
    }
}

fn wait_after(run: &RefusedRun, in_a_row: u32) -> Span {
    let backoff = run.settings.backoff_after(in_a_row);

    match (run.refusal.kind, stated_wait(run, in_a_row)) {
        (HoldupKind::NoCredit, _) => backoff.max(CREDIT_WAIT),
        (HoldupKind::RateLimit | HoldupKind::Outage, Some(wait)) => wait,
        (HoldupKind::RateLimit, None) => backoff,
        (HoldupKind::Outage, None) => backoff.min(LONGEST_OUTAGE_WAIT.max(run.settings.backoff)),
    }
}

/// The wait until the time that the agent named. One that is past, or keeps proving too short,
/// must not make a busy loop.
fn stated_wait(run: &RefusedRun, in_a_row: u32) -> Option<Span> {
    let wait = run.lifts_at? - run.at;

    let shortest = if in_a_row > TRUSTED_REFUSALS {
        run.settings.backoff_after(in_a_row).min(SHORT_WAIT)
    } else if wait < Span::zero() {
        run.settings.backoff.min(SHORT_WAIT)
    } else {
        Span::zero()
    };

    Some(wait.max(shortest))
}

/// The holdup that follows a refusal at `at`, which the agent itself tries again after `delay`.
pub fn while_retrying(
    before: Option<&Holdup>,
    refusal: ProviderRefusal,
    at: Time,
    delay: Span,
) -> Holdup {
    let until = Some(at + delay + RETRYING_FOR);

    let Some(before) = before.filter(|before| covers(before, refusal.kind)) else {
        return Holdup {
            kind: refusal.kind,
            what: refusal.what,
            since: at,
            until,
            next_try: None,
            in_a_row: 0,
        };
    };

    let mut holdup = before.clone();
    holdup.until = holdup.until.max(until);

    if !is_unanswered(before, at) {
        holdup.since = at;
    }
    if before.kind == refusal.kind {
        holdup.what = refusal.what;
    }

    holdup
}

/// Whether a retry of this kind is part of the holdup. Agents retry on an empty account as if it
/// were a rate limit, and name it only when they give up.
fn covers(holdup: &Holdup, kind: HoldupKind) -> bool {
    holdup.kind == kind || (holdup.kind == HoldupKind::NoCredit && holdup.until.is_some())
}

/// Whether the model has not replied since the holdup began, and that is not old news at `at`.
fn is_unanswered(holdup: &Holdup, at: Time) -> bool {
    let has_ended_a_run = holdup.in_a_row > 0;

    holdup
        .until
        .is_some_and(|until| has_ended_a_run || at <= until + LASTING_OUTAGE)
}
