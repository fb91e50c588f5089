//! What takes the keyboard from the panes: the help, the commands, an editor, a question, a form, a diff or rules.

mod agent_form;
mod confirmation;
mod diff_viewer;
mod editor;
mod help;
mod outcome;
mod palette;
mod rule_list;
mod rule_proposal;
mod text_field;
mod yes_or_no;

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::agent_form::AgentForm;
pub use self::confirmation::{Confirmation, DrasticStep};
use self::diff_viewer::DiffViewer;
use self::editor::Editor;
pub use self::editor::{EditorError, EditorPurpose, Written, editable_json};
pub use self::outcome::OverlayOutcome;
use self::palette::Palette;
pub use self::rule_list::RuleList;
use self::rule_proposal::RuleProposal;
pub use self::text_field::ClosingKey;
use self::yes_or_no::YesOrNo;
use super::errand::{DiffSubject, ShownDiff, StartProblem};
use super::guard::{KeyTarget, Pace};
use super::key_command::KeyCommand;
use super::keys::Keystroke;
use super::scene::Scene;
use super::widgets::scroll::Scroll;
use crate::api::{RuleEntry, TriedRules, View};
use crate::model::{AgentName, Problem};

enum Overlay {
    Help(Scroll),
    Commands(Box<Palette>),
    Editor(Box<Editor>),
    Question(Confirmation),
    NewAgent,
    Diff(DiffViewer),
    Proposal(RuleProposal),
    Rules(RuleList),
}

/// The open overlay, of which there is at most one, and what was typed into earlier ones and not used.
#[derive(Default)]
pub struct Overlays {
    open: Option<Overlay>,
    /// The next note that would open empty opens with this.
    kept_note: Option<String>,
    kept_replies: BTreeMap<AgentName, String>,
    /// The reply that the supervisor has yet to take or refuse.
    sent_reply: Option<(AgentName, String)>,
    form: Box<AgentForm>,
}

impl Overlays {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Whether it hides the panes. Above an editor they stay in view, and a card counts as read.
    pub fn covers_panes(&self) -> bool {
        self.is_open() && self.editor().is_none()
    }

    pub fn is_in_footer(&self) -> bool {
        self.typed_filter().is_some()
    }

    /// Whether it needs the agent's runs.
    pub fn shows_runs(&self) -> bool {
        matches!(self.open, Some(Overlay::Diff(_)))
    }

    pub fn key_target(&self) -> KeyTarget {
        match &self.open {
            None => KeyTarget::Panes,
            Some(Overlay::Editor(_) | Overlay::Commands(_) | Overlay::NewAgent) => {
                KeyTarget::Editor
            }
            Some(
                Overlay::Help(_)
                | Overlay::Question(_)
                | Overlay::Diff(_)
                | Overlay::Proposal(_)
                | Overlay::Rules(_),
            ) => KeyTarget::Dialog,
        }
    }

    /// Returns the filter as far as it has been typed, if its editor is open.
    pub fn typed_filter(&self) -> Option<String> {
        let editor = self
            .editor()
            .filter(|editor| *editor.purpose() == EditorPurpose::Filter)?;

        Some(editor.text())
    }

    fn editor(&self) -> Option<&Editor> {
        if let Some(Overlay::Editor(editor)) = &self.open {
            Some(editor)
        } else {
            None
        }
    }

    // Opening and closing.

    pub fn open_help(&mut self) {
        self.open = Some(Overlay::Help(Scroll::default()));
    }

    pub fn open_commands(&mut self, view: &View) {
        self.open = Some(Overlay::Commands(Box::new(Palette::new(view))));
    }

    pub fn open_form(&mut self) {
        self.open = Some(Overlay::NewAgent);
    }

    pub fn open_diff(&mut self, subject: DiffSubject) {
        self.open = Some(Overlay::Diff(DiffViewer::new(subject)));
    }

    pub fn open_proposal(&mut self, pause: String) {
        self.open = Some(Overlay::Proposal(RuleProposal::new(pause)));
    }

    pub fn open_rules(&mut self, list: RuleList) {
        self.open = Some(Overlay::Rules(list));
    }

    pub fn ask(&mut self, confirmation: Confirmation) {
        self.open = Some(Overlay::Question(confirmation));
    }

    /// Opens an editor on `text`, or on what was kept for it if `text` is empty.
    pub fn open_editor(&mut self, purpose: EditorPurpose, mut text: String) {
        if text.is_empty() {
            text = self.take_kept(&purpose).unwrap_or_default();
        }

        self.open = Some(Overlay::Editor(Box::new(Editor::new(purpose, &text))));
    }

    fn take_kept(&mut self, purpose: &EditorPurpose) -> Option<String> {
        match purpose {
            EditorPurpose::Note { .. } => self.kept_note.take(),
            EditorPurpose::Reply { agent } => self.kept_replies.remove(agent),
            EditorPurpose::Command { .. } | EditorPurpose::Input { .. } | EditorPurpose::Filter => {
                None
            }
        }
    }

    pub fn keep_note(&mut self, text: String) {
        self.kept_note = Some(text);
    }

    pub fn keep_reply(&mut self, agent: AgentName, text: String) {
        self.kept_replies.insert(agent, text);
    }

    pub fn record_sent_reply(&mut self, agent: AgentName, text: String) {
        self.sent_reply = Some((agent, text));
    }

