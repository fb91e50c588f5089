//! The latest of what was logged under an agent's name, as a conversation for the console.
//!
//! Pieces of text are one entry that grows, and a tool call is one entry from its start to its end.

mod call;
mod diff;
mod entries;
mod noise;
mod open_calls;
mod plan_history;
mod shorten;
mod speech;
mod text;

use std::collections::VecDeque;
use std::sync::Arc;

pub use self::call::{FeedCall, FeedPlan};
use self::diff::FeedDiff;
use self::entries::{EntryNumber, FeedEntries};
pub use self::entries::{FeedContent, FeedEntry};
use self::open_calls::{CallNews, OpenCalls, call_at, edit_call};
use self::plan_history::PlanHistory;
use self::shorten::{TEXT_BYTES, shorten};
use self::speech::Speech;
pub use self::text::FeedText;
use super::turn::{self, WaitingCalls};
use crate::engine::outbox::LoggedEvent;
use crate::model::{
    Body, CallState, Event, Fact, Fault, ModelError, OperatorAction, Outcome, PlanChange,
    PrintedLines, RunId, SpokenPiece, Step, Time, limits, words,
};
use crate::protocol::{self, CallOutput, CallSubject, Streamed, TurnEnding, Voice};

/// An event up to this size has too few values to be worth shrinking.
const UNSHRUNK_EVENT_BYTES: usize = 512;

/// An event up to this size is kept whole.
const SHORT_EVENT_BYTES: usize = 2 * TEXT_BYTES;

/// An event that is longer than this even when it is shortened is left out.
const LONGEST_EVENT_BYTES: usize = 16 * TEXT_BYTES;

/// The starts of this many runs are remembered. Only those of `exec` overlap.
const OPEN_RUNS: usize = 64;

/// A failure's summary in the fact of its run's end has at least this much of its result's.
const SAME_START_BYTES: usize = 100;

/// A bounded number of entries, of a bounded size in all.
#[derive(Default)]
pub struct ActivityFeed {
    entries: FeedEntries,
    speech: Speech,
    calls: OpenCalls,
    /// Calls of the usual vocabulary, which may have ids.
    streamed_calls: WaitingCalls<EntryNumber>,
    plan: PlanHistory,
    runs: VecDeque<RunStart>,
    /// The latest of the agent's own prompts.
    own_prompt: Option<Arc<str>>,
}

struct RunStart {
    run: RunId,
    at: Time,
}

impl ActivityFeed {
    pub fn latest_first(&self) -> impl Iterator<Item = &FeedEntry> {
        self.entries.latest_first()
    }

    /// Takes in an event. Returns the output of the command that it ends, if the tail lacks that.
    pub fn add(&mut self, logged: LoggedEvent) -> Option<PrintedLines> {
        let printed = match protocol::read_streamed(&logged.event) {
            Some(streamed) => self.add_streamed(streamed, &logged),
            None => self.add_plain(&logged),
        };

        self.drop_surplus();

        printed
    }

    /// Takes in words that have come ahead of their message.
    pub fn add_spoken(&mut self, piece: SpokenPiece, at: Time) {
        self.speech.add_live_piece(piece, at, &mut self.entries);
        self.drop_surplus();
    }

    fn drop_surplus(&mut self) {
        self.entries.drop_surplus();
        self.speech.forget_dropped(&self.entries);
    }

