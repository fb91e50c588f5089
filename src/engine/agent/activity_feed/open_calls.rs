//! The calls of a feed that have not ended. A step has no id, so its end and its pause are matched to
//! it by what the log has of them.

use std::collections::VecDeque;

use serde_json::Value;

use super::call::{FeedCall, fingerprint};
use super::diff::{self, FeedDiff};
use super::entries::{EntryNumber, FeedContent, FeedEntries};
use crate::model::{CallState, Decision, Fact, PauseState, Question, Step, ThreadId, Time, limits};
use crate::protocol::{self, CallKind, CallOutput, CallSubject};

/// Oldest first. When it is full the oldest is forgotten.
#[derive(Default)]
pub struct OpenCalls {
    calls: VecDeque<OpenCall>,
    /// The resume token of the latest call that ended while it waited. Its pause is withdrawn next.
    overtaken_pause: Option<Value>,
}

struct OpenCall {
    number: EntryNumber,
    /// The fingerprint of its input.
    input: u64,
    /// Its latest pause.
    pause: Option<CallPause>,
    /// Its diff is the one that its pause showed.
    has_drawn_diff: bool,
}

struct CallPause {
    resume_token: Value,
    /// The option that a plain resume takes.
    first_option: Option<String>,
}

/// How surely a pause or an end belongs to a call, the least sure first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Possible,
    Likely,
    Sure,
}

/// Whether a fact or a pause has anything to say beyond the line of its call.
#[derive(Clone, Copy, PartialEq)]
pub enum CallNews {
    ByItsCall,
    NotYet,
}

impl OpenCalls {
    pub fn start(
        &mut self,
        step: &Step,
        thread: Option<&ThreadId>,
        at: Time,
        entries: &mut FeedEntries,
    ) {
        if self.calls.len() == limits::OPEN_CALLS {
            self.calls.pop_front();
        }

        let mut call = FeedCall::started(step);
        call.running_since = Some(at);

        let call = FeedContent::Call(Box::new(call));
        self.calls.push_back(OpenCall {
            number: entries.push(call, thread, at),
            input: fingerprint(&step.input),
            pause: None,
            has_drawn_diff: false,
        });
    }

    /// Takes more news of the input of a call that has started.
    pub fn restate(&mut self, number: EntryNumber, step: &Step, entries: &mut FeedEntries) {
        if let Some(open) = self.calls.iter_mut().find(|open| open.number == number) {
            open.input = fingerprint(&step.input);
        }

        edit_call(number, entries, |call| call.take_input(&step.input));
    }

    /// Returns the entry of the call that a step ends, if its start was seen.
    pub fn ended_by(
        &self,
        step: &Step,
        thread: Option<&ThreadId>,
        entries: &FeedEntries,
    ) -> Option<EntryNumber> {
        if self.calls.is_empty() {
            return None;
        }

        let input = fingerprint(&step.input);

        let place = self.best(entries, |open, call| {
            let is_in_thread = entries.get(open.number)?.thread.as_ref() == thread;
            if call.tool != step.tool || !is_in_thread {
                return None;
            }

            let is_live = call.state.is_live();
            let was_refused = call.state == CallState::Cancelled && step.ok == Some(false);

            match (open.input == input, is_live) {
                (true, true) => Some(Fit::Sure),
                (true, false) => Some(Fit::Likely),
                (false, _) if is_live || was_refused => Some(Fit::Possible),
                (false, _) => None,
            }
        })?;

        Some(self.calls[place].number)
    }

    /// Ends the call that has this entry.
    pub fn end(
        &mut self,
        number: EntryNumber,
        step: &Step,
        output: &CallOutput,
        at: Time,
        entries: &mut FeedEntries,
    ) {
        let place = self.calls.iter().position(|open| open.number == number);
        let open = place.and_then(|place| self.calls.remove(place));

        let has_waited =
            |call: &FeedCall| matches!(call.state, CallState::Waiting | CallState::Cancelled);
        if call_at(number, entries).is_some_and(has_waited) {
            let pause = open.as_ref().and_then(|open| open.pause.as_ref());

            self.overtaken_pause = pause.map(|pause| pause.resume_token.clone());
        }

        let is_known =
            |open: &OpenCall| step.input.is_null() || open.input == fingerprint(&step.input);
        let has_new_input = open.as_ref().is_some_and(|open| !is_known(open));
        let has_drawn_diff = open.is_some_and(|open| open.has_drawn_diff);

        edit_call(number, entries, |call| {
            let mut diff = step.diff.as_deref().and_then(FeedDiff::of);
            if has_drawn_diff {
                diff = call.diff.take();
            }

            if has_new_input {
                call.take_input(&step.input);
            }
            if let Some(diff) = diff {
                call.take_diff(diff);
            }

            call.end(step, output);
            call.took = call.running_since.map(|since| at - since);
        });
    }

    /// Marks the call that a pause asks leave for, if it is one of these.
    pub fn ask(&mut self, question: &Question, entries: &mut FeedEntries) -> CallNews {
        if question.reason.as_deref() != Some(protocol::APPROVAL) {
            return CallNews::NotYet;
        }

        let rank = |open: &OpenCall, call: &FeedCall| {
            if call.state != CallState::Running {
                return None;
            }

            Some((fit_of_pause(question, open, call)?, open.pause.is_none()))
        };
        let Some(place) = self.best(entries, rank) else {
            return CallNews::NotYet;
        };

        let diff = question.detail.as_deref().and_then(FeedDiff::of);

        let open = &mut self.calls[place];
        open.has_drawn_diff |= diff.is_some();
        open.pause = Some(CallPause {
            resume_token: question.resume_token.clone(),
            first_option: question.options.first().cloned(),
        });

        edit_call(open.number, entries, |call| {
            call.state = CallState::Waiting;

            if let Some(diff) = diff {
                call.take_diff(diff);
            }
        });

        CallNews::ByItsCall
    }

