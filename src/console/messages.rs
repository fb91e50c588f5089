//! What the footer tells the operator.

use std::time::{Duration, Instant};

use super::key_command::KeyCommand;
use super::key_refusal::KeyRefusal;
use super::keys::Keys;
use super::panes::SecondPressReason;
use super::selected;
use crate::api::{Fate, PauseLine, Tone, View};
use crate::model::{PauseState, Problem};
use crate::present::entries;

/// How long a message stays, unless a key or another message ends it.
const TOAST_TIME: Duration = Duration::from_secs(6);

/// A message that takes the place of the hints for a while.
pub struct Toast {
    pub text: String,
    pub tone: Tone,
    until: Instant,
}

/// The pause that was last on the card, while there is more to say of it.
struct FollowedPause {
    id: String,
    /// What the footer has said of it so far.
    told: Option<Fate>,
}

/// The footer's message. The latest one wins.
#[derive(Default)]
pub struct Messages {
    toast: Option<Toast>,
    followed: Option<FollowedPause>,
}

impl Messages {
    pub fn toast(&self) -> Option<&Toast> {
        self.toast.as_ref()
    }

    /// Returns when the message runs out.
    pub fn deadline(&self) -> Option<Instant> {
        self.toast.as_ref().map(|toast| toast.until)
    }

    pub fn expire(&mut self, now: Instant) {
        self.toast.take_if(|toast| toast.until <= now);
    }

    pub fn clear(&mut self) {
        self.toast = None;
    }

    pub fn say(&mut self, tone: Tone, text: impl ToString, now: Instant) {
        self.toast = Some(Toast {
            text: text.to_string(),
            tone,
            until: now + TOAST_TIME,
        });
    }

    /// Says why a key did nothing.
    pub fn refuse(&mut self, refusal: KeyRefusal, now: Instant) {
        let tone = if refusal.is_harmless() {
            Tone::Quiet
        } else {
            Tone::Ask
        };

        self.say(tone, refusal, now);
    }

    pub fn ask_for_second_press(&mut self, reason: SecondPressReason, keys: &Keys, now: Instant) {
        let key = keys.first(KeyCommand::RESUME).unwrap_or_default();

        let text = match reason {
            SecondPressReason::Risky => {
                format!("This looks risky. Read it all, then press {key} again to resume.")
            }
            SecondPressReason::TooLongForCard => {
                format!("Read it all, then press {key} again to resume.")
            }
            SecondPressReason::PartUnseen => {
                format!("Not resumed: this part had not been on screen. Read it, then press {key}.")
            }
        };

        self.say(Tone::Ask, text, now);
    }

    /// Says what an operation did. An answer's progress is told by its pause instead.
    pub fn report_done(&mut self, text: &str, now: Instant) {
        if self.followed.is_none() && !text.is_empty() {
            self.say(Tone::Good, text, now);
        }
    }

    /// Says, on one line, why the supervisor refused.
    pub fn report_problem(&mut self, problem: &Problem, now: Instant) {
        match &problem.help {
            Some(help) => self.say(Tone::Bad, format!("{}; {help}", problem.what), now),
            None => self.say(Tone::Bad, &problem.what, now),
        }
    }

    /// Starts to tell what becomes of a pause.
    pub fn follow(&mut self, pause: &str) {
        self.followed = Some(FollowedPause {
            id: pause.to_owned(),
            told: None,
        });
    }

    /// Follows the pause on the card if it is no longer open, so that one that ends elsewhere does not just vanish.
    pub fn follow_card_if_closed(&mut self, view: &View) {
        let Some(pause) = selected::pause(view) else {
            return;
        };

        let is_followed = self
            .followed
            .as_ref()
            .is_some_and(|followed| followed.id == pause.id);

        if !pause.is_open() && !is_followed {
            self.follow(&pause.id);
        }
    }

    pub fn stop_following(&mut self) {
        self.followed = None;
    }

    /// Tells each change to the followed pause once: "answered" and then "delivered", or how else it ended.
    pub fn report_fate(&mut self, view: &View, now: Instant) {
        let Some(followed) = &mut self.followed else {
            return;
        };
        let Some(pause) = view.decided.iter().find(|pause| pause.id == followed.id) else {
            return;
        };
        if pause.ending == followed.told {
            return;
        }

        followed.told.clone_from(&pause.ending);
        if pause.closed_at.is_some() {
            self.stop_following();
        }

        self.say_fate(pause, now);
    }

    fn say_fate(&mut self, pause: &PauseLine, now: Instant) {
        let whose = format!("pause {} of {}", pause.id, pause.agent);

        if let Some(fate) = &pause.ending
            && fate.state == PauseState::Delivered
            && fate.why.is_none()
        {
            let decided = match entries::who_decided(fate) {
                Some(decided) => format!("{decided}, "),
                None => String::new(),
            };

            let text = format!("{whose}: {decided}answered → delivered");
            self.say(Tone::Good, text, now);
        } else {
            self.say(Tone::Ask, format!("{whose}: {}", pause.fate), now);
        }
    }
}
