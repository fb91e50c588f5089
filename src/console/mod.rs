//! The terminal console: state, updates, and a drawing function for each pane. It holds two channels, and does no
//! other I/O than the terminal's.

mod answer;
mod draw;
mod editor;
mod guard;
mod input;
mod keys;
mod moves;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod update;

use std::time::Instant;

pub use keys::Keys;
use ratatui::layout::Rect;
pub use terminal::{Channels, run};
pub use theme::Theme;

use self::answer::Draft;
use self::editor::Editor;
use self::guard::Guard;
use crate::api::*;
use crate::model::*;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub agent: Option<String>,
    pub read_only: bool,
    pub mouse: bool,
    pub bell: bool,
    pub theme: Theme,
    pub keys: Keys,
    /// Who answers from here, for the record.
    pub operator: String,
    /// Beside the name in the header: `demo`, `replay` or `fleet`.
    pub label: Option<&'static str>,
}

/// How far what is on screen can be trusted.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Standing {
    #[default]
    Connecting,
    Live,
    /// No supervisor runs, and the store is shown as it was left.
    Stored,
    Gone(String),
}

pub enum Incoming {
    Terminal(crossterm::event::Event),
    Reply(Reply),
    Standing(Standing),
    Suspend,
    Resume,
    Quit,
}

/// What an update asks of the terminal or the supervisor.
#[derive(Debug, PartialEq)]
enum Outgoing {
    Request(Request),
    Copy(String),
    Alert(String),
    Suspend,
    Quit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Pane {
    #[default]
    Agents,
    Pause,
    Deltas,
    Budgets,
    Findings,
    Stderr,
    Activity,
    Runs,
}

impl Pane {
    const ALL: [Self; 8] = [
        Self::Agents,
        Self::Pause,
        Self::Deltas,
        Self::Budgets,
        Self::Findings,
        Self::Stderr,
        Self::Activity,
        Self::Runs,
    ];
}

enum Overlay {
    Help,
    Editor(Box<Editor>),
    ConfirmStop(String),
}

struct Toast {
    text: String,
    tone: Tone,
    until: Instant,
}

#[derive(Default)]
struct StderrPane {
    tail: Tail,
    asked: TailQuery,
    /// Lines up from the end. Above zero, the tail stands still.
    back: usize,
    run: Option<RunId>,
    search: String,
    wrap: bool,
}

/// What the last frame put where.
#[derive(Default)]
struct Drawn {
    panes: Vec<(Pane, Rect)>,
    first_agent: usize,
    /// The open pause whose card is on screen, and whether all of it fitted.
    card: Option<(String, bool)>,
}

#[derive(Default)]
struct Console {
    options: Options,
    standing: Standing,
    view: View,
    query: Query,
    /// The query as it was last sent.
    asked: Option<Query>,
    height: u16,

    focus: Pane,
    zoomed: bool,
    /// The chosen metric, feed entry or run; and how far a text is scrolled.
    cursor: usize,
    scroll: usize,
    stderr: StderrPane,
    overlay: Option<Overlay>,
    toast: Option<Toast>,

    guard: Guard,
    /// By pause.
    drafts: std::collections::BTreeMap<String, Draft>,
    /// Text from an editor that could not be used, for the next one of its kind.
    kept: Option<(editor::Kind, String)>,
    /// The pause that was last on the card, and what the footer has said of its fate.
    following: Option<(String, String)>,
    newest_pause: Option<Time>,

    drawn: Drawn,
    outbox: Vec<Outgoing>,
}

impl Console {
    fn new(options: Options) -> Self {
        let query = Query {
            agent: Anchor {
                id: options.agent.clone(),
                index: 0,
            },
            ..Query::default()
        };
        Self {
            options,
            query,
            ..Self::default()
        }
    }

    fn agent(&self) -> Option<&AgentEntry> {
        self.view.detail.as_ref().map(|detail| &detail.agent)
    }

    fn pause(&self) -> Option<&PauseEntry> {
        self.view.card.as_ref().map(|card| &card.pause)
    }

    fn is_zoomed_on(&self, pane: Pane) -> bool {
        self.zoomed && self.focus == pane
    }
}