    fn add_plain(&mut self, logged: &LoggedEvent) -> Option<PrintedLines> {
        let LoggedEvent { event, at, .. } = logged;
        let thread = event.thread.as_ref();

        if let Some(prompt) = event.quoted_prompt() {
            self.add_said(prompt, *at);
            return None;
        }

        if let Body::Message { text } = &event.body {
            self.speech
                .add_message(text, thread, *at, &mut self.entries);
            return None;
        }

        if turn::ends_message(&event.body, None) {
            self.speech.end_message(thread, &mut self.entries);
        }

        match &event.body {
            Body::StepStarted(step) => self.calls.start(step, thread, *at, &mut self.entries),
            Body::Step(step) => {
                let number = self.calls.ended_by(step, thread, &self.entries);

                return self.end_call(number, step, logged);
            }
            Body::Pause(question) => {
                if self.calls.ask(question, &mut self.entries) == CallNews::NotYet {
                    self.add_news(logged);
                }
            }
            Body::AgentPlan { steps } => {
                if thread.is_some() || !self.plan.is_same_as(steps) {
                    let call = FeedContent::Call(Box::new(FeedCall::of_plan()));
                    let number = self.entries.push(call, thread, *at);

                    self.show_plan(number, &PlanChange::Replace(steps.clone()), logged);
                }
            }
            Body::Result(outcome) => self.add_result(outcome, logged),
            Body::Fact(fact) => self.add_fact(fact, logged),
            Body::Message { .. }
            | Body::PauseClosed { .. }
            | Body::Metric(_)
            | Body::Finding(_)
            | Body::Spend(_)
            | Body::Budget(_)
            | Body::Stderr { .. }
            | Body::ModelError(_)
            | Body::AgentSession { .. }
            | Body::ToolServer(_)
            | Body::Heartbeat
            | Body::Other { .. } => self.add_news(logged),
        }

        None
    }

    fn add_streamed(&mut self, streamed: Streamed, logged: &LoggedEvent) -> Option<PrintedLines> {
        let LoggedEvent { event, at, .. } = logged;
        let thread = event.thread.as_ref();
        let entries = &mut self.entries;

        // A whole message is first compared with the pieces that it ends.
        let is_message = matches!(streamed, Streamed::Message(_));
        if !is_message && turn::ends_message(&event.body, Some(&streamed)) {
            self.speech.end_message(thread, entries);
        }

        match streamed {
            Streamed::Answer(text) if self.speech.is_repeat_of_pieces(&text, thread, entries) => {}
            Streamed::Answer(piece) => {
                self.speech
                    .add_logged_piece(Voice::Speech, &piece, thread, *at, entries);
            }
            Streamed::Text(voice, piece) => {
                self.speech
                    .add_logged_piece(voice, &piece, thread, *at, entries);
            }
            Streamed::Message(text) => self.speech.add_message(&text, thread, *at, entries),
            Streamed::Call(call) => {
                let next = entries.next_number();
                let open = self.streamed_calls.start(&call, thread, next);

                if open.mark == next {
                    self.calls.start(&open.step(), thread, *at, entries);
                } else {
                    self.calls.restate(open.mark, &open.step(), entries);
                }
            }
            Streamed::Observation(result) if !self.streamed_calls.awaits(&result, thread) => {
                self.add_news(logged);
            }
            Streamed::CallResult(result) | Streamed::Observation(result) => {
                let (step, number) = self.streamed_calls.finish(&result, thread);

                return self.end_call(number, &step, logged);
            }
            Streamed::Error(text)
            | Streamed::SayFailed(text)
            | Streamed::TurnEnd(TurnEnding::Failed(Some(text))) => {
                let error = ModelError {
                    text,
                    ..ModelError::default()
                };

                self.add_news(&told_as(Body::ModelError(error), logged));
            }
            Streamed::TurnEnd(_) => {
                if let Some(answer) = protocol::answer_in(&event.extra) {
                    self.speech.add_answer(&answer, thread, *at, entries);
                }
            }
            Streamed::TurnStart
            | Streamed::ReplyEnd
            | Streamed::ToolRequest
            | Streamed::Activity
            | Streamed::Ping => {}
        }

        None
    }

    // Calls

