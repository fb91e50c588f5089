//! A run's steps bring nothing new. This is the pattern for a rule with a memory of its own.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::case::Case;
use super::rule::{CauseRule, Evidence};
use super::steady_hash::steady_hash;
use crate::engine::observation::Observation;
use crate::model::{Body, Span, Step, ThreadId, Time, lenient, words};

/// This many of the same step in a row are a loop.
const SAME_IN_A_ROW: u32 = 4;

/// So are this many steps in a row that each repeat an earlier one.
const STALE_IN_A_ROW: u32 = 7;

/// A step counts as a repeat of one that came within this many steps.
const REMEMBERED: u64 = 256;

/// The same call repeated this slowly is polling, and so is one with any of these words in it.
const POLLING_GAP: Span = Span::seconds(30);
const WAITING_WORDS: &[&str] = &["sleep", "wait", "poll"];

/// Of the repeated step's input, the evidence quotes this much.
const QUOTED_BYTES: usize = 80;

/// The steps of this many threads are kept. The one that has rested longest gives way.
const MOST_THREADS: usize = 64;

/// The recent steps of the present run. Sub-agents that each do the same thing once repeat nothing,
/// so each thread has its own. `None` is the main agent.
#[derive(Default)]
pub struct StepLoop {
    threads: BTreeMap<Option<ThreadId>, RecentSteps>,
}

impl CauseRule for StepLoop {
    fn observe(&mut self, observation: &Observation) {
        match observation {
            Observation::Event { event, at } => {
                if let Body::Step(step) = &event.body {
                    self.steps_of(event.thread.clone()).see(step, *at);
                }
            }
            Observation::RunStarted | Observation::RunEnded => self.threads.clear(),
            Observation::Progress | Observation::RunResumed => {
                for steps in self.threads.values_mut() {
                    steps.same_in_a_row = 0;
                    steps.stale_in_a_row = 0;
                }
            }
        }
    }

    fn judge(&self, case: &Case) -> Vec<Evidence> {
        let Some(text) = self.describe_loop() else {
            return Vec::new();
        };
        if !case.run().is_some_and(|run| run.is_underway()) {
            return Vec::new();
        }

        let remedy =
            "Steer it with `dogwatch say`, or stop it. pause_after.loop pauses it for you.";
        vec![Evidence::new(text, remedy)]
    }
}

impl StepLoop {
    fn steps_of(&mut self, thread: Option<ThreadId>) -> &mut RecentSteps {
        if self.threads.len() >= MOST_THREADS && !self.threads.contains_key(&thread) {
            self.forget_a_thread();
        }

        self.threads.entry(thread).or_default()
    }

    fn forget_a_thread(&mut self) {
        let threads = self.threads.iter();
        let longest_rested = threads.min_by_key(|(_, steps)| steps.last_step_at);

        if let Some(thread) = longest_rested.map(|(thread, _)| thread.clone()) {
            self.threads.remove(&thread);
        }
    }

    fn describe_loop(&self) -> Option<String> {
        let times = self.threads.values().filter_map(|steps| steps.last_step_at);
        let latest_step_at = times.max()?;

        for (thread, steps) in &self.threads {
            // No protocol is sure to say that a sub-agent has ended. The others go on without it.
            let has_left_off = steps
                .last_step_at
                .is_none_or(|at| latest_step_at - at >= POLLING_GAP);

            if !has_left_off && let Some(text) = steps.describe_loop() {
                return match thread {
                    Some(_) => Some(format!("A sub-agent is stuck. {text}")),
                    None => Some(text),
                };
            }
        }

        None
    }
}

/// The recent steps of one thread.
#[derive(Default)]
struct RecentSteps {
    count: u64,
    /// The count at which each recent step last came, by its hash.
    seen: HashMap<u64, u64>,
    last_step_at: Option<Time>,
    same_in_a_row: u32,
    stale_in_a_row: u32,
    latest_repeat: String,
}

impl RecentSteps {
    fn see(&mut self, step: &Step, at: Time) {
        let last_step_at = self.last_step_at.replace(at);
        let input = lenient::prose(&step.input);
        let output = lenient::prose(&step.output);

        // With neither input nor output, there is no telling one step from another.
        if input.is_empty() && output.is_empty() {
            return;
        }

        let steps_ago = self.remember(steady_hash(&step.tool, &input, &output));
        let is_slow = last_step_at.is_some_and(|last| at - last >= POLLING_GAP);

        if steps_ago.is_none() || is_slow || declares_wait(&step.tool) || declares_wait(&input) {
            self.same_in_a_row = 1;
            self.stale_in_a_row = 0;
            return;
        }

        if steps_ago == Some(1) {
            self.same_in_a_row += 1;
        } else {
            self.same_in_a_row = 1;
        }

        self.stale_in_a_row += 1;
        self.latest_repeat = format!("{} {}", step.tool, words::line(&input, QUOTED_BYTES));
    }

