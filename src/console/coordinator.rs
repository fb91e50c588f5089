//! Routes keys, replies and time to the parts that own the console's state.

use std::time::Instant;

use crossterm::event::{Event as TerminalEvent, KeyEvent, KeyEventKind, MouseEvent};
use ratatui::buffer::Buffer;

use super::action::{Action, GuardedAction};
use super::channel::{ConsoleEffect, Incoming, Standing};
use super::commander::Commander;
use super::composer::{Accepted, Composer};
use super::drafts::Drafts;
use super::draw::{self, ConsoleScene};
use super::drawn::Drawn;
use super::editor::{EditorPurpose, Written};
use super::focus::Focus;
use super::guard::{Guard, Pace};
use super::intent::{self, KeyIntent};
use super::key_refusal::KeyRefusal;
use super::keys::{BoundKey, Keystroke};
use super::messages::Messages;
use super::navigator::Navigator;
use super::options::Options;
use super::overlays::{Confirmation, OverlayOutcome, Overlays};
use super::selection::Selection;
use super::stderr_tail::StderrTail;
use super::upstream::Upstream;
use super::{clipboard, step};
use crate::api::{Reply, Request, Tone, View};
use crate::model::{AgentName, Verb};

/// The console, with no I/O and no clock: it is told the time, and its effects are taken from it.
pub struct Console {
    options: Options,
    screen_height: u16,

    upstream: Upstream,
    selection: Selection,
    focus: Focus,
    stderr: StderrTail,
    guard: Guard,
    drafts: Drafts,
    overlays: Overlays,
    messages: Messages,

    drawn: Drawn,
    effects: Vec<ConsoleEffect>,
}

impl Console {
    pub fn new(options: Options, screen_height: u16) -> Self {
        Self {
            upstream: Upstream::new(),
            selection: Selection::new(options.agent.clone()),
            focus: Focus::new(),
            stderr: StderrTail::new(),
            guard: Guard::default(),
            drafts: Drafts::default(),
            overlays: Overlays::default(),
            messages: Messages::default(),
            drawn: Drawn::default(),
            effects: Vec::new(),
            options,
            screen_height,
        }
    }

    /// Reacts to something that has come in, after whatever fell due before it.
    pub fn update(&mut self, incoming: Incoming, now: Instant) {
        self.tick(now);

        match incoming {
            Incoming::Terminal(event) => self.on_terminal_event(event, now),
            Incoming::Reply(reply) => self.on_reply(reply, now),
            Incoming::Standing(standing) => self.on_standing(standing),
            Incoming::Suspend => self.effects.push(ConsoleEffect::Suspend),
            Incoming::Resume => {}
            Incoming::Quit => self.effects.push(ConsoleEffect::Quit),
        }

        self.send_queries();
    }

    /// Does what has fallen due.
    pub fn tick(&mut self, now: Instant) {
        self.messages.expire(now);

        if let Some(intent) = self.guard.take_due(now) {
            self.commander().carry_out(intent, now);
        }

        self.send_queries();
    }

    /// Returns when something next falls due.
    pub fn deadline(&self) -> Option<Instant> {
        let deadlines = [self.guard.deadline(), self.messages.deadline()];

        deadlines.into_iter().flatten().min()
    }

    /// Returns what is to be done, oldest first, and forgets it.
    pub fn take_effects(&mut self) -> Vec<ConsoleEffect> {
        std::mem::take(&mut self.effects)
    }

    pub fn has_something_to_show(&self) -> bool {
        self.upstream.has_something_to_show()
    }