    pub fn settle_reply(&mut self) {
        self.sent_reply = None;
    }

    /// Keeps the reply that was last sent for the next editor, since it did not reach its agent.
    pub fn keep_refused_reply(&mut self) {
        self.kept_replies.extend(self.sent_reply.take());
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    // What comes back.

    /// Has the open editor say why it stays open.
    pub fn show_editor_error(&mut self, error: EditorError) {
        if let Some(Overlay::Editor(editor)) = &mut self.open {
            editor.show_error(error);
        }
    }

    pub fn receive_diff(&mut self, subject: &DiffSubject, diff: Result<ShownDiff, Problem>) {
        if let Some(Overlay::Diff(viewer)) = &mut self.open {
            viewer.receive(subject, diff);
        }
    }

    pub fn receive_proposal(&mut self, pause: &str, sets: Result<Vec<TriedRules>, Problem>) {
        if let Some(Overlay::Proposal(proposal)) = &mut self.open {
            proposal.receive(pause, sets);
        }
    }

    pub fn receive_rules(&mut self, rules: Result<Vec<RuleEntry>, Problem>) {
        if let Some(Overlay::Rules(list)) = &mut self.open {
            list.receive(rules);
        }
    }

    /// Empties the form, whose agent has started, and closes it if it is open.
    pub fn finish_form(&mut self) {
        *self.form = AgentForm::default();
        self.open
            .take_if(|overlay| matches!(overlay, Overlay::NewAgent));
    }

    /// Has the form say why its agent was not started. Returns the problem if the form is not there to say it.
    pub fn refuse_form(&mut self, refusal: StartProblem) -> Option<Problem> {
        let problem = refusal.problem.clone();
        self.form.show_problem(refusal);

        if matches!(self.open, Some(Overlay::NewAgent)) {
            None
        } else {
            Some(problem)
        }
    }

    // Keys.

    /// Pastes into the open overlay, if it takes text.
    pub fn paste(&mut self, text: &str) {
        match &mut self.open {
            Some(Overlay::Editor(editor)) => editor.paste(text),
            Some(Overlay::Commands(palette)) => palette.paste(text),
            Some(Overlay::NewAgent) => self.form.paste(text),
            Some(
                Overlay::Help(_)
                | Overlay::Question(_)
                | Overlay::Diff(_)
                | Overlay::Proposal(_)
                | Overlay::Rules(_),
            )
            | None => {}
        }
    }

    /// Gives a key to the open overlay. Returns `None` if none is open, so that the key is for the panes.
    pub fn on_key(&mut self, key: &Keystroke, pace: Pace, view: &View) -> Option<OverlayOutcome> {
        // In a dialog `q` only closes it, and Ctrl-C leaves the console too.
        let leaves = key.command() == Some(KeyCommand::Quit) && !key.is_character();
        if leaves && self.key_target() == KeyTarget::Dialog {
            return Some(OverlayOutcome::Quit);
        }

        let outcome = match self.open.as_mut()? {
            Overlay::Editor(editor) => editor
                .on_key(key.event)
                .map_or(OverlayOutcome::Taken, OverlayOutcome::Submitted),
            Overlay::Commands(palette) => palette.on_key(key.event, pace),
            Overlay::NewAgent => self.form.on_key(key.event),
            Overlay::Diff(viewer) => viewer.on_key(key.command(), view),
            Overlay::Proposal(proposal) => proposal.on_key(key, pace),
            Overlay::Rules(list) => list.on_key(key, pace),
            Overlay::Help(scroll) => {
                let stepped = key.command().and_then(|command| scroll.on_key(command));

                stepped.map_or(OverlayOutcome::Dismissed, OverlayOutcome::from)
            }
            Overlay::Question(confirmation) => match YesOrNo::of(key, pace) {
                YesOrNo::Yes => OverlayOutcome::Confirmed(confirmation.clone()),
                YesOrNo::Doubtful(refusal) => OverlayOutcome::Declined(refusal),
                YesOrNo::No => OverlayOutcome::Dismissed,
            },
        };

        if outcome.closes_overlay() {
            self.close();
        }

        Some(outcome)
    }

    // Drawing.

    /// Returns the rows of `room` that it takes for itself, below the panes.
    pub fn docked_height(&self, room: Rect) -> u16 {
        self.editor().map_or(0, |editor| editor.height(room))
    }

    pub fn draw(
        &mut self,
        scene: &Scene,
        body: Rect,
        dock: Rect,
        footer: Rect,
        buffer: &mut Buffer,
    ) {
        match &mut self.open {
            None => {}
            Some(Overlay::Help(scroll)) => help::draw(scene, scroll, body, buffer),
            Some(Overlay::Commands(palette)) => palette.draw(scene.keys(), body, buffer),
            Some(Overlay::Editor(editor)) => editor.draw(scene.view(), dock, footer, buffer),
            Some(Overlay::Question(confirmation)) => confirmation.draw(body, buffer),
            Some(Overlay::NewAgent) => self.form.draw(&scene.options, body, buffer),
            Some(Overlay::Diff(viewer)) => viewer.draw(scene, body, footer, buffer),
            Some(Overlay::Proposal(proposal)) => proposal.draw(scene, body, buffer),
            Some(Overlay::Rules(list)) => list.draw(scene, body, buffer),
        }
    }
}
