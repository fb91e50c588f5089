//! One conversation, whatever carries it: frames in, masked batches to the engine, and answers out.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::Semaphore;

use crate::engine::{Batch, Delivery, Input, Order, Source};
use crate::model::*;
use crate::protocol::{Conversation, Out, Setup};
use crate::supervisor::hub::{BATCHES_IN_FLIGHT, Hub, Message};
use crate::supervisor::tails::Writer;
use crate::text::{self, Masker};
use crate::transport::Frame;

pub struct Session {
    pub conversation: Conversation,
    hub: Arc<Hub>,
    source: Source,
    max_frame: usize,
    noise: Writer,
    places: Arc<Semaphore>,
    /// Answers that the adapter has not yet turned into frames.
    unsent: Vec<(Value, PauseId)>,
    /// Pauses whose input or options hold a secret: as shown, and as they came.
    originals: VecDeque<(Question, Question)>,
}

/// Frames to send, and the pauses that they answer.
#[derive(Default)]
pub struct Outgoing {
    pub frames: Vec<String>,
    pub answers: Vec<PauseId>,
}

impl Outgoing {
    pub fn report(&self, written: &Result<(), String>, hub: &Hub) {
        let delivery = || {
            written.clone().map_or_else(
                |why| Delivery::Failed(hub.secrets.masker().mask(&why).into_owned()),
                |()| Delivery::Written,
            )
        };
        for pause in &self.answers {
            hub.input(Input::Delivery(*pause, delivery()));
        }
    }
}

/// Takes what an adapter has made, masked.
pub fn batch_of(out: &mut Out, masker: &Masker) -> Batch {
    let mut events = std::mem::take(&mut out.events);
    for event in &mut events {
        event.visit(masker);
    }
    Batch {
        events,
        skipped: out
            .skipped
            .drain(..)
            .map(|skipped| {
                // The spool keeps the start of the line at the end of its cause.
                let skipped = (skipped.why, skipped.start);
                let (why, line) = &skipped;
                let start = if line.is_empty() { why } else { line };

                Skip {
                    why: masker.complaint(&skipped),
                    subject: crate::protocol::skip_subject(start),
                }
            })
            .collect(),
        cursor: None,
    }
}

impl Session {
    pub fn new(
        hub: Arc<Hub>,
        source: Source,
        protocol: Protocol,
        setup: Setup,
        max_frame: usize,
        noise: Writer,
    ) -> Self {
        let conversation = Conversation::new(
            protocol,
            Setup {
                nonce: crate::os::nonce(),
                ..setup
            },
        );
        let places = Arc::new(Semaphore::new(BATCHES_IN_FLIGHT));
        Self {
            conversation,
            hub,
            source,
            max_frame,
            noise,
            places,
            unsent: Vec::new(),
            originals: VecDeque::new(),
        }
    }

    pub fn frame(&mut self, frame: Frame<'_>) {
        match frame {
            Frame::Whole(line) => self.conversation.line(line),
            Frame::Oversized(start) => self.conversation.oversized(start, self.max_frame),
        }
    }

    pub fn order(&mut self, order: Order) {
        match order {
            Order::Answer {
                pause,
                token,
                mut answer,
            } => {
                let asked = self
                    .originals
                    .iter()
                    .rfind(|(shown, _)| shown.resume_token == token);
                let restored = asked
                    .map(|(shown, original)| text::restore_answer(&mut answer, shown, original));
                // An agent that waits must hear something, and it must not be input that nobody wrote.
                if let Some(Err(problem)) = restored {
                    let why = problem.to_string();
                    self.conversation.answer(
                        &token,
                        &Answer {
                            note: Some(why.clone()),
                            ..Answer::plain(Decision::Cancel)
                        },
                    );
                    return self.hub.input(Input::Delivery(
                        pause,
                        Delivery::Failed(format!("cancelled instead: {why}")),
                    ));
                }
                self.conversation.answer(&token, &answer);
                self.unsent.push((token, pause));
            }
            Order::Expire { token, cancel } => self.conversation.expire(&token, &cancel),
            Order::Say(text) => self.conversation.say(&text),
            Order::Interrupt => self.conversation.interrupt(),
            Order::CloseInput => {}
        }
    }

    pub fn outgoing(&mut self) -> Option<Outgoing> {
        let out = &mut self.conversation.out;
        let settled = std::mem::take(&mut out.settled);
        let answers: Vec<PauseId> = self
            .unsent
            .extract_if(.., |(token, _)| settled.contains(token))
            .map(|(_, pause)| pause)
            .collect();
        let frames: Vec<String> = out.sends.drain(..).map(|frame| frame.to_string()).collect();
        (!frames.is_empty() || !answers.is_empty()).then_some(Outgoing { frames, answers })
    }

    /// Hands over what has been heard, and waits only if this source already has its share of the queue.
    pub async fn flush(&mut self, cursor: Option<String>) {
        let masker = self.hub.secrets.masker();
        self.keep_originals(&masker);
        let out = &mut self.conversation.out;
        let mut noise: Vec<u8> = out
            .noise
            .drain(..)
            .flat_map(|line| line.into_iter().chain(*b"\n"))
            .collect();
        let batch = Batch {
            cursor,
            ..batch_of(out, &masker)
        };
        noise.extend(
            batch
                .skipped
                .iter()
                .flat_map(|skip| format!("skipped: {}\n", skip.why).into_bytes()),
        );
        if !noise.is_empty() {
            self.noise.push(&noise);
        }
        if !batch.events.is_empty() || !batch.skipped.is_empty() || batch.cursor.is_some() {
            let Ok(place) = self.places.clone().acquire_owned().await else {
                return;
            };
            self.hub
                .send(Message::Heard(self.source.clone(), batch, place));
        }
    }

    fn keep_originals(&mut self, masker: &Masker) {
        for event in &self.conversation.out.events {
            let Body::Pause(question) = &event.body else {
                continue;
            };
            let original = Question {
                resume_token: question.resume_token.clone(),
                input: question.input.clone(),
                options: question.options.clone(),
                ..Question::default()
            };
            let mut shown = original.clone();
            shown.visit(masker);
            self.originals
                .retain(|(known, _)| known.resume_token != original.resume_token);
            if shown != original {
                self.originals.push_back((shown, original));
                if self.originals.len() > limits::OPEN_PAUSES_PER_AGENT {
                    self.originals.pop_front();
                }
            }
        }
    }

    /// The conversation is over, so answers that it still holds, or has yet to be given, will never be sent.
    pub fn abandon(&mut self, inbox: &mut super::Inbox, why: &str) {
        inbox.close();
        while let Ok(control) = inbox.try_recv() {
            if let super::Control::Order(Order::Answer { pause, token, .. }) = control {
                self.unsent.push((token, pause));
            }
        }
        Outgoing {
            answers: self.unsent.drain(..).map(|(_, pause)| pause).collect(),
            ..Outgoing::default()
        }
        .report(&Err(why.into()), &self.hub);
    }
}
