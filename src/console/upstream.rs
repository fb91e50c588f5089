//! What the supervisor last sent, and how far it can be trusted.

use super::channel::Standing;
use super::key_refusal::KeyRefusal;
use super::options::Options;
use crate::api::{PauseLine, View};
use crate::model::Time;

/// The latest view, and the state of the connection that it came over.
pub struct Upstream {
    standing: Standing,
    /// Empty until the first one arrives.
    view: View,
    has_view: bool,
    /// When the latest pause that any view has shown was opened.
    newest_pause_at: Option<Time>,
}

impl Upstream {
    pub fn new() -> Self {
        Self {
            standing: Standing::Connecting,
            view: View::default(),
            has_view: false,
            newest_pause_at: None,
        }
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn set_standing(&mut self, standing: Standing) {
        self.standing = standing;
    }

    /// Takes a view in place of the last one. Returns the pause that has opened since, if one has.
    ///
    /// A pause that was already waiting when the console opened is no news, and nor is one in a replay.
    pub fn receive(&mut self, view: View) -> Option<&PauseLine> {
        let can_bring_news = self.has_view && view.replay.is_none();

        self.view = view;
        self.has_view = true;

        let pause = self.view.newest_pause.as_ref()?;
        if self.newest_pause_at.is_some_and(|at| pause.opened_at <= at) {
            return None;
        }
        self.newest_pause_at = Some(pause.opened_at);

        if can_bring_news { Some(pause) } else { None }
    }

    /// Whether there is anything true to draw: a view, or the news that none will come.
    pub fn has_something_to_show(&self) -> bool {
        self.has_view || matches!(self.standing, Standing::Gone(_))
    }

    /// Checks that this console may answer pauses and operate agents.
    pub fn may_act(&self, options: &Options) -> Result<(), KeyRefusal> {
        if self.view.replay.is_some() {
            return Err(KeyRefusal::Replay);
        }
        if options.read_only {
            return Err(KeyRefusal::ReadOnly);
        }

        match self.standing {
            Standing::Live => Ok(()),
            Standing::Connecting | Standing::Stored | Standing::Gone(_) => {
                Err(KeyRefusal::NotConnected)
            }
        }
    }
}
