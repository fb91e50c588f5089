//! Routes keys, replies and time to the parts that own the console's state.

use std::time::Instant;

use crossterm::event::{
    Event as TerminalEvent, KeyCode, KeyEvent, KeyEventKind, MouseEvent, MouseEventKind,
};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::channel::{ConsoleEffect, Incoming, Standing};
use super::commander::Commander;
use super::composer::{Composer, WrittenReply};
use super::errand::Errand;
use super::focus::Focus;
use super::guard::{Guard, KeyTarget, Pace};
use super::intent::KeyIntent;
use super::key_command::{GuardedCommand, KeyCommand};
use super::key_refusal::KeyRefusal;
use super::keys::{BoundKey, Keystroke};
use super::messages::Messages;
use super::navigator::Navigator;
use super::options::Options;
use super::overlays::{OverlayOutcome, Overlays, RuleList};
use super::panes::{Panes, Queries};
use super::scene::Scene;
use super::screen::{self, PlacedPane};
use super::selected;
use super::upstream::Upstream;
use crate::api::{Reply, Request, Tone, View};
use crate::model::{AgentName, Verb};
use crate::text;

/// A pane of the dashboard has under half of the screen's rows. These are asked for besides.
const SPARE_ROWS: u16 = 2;
const LONGEST_PASTE: usize = 1 << 20;

/// The console, with no I/O and no clock: it is told the time, and its effects are taken from it.
pub struct Console {
    scene: Scene,
    panes: Panes,
    overlays: Overlays,
    guard: Guard,
    messages: Messages,

    /// Where the last frame put each pane.
    placed: Vec<PlacedPane>,
    effects: Vec<ConsoleEffect>,
}

impl Console {
    pub fn new(options: Options, screen_height: u16) -> Self {
        let mut panes = Panes::default();
        if let Some(agent) = &options.agent {
            panes.agents.select(agent);
        }

        let mut overlays = Overlays::default();
        if !options.new_rules.is_empty() {
            overlays.open_rules(RuleList::of_new(options.new_rules.clone()));
        }

        Self {
            scene: Scene {
                options,
                upstream: Upstream::new(),
                focus: Focus::new(),
                screen_height,
            },
            panes,
            overlays,
            guard: Guard::default(),
            messages: Messages::default(),
            placed: Vec::new(),
            effects: Vec::new(),
        }
    }

    /// Reacts to something that has come in, after whatever fell due before it.
    pub fn update(&mut self, incoming: Incoming, now: Instant) {
        self.tick(now);

        match incoming {
            Incoming::Terminal(event) => self.on_terminal_event(event, now),
            Incoming::Reply(reply) => self.on_reply(reply, now),
            Incoming::Standing(standing) => self.scene.upstream.set_standing(standing),
            Incoming::Errand(result) => self.commander().finish_errand(result, now),
            Incoming::Suspend => self.effects.push(ConsoleEffect::Suspend),
            Incoming::Resume => {}
            Incoming::Interrupt | Incoming::Quit => self.effects.push(ConsoleEffect::Quit),
        }

        self.send_queries();
    }