    /// Lends out everything that a frame shows.
    pub fn scene(&self) -> ConsoleScene<'_> {
        ConsoleScene {
            options: &self.options,
            view: self.upstream.view(),
            standing: self.upstream.standing(),
            may_act: self.may_act(),
            selection: &self.selection,
            focus: &self.focus,
            stderr: &self.stderr,
            drafts: &self.drafts,
            overlay: self.overlays.current(),
            toast: self.messages.toast(),
        }
    }

    /// Draws a frame, and records what the operator can see in it.
    pub fn draw(&mut self, buffer: &mut Buffer, now: Instant) {
        self.drawn = draw::screen(&self.scene(), buffer);

        self.focus.scroll_as_drawn(&self.drawn);
        self.guard.record_card(self.drawn.card.as_ref(), now);
    }

    // What comes from the supervisor, and what is asked of it.

    fn on_standing(&mut self, standing: Standing) {
        self.upstream.set_standing(standing);
        self.selection.forget_sent();
        self.stderr.forget_sent();
    }

    fn on_reply(&mut self, reply: Reply, now: Instant) {
        match reply {
            Reply::View(view) => self.on_view(*view, now),
            Reply::Tail(tail) => self.stderr.receive(tail),
            Reply::Done(text) => self.messages.report_done(&text, now),
            Reply::Refused(problem) | Reply::BadConfig(problem) => {
                self.messages.report_problem(&problem, now);
            }

            // These answer requests that a console does not make.
            Reply::Hello { .. }
            | Reply::Started { .. }
            | Reply::Notice(_)
            | Reply::Printed(_)
            | Reply::Finished { .. }
            | Reply::Closed { .. }
            | Reply::Emitted { .. }
            | Reply::HasWarning(_)
            | Reply::InTurn
            | Reply::Terminal(_)
            | Reply::Snapshot(_)
            | Reply::Report(_) => {}
        }
    }

    fn on_view(&mut self, view: View, now: Instant) {
        if let Some(pause) = self.upstream.receive(view) {
            let news = format!("{} is waiting: {}", pause.agent, pause.headline);
            self.effects.push(ConsoleEffect::Alert(news));
        }

        let view = self.upstream.view();
        self.drafts.drop_closed(view);

        if self.selection.is_answered_by(view) {
            self.selection.hold_agent(view);
            self.selection.hold_finding(view);
            self.messages.follow_card_if_closed(view);

            // A pause stays on the card, even once it has closed, while something is being written for it.
            if !self.overlays.is_editing_for_pause() {
                self.selection.hold_pause(view);
            }
        }

        self.messages.report_fate(view, now);
    }

    /// Asks for the view and the stderr, where what is wanted has changed.
    fn send_queries(&mut self) {
        if *self.upstream.standing() == Standing::Connecting {
            return;
        }

        let height = self.screen_height;
        if let Some(query) = self.selection.next_query(self.focus.size(), height) {
            self.request(Request::FollowView(query));
        }

        let view = self.upstream.view();
        let agent = intent::addressed_agent(view, &self.focus)
            .or_else(|| self.selection.agent_name().map(AgentName::from));

        if let Some(agent) = agent
            && let Some(query) = self.stderr.next_query(agent, &self.focus, view, height)
        {
            self.request(Request::FollowTail(query));
        }
    }

    fn request(&mut self, request: Request) {
        self.effects.push(ConsoleEffect::Request(request));
    }

    // Keys, pastes and the mouse.

    fn on_terminal_event(&mut self, event: TerminalEvent, now: Instant) {
        match event {
            TerminalEvent::Key(key) if key.kind == KeyEventKind::Press => self.on_key(key, now),
            TerminalEvent::Paste(text) => self.on_paste(&text, now),
            TerminalEvent::Mouse(mouse) => self.on_mouse(mouse),
            TerminalEvent::Resize(_, height) => self.screen_height = height,
            TerminalEvent::Key(_) | TerminalEvent::FocusGained | TerminalEvent::FocusLost => {}
        }
    }

    /// Shows a key to the guard, and then gives it to the open overlay or else to the panes.
    fn on_key(&mut self, event: KeyEvent, now: Instant) {
        let key = self.look_up(event);
        let pace = self.guard.pace(now);

        let called_off = self.guard.record_key(&key, self.overlays.key_target(), now);
        if called_off.is_some() {
            self.messages.refuse(KeyRefusal::NotAlone, now);
        } else if key.bound.is_some() && pace == Pace::Quiet {
            self.messages.clear();
        }

        if key.action() == Some(Action::Suspend) {
            // This works everywhere and at any pace, and leaves an overlay open.
            self.effects.push(ConsoleEffect::Suspend);
        } else if let Some(outcome) = self.overlays.on_key(&key, pace) {
            self.on_overlay_outcome(outcome, now);
        } else if let Err(refusal) = self.on_command_key(&key, pace, now) {
            self.messages.refuse(refusal, now);
        }
    }

    /// Finds what a key is bound to. Outside a replay, the keys of a replay are bound to nothing.
    fn look_up(&self, event: KeyEvent) -> Keystroke {
        let is_replay = self.upstream.view().replay.is_some();
        let works_here = |bound: &BoundKey| is_replay || !matches!(bound.action, Action::Replay(_));

        Keystroke {
            event,
            bound: self.options.keys.lookup(&event).filter(works_here),
        }
    }

    fn on_command_key(
        &mut self,
        key: &Keystroke,
        pace: Pace,
        now: Instant,
    ) -> Result<(), KeyRefusal> {
        let Some(bound) = key.bound else {
            return Ok(());
        };
        pace.admit(key)?;

        match bound.action {
            Action::Guarded(action) => self.press_guarded(action, now)?,
            Action::Replay(seek) => self.request(Request::Seek(seek)),

            Action::Note => self.composer().open_note_editor()?,
            Action::Edit => self.composer().open_input_editor()?,
            Action::Instruct => self.composer().open_instruction_editor()?,
            Action::Filter => self.open_filter_editor(),

            Action::Choose => self.choose_option(now),
            Action::PreviousPause => self.navigator().move_pause(-1),
            Action::NextPause => self.navigator().move_pause(1),
            Action::Left => self.move_sideways(-1, now),
            Action::Right => self.move_sideways(1, now),
            Action::Up => self.navigator().move_in_pane(-1),
            Action::Down => self.navigator().move_in_pane(1),
            Action::Top => self.navigator().move_in_pane(step::TO_START),
            Action::Bottom => self.navigator().move_in_pane(step::TO_END),
            Action::PageUp => self.navigator().move_by_pages(-1),
            Action::PageDown => self.navigator().move_by_pages(1),

            Action::NextPane => self.focus.cycle(1),
            Action::PreviousPane => self.focus.cycle(-1),
            Action::Pane => self.navigator().switch_pane(bound.place),
            Action::Zoom if self.focus.is_zoomed() => self.navigator().go_back(),
            Action::Zoom | Action::Open => self.focus.zoom_on(self.focus.pane()),
            Action::Back => self.navigator().go_back(),

            Action::Sort => self.sort_findings(now),
            Action::Wrap => self.stderr.toggle_wrapping(),
            Action::Copy => self.copy_selected(now),
            Action::Help => self.open_help(),
            Action::Suspend => self.effects.push(ConsoleEffect::Suspend),
            Action::Quit => self.effects.push(ConsoleEffect::Quit),
        }

        Ok(())
    }

    fn on_paste(&mut self, text: &str, now: Instant) {
        self.guard.record_paste(now);

        if self.overlays.editor().is_some() {
            self.overlays.paste(text);
            self.apply_typed_filter();
        } else {
            self.messages.refuse(KeyRefusal::Pasted, now);
        }
    }

    fn on_mouse(&mut self, mouse: MouseEvent) {
        if self.overlays.current().is_some() {
            return;
        }

        self.navigator().on_mouse(mouse);
    }

    /// Tells why a move did nothing. It is no fault of the operator's, so the tone is plain.
    fn explain_if_unmoved(&mut self, moved: Result<(), KeyRefusal>, now: Instant) {
        if let Err(refusal) = moved {
            self.messages.say(Tone::Plain, refusal, now);
        }
    }

    fn choose_option(&mut self, now: Instant) {
        let moved = self.navigator().choose_option();

        self.explain_if_unmoved(moved, now);
    }

    fn move_sideways(&mut self, by: isize, now: Instant) {
        let moved = self.navigator().move_sideways(by);

        self.explain_if_unmoved(moved, now);
    }

    fn sort_findings(&mut self, now: Instant) {
        let order = self.selection.sort_findings();

        let text = format!("Findings are sorted by {order}.");
        self.messages.say(Tone::Plain, text, now);
    }

    fn copy_selected(&mut self, now: Instant) {
        let view = self.upstream.view();
        let Some(copied) = clipboard::selected_text(view, &self.focus, &self.stderr) else {
            return;
        };

        self.effects.push(ConsoleEffect::Copy(copied));

        let text = "Copied, if the terminal allows it.";
        self.messages.say(Tone::Plain, text, now);
    }

    fn may_act(&self) -> Result<(), KeyRefusal> {
        self.upstream.may_act(&self.options)
    }

    /// Aims a guarded key, and leaves it with the guard until the quiet after it has passed.
    fn press_guarded(&mut self, action: GuardedAction, now: Instant) -> Result<(), KeyRefusal> {
        self.may_act()?;

        let intent = KeyIntent::aim(action, self.upstream.view(), &self.focus, &self.drawn)?;

        self.guard.hold_back(intent, now)
    }

    // Overlays.

    fn open_help(&mut self) {
        self.overlays.open_help();
        self.focus.reset_scroll();
    }

    fn open_filter_editor(&mut self) {
        let filter = self.navigator().filter().to_owned();

        self.overlays.open_editor(EditorPurpose::Filter, filter);
    }

    fn on_overlay_outcome(&mut self, outcome: OverlayOutcome, now: Instant) {
        match outcome {
            OverlayOutcome::Edited => self.apply_typed_filter(),
            OverlayOutcome::Submitted(written) => self.submit(written, now),
            OverlayOutcome::Scrolled(rows) => self.focus.scroll_by(rows),
            OverlayOutcome::Confirmed(Confirmation { agent, step }) => {
                self.commander().operate_agent(agent, step.verb());
            }
            OverlayOutcome::Dismissed => self.focus.reset_scroll(),
            OverlayOutcome::Quit => self.effects.push(ConsoleEffect::Quit),
        }
    }

    /// Puts an editor's text to its use and closes the editor, or shows why it must stay open.
    fn submit(&mut self, written: Written, now: Instant) {
        match self.composer().accept_written(written, now) {
            Ok(Accepted::Done) => {}
            Ok(Accepted::FilterDropped) => self.navigator().set_filter(String::new()),
            Ok(Accepted::Instruction { agent, text }) => {
                self.commander().operate_agent(agent, Verb::Say(text));
            }
            Err(error) => return self.overlays.show_editor_error(error),
        }

        self.overlays.close();
    }

    /// Makes a filter take effect as it is typed.
    fn apply_typed_filter(&mut self) {
        if let Some(filter) = self.overlays.typed_filter() {
            self.navigator().set_filter(filter);
        }
    }

    // Lending the parts.

    fn navigator(&mut self) -> Navigator<'_> {
        Navigator {
            view: self.upstream.view(),
            drawn: &self.drawn,
            screen_height: self.screen_height,
            focus: &mut self.focus,
            selection: &mut self.selection,
            stderr: &mut self.stderr,
            drafts: &mut self.drafts,
        }
    }

    fn commander(&mut self) -> Commander<'_> {
        Commander {
            options: &self.options,
            upstream: &self.upstream,
            drawn: &self.drawn,
            focus: &mut self.focus,
            drafts: &mut self.drafts,
            overlays: &mut self.overlays,
            messages: &mut self.messages,
            effects: &mut self.effects,
        }
    }

    fn composer(&mut self) -> Composer<'_> {
        Composer {
            view: self.upstream.view(),
            drawn: &self.drawn,
            focus: &self.focus,
            may_act: self.may_act(),
            selection: &mut self.selection,
            drafts: &mut self.drafts,
            overlays: &mut self.overlays,
            messages: &mut self.messages,
            effects: &mut self.effects,
        }
    }
}
