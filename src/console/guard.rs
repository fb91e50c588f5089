//! No accidental answers: a key that acts on an agent counts only when it is pressed alone.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use super::intent::KeyIntent;
use super::key_command::{GuardedCommand, KeyCommand};
use super::key_refusal::KeyRefusal;
use super::keys::Keystroke;
use super::panes::ShownCard;

/// Characters that come closer together than this belong to one burst.
const QUIET_TIME: Duration = Duration::from_millis(300);
/// A card cannot be answered until it has been on screen for this long.
const READING_TIME: Duration = Duration::from_millis(400);

/// What came just before a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// No character.
    Quiet,
    /// A burst of characters, each of them a command or meant for an overlay.
    Hurried,
    /// A burst with a character that is no command, so it is text meant for another window.
    Typing,
}

impl Pace {
    /// Checks that a command to the panes may be obeyed at this pace.
    pub fn admit(self, key: &Keystroke) -> Result<(), KeyRefusal> {
        let could_be_text = key.is_character() || key.event.code == KeyCode::Enter;
        if self == Self::Typing && could_be_text {
            return Err(KeyRefusal::Typing);
        }

        let needs_quiet_before = matches!(
            key.command(),
            Some(
                KeyCommand::Guarded(_)
                    | KeyCommand::Note
                    | KeyCommand::Edit
                    | KeyCommand::Instruct
                    | KeyCommand::NewAgent
                    | KeyCommand::Commands
            )
        );
        if self != Self::Quiet && needs_quiet_before {
            return Err(KeyRefusal::NotAlone);
        }

        Ok(())
    }
}

/// What has the keyboard.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyTarget {
    Panes,
    Editor,
    /// The help, a diff, or the question before a drastic step.
    Dialog,
}

/// Holds a guarded key back until the quiet after it has passed. Any character in that time calls it off.
#[derive(Default)]
pub struct Guard {
    burst: Option<Burst>,
    waiting: Option<WaitingKey>,
    card: Option<SeenCard>,
}

/// The latest run of characters.
struct Burst {
    /// The pace of a key that comes before it ends.
    pace: Pace,
    ends_at: Instant,
}

struct WaitingKey {
    intent: KeyIntent,
    due_at: Instant,
}

/// The card that is on screen.
struct SeenCard {
    pause: String,
    rows_scrolled_to: usize,
    since: Instant,
}

impl Guard {
    /// Returns the pace of a key that is pressed now.
    pub fn pace(&self, now: Instant) -> Pace {
        match &self.burst {
            Some(burst) if now < burst.ends_at => burst.pace,
            Some(_) | None => Pace::Quiet,
        }
    }

    /// Records a key. Returns the waiting intent that it has called off, if any.
    pub fn record_key(
        &mut self,
        key: &Keystroke,
        target: KeyTarget,
        now: Instant,
    ) -> Option<KeyIntent> {
        let was_typing = self.pace(now) == Pace::Typing;

        // Stepping through a list and then answering is deliberate, so `j` and `k` are not characters there.
        let is_step = matches!(key.command(), Some(KeyCommand::Up | KeyCommand::Down))
            && target != KeyTarget::Editor
            && !was_typing;
        let breaks_quiet = (key.is_character() && !is_step)
            || key.event.code == KeyCode::Backspace
            || matches!(key.command(), Some(KeyCommand::Guarded(_)));
        if !breaks_quiet {
            return None;
        }

        let is_stray = key.command().is_none_or(may_begin_a_word) && target == KeyTarget::Panes;
        let pace = if is_stray || was_typing {
            Pace::Typing
        } else {
            Pace::Hurried
        };
        self.extend_burst(pace, now);

        self.waiting.take().map(|key| key.intent)
    }

    /// Records a paste. It counts as typing, and calls off a waiting key.
    pub fn record_paste(&mut self, now: Instant) {
        self.extend_burst(Pace::Typing, now);
        self.waiting = None;
    }

    fn extend_burst(&mut self, pace: Pace, now: Instant) {
        self.burst = Some(Burst {
            pace,
            ends_at: now + QUIET_TIME,
        });
    }

    /// Records the card that a frame shows. Its reading time starts again whenever it has been away, and
    /// whenever scrolling has brought rows that were never on screen.
    pub fn record_card(&mut self, card: Option<&ShownCard>, now: Instant) {
        let Some(card) = card else {
            self.card = None;
            return;
        };

        let is_seen = |seen: &SeenCard| {
            seen.pause == card.pause && seen.rows_scrolled_to >= card.rows_scrolled_to
        };

        if !self.card.as_ref().is_some_and(is_seen) {
            self.card = Some(SeenCard {
                pause: card.pause.clone(),
                rows_scrolled_to: card.rows_scrolled_to,
                since: now,
            });
        }
    }

    /// Refuses an answer whose card cannot have been read.
    pub fn check_read(&self, intent: &KeyIntent, now: Instant) -> Result<(), KeyRefusal> {
        let KeyIntent::Answer { pause, .. } = intent else {
            return Ok(());
        };

        match self.card.as_ref().filter(|card| card.pause == *pause) {
            Some(card) if now >= card.since + READING_TIME => Ok(()),
            Some(_) => Err(KeyRefusal::PauseJustAppeared),
            None => Err(KeyRefusal::PauseLeftScreen),
        }
    }

    /// Starts the quiet after a guarded key.
    pub fn hold_back(&mut self, intent: KeyIntent, now: Instant) -> Result<(), KeyRefusal> {
        self.check_read(&intent, now)?;

        self.waiting = Some(WaitingKey {
            intent,
            due_at: now + QUIET_TIME,
        });

        Ok(())
    }

    /// Returns when the waiting key falls due.
    pub fn deadline(&self) -> Option<Instant> {
        self.waiting.as_ref().map(|key| key.due_at)
    }

    /// Returns the waiting intent, once, if the quiet after its key has passed.
    pub fn take_due(&mut self, now: Instant) -> Option<KeyIntent> {
        let key = self.waiting.take_if(|key| key.due_at <= now)?;

        Some(key.intent)
    }
}

/// Whether what follows a command's key at once is taken for typing. Many words begin with these keys.
fn may_begin_a_word(command: KeyCommand) -> bool {
    use GuardedCommand::{
        Attach, Diff, Forget, Interrupt, ListRules, NextFault, NextTurn, ProposeRule,
    };

    matches!(
        command,
        KeyCommand::Guarded(
            Attach | Diff | Forget | Interrupt | NextTurn | NextFault | ProposeRule | ListRules
        )
    )
}