    /// Ends the call that has this entry, or else adds one that has ended.
    fn end_call(
        &mut self,
        number: Option<EntryNumber>,
        step: &Step,
        logged: &LoggedEvent,
    ) -> Option<PrintedLines> {
        let output = CallOutput::of(step);
        let entries = &mut self.entries;

        let number = match number.filter(|number| entries.get(*number).is_some()) {
            Some(number) => {
                self.calls.end(number, step, &output, logged.at, entries);
                number
            }
            None => {
                let mut call = Box::new(FeedCall::started(step));
                if let Some(diff) = step.diff.as_deref().and_then(FeedDiff::of) {
                    call.take_diff(diff);
                }
                call.end(step, &output);

                entries.push(
                    FeedContent::Call(call),
                    logged.event.thread.as_ref(),
                    logged.at,
                )
            }
        };

        if let Some(change) = protocol::plan_change(&logged.event.body) {
            self.show_plan(number, &change, logged);
        }

        let call = call_at(number, &self.entries)?;
        let CallSubject::Command(command) = &call.subject else {
            return None;
        };

        // The output of a call that was cancelled is only the reason for that.
        if step.was_streamed || call.state == CallState::Cancelled || output.text.is_empty() {
            return None;
        }

        Some(PrintedLines {
            command: command.clone(),
            lines: output.text,
        })
    }

    fn show_plan(&mut self, number: EntryNumber, change: &PlanChange, logged: &LoggedEvent) {
        let mut of_sub_agent = PlanHistory::default();
        let history = match logged.event.thread {
            Some(_) => &mut of_sub_agent,
            None => &mut self.plan,
        };

        edit_call(number, &mut self.entries, |call| {
            history.record(change, call)
        });
    }

    // Turns and runs

    /// A success is told by its answer, and is news only for what else it carries.
    fn add_result(&mut self, outcome: &Outcome, logged: &LoggedEvent) {
        let event = &logged.event;
        let mut rest = outcome.clone();

        if rest.summary.is_none() && rest.output.is_null() {
            rest.output = protocol::answer_in(&event.extra).into();
        }

        if outcome.ok
            && let Some(answer) = take_answer(&mut rest)
        {
            let thread = event.thread.as_ref();

            self.speech
                .add_answer(&answer, thread, logged.at, &mut self.entries);
        }

        let has_more = rest.summary.is_some() || !rest.output.is_null() || !rest.denied.is_empty();
        // The end of its run says that it was stopped.
        let is_plain_stop = outcome.fault == Some(Fault::Interrupted) && rest.denied.is_empty();

        if (!outcome.ok || has_more) && !is_plain_stop {
            self.add_news(&told_as(Body::Result(Box::new(rest)), logged));
        }

        if event.thread.is_none() {
            self.speech.end_turn(&mut self.entries);
        }
    }

    fn add_fact(&mut self, fact: &Fact, logged: &LoggedEvent) {
        let at = logged.at;

        if let Fact::RunStarted { run, .. } = fact {
            self.begin_run(*run, at);
            self.add_news(logged);
        } else if let Fact::RunEnded { run, .. } = fact {
            self.end_run(*run, fact, at);
        } else if let Fact::Prompt { text, file } = fact {
            self.add_own_prompt(text, file.clone(), at);
        } else if let Fact::Operator {
            did: OperatorAction::Say,
            text: Some(text),
            ..
        } = fact
        {
            self.add_said(text, at);
        } else if let Fact::Operator {
            did: OperatorAction::Interrupt,
            ..
        } = fact
        {
            self.calls.cancel_waiting(&mut self.entries);
            self.add_news(logged);
        } else if self.calls.follow_pause(fact, at, &mut self.entries) == CallNews::NotYet {
            self.add_news(logged);
        }
    }

    fn add_own_prompt(&mut self, text: &str, file: Option<String>, at: Time) {
        let text = words::clip(text, limits::PROSE);
        let repeated = self.own_prompt.take().filter(|last| **last == text);

        let is_repeat = repeated.is_some();
        let text = repeated.unwrap_or_else(|| text.into());
        self.own_prompt = Some(text.clone());

        let prompt = FeedContent::Prompt {
            text,
            file,
            is_repeat,
        };
        self.entries.push(prompt, None, at);
    }