    /// Takes the fact that a pause has moved on.
    pub fn follow_pause(&mut self, fact: &Fact, at: Time, entries: &mut FeedEntries) -> CallNews {
        let Fact::Pause {
            resume_token,
            state,
            decision,
            note,
            option,
            input,
            rule,
            ..
        } = fact
        else {
            return CallNews::NotYet;
        };

        if *state == PauseState::Withdrawn
            && self
                .overtaken_pause
                .take_if(|token| token == resume_token)
                .is_some()
        {
            return CallNews::ByItsCall;
        }

        // A token may be used again, by a later process.
        let has_token = |open: &&mut OpenCall| {
            let pause = open.pause.as_ref();

            pause.is_some_and(|pause| pause.resume_token == *resume_token)
        };
        let Some(open) = self.calls.iter_mut().rfind(has_token) else {
            return CallNews::NotYet;
        };

        let is_cancelled = *state == PauseState::Answered && *decision == Some(Decision::Cancel);
        edit_call(open.number, entries, |call| {
            if *state == PauseState::Open || call.state != CallState::Waiting {
                return;
            }

            call.state = if is_cancelled {
                CallState::Cancelled
            } else {
                CallState::Running
            };
            call.running_since = Some(at);

            if let Some(edited) = input {
                call.take_input(edited);
                open.has_drawn_diff = false;
            }
        });

        let first_option = open.pause.as_ref().and_then(|it| it.first_option.as_ref());
        let has_chosen = option.is_some() && option.as_ref() != first_option;
        let says_more = note.is_some() || has_chosen || input.is_some() || rule.is_some();

        match state {
            PauseState::Answered if says_more => CallNews::NotYet,
            PauseState::Expired | PauseState::Lost => CallNews::NotYet,
            PauseState::Open
            | PauseState::Answered
            | PauseState::Delivered
            | PauseState::Withdrawn => CallNews::ByItsCall,
        }
    }

    /// Records that the operator has interrupted the turn, which refuses every call that waits.
    pub fn cancel_waiting(&self, entries: &mut FeedEntries) {
        for open in &self.calls {
            edit_call(open.number, entries, |call| {
                if call.state == CallState::Waiting {
                    call.state = CallState::Cancelled;
                }
            });
        }
    }

    /// Records that their run has ended. A command that was left running may still end.
    pub fn leave_unfinished(&self, entries: &mut FeedEntries) {
        for open in &self.calls {
            edit_call(open.number, entries, |call| {
                if call.state.is_live() {
                    call.state = CallState::Unfinished;
                }
            });
        }
    }

    /// Forgets the calls of earlier runs.
    pub fn keep_only_live(&mut self, entries: &FeedEntries) {
        let is_live = |call: &FeedCall| call.state.is_live();

        self.calls
            .retain(|open| call_at(open.number, entries).is_some_and(is_live));
    }

    /// Returns the place of the oldest of the calls that rank highest.
    fn best<Rank: Ord>(
        &self,
        entries: &FeedEntries,
        rank: impl Fn(&OpenCall, &FeedCall) -> Option<Rank>,
    ) -> Option<usize> {
        let ranked =
            self.calls.iter().enumerate().filter_map(|(place, open)| {
                Some((rank(open, call_at(open.number, entries)?)?, place))
            });

        let (_, place) = ranked.rev().max_by(|a, b| a.0.cmp(&b.0))?;

        Some(place)
    }
}

fn fit_of_pause(question: &Question, open: &OpenCall, call: &FeedCall) -> Option<Fit> {
    let message = question.message.as_deref().unwrap_or_default();
    let detail = question.detail.as_deref().unwrap_or_default();
    let mentions = |text: &String| message.contains(text) || detail.contains(text);

    if question.input.as_ref().map(fingerprint) == Some(open.input) {
        return Some(Fit::Sure);
    }

    let is_mentioned = match &call.subject {
        CallSubject::Command(_) if call.runs(&protocol::without_wrapper(detail)) => {
            return Some(Fit::Sure);
        }
        // A short command would be found in any sentence.
        CallSubject::Command(command) => {
            let shown = question.tool_call.as_ref().and_then(|it| it.command());

            shown.is_some_and(|shown| protocol::without_wrapper(shown) == *command)
        }
        CallSubject::Paths(paths) => paths.iter().any(mentions),
        CallSubject::Words(text) => call.kind != CallKind::Agent && mentions(text),
        CallSubject::Untold => false,
    };

    let is_edit = call.diff.is_some() || call.kind == CallKind::Edit;

    if is_mentioned && is_edit == diff::is_diff(detail) {
        Some(Fit::Likely)
    } else if is_mentioned || message.contains(&call.tool) {
        Some(Fit::Possible)
    } else {
        None
    }
}

pub fn call_at(number: EntryNumber, entries: &FeedEntries) -> Option<&FeedCall> {
    let FeedContent::Call(call) = &entries.get(number)?.content else {
        return None;
    };

    Some(call)
}

pub fn edit_call(
    number: EntryNumber,
    entries: &mut FeedEntries,
    change: impl FnOnce(&mut FeedCall),
) {
    entries.edit(number, |content| {
        if let FeedContent::Call(call) = content {
            change(call);
        }
    });
}