    /// Does what has fallen due.
    pub fn tick(&mut self, now: Instant) {
        self.messages.expire(now);

        if let Some(intent) = self.guard.take_due(now) {
            let checked = self.guard.check_read(&intent, now);

            if let Err(refusal) = checked.and_then(|()| self.commander().carry_out(intent, now)) {
                self.messages.refuse(refusal, now);
            }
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

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    #[cfg(test)]
    pub fn messages(&self) -> &Messages {
        &self.messages
    }

    #[cfg(test)]
    pub fn has_overlay(&self) -> bool {
        self.overlays.is_open()
    }

    /// Draws a frame, and records what the operator can see in it.
    pub fn draw(&mut self, buffer: &mut Buffer, now: Instant) {
        let toast = self.messages.toast();

        self.placed = screen::draw(
            &self.scene,
            &mut self.panes,
            &mut self.overlays,
            toast,
            buffer,
        );
        self.guard.record_card(self.panes.pause.shown(), now);
    }

    /// Records that another program has the terminal, so that nothing of ours is on screen.
    pub fn leave_screen(&mut self, now: Instant) {
        self.panes.pause.hide();
        self.guard.record_card(None, now);
    }

    // What comes from the supervisor, and what is asked of it.

    fn on_reply(&mut self, reply: Reply, now: Instant) {
        match reply {
            Reply::View(view) => self.on_view(*view, now),
            Reply::Tail(tail) => self.scene.upstream.receive_tail(tail),
            Reply::Done(text) => {
                self.overlays.settle_reply();
                self.messages.report_done(&text, now);
            }
            Reply::Refused(problem) | Reply::BadConfig(problem) => {
                self.overlays.keep_refused_reply();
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
            | Reply::Discovering(_)
            | Reply::ListedSessions(_)
            | Reply::Rules(_)
            | Reply::InTurn
            | Reply::Terminal(_)
            | Reply::Snapshot(_)
            | Reply::Report(_) => {}
        }
    }

    fn on_view(&mut self, view: View, now: Instant) {
        let name_in = |view: &View| selected::agent(view).map(|agent| agent.name.clone());
        if name_in(&view) != name_in(self.scene.view()) {
            self.panes.for_each(|pane| pane.change_agent());
        }

        if let Some(news) = self.scene.upstream.receive_view(view) {
            self.effects.push(ConsoleEffect::Alert(news));
        }

        let view = self.scene.view();
        if self.scene.upstream.is_view_current() {
            self.panes.for_each(|pane| pane.follow(view));
            self.messages.follow_card_if_closed(view);
        }

        self.messages.report_fate(view, now);
    }

    /// Asks for the view and the stderr, where what is wanted has changed.
    fn send_queries(&mut self) {
        if *self.scene.upstream.standing() == Standing::Connecting {
            return;
        }

        let height = self.scene.screen_height;
        let is_zoomed = self.scene.focus.is_zoomed();

        let mut wanted = Queries::default();
        wanted.view.reach = if is_zoomed {
            height
        } else {
            height / 2 + SPARE_ROWS
        }
        .into();
        wanted.view.deep = is_zoomed || self.overlays.shows_runs();
        wanted.tail.lines = height.into();
        self.panes
            .for_each(|pane| pane.ask(&mut wanted, &self.scene));

        if let Some(query) = self.scene.upstream.ask_for_view(wanted.view) {
            self.request(Request::FollowView(query));
        }

        let shown = selected::agent(self.scene.view()).map(|agent| agent.name.clone());
        let Some(agent) = shown.or_else(|| self.panes.agents.wanted().map(AgentName::from)) else {
            return;
        };
        wanted.tail.agent = agent;

        if let Some(query) = self.scene.upstream.ask_for_tail(wanted.tail) {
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
            TerminalEvent::Resize(_, height) => self.scene.screen_height = height,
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
        } else if pace == Pace::Quiet {
            self.messages.clear();
        }

        let obeyed = if key.command() == Some(KeyCommand::Suspend) {
            // This works everywhere and at any pace, and leaves an overlay open.
            self.effects.push(ConsoleEffect::Suspend);
            Ok(())
        } else if let Some(outcome) = self.overlays.on_key(&key, pace, self.scene.view()) {
            self.on_overlay_outcome(outcome, now)
        } else if let Some(bound) = key.bound {
            pace.admit(&key).and_then(|()| self.obey(bound, now))
        } else {
            Err(self.why_unbound(&key, pace))
        };

        if let Err(refusal) = obeyed {
            self.messages.refuse(refusal, now);
        }
    }

    /// Finds what a key is bound to. Outside a replay, the keys of a replay are bound to nothing.
    fn look_up(&self, event: KeyEvent) -> Keystroke {
        let is_replay = self.scene.view().replay.is_some();
        let works_here =
            |bound: &BoundKey| is_replay || !matches!(bound.command, KeyCommand::Replay(_));

        Keystroke {
            event,
            bound: self.scene.keys().lookup(&event).filter(works_here),
        }
    }

    fn why_unbound(&self, key: &Keystroke, pace: Pace) -> KeyRefusal {
        let keys = self.scene.keys();

        match key.event.code {
            KeyCode::Char(letter) if letter.is_alphabetic() && !letter.is_ascii() => {
                KeyRefusal::OtherLayout(letter)
            }
            _ if pace != Pace::Quiet => KeyRefusal::Typing,
            _ if keys.lookup(&key.event).is_some() => KeyRefusal::OnlyInReplay(key.name()),
            _ => KeyRefusal::NoCommand {
                key: key.name(),
                help: keys.name(KeyCommand::Help),
            },
        }
    }

    /// Does what a key, or a command from the list, asks.
    fn obey(&mut self, bound: BoundKey, now: Instant) -> Result<(), KeyRefusal> {
        match bound.command {
            KeyCommand::Guarded(command) => self.press_guarded(command, now)?,
            KeyCommand::Replay(seek) => self.request(Request::Seek(seek)),

            KeyCommand::Note => self.composer().open_note_editor()?,
            KeyCommand::Edit => self.composer().open_input_editor()?,
            KeyCommand::Instruct => self.composer().open_reply_editor()?,
            KeyCommand::Filter => self.composer().open_filter_editor(),
            KeyCommand::Commands => self.overlays.open_commands(self.scene.view()),
            KeyCommand::Help => self.overlays.open_help(),
            KeyCommand::NewAgent => {
                self.scene.may_act()?;
                self.overlays.open_form();
            }

            KeyCommand::Copy => self.copy_selected(now)?,
            KeyCommand::Suspend => self.effects.push(ConsoleEffect::Suspend),
            KeyCommand::Quit => self.effects.push(ConsoleEffect::Quit),

            KeyCommand::NextPane => self.navigator().cycle_panes(1)?,
            KeyCommand::PreviousPane => self.navigator().cycle_panes(-1)?,
            KeyCommand::Pane => self.navigator().switch_pane(bound.place)?,
            KeyCommand::Zoom => self.navigator().toggle_zoom()?,
            KeyCommand::Back => self.navigator().go_back()?,

            KeyCommand::Open
            | KeyCommand::Choose
            | KeyCommand::PreviousPause
            | KeyCommand::NextPause
            | KeyCommand::Sort
            | KeyCommand::Wrap
            | KeyCommand::Left
            | KeyCommand::Right
            | KeyCommand::Up
            | KeyCommand::Down
            | KeyCommand::Top
            | KeyCommand::Bottom
            | KeyCommand::PageUp
            | KeyCommand::PageDown => {
                if let Some(text) = self.navigator().offer_to_panes(bound.command)? {
                    self.messages.say(Tone::Plain, text, now);
                }
            }
        }

        Ok(())
    }

    /// Aims a guarded key, and leaves it with the guard until the quiet after it has passed.
    fn press_guarded(&mut self, command: GuardedCommand, now: Instant) -> Result<(), KeyRefusal> {
        if !command.only_looks() {
            self.scene.may_act()?;
        }

        let intent = KeyIntent::aim(command, &self.scene, &self.panes)?;
        if matches!(intent, KeyIntent::Answer { .. }) {
            self.panes.agents.check_unmoved()?;
        }

        self.guard.hold_back(intent, now)
    }

    /// Copies what is selected in the focused pane, with its hidden characters spelt out.
    fn copy_selected(&mut self, now: Instant) -> Result<(), KeyRefusal> {
        let copied = self.panes.get(self.scene.focus.pane()).copy(&self.scene);
        let copied = copied
            .filter(|text| !text.is_empty())
            .ok_or(KeyRefusal::NothingToCopy)?;

        self.effects
            .push(ConsoleEffect::Copy(text::visible(&copied)));
        self.messages
            .say(Tone::Plain, "Copied, if the terminal allows it.", now);

        Ok(())
    }

    fn on_overlay_outcome(
        &mut self,
        outcome: OverlayOutcome,
        now: Instant,
    ) -> Result<(), KeyRefusal> {
        match outcome {
            OverlayOutcome::Taken => self.composer().apply_typed_filter(),
            OverlayOutcome::Refused(refusal) | OverlayOutcome::Declined(refusal) => {
                return Err(refusal);
            }
            OverlayOutcome::Asks(errand) => self.effects.push(ConsoleEffect::Errand(errand)),
            OverlayOutcome::ChangesRules(errand) => {
                self.scene.may_act()?;

                if matches!(errand, Errand::AddRules(_)) {
                    self.overlays.close();
                }
                self.effects.push(ConsoleEffect::Errand(errand));
            }
            OverlayOutcome::Submitted(written) => {
                if let Some(WrittenReply { agent, text }) = self.composer().submit(written, now) {
                    self.overlays.record_sent_reply(agent.clone(), text.clone());
                    self.commander().operate_agent(agent, Verb::Say(text));
                }
            }
            OverlayOutcome::Confirmed(confirmation) => self.commander().take_step(confirmation),
            OverlayOutcome::Chosen(bound) => return self.obey(bound, now),
            OverlayOutcome::Dismissed => {}
            OverlayOutcome::Quit => self.effects.push(ConsoleEffect::Quit),
        }

        Ok(())
    }

    fn on_paste(&mut self, text: &str, now: Instant) {
        self.guard.record_paste(now);

        if self.overlays.key_target() != KeyTarget::Editor {
            self.messages.refuse(KeyRefusal::Pasted, now);
        } else if text.len() > LONGEST_PASTE {
            self.messages.refuse(KeyRefusal::LongPaste, now);
        } else {
            self.overlays.paste(text);
            self.composer().apply_typed_filter();
        }
    }

    /// Scrolls the pane under the mouse, or selects the row that was clicked.
    fn on_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let under = self
            .placed
            .iter()
            .find(|placed| placed.area.contains(position));

        let Some(&under) = under else {
            return;
        };
        if self.overlays.is_open() {
            return;
        }

        match mouse.kind {
            MouseEventKind::ScrollUp => self.navigator().turn_wheel(under.pane, KeyCommand::Up),
            MouseEventKind::ScrollDown => self.navigator().turn_wheel(under.pane, KeyCommand::Down),
            MouseEventKind::Down(_) => self.navigator().click(under, mouse.row),
            _ => {}
        }
    }

    // Lending the parts.

    fn navigator(&mut self) -> Navigator<'_> {
        Navigator {
            scene: &mut self.scene,
            panes: &mut self.panes,
        }
    }

    fn commander(&mut self) -> Commander<'_> {
        Commander {
            scene: &mut self.scene,
            panes: &mut self.panes,
            overlays: &mut self.overlays,
            messages: &mut self.messages,
            effects: &mut self.effects,
        }
    }

    fn composer(&mut self) -> Composer<'_> {
        Composer {
            scene: &self.scene,
            panes: &mut self.panes,
            overlays: &mut self.overlays,
            messages: &mut self.messages,
            effects: &mut self.effects,
        }
    }
}
