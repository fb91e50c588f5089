//! What was last asked of the supervisor, what it sent, and how far that can be trusted.

use super::channel::Standing;
use super::key_refusal::KeyRefusal;
use super::options::Options;
use crate::api::{Query, Tail, TailQuery, View};
use crate::model::{TailLine, Time, words};

/// The most of an agent's last words that goes into a notification.
const NEWS_BYTES: usize = 200;

/// The latest view and stderr, and the state of the connection that they came over.
pub struct Upstream {
    standing: Standing,
    /// Empty until the first one arrives.
    view: View,
    has_view: bool,
    tail: Vec<TailLine>,

    /// The queries as they were last sent over this connection.
    sent_query: Option<Query>,
    sent_tail_query: Option<TailQuery>,
    serial: u64,

    /// When the latest pause, and the latest wait for a prompt, that any view has shown began.
    newest_pause_at: Option<Time>,
    newest_turn_at: Option<Time>,
}

impl Upstream {
    pub fn new() -> Self {
        Self {
            standing: Standing::Connecting,
            view: View::default(),
            has_view: false,
            tail: Vec::new(),
            sent_query: None,
            sent_tail_query: None,
            serial: 0,
            newest_pause_at: None,
            newest_turn_at: None,
        }
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn tail(&self) -> &[TailLine] {
        &self.tail
    }

    /// Takes the state of the connection. A new one knows nothing of our queries, so they are sent again.
    pub fn set_standing(&mut self, standing: Standing) {
        self.standing = standing;
        self.sent_query = None;
        self.sent_tail_query = None;
    }

    /// Returns the query to send, if what is wanted has changed since the last one.
    pub fn ask_for_view(&mut self, mut query: Query) -> Option<Query> {
        query.serial = self.serial;
        if self.sent_query.as_ref() == Some(&query) {
            return None;
        }

        self.serial += 1;
        query.serial = self.serial;
        self.sent_query = Some(query.clone());

        Some(query)
    }

    /// Returns the query to send, if what is wanted has changed since the last one.
    pub fn ask_for_tail(&mut self, query: TailQuery) -> Option<TailQuery> {
        if let Some(sent) = &self.sent_tail_query {
            if *sent == query {
                return None;
            }
            if sent.agent != query.agent || sent.run != query.run {
                self.tail.clear();
            }
        }

        self.sent_tail_query = Some(query.clone());

        Some(query)
    }

    /// Whether the view answers the latest query. An earlier answer must not move a selection back.
    pub fn is_view_current(&self) -> bool {
        self.view.serial == self.serial
    }

    /// Takes new lines, unless they answer an earlier query, or one for none from a tail that stands still.
    pub fn receive_tail(&mut self, tail: Tail) {
        if self.sent_tail_query.as_ref() == Some(&tail.query) && tail.query.lines > 0 {
            self.tail = tail.lines;
        }
    }

    /// Takes a view in place of the last one. Returns the news if an agent has begun to wait since.
    ///
    /// One that was already waiting when the console opened is no news, and nor is one in a replay.
    pub fn receive_view(&mut self, view: View) -> Option<String> {
        let mut news = None;

        if let Some(turn) = &view.newest_turn
            && self.newest_turn_at < Some(turn.since)
        {
            self.newest_turn_at = Some(turn.since);

            let said = words::line(turn.last_message.as_deref().unwrap_or_default(), NEWS_BYTES);
            news = Some(format!("{}: your turn. {said}", turn.agent));
        }

        // A pause may be dated before one that came earlier.
        let has_more_pauses = view.pauses.total > self.view.pauses.total;
        if let Some(pause) = &view.newest_pause
            && (has_more_pauses || self.newest_pause_at < Some(pause.opened_at))
        {
            self.newest_pause_at = self.newest_pause_at.max(Some(pause.opened_at));
            news = Some(format!("{} is waiting: {}", pause.agent, pause.headline));
        }

        let can_bring_news = self.has_view && view.replay.is_none();
        self.view = view;
        self.has_view = true;

        if can_bring_news { news } else { None }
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
