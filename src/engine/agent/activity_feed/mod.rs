//! The latest of what was logged under an agent's name, for the console.
//!
//! Pieces of text are one entry that grows, and a tool's result takes the place of its call.

mod shorten;

use std::collections::VecDeque;
use std::sync::Arc;

use self::shorten::{TEXT_BYTES, shorten};
use super::turn::{self, FoldedText, WaitingCalls};
use crate::engine::outbox::LoggedEvent;
use crate::model::{
    Body, Event, Fact, ModelError, OperatorAction, Outcome, TextVisitor, ThreadId, Time,
    ToolServerState,
};
use crate::protocol::{self, Streamed, TurnEnding, Voice};

const MOST_ENTRIES: usize = 200;
const MOST_BYTES: usize = 256 << 10;

/// An event up to this size is kept as it is.
const SHORT_EVENT_BYTES: usize = 2 * TEXT_BYTES;

/// An event that is longer than this even when it is shortened is left out.
const LONGEST_EVENT_BYTES: usize = 16 * TEXT_BYTES;

/// An event, a fact or a text, and when it was.
pub struct FeedEntry {
    pub at: Time,
    pub content: FeedContent,
    /// Its size as JSON.
    bytes: usize,
}

pub enum FeedContent {
    Event(Arc<Event>),
    Text(FeedText),
}

/// A message or a thought that came in pieces.
pub struct FeedText {
    voice: Voice,
    thread: Option<ThreadId>,
    text: FoldedText,
    is_growing: bool,
}

impl FeedText {
    pub fn voice(&self) -> Voice {
        self.voice
    }

    pub fn read(&self, masker: &dyn TextVisitor) -> String {
        if self.is_growing {
            self.text.so_far(masker)
        } else {
            self.text.finished(masker)
        }
    }
}

/// An entry's place among all that the feed has ever had.
#[derive(Clone, Copy, PartialEq)]
struct EntryNumber(usize);

/// A bounded number of entries, of a bounded size in all.
#[derive(Default)]
pub struct ActivityFeed {
    entries: VecDeque<FeedEntry>,
    bytes: usize,
    /// How many entries have fallen out.
    dropped: usize,
    /// The texts that are still growing: at most one for each thread.
    growing: Vec<EntryNumber>,
    calls: WaitingCalls<EntryNumber>,
}

impl ActivityFeed {
    pub fn latest_first(&self) -> impl Iterator<Item = &FeedEntry> {
        self.entries.iter().rev()
    }

    pub fn add(&mut self, logged: LoggedEvent) {
        let event = &logged.event;
        let streamed = protocol::read_streamed(event);

        let is_repeat = match (&streamed, &event.body) {
            (Some(Streamed::Message(text) | Streamed::Answer(text)), _)
            | (None, Body::Message { text }) => self.has_just_said(text, event.thread.as_ref()),
            (Some(_) | None, _) => false,
        };

        if let Body::Fact(fact) = &event.body {
            self.follow_run(fact);
        } else if turn::ends_message(&event.body, streamed.as_ref()) {
            self.finish_text(event.thread.as_ref());
        }

        match streamed {
            _ if is_repeat => {}
            Some(streamed) => self.add_streamed(streamed, logged),
            None if is_left_out(&event.body) => {}
            None => self.push(with_its_answer(logged)),
        }

        self.drop_surplus();
    }

    fn add_streamed(&mut self, streamed: Streamed, logged: LoggedEvent) {
        let event = &logged.event;
        let thread = event.thread.as_ref();
        let next = self.next_number();

        match streamed {
            Streamed::Text(voice, piece) => self.add_piece(voice, &piece, &logged),
            Streamed::Answer(piece) => self.add_piece(Voice::Speech, &piece, &logged),
            Streamed::Message(text) => self.push(told_as(Body::Message { text }, &logged)),
            Streamed::Call(call) => {
                let open = self.calls.start(&call, thread, next);
                let number = open.mark;
                let started = told_as(Body::StepStarted(open.step()), &logged);

                self.put(number, started);
            }
            Streamed::Observation(result) if !self.calls.awaits(&result, thread) => {
                self.push(logged);
            }
            Streamed::CallResult(result) | Streamed::Observation(result) => {
                let (step, number) = self.calls.finish(&result, thread);

                self.put(number.unwrap_or(next), told_as(Body::Step(step), &logged));
            }
            Streamed::Error(text)
            | Streamed::SayFailed(text)
            | Streamed::TurnEnd(TurnEnding::Failed(Some(text))) => {
                let error = ModelError {
                    text,
                    ..ModelError::default()
                };
                self.push(told_as(Body::ModelError(error), &logged));
            }
            Streamed::TurnStart | Streamed::TurnEnd(_) | Streamed::ReplyEnd => self.push(logged),
            Streamed::ToolRequest | Streamed::Activity | Streamed::Ping => {}
        }
    }

    fn follow_run(&mut self, fact: &Fact) {
        if let Fact::RunStarted { .. } = fact {
            self.calls.clear();
        }

        let is_new_turn = matches!(
            fact,
            Fact::RunStarted { .. }
                | Fact::RunEnded { .. }
                | Fact::Operator {
                    did: OperatorAction::Say,
                    ..
                }
        );
        if is_new_turn {
            for number in std::mem::take(&mut self.growing) {
                self.stop_growing(number);
            }
        }
    }

    // Texts