    fn add_said(&mut self, text: &str, at: Time) {
        self.speech.end_messages(&mut self.entries);

        let prompt = FeedContent::Prompt {
            text: words::clip(text, limits::PROSE).into(),
            file: None,
            is_repeat: false,
        };
        self.entries.push(prompt, None, at);
    }

    fn begin_run(&mut self, run: RunId, at: Time) {
        self.speech.end_messages(&mut self.entries);
        self.streamed_calls.clear();
        self.calls.keep_only_live(&self.entries);

        if self.runs.len() == OPEN_RUNS {
            self.runs.pop_front();
        }
        self.runs.push_back(RunStart { run, at });
    }

    fn end_run(&mut self, run: RunId, fact: &Fact, at: Time) {
        self.speech.end_turn(&mut self.entries);
        self.calls.leave_unfinished(&mut self.entries);

        let place = self.runs.iter().rposition(|start| start.run == run);
        let start = place.and_then(|place| self.runs.remove(place));

        let mut fact = Box::new(fact.clone());
        shorten::shorten_fact(&mut fact);

        // The reason for a failure is given once.
        let last = self.entries.latest_first().next();
        if last.is_some_and(|last| has_same_failure(last, &fact))
            && let Fact::RunEnded { summary, .. } = &mut *fact
        {
            *summary = None;
        }

        let took = start.map(|start| at - start.at);
        self.entries
            .push(FeedContent::RunEnd { fact, took }, None, at);
    }

    // The rest

    fn add_news(&mut self, logged: &LoggedEvent) {
        let latest = self
            .entries
            .latest_first()
            .next()
            .map(|entry| &entry.content);
        let is_repeat = matches!(latest, Some(FeedContent::Event { event, .. }) if noise::repeats_verdict(&logged.event, event));

        if is_repeat || noise::is_noise(&logged.event) {
            return;
        }

        let mut event = logged.event.clone();
        let mut bytes = logged.bytes;

        if bytes > SHORT_EVENT_BYTES {
            shorten(Arc::make_mut(&mut event));
            bytes = event.to_json(Some(&logged.agent), logged.at).len();
        }

        if bytes <= LONGEST_EVENT_BYTES {
            if bytes > UNSHRUNK_EVENT_BYTES {
                Arc::make_mut(&mut event).shrink();
            }

            let thread = logged.event.thread.as_ref();

            self.entries
                .push(FeedContent::Event { event, bytes }, thread, logged.at);
        }
    }
}

/// Takes the words of a success, and a summary that is only their start.
fn take_answer(outcome: &mut Outcome) -> Option<String> {
    if outcome.output.is_null() {
        return outcome.summary.take();
    }

    let answer = outcome.output.as_str()?.to_owned();
    outcome.output.take();
    outcome
        .summary
        .take_if(|summary| have_same_start(summary, &answer));

    Some(answer)
}

/// Whether an entry is the failed result whose summary the end of its run repeats.
fn has_same_failure(entry: &FeedEntry, end: &Fact) -> bool {
    let FeedContent::Event { event, .. } = &entry.content else {
        return false;
    };
    let (Body::Result(outcome), Fact::RunEnded { summary, .. }) = (&event.body, end) else {
        return false;
    };

    match (&outcome.summary, summary) {
        (Some(first), Some(second)) => !outcome.ok && have_same_start(first, second),
        (Some(_) | None, _) => false,
    }
}

fn have_same_start(first: &str, second: &str) -> bool {
    words::line(first, SAME_START_BYTES) == words::line(second, SAME_START_BYTES)
}

/// The event of ours that says what a logged one does.
fn told_as(body: Body, logged: &LoggedEvent) -> LoggedEvent {
    let event = Event {
        thread: logged.event.thread.clone(),
        ..body.into()
    };

    LoggedEvent {
        agent: logged.agent.clone(),
        at: logged.at,
        bytes: event.to_json(Some(&logged.agent), logged.at).len(),
        event: Arc::new(event),
    }
}
