//! The settings that an agent's scanners and actions inherit, and their defaults.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;

use super::prices::Price;
use crate::model::{Environment, Span, Spend, limits, named};

/// The time limit of a scanner or a metric's command, unless the agent has its own.
const HELPER_TIMEOUT: Span = Span::minutes(5);
/// The default `max_output` of a run with a timeout.
const TIMED_RUN_OUTPUT: u64 = 1 << 30;
/// A backoff stops doubling here.
const LONGEST_BACKOFF: Span = Span::hours(1);
/// More doublings than this would overflow their factor.
const MOST_DOUBLINGS: u32 = 30;

// A doc comment here would become a description in the JSON Schema.
named! {
    #[derive(Default, JsonSchema)]
    Restart { #[default] Never = "never", OnFailure = "on-failure", Always = "always" }
}

/// An agent's settings, which its scanners and actions inherit. The config's schema describes each key.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub cwd: PathBuf,
    /// Variables to add.
    pub env: Environment,
    /// Variables that `env` names and the environment lacks.
    pub unset: Vec<String>,
    /// The environment of whoever ran `run`, in place of the supervisor's.
    pub base_env: Option<Arc<Environment>>,

    /// `run --wait` is to be given all that the program prints.
    pub keeps_printout: bool,
    pub timeout: Option<Span>,
    /// From a result to TERM.
    pub linger: Span,
    /// From TERM to KILL.
    pub grace: Span,
    pub max_frame: usize,
    /// As written; [`Settings::output_limit`] is the limit that applies.
    pub max_output: Option<u64>,
    pub max_tail: usize,
    pub restart: Restart,

    pub pause_timeout: Option<Span>,
    pub pause_after: PauseAfter,

    /// The names of the budgets that its runs draw on, sorted.
    pub budgets: Vec<String>,
    /// What is reserved before each run.
    pub cost: Spend,
    pub price: Option<Price>,

    pub per_tick: u32,
    pub cooldown: Span,
    /// The wait after a first failure; see [`Settings::backoff_after`].
    pub backoff: Span,
    pub max_attempts: u32,
    pub idempotent: bool,

    pub spin_after: Span,
    pub silent_after: Span,
    pub expect_every: Option<Span>,
    pub audit: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cwd: PathBuf::new(),
            env: Environment::new(),
            unset: Vec::new(),
            base_env: None,
            keeps_printout: false,

            timeout: None,
            linger: Span::seconds(10),
            grace: Span::seconds(5),
            max_frame: limits::DEFAULT_MAX_FRAME,
            max_output: None,
            max_tail: limits::DEFAULT_MAX_TAIL,
            restart: Restart::Never,

            pause_timeout: None,
            pause_after: PauseAfter {
                failures: Some(3),
                time: None,
                step_loop: false,
            },

            budgets: Vec::new(),
            cost: Spend::new(),
            price: None,

            per_tick: 1,
            cooldown: Span::hours(24),
            backoff: Span::minutes(1),
            max_attempts: 5,
            idempotent: false,

            spin_after: Span::hours(4),
            silent_after: Span::minutes(15),
            expect_every: None,
            audit: false,
        }
    }
}

impl Settings {
    /// Returns the most bytes that one run may print. A run with no timeout may go on for ever, so it has no default limit.
    pub fn output_limit(&self) -> Option<u64> {
        if self.max_output.is_none() && self.timeout.is_some() {
            return Some(TIMED_RUN_OUTPUT);
        }

        self.max_output
    }

    /// Returns the wait after this many failures in a row. It doubles up to an hour, or stays at a longer `backoff`.
    pub fn backoff_after(&self, failures: u32) -> Span {
        let doublings = failures.saturating_sub(1).min(MOST_DOUBLINGS);
        let doubled = self.backoff.checked_mul(1 << doublings);
        let longest = LONGEST_BACKOFF.max(self.backoff);

        doubled.unwrap_or(Span::MAX).min(longest)
    }

    /// Returns the settings for a scanner or a metric's command: the same, but always with a time limit.
    pub fn for_helper(&self) -> Self {
        Self {
            timeout: Some(self.timeout.unwrap_or(HELPER_TIMEOUT)),
            ..self.clone()
        }
    }
}

/// When dogwatch itself pauses an agent. `None` is never.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PauseAfter {
    /// Failed runs in a row.
    pub failures: Option<u32>,
    /// The running time of one run.
    pub time: Option<Span>,
    pub step_loop: bool,
}
