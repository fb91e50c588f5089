//! One conversation, whatever carries it: frames in, masked batches to the engine, and answers out.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use super::awaited::AwaitedPauses;
use super::control::Inbox;
use super::losses::FilterLosses;
use super::lull::Lull;
use super::originals::Originals;
use super::outgoing::{self, Outgoing};
use super::pace::{NextTelling, TellingPace};
use super::translation::Translation;
use crate::engine::{Batch, Delivery, Input, Order, Source};
use crate::filter::Filter;
use crate::model::{Answer, Body, Decision, MASK, PauseId, Problem, Protocol, Question, packed};
use crate::os;
use crate::probe::{self, Workplace};
use crate::protocol::{Conversation, Setup};
use crate::supervisor::batch;
use crate::supervisor::hub::{Heard, Hub, HubMessage, QueuePlaces};
use crate::supervisor::tails::TailWriter;
use crate::transport::Frame;

/// The most of a filter's output that waits for the cursor which is to be stored with it.
const MOST_HELD_BYTES: usize = 16 << 20;

/// Why an answer was lost that its adapter had no prompt for.
const NOT_AWAITED: &str =
    "the answer was not sent: the agent has not asked this on the present connection";

/// The last lines of stdout from which a run's last words are taken.
pub const PROSE_LINES: usize = 200;

pub struct SourceLink {
    conversation: Conversation,
    /// Its filter, if it has one.
    translation: Option<Translation>,
    losses: FilterLosses,
    hub: Arc<Hub>,
    source: Source,
    max_frame: usize,
    /// Where lines go that are not events.
    noise: TailWriter,
    /// Whose each of the latest lines there is, oldest first.
    noise_authors: VecDeque<LineAuthor>,
    lull: Lull,
    /// How many of the operator's `say`s the adapter has been given.
    says_taken: u64,
    /// One of them is among the frames that the adapter wants sent.
    has_unsent_say: bool,
    /// A frame has come, since the connection was opened.
    has_heard_frame: bool,
    places: QueuePlaces,
    unsent: Vec<UnsentAnswer>,
    awaited: AwaitedPauses,
    originals: Originals,
    pace: TellingPace,
    workplace: Workplace,
}

#[derive(Clone, Copy, PartialEq)]
enum LineAuthor {
    Agent,
    Dogwatch,
}

/// An answer that the adapter has not yet turned into frames.
struct UnsentAnswer {
    token: Value,
    pause: PauseId,
}

impl SourceLink {
    pub fn new(
        hub: Arc<Hub>,
        source: Source,
        protocol: Protocol,
        mut setup: Setup,
        max_frame: usize,
        noise: TailWriter,
    ) -> Self {
        setup.nonce = os::nonce();

        Self {
            conversation: Conversation::new(protocol, setup),
            translation: None,
            losses: FilterLosses::default(),
            hub,
            source,
            max_frame,
            noise,
            noise_authors: VecDeque::new(),
            lull: Lull::default(),
            says_taken: 0,
            has_unsent_say: false,
            has_heard_frame: false,
            places: QueuePlaces::new(),
            unsent: Vec::new(),
            awaited: AwaitedPauses::default(),
            originals: Originals::default(),
            pace: TellingPace::default(),
            workplace: Workplace::Elsewhere,
        }
    }

    /// Says where the agent's files are. Until then they are taken to be elsewhere.
    pub fn work_in(&mut self, workplace: Workplace) {
        self.workplace = workplace;
    }

    /// Has every frame go through this filter, if there is one.
    pub fn translate_with(&mut self, filter: Option<&Filter>, inbox: &Inbox) {
        self.translation = filter.map(|filter| Translation::new(filter, inbox.hurry()));
    }

    /// Has the adapter say whatever opens a connection.
    pub fn start(&mut self) {
        self.has_heard_frame = false;
        self.conversation.start();
    }

    /// Whether this connection has brought anything.
    pub fn has_heard_frame(&self) -> bool {
        self.has_heard_frame
    }

    /// Has the adapter take up a pause that an earlier conversation left open.
    pub fn recall(&mut self, question: &Question) {
        self.conversation.recall(question);
    }

    pub fn say(&mut self, text: &str) {
        self.conversation.say(text);
    }

    /// Takes one of the agent's frames. With a filter, it waits for [`Self::hear_translated`].
    pub fn receive(&mut self, frame: Frame<'_>) {
        self.has_heard_frame = true;

        match &mut self.translation {
            Some(translation) => translation.receive(frame),
            None => self.receive_unfiltered(frame),
        }
    }

    /// Whether frames wait for the filter. A source reads no more while they do.
    pub fn is_translating(&self) -> bool {
        self.translation.as_ref().is_some_and(Translation::is_busy)
    }

    /// Waits for the filter to be done with some frames, and gives the adapter what it made of them.
    /// Cancelling it loses nothing.
    pub async fn hear_translated(&mut self) {
        let Some(translation) = &mut self.translation else {
            return;
        };

        let hearing = translation.next(|frame, translated| {
            if frame.is_unreadable(&translated) {
                self.losses.record_unreadable();
            }

            let heard_before = self.conversation.out.events.len();
            let passed = frame.pass_on(translated, &mut self.conversation, self.max_frame);
            self.losses
                .hear(&mut self.conversation.out.events, heard_before);

            if let Err(failure) = passed {
                let masker = self.hub.secrets().masker();
                self.losses.record(frame.skip(&failure, &masker));
            }
        });

        hearing.await;
    }

