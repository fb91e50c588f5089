//! Tool calls that wait for their results.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::model::{Step, ThreadId, limits, packed, words};
use crate::protocol::{CallId, StreamedCall, StreamedResult, UNNAMED_TOOL};

/// The calls, oldest first, each with a `T` of its holder's. When it is full the oldest is forgotten.
pub struct WaitingCalls<T> {
    calls: VecDeque<WaitingCall<T>>,
}

pub struct WaitingCall<T> {
    call: StreamedCall,
    thread: Option<ThreadId>,
    pub mark: T,
}

impl<T> Default for WaitingCalls<T> {
    fn default() -> Self {
        Self {
            calls: VecDeque::new(),
        }
    }
}

impl<T> WaitingCalls<T> {
    pub fn oldest(&self) -> Option<&WaitingCall<T>> {
        self.calls.front()
    }

    pub fn clear(&mut self) {
        self.calls.clear();
    }

    /// Adds a call. One that was told of before keeps its place and its mark.
    pub fn start(
        &mut self,
        call: &StreamedCall,
        thread: Option<&ThreadId>,
        mark: T,
    ) -> &WaitingCall<T> {
        let call = StreamedCall {
            word: call.word,
            id: call.id.clone(),
            tool: call.tool.clone(),
            input: bounded(&call.input),
        };

        let is_known =
            |open: &WaitingCall<T>| open.thread.as_ref() == thread && open.is_also(&call);
        if let Some(place) = self.calls.iter().position(is_known) {
            let known = &mut self.calls[place].call;

            known.word = call.word;
            if !call.input.is_null() {
                known.input = call.input;
            }

            return &self.calls[place];
        }

        if self.calls.len() == limits::OPEN_CALLS {
            self.calls.pop_front();
        }

        let place = self.calls.len();
        let thread = thread.cloned();
        self.calls.push_back(WaitingCall { call, thread, mark });

        &self.calls[place]
    }

    /// Whether a result has a call here.
    pub fn awaits(&self, result: &StreamedResult, thread: Option<&ThreadId>) -> bool {
        self.place_of(result, thread).is_some()
    }

    /// Returns the step that a result completes, and its call's mark if it had a call.
    pub fn finish(
        &mut self,
        result: &StreamedResult,
        thread: Option<&ThreadId>,
    ) -> (Step, Option<T>) {
        let mut step = Step {
            tool: result.tool.as_deref().unwrap_or(UNNAMED_TOOL).to_owned(),
            input: result.input.clone(),
            output: result.output.clone(),
            ok: result.ok,
            ..Step::default()
        };

        let place = self.place_of(result, thread);
        let Some(open) = place.and_then(|place| self.calls.remove(place)) else {
            return (step, None);
        };

        if open.call.tool != UNNAMED_TOOL {
            step.tool = open.call.tool;
        }
        if !open.call.input.is_null() {
            step.input = open.call.input;
        }

        (step, Some(open.mark))
    }

    /// Finds a result's call by its id, or else by its tool and in order.
    fn place_of(&self, result: &StreamedResult, thread: Option<&ThreadId>) -> Option<usize> {
        let is_certain = result.id.as_ref().is_some_and(|id| id.is_certain);

        let has_its_id = |open: &WaitingCall<T>| {
            result.id.is_some() && id_text(&open.call.id) == id_text(&result.id)
        };
        let has_its_tool = |open: &WaitingCall<T>| {
            let is_its_name = |tool: &String| *tool == open.call.tool;

            open.thread.as_ref() == thread
                && (open.call.tool == UNNAMED_TOOL || result.tool.as_ref().is_none_or(is_its_name))
        };

        let by_id = |open: &WaitingCall<T>| has_its_id(open) && (is_certain || has_its_tool(open));
        let by_order = |open: &WaitingCall<T>| {
            let is_another_call = is_certain && open.call.id.is_some();

            has_its_tool(open) && !is_another_call
        };

        let place = self.calls.iter().position(by_id);
        place.or_else(|| self.calls.iter().position(by_order))
    }
}

impl<T> WaitingCall<T> {
    /// The step as far as it has got.
    pub fn step(&self) -> Step {
        Step {
            tool: self.call.tool.clone(),
            input: self.call.input.clone(),
            ..Step::default()
        }
    }

    /// Whether `other` tells of this call again, and is no second call beside it.
    fn is_also(&self, other: &StreamedCall) -> bool {
        let known = &self.call;
        if id_text(&known.id) != id_text(&other.id) || known.tool != other.tool {
            return false;
        }
        if other.id.as_ref().is_some_and(|id| id.is_certain) {
            return true;
        }

        let lacks_input = known.input.is_null() || other.input.is_null();
        known.word != other.word && (lacks_input || known.input == other.input)
    }
}

fn id_text(id: &Option<CallId>) -> Option<&str> {
    id.as_ref().map(|id| id.text.as_str())
}

/// The input, or else its start and a hash of the whole, by which a loop is still told from work.
fn bounded(input: &Value) -> Value {
    let json = packed::text(input);
    if json.len() <= limits::OPEN_CALL_INPUT {
        return input.clone();
    }

    let mut hasher = DefaultHasher::new();
    json.hash(&mut hasher);

    let start = words::clip(&json, limits::OPEN_CALL_INPUT);
    format!("{start} #{:x}", hasher.finish()).into()
}