    /// Remembers a step, and returns how many steps ago it last came, if that was recently.
    fn remember(&mut self, hash: u64) -> Option<u64> {
        self.count += 1;
        let count = self.count;

        if count.is_multiple_of(REMEMBERED) {
            self.seen.retain(|_, then| count - *then <= REMEMBERED);
        }

        let steps_ago = self.seen.insert(hash, count).map(|then| count - then);
        steps_ago.filter(|ago| *ago <= REMEMBERED)
    }

    fn describe_loop(&self) -> Option<String> {
        let step = self.latest_repeat.trim();

        if self.same_in_a_row >= SAME_IN_A_ROW {
            let times = self.same_in_a_row;
            return Some(format!(
                "`{step}` gave the same result {times} times in a row."
            ));
        }

        if self.stale_in_a_row >= STALE_IN_A_ROW {
            let count = self.stale_in_a_row;
            return Some(format!(
                "Its last {count} steps all repeat earlier ones, most recently `{step}`."
            ));
        }

        None
    }
}

fn declares_wait(text: &str) -> bool {
    let is_waiting_word = |word: &str| WAITING_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it));

    text.split(|it: char| !it.is_ascii_alphabetic())
        .any(is_waiting_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(input: &str, output: &str) -> Step {
        Step {
            tool: "shell".into(),
            input: input.into(),
            output: output.into(),
            ..Step::default()
        }
    }

    /// The same step, with each `N` in it standing for a number that rises.
    fn repeated(input: &str, output: &str, times: u32) -> Vec<Step> {
        let numbers = (10..10 + times).map(|number| number.to_string());

        numbers
            .map(|n| step(&input.replace('N', &n), &output.replace('N', &n)))
            .collect()
    }

    fn loops(gap_seconds: i64, steps: impl IntoIterator<Item = Step>) -> bool {
        let mut rule = RecentSteps::default();
        let mut at = Time::default();

        steps.into_iter().any(|step| {
            at += Span::seconds(gap_seconds);
            rule.see(&step, at);
            rule.describe_loop().is_some()
        })
    }

    /// Has a sub-agent read one file, so many seconds into the run.
    fn read_spec(rule: &mut StepLoop, thread: usize, second: i64) {
        let thread = ThreadId::from(thread.to_string());
        let at = Time::default() + Span::seconds(second);

        rule.steps_of(Some(thread))
            .see(&step("cat SPEC.md", "# Spec"), at);
    }

    #[test]
    fn sub_agents_that_each_do_the_same_once_are_no_loop() {
        let mut rule = StepLoop::default();

        for thread in 0..200 {
            read_spec(&mut rule, thread, 0);
        }

        assert_eq!(rule.describe_loop(), None);
        assert_eq!(rule.threads.len(), MOST_THREADS);
    }

    #[test]
    fn a_sub_agents_loop_shows_among_the_steps_of_others_until_it_leaves_off() {
        let mut rule = StepLoop::default();

        for other in 1..=4 {
            read_spec(&mut rule, 0, 0);
            read_spec(&mut rule, other, 1);
        }
        let evidence = rule.describe_loop().unwrap();
        assert!(evidence.starts_with("A sub-agent is stuck"), "{evidence}");

        read_spec(&mut rule, 5, 30);
        assert_eq!(rule.describe_loop(), None);
    }

    #[test]
    fn times_durations_and_pids_do_not_hide_a_loop() {
        for output in [
            "failed",
            "2026-01-15T10:00:NZ failed",
            "failed in 0.Ns",
            "pid N died",
            "took N ms",
            "at 17684712N",
            "<x at 0x7f3a9c00N>",
        ] {
            assert!(loops(1, repeated("make", output, 4)), "{output}");
            assert!(!loops(1, repeated("make", output, 3)), "{output}");
        }
    }

    #[test]
    fn a_count_that_moves_is_progress() {
        for output in [
            "N tests failed in 1.5s",
            "processed N/90",
            "N%",
            "main.rs:N:10: error",
            "N steps left",
        ] {
            assert!(!loops(1, repeated("make", output, 20)), "{output}");
        }
    }

    #[test]
    fn working_through_dates_or_ids_is_progress() {
        for input in ["backfill 2026-01-N", r#"{"order_id":17000000N}"#] {
            assert!(!loops(1, repeated(input, "ok", 20)), "{input}");
        }
    }

    #[test]
    fn polling_is_not_a_loop() {
        assert!(!loops(1, repeated("sleep 1; job-status", "running", 20)));
        assert!(!loops(60, repeated("job-status", "running", 20)));
    }

    #[test]
    fn a_cycle_is_a_loop() {
        let steps = (0..10).map(|number| step(&format!("step {}", number % 3), "no"));

        assert!(loops(1, steps));
    }

    #[test]
    fn fresh_edits_between_the_same_check_are_not_a_loop() {
        let edit_and_check = |number| {
            [
                step(&format!("edit {number}"), "ok"),
                step("cargo check", "ok"),
            ]
        };

        assert!(!loops(1, (0..30).flat_map(edit_and_check)));
    }
}