    /// Whether so many events wait for [`Self::flush`] that no more should be held back.
    pub fn is_overfull(&self) -> bool {
        self.translation
            .as_ref()
            .is_some_and(|it| it.output_bytes() > MOST_HELD_BYTES)
    }

    /// Takes note that the agent's process has gone, though some of its output may be unread.
    pub fn record_exit(&mut self) {
        if let Some(translation) = &mut self.translation {
            translation.record_exit();
        }
    }

    /// Gives the adapter a frame as it is.
    pub fn receive_unfiltered(&mut self, frame: Frame<'_>) {
        match frame {
            Frame::Whole(line) => self.conversation.line(line),
            Frame::Oversized(start) => self.conversation.oversized(start, self.max_frame),
        }
    }

    /// Returns the lull that the adapter waits for, if it does. Each event begins it again.
    pub fn lull(&mut self) -> Lull {
        if self.conversation.awaits_lull() {
            self.lull.begin(self.conversation.lull_length());
        } else {
            self.lull.cancel();
        }

        self.lull
    }

    /// Tells the adapter that its lull has passed.
    pub fn end_lull(&mut self) {
        self.lull.cancel();
        self.conversation.lull();
        self.losses.hear(&mut self.conversation.out.events, 0);
    }

    /// Tells the adapter that the agent's stream has ended.
    pub fn end_stream(&mut self) {
        self.conversation.end();
        self.pace = TellingPace::default();
    }

    /// Fails a run that has ended with no result, if its filter may have lost that.
    ///
    /// An exit code of 0 must not pass for a result that may have said otherwise.
    pub fn fail_if_result_was_lost(&mut self) {
        let events = &mut self.conversation.out.events;

        self.losses.hear(events, 0);
        events.extend(self.losses.result_in_place_of_lost());
    }

    /// Gives the adapter one of the engine's orders.
    pub fn obey(&mut self, order: Order) {
        match order {
            Order::Answer {
                pause,
                token,
                answer,
            } => self.answer(pause, token, answer),
            Order::Expire { token, cancel } => self.conversation.expire(&token, &cancel),
            Order::Say(text) => {
                self.says_taken += 1;
                self.losses.begin_turn();
                self.lull.cancel();

                let sends_before = self.conversation.out.sends.len();
                self.conversation.say(&text);
                self.has_unsent_say |= self.conversation.out.sends.len() > sends_before;
            }
            Order::Interrupt => self.conversation.interrupt(),
            // Closing is the transport's affair.
            Order::CloseInput => {}
        }
    }

    /// Takes what the adapter wants sent, if there is anything.
    pub fn take_outgoing(&mut self) -> Option<Outgoing> {
        let out = &mut self.conversation.out;
        let frames: Vec<String> = out.sends.drain(..).map(|it| packed::text(&it)).collect();

        let answered_tokens = std::mem::take(&mut out.settled);
        let answers: Vec<PauseId> = self
            .unsent
            .extract_if(.., |answer| answered_tokens.contains(&answer.token))
            .map(|answer| answer.pause)
            .collect();

        if frames.is_empty() && answers.is_empty() {
            return None;
        }

        let mut said_to = None;
        if std::mem::take(&mut self.has_unsent_say) {
            said_to = Some(self.source.clone());
        }

        Some(Outgoing {
            frames,
            answers,
            said_to,
        })
    }

    /// Hands what has been heard to the engine, with the source's new `cursor` if it has moved.
    /// It waits only if this source already has its share of the queue.
    pub async fn flush(&mut self, cursor: Option<String>) {
        self.show_edits().await;

        let mut batch = self.take_batch();
        batch.cursor = cursor;

        // What was streamed must not fall behind the events that followed it.
        let live = &mut self.conversation.out.live;
        if !batch.events.is_empty() || live.is_full() || self.pace.is_due() {
            batch.live = live.take();

            // Its frames showed work, which was not told while it was held back.
            batch.is_at_work |= !batch.live.is_empty();
        }

        self.send_batch(batch).await;
    }

    /// Returns when to flush, for the sake of what has been streamed and held back.
    pub fn next_telling(&self) -> NextTelling {
        if self.conversation.out.live.is_empty() {
            NextTelling::NEVER
        } else {
            self.pace.next_telling()
        }
    }

    /// Tells the engine of the frames that the filter has failed on, and holds the events back.
    pub async fn flush_losses(&mut self) {
        self.send_batch(Batch::default()).await;
    }

    async fn send_batch(&mut self, mut batch: Batch) {
        self.losses.add_to(&mut batch);
        batch.says_taken = Some(self.says_taken);
        self.write_noise(&batch);

        if !batch.events.is_empty() {
            self.lull.cancel();
        }

        if !self.is_worth_sending(&batch) {
            return;
        }
        if batch.is_at_work {
            self.pace.record_telling();
        }

        let heard = Heard {
            source: self.source.clone(),
            batch,
            place: self.places.take().await,
        };
        self.hub.send(HubMessage::Heard(heard));
    }