    fn add_piece(&mut self, voice: Voice, piece: &str, logged: &LoggedEvent) {
        let thread = logged.event.thread.as_ref();

        if let Some(number) = self.growing_in(thread)
            && let Some(entry) = self.entry_mut(number)
            && let FeedContent::Text(growing) = &mut entry.content
            && growing.voice == voice
        {
            growing.text.push(piece);

            let added = growing.text.bytes() - entry.bytes;
            entry.bytes += added;
            self.bytes += added;
            return;
        }

        if piece.trim().is_empty() {
            return;
        }

        let mut text = FoldedText::new(TEXT_BYTES);
        text.push(piece);

        self.finish_text(thread);
        self.growing.push(self.next_number());
        self.push_entry(FeedEntry {
            at: logged.at,
            bytes: text.bytes(),
            content: FeedContent::Text(FeedText {
                voice,
                thread: thread.cloned(),
                text,
                is_growing: true,
            }),
        });
    }

    /// Whether a whole message only repeats the pieces before it.
    fn has_just_said(&self, message: &str, thread: Option<&ThreadId>) -> bool {
        let growing = self.growing_in(thread).and_then(|it| self.text(it));

        growing.is_some_and(|it| it.voice == Voice::Speech && it.text.is_repeated_by(message))
    }

    fn growing_in(&self, thread: Option<&ThreadId>) -> Option<EntryNumber> {
        let is_in_thread = |text: &FeedText| text.thread.as_ref() == thread;

        let mut growing = self.growing.iter().copied();
        growing.find(|number| self.text(*number).is_some_and(is_in_thread))
    }

    fn finish_text(&mut self, thread: Option<&ThreadId>) {
        if let Some(number) = self.growing_in(thread) {
            self.growing.retain(|other| *other != number);
            self.stop_growing(number);
        }
    }

    fn stop_growing(&mut self, number: EntryNumber) {
        if let Some(entry) = self.entry_mut(number)
            && let FeedContent::Text(text) = &mut entry.content
        {
            text.is_growing = false;
        }
    }

    fn text(&self, number: EntryNumber) -> Option<&FeedText> {
        let entry = self.entries.get(number.0.checked_sub(self.dropped)?)?;

        match &entry.content {
            FeedContent::Text(text) => Some(text),
            FeedContent::Event(_) => None,
        }
    }

    // Entries

    fn next_number(&self) -> EntryNumber {
        EntryNumber(self.dropped + self.entries.len())
    }

    fn entry_mut(&mut self, number: EntryNumber) -> Option<&mut FeedEntry> {
        self.entries.get_mut(number.0.checked_sub(self.dropped)?)
    }

    /// Puts an event in the place of an entry, or at the end if there is no such entry.
    fn put(&mut self, number: EntryNumber, logged: LoggedEvent) {
        let Some(old) = self.entry_mut(number) else {
            return self.push_entry(entry_for(logged));
        };

        let new = FeedEntry {
            at: old.at,
            ..entry_for(logged)
        };
        let new_bytes = new.bytes;
        let old_bytes = std::mem::replace(old, new).bytes;

        self.bytes = self.bytes + new_bytes - old_bytes;
    }

    fn push(&mut self, logged: LoggedEvent) {
        let entry = entry_for(logged);

        if entry.bytes <= LONGEST_EVENT_BYTES {
            self.push_entry(entry);
        }
    }

    fn push_entry(&mut self, entry: FeedEntry) {
        self.bytes += entry.bytes;
        self.entries.push_back(entry);
    }

    fn drop_surplus(&mut self) {
        while (self.entries.len() > MOST_ENTRIES || self.bytes > MOST_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.bytes;
            self.dropped += 1;
        }

        self.growing.retain(|number| number.0 >= self.dropped);
    }
}

/// Whether it has a pane of its own, or says nothing that the next entry does not.
fn is_left_out(body: &Body) -> bool {
    if let Body::Fact(fact) = body {
        return matches!(
            **fact,
            Fact::Picked { .. }
                | Fact::Admitted { .. }
                | Fact::Charged { .. }
                | Fact::SpendUnknown { .. }
        );
    }

    if let Body::ToolServer(server) = body {
        return server.state == ToolServerState::Up;
    }

    matches!(
        body,
        Body::Heartbeat
            | Body::AgentSession { .. }
            | Body::Stderr { .. }
            | Body::Budget(_)
            | Body::StepStarted(_)
            | Body::PauseClosed { .. }
    )
}

/// The event of ours that says what a logged one does.
fn told_as(body: Body, logged: &LoggedEvent) -> LoggedEvent {
    let event = Event::from(body);

    LoggedEvent {
        agent: logged.agent.clone(),
        at: logged.at,
        bytes: event.to_json(Some(&logged.agent), logged.at).len(),
        event: Arc::new(event),
    }
}

/// Gives a result that has no words those that it carries under another name.
fn with_its_answer(logged: LoggedEvent) -> LoggedEvent {
    let event = &logged.event;

    if let Body::Result(outcome) = &event.body
        && outcome.summary.is_none()
        && outcome.output.is_null()
        && let Some(answer) = protocol::answer_in(&event.extra)
    {
        let answered = Outcome {
            output: answer.into(),
            ..Outcome::clone(outcome)
        };

        return told_as(Body::Result(Box::new(answered)), &logged);
    }

    logged
}

fn entry_for(logged: LoggedEvent) -> FeedEntry {
    let LoggedEvent {
        agent,
        at,
        mut event,
        mut bytes,
    } = logged;

    if bytes > SHORT_EVENT_BYTES {
        shorten(Arc::make_mut(&mut event));
        bytes = event.to_json(Some(&agent), at).len();
    }

    FeedEntry {
        at,
        content: FeedContent::Event(event),
        bytes,
    }
}
