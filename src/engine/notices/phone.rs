//! The notices of pauses that are on the phone, and what their buttons do.

use std::mem;

use super::dispatch::{Buttons, PhoneNotice};
use crate::config::Endpoint;
use crate::engine::effect::Effect;
use crate::engine::outbox::Outbox;
use crate::engine::table::Table;
use crate::model::{
    ButtonSecret, Changes, Decision, DrawnSecrets, KnownButton, PauseId, PauseRow, PhoneNoticeRow,
    Route,
};

/// Who is said to have given an answer that was a tap.
pub const BY_PHONE: &str = "phone";

/// Each attempt has new secrets, and one that seemed to fail may have arrived. So this many of a
/// pause's latest buttons work.
const BUTTONS_KEPT: usize = 16;

/// The secrets for the next notice. The engine has no randomness of its own.
#[derive(Default)]
enum Supply {
    #[default]
    Empty,
    Awaited,
    Ready(DrawnSecrets),
}

/// Each open pause of which ntfy has been told.
///
/// A button belongs to one pause of this store. A request that changes is a new pause, so a button
/// never answers anything but what its notice showed.
pub struct Phone {
    notices: Table<PauseId, PhoneNoticeRow>,
    supply: Supply,
    /// A hash of the config's two topics. Only a button that was sent under these works.
    topics_sha256: String,
    /// The topic that is listened to.
    replies: Option<Endpoint>,
    /// The id of the last message that was read there.
    cursor: Option<String>,
}

impl Phone {
    pub fn load(stored: Vec<PhoneNoticeRow>, cursor: Option<String>) -> Self {
        let mut notices = Table::default();
        for row in stored {
            notices.load(row.pause, row);
        }

        Self {
            notices,
            supply: Supply::Empty,
            topics_sha256: String::new(),
            replies: None,
            cursor,
        }
    }

    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref()
    }

    pub fn set_cursor(&mut self, cursor: String) {
        self.cursor = Some(cursor);
    }

    /// Listens to this topic from now on, or to none.
    pub fn listen_to(&mut self, replies: Option<&Endpoint>, out: &mut Outbox) {
        if self.replies.as_ref() == replies {
            return;
        }

        // A place in one topic says nothing of another.
        if self.replies.is_some() {
            self.cursor = None;
        }
        self.replies = replies.cloned();

        out.effect(match self.replies.clone() {
            Some(replies) => Effect::ListenForTaps {
                replies,
                cursor: self.cursor.clone(),
            },
            None => Effect::StopListeningForTaps,
        });
    }

    /// Voids the buttons that were sent under any other topics. Returns their pauses, which need
    /// new notices.
    pub fn move_to(&mut self, topics_sha256: String) -> Vec<PauseId> {
        let stranded = self
            .notices
            .keys_where(|it| it.topics_sha256 != topics_sha256);

        for pause in &stranded {
            if let Some(notice) = self.notices.edit(pause) {
                notice.topics_sha256 = topics_sha256.clone();
                notice.buttons.clear();
            }
        }

        self.topics_sha256 = topics_sha256;
        stranded
    }

    /// Where buttons post, if pauses have any. A URL that lacks a variable leads nowhere.
    pub fn button_target(&self) -> Option<&Endpoint> {
        self.replies.as_ref().filter(|it| it.unset.is_empty())
    }

    pub fn is_awaiting_secrets(&self) -> bool {
        matches!(self.supply, Supply::Awaited)
    }

    pub fn supply(&mut self, secrets: DrawnSecrets) {
        self.supply = Supply::Ready(secrets);
    }

    /// Records that a pause's notice is about to be sent, and returns what goes with it.
    ///
    /// With no secrets at hand it asks for some, and returns `None`.
    pub fn prepare(&mut self, pause: &PauseRow, out: &mut Outbox) -> Option<PhoneNotice> {
        let secrets = match mem::replace(&mut self.supply, Supply::Awaited) {
            Supply::Ready(secrets) => secrets,
            Supply::Awaited => return None,
            Supply::Empty => {
                out.effect(Effect::DrawSecrets);
                return None;
            }
        };
        self.supply = Supply::Empty;

        let replies = self.button_target().cloned();
        let row = self.notices.edit_or_insert(pause.id, || PhoneNoticeRow {
            pause: pause.id,
            sequence_id: secrets.sequence_id,
            topics_sha256: self.topics_sha256.clone(),
            buttons: Vec::new(),
        });

        let mut buttons = None;
        if let Some(replies) = replies
            && pause.route != Route::Nowhere
        {
            let mut resume = None;
            if can_be_resumed_by_a_tap(pause) {
                remember(row, &secrets.resume, Decision::Resume);
                resume = Some(secrets.resume);
            }
            remember(row, &secrets.cancel, Decision::Cancel);

            buttons = Some(Buttons {
                replies,
                resume,
                cancel: secrets.cancel,
            });
        }

        Some(PhoneNotice {
            sequence_id: row.sequence_id.clone(),
            buttons,
        })
    }

    /// The pause and the decision of the button that holds this secret, if one does.
    pub fn button(&self, secret: &ButtonSecret) -> Option<(PauseId, Decision)> {
        self.replies.as_ref()?;
        let sha256 = secret.sha256();

        self.notices.rows().find_map(|notice| {
            let button = notice.buttons.iter().find(|it| it.sha256 == sha256)?;

            Some((notice.pause, button.decision))
        })
    }

    /// Forgets the notices of these pauses, and so their buttons. Returns their sequence ids.
    pub fn forget_where(&mut self, is_meant: impl Fn(PauseId) -> bool) -> Vec<String> {
        let meant = self.notices.rows().filter(|it| is_meant(it.pause));
        let (pauses, sequence_ids): (Vec<PauseId>, Vec<String>) =
            meant.map(|it| (it.pause, it.sequence_id.clone())).unzip();

        self.notices.remove_all(pauses);
        sequence_ids
    }

    pub fn mark_all_changed(&mut self) {
        self.notices.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.notices.save(
            &mut changes.rows.phone_notices,
            &mut changes.removed.phone_notices,
        );
    }
}

/// Whether one tap, with nothing chosen or typed, is a sound way to say yes.
fn can_be_resumed_by_a_tap(pause: &PauseRow) -> bool {
    let question = &pause.question;

    // A tool call's options only widen the leave that it asks for. Any others are the answers.
    let asks_to_choose = !question.options.is_empty() && question.tool_call.is_none();

    !question.risky && !question.needs_answer && !asks_to_choose
}

fn remember(notice: &mut PhoneNoticeRow, secret: &ButtonSecret, decision: Decision) {
    if notice.buttons.len() >= BUTTONS_KEPT {
        notice.buttons.remove(0);
    }

    notice.buttons.push(KnownButton {
        sha256: secret.sha256(),
        decision,
    });
}