    /// Returns the agent's last lines that were no frames, masked.
    pub fn last_prose(&self) -> String {
        let masker = self.hub.secrets().masker();
        let lines = self.noise.last_plain_lines(PROSE_LINES, &masker);

        let mut prose = Vec::new();
        for (line, author) in lines.into_iter().rev().zip(self.noise_authors.iter().rev()) {
            if *author == LineAuthor::Agent {
                prose.push(line);
            }
        }
        prose.reverse();

        prose.join("\n")
    }

    /// Ends the conversation. The answers that it still holds, or has yet to be given, are
    /// reported as never sent.
    pub fn abandon(self, inbox: Inbox, why: &str) {
        let held = self.unsent.iter().map(|answer| answer.pause);

        for pause in held.chain(inbox.close()) {
            outgoing::report_undelivered(pause, why, &self.hub);
        }
    }

    fn answer(&mut self, pause: PauseId, token: Value, mut answer: Answer) {
        if let Err(problem) = self.originals.restore(&token, &mut answer) {
            return self.cancel_instead(pause, &token, &problem);
        }

        // The secrets of an earlier conversation's pause went with that.
        let is_awaited = self.awaited.contains(&token);
        if !is_awaited && holds_mask(&answer) {
            let why = format!("its {MASK} values were forgotten when the subscription was closed");

            return self.cancel_instead(pause, &token, &Problem::new(why));
        }

        self.conversation.answer(&token, &answer);
        self.awaited.remove(&token);

        // An adapter may hold an answer back, but only for a pause that it has raised or recalled.
        let is_held = is_awaited || self.conversation.holds_answer(&token);

        if is_held || self.conversation.out.settled.contains(&token) {
            self.unsent.push(UnsentAnswer { token, pause });
        } else {
            outgoing::report_undelivered(pause, NOT_AWAITED, &self.hub);
        }
    }

    /// An agent that waits must hear something, and it must not be input that nobody wrote.
    fn cancel_instead(&mut self, pause: PauseId, token: &Value, why: &Problem) {
        tracing::warn!(%pause, "an answer became a cancel: its secrets could not be put back");

        let cancel = Answer {
            note: Some(why.to_string()),
            ..Answer::plain(Decision::Cancel)
        };
        self.conversation.answer(token, &cancel);

        let is_sent = self.conversation.out.settled.contains(token);
        let delivery = if is_sent || self.awaited.contains(token) {
            Delivery::Failed(format!("cancelled instead: {why}"))
        } else {
            Delivery::Failed(NOT_AWAITED.into())
        };
        self.hub.input(Input::Delivery(pause, delivery));
    }

    fn is_worth_sending(&self, batch: &Batch) -> bool {
        if !batch.events.is_empty() || !batch.skipped.is_empty() || batch.cursor.is_some() {
            return true;
        }

        !batch.live.is_empty() || (batch.is_at_work && self.pace.is_due())
    }

    /// Draws each pause's edits against their files. Only this source waits, so its events keep
    /// their order.
    async fn show_edits(&mut self) {
        for event in &mut self.conversation.out.events {
            if let Body::Pause(question) = &mut event.body
                && let Some(call) = &question.tool_call
                && !call.undrawn_edits.is_empty()
            {
                let mut shown = question.clone();
                let workplace = self.workplace.clone();

                let drawing = tokio::task::spawn_blocking(move || {
                    probe::show_edits(&mut shown, &workplace);
                    shown
                });

                // It fails only as the supervisor ends.
                if let Ok(shown) = drawing.await {
                    *question = shown;
                }
            }
        }
    }

    fn take_batch(&mut self) -> Batch {
        let masker = self.hub.secrets().masker();

        for event in &self.conversation.out.events {
            self.awaited.hear(&event.body);

            if let Body::Pause(question) = &event.body {
                self.originals.remember(question, &masker);
            }
        }

        batch::take_batch(&mut self.conversation.out, &masker)
    }

    /// Writes the lines that were no frames to the tail, and then why any were skipped.
    fn write_noise(&mut self, batch: &Batch) {
        let mut bytes = Vec::new();

        for line in self.conversation.out.noise.drain(..) {
            bytes.extend(line);
            bytes.push(b'\n');
            self.noise_authors.push_back(LineAuthor::Agent);
        }

        for skip in &batch.skipped {
            bytes.extend(format!("skipped: {}\n", skip.why).into_bytes());
            self.noise_authors.push_back(LineAuthor::Dogwatch);
        }

        let surplus = self.noise_authors.len().saturating_sub(PROSE_LINES);
        self.noise_authors.drain(..surplus);

        if !bytes.is_empty() {
            self.noise.push(&bytes);
        }
    }
}

/// Whether an answer would give the agent a mask in place of a secret.
fn holds_mask(answer: &Answer) -> bool {
    let input = answer.input.iter().map(packed::text);

    input
        .chain(answer.option.clone())
        .any(|it| it.contains(MASK))
}
