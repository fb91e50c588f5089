//! Routes keys, replies and time to the parts that own the console's state.

use std::time::Instant;

use crossterm::event::{
    Event as TerminalEvent, KeyEvent, KeyEventKind, MouseEvent, MouseEventKind,
};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::action::{Action, GuardedAction};
use super::channel::{ConsoleEffect, Incoming, Standing};
use super::drafts::{Drafts, Pressed};
use super::draw::{self, ConsoleScene};
use super::drawn::{Drawn, DrawnPane};
use super::editor::{self, ClosingKey, EditorError, EditorPurpose, Written};
use super::focus::Focus;
use super::guard::{Guard, Pace};
use super::intent::{self, KeyIntent};
use super::key_refusal::KeyRefusal;
use super::keys::{BoundKey, Keystroke};
use super::messages::Messages;
use super::options::Options;
use super::overlays::{KeptText, OverlayOutcome, Overlays};
use super::pane::Pane;
use super::selection::{Selection, Stepped};
use super::stderr_tail::StderrTail;
use super::upstream::Upstream;
use super::{clipboard, selected, step};
use crate::api::{Reply, Request, Tone, View};
use crate::model::{AgentName, Decision, Operation, Verb};

/// A page is a third of the screen, which is about the height of a pane on the dashboard.
const PAGES_PER_SCREEN: u16 = 3;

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
            self.carry_out(intent, now);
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
            | Reply::Finished { .. }
            | Reply::Closed { .. }
            | Reply::Emitted { .. }
            | Reply::HasWarning(_)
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

            Action::Note => self.open_note_editor()?,
            Action::Edit => self.open_input_editor()?,
            Action::Instruct => self.open_instruction_editor()?,
            Action::Filter => self.open_filter_editor(),

            Action::Choose => self.move_option(1, now),
            Action::PreviousPause => self.move_pause(-1),
            Action::NextPause => self.move_pause(1),
            Action::Left => self.move_sideways(-1, now),
            Action::Right => self.move_sideways(1, now),
            Action::Up => self.move_in_pane(-1),
            Action::Down => self.move_in_pane(1),
            Action::Top => self.move_in_pane(step::TO_START),
            Action::Bottom => self.move_in_pane(step::TO_END),
            Action::PageUp => self.move_by_pages(-1),
            Action::PageDown => self.move_by_pages(1),

            Action::NextPane => self.focus.cycle(1),
            Action::PreviousPane => self.focus.cycle(-1),
            Action::Pane => self.switch_pane(bound.place),
            Action::Zoom if self.focus.is_zoomed() => self.go_back(),
            Action::Zoom | Action::Open => self.focus.zoom_on(self.focus.pane()),
            Action::Back => self.go_back(),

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
        let Some(under) = self.drawn.pane_at(Position::new(mouse.column, mouse.row)) else {
            return;
        };

        let by = match mouse.kind {
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::Down(_) => self.step_to_clicked_agent(under, mouse.row).unwrap_or(0),
            _ => return,
        };

        if !self.focus.is_on(under.pane) && !self.focus.is_zoomed() {
            self.focus.tile_on(under.pane, &self.drawn);
        }
        self.move_in_pane(by);
    }

    /// Returns the step from the selected agent to the one in this row of the screen, if the row is in the list.
    fn step_to_clicked_agent(&self, under: DrawnPane, screen_row: u16) -> Option<isize> {
        if under.pane != Pane::Agents {
            return None;
        }

        let below_border = under.area.y + 1;
        let row_in_list = screen_row.checked_sub(below_border)?;
        let clicked = self.drawn.first_agent + usize::from(row_in_list);

        Some(clicked.cast_signed() - self.selection.agent_place().cast_signed())
    }

    // Moving.

    fn switch_pane(&mut self, place: usize) {
        if let Some(pane) = Pane::ALL.get(place) {
            self.focus.switch_to(*pane, &self.drawn);
        }
    }

    /// Undoes one thing: the zoom, else the filters.
    fn go_back(&mut self) {
        if self.focus.is_zoomed() {
            self.focus.zoom_out();
        } else {
            self.selection.clear_filters();
            self.stderr.clear_search();
        }

        self.stderr.follow_latest();
        self.drafts.disarm();
    }

    /// Moves down the focused pane's list, or up it. Where no agent is selected, only pauses are left to move among.
    fn move_in_pane(&mut self, by: isize) {
        let view = self.upstream.view();
        let Some(detail) = &view.detail else {
            return self.move_pause(by);
        };

        match self.focus.pane() {
            Pane::Pause => return self.move_pause(by),
            Pane::Agents => self.selection.move_agent(by, view),
            Pane::Deltas => self.focus.move_cursor(by, detail.metrics.len()),
            Pane::Budgets => {
                // The one cursor chooses both a budget and the unit of the chart.
                let count = detail.budgets.len().max(detail.burn.len());
                self.focus.move_cursor(by, count);
            }
            Pane::Findings => {
                self.selection.move_finding(by, view);
                self.focus.reset_cursor();
            }
            Pane::Stderr => self.stderr.scroll_by(by),
            Pane::Activity => {
                // The feed's cursor counts back from its last row.
                let back = by.saturating_neg();
                self.focus.move_cursor(back, detail.activity.len());
            }
            Pane::Runs => self.focus.move_cursor(by, detail.runs.len()),
        }

        self.focus.reset_scroll();
    }

    fn move_by_pages(&mut self, pages: isize) {
        let page_rows = usize::from(self.screen_height / PAGES_PER_SCREEN).max(1);
        let rows = pages * page_rows.cast_signed();

        if self.focus.pages_through_text() {
            self.focus.scroll_by(rows);
        } else {
            self.move_in_pane(rows);
        }
    }

    fn move_pause(&mut self, by: isize) {
        if self.selection.move_pause(by, self.upstream.view()) == Stepped::Moved {
            self.focus.reset_scroll();
            self.drafts.disarm();
        }
    }

    /// Moves among a finding's attempts, an agent's runs or a pause's options. Negative is earlier.
    fn move_sideways(&mut self, by: isize, now: Instant) {
        let view = self.upstream.view();

        if self.focus.is_on(Pane::Findings) {
            // The dashboard's view has no runs, and the chosen attempt is kept for the next zoom.
            let count = selected::attempts(view).len().max(self.focus.cursor());
            self.focus.move_cursor(-by, count);
        } else if self.focus.is_on(Pane::Stderr) {
            self.stderr.move_run(by, selected::runs(view));
            self.focus.zoom_on(Pane::Stderr);
        } else {
            self.move_option(by, now);
        }
    }

    fn move_option(&mut self, by: isize, now: Instant) {
        let shown = self.drawn.pause_on_screen(self.upstream.view());
        let moved = shown.and_then(|shown| self.drafts.move_option(shown.pause, by));

        if let Err(refusal) = moved {
            self.messages.say(Tone::Plain, refusal, now);
        }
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

    // Acting on pauses and agents.

    fn may_act(&self) -> Result<(), KeyRefusal> {
        self.upstream.may_act(&self.options)
    }

    /// Aims a guarded key, and leaves it with the guard until the quiet after it has passed.
    fn press_guarded(&mut self, action: GuardedAction, now: Instant) -> Result<(), KeyRefusal> {
        self.may_act()?;

        let intent = KeyIntent::aim(action, self.upstream.view(), &self.focus, &self.drawn)?;

        self.guard.hold_back(intent, now)
    }

    /// Does what a guarded key asked, unless the connection has dropped since it was pressed.
    fn carry_out(&mut self, intent: KeyIntent, now: Instant) {
        if let Err(refusal) = self.may_act() {
            return self.messages.say(Tone::Bad, refusal, now);
        }

        match intent {
            KeyIntent::Answer { pause, decision } => self.answer(pause, decision, now),
            KeyIntent::HoldOrRelease(agent) => {
                let verb = intent::hold_or_release(&agent, self.upstream.view());
                self.operate_agent(agent, verb);
            }
            KeyIntent::AskToStop(agent) => self.overlays.ask_to_stop(agent),
            KeyIntent::Operate { agent, verb } => self.operate_agent(agent, verb),
        }
    }

    /// Answers a pause, if it is still the one on screen and needs no second press.
    fn answer(&mut self, pause: String, decision: Decision, now: Instant) {
        let shown = self.drawn.pause_on_screen(self.upstream.view()).ok();
        let Some(shown) = shown.filter(|shown| shown.pause.id == pause) else {
            return self.messages.refuse(KeyRefusal::PauseLeftScreen, now);
        };

        match self.drafts.press(&shown, decision, &self.focus) {
            Pressed::Armed(reason) => {
                self.focus.zoom_on(Pane::Pause);

                let keys = &self.options.keys;
                self.messages.ask_for_second_press(reason, keys, now);
            }
            Pressed::Answered { answer, returns_to } => {
                self.messages.follow(&pause);
                self.operate(Operation::Answer { pause, answer });

                if let Some(pane) = returns_to {
                    self.focus.tile_on(pane, &self.drawn);
                }
            }
        }
    }

    fn operate_agent(&mut self, agent: AgentName, verb: Verb) {
        self.messages.stop_following();
        self.operate(Operation::Agent { agent, verb });
    }

    fn operate(&mut self, operation: Operation) {
        let via = self.options.operator.clone();

        self.request(Request::Operate { operation, via });
    }

    // Overlays.

    fn open_help(&mut self) {
        self.overlays.open_help();
        self.focus.reset_scroll();
    }

    fn open_note_editor(&mut self) -> Result<(), KeyRefusal> {
        self.may_act()?;

        let pause = self.drawn.pause_on_screen(self.upstream.view())?.pause;
        let note = self.drafts.get(pause).note.clone().unwrap_or_default();

        let pause = pause.id.clone();
        self.overlays
            .open_editor(EditorPurpose::Note { pause }, note);

        Ok(())
    }

    fn open_input_editor(&mut self) -> Result<(), KeyRefusal> {
        self.may_act()?;

        let pause = self.drawn.pause_on_screen(self.upstream.view())?.pause;
        let edited = self.drafts.get(pause).input.as_ref();
        let input = edited.or(pause.input.as_ref()).ok_or(KeyRefusal::NoInput)?;

        let pause = pause.id.clone();
        let json = editor::editable_json(input);
        self.overlays
            .open_editor(EditorPurpose::Input { pause }, json);

        Ok(())
    }

    fn open_instruction_editor(&mut self) -> Result<(), KeyRefusal> {
        self.may_act()?;

        let agent = intent::addressed_agent(self.upstream.view(), &self.focus);
        let agent = agent.ok_or(KeyRefusal::NoAgent)?;

        let purpose = EditorPurpose::Instruction { agent };
        self.overlays.open_editor(purpose, String::new());

        Ok(())
    }

    fn open_filter_editor(&mut self) {
        let filter = self.filter().to_owned();

        self.overlays.open_editor(EditorPurpose::Filter, filter);
    }

    fn on_overlay_outcome(&mut self, outcome: OverlayOutcome, now: Instant) {
        match outcome {
            OverlayOutcome::Edited => self.apply_typed_filter(),
            OverlayOutcome::Submitted(written) => match self.accept_written(written, now) {
                Ok(()) => self.overlays.close(),
                Err(error) => self.overlays.show_editor_error(error),
            },
            OverlayOutcome::Scrolled(rows) => self.focus.scroll_by(rows),
            OverlayOutcome::StopConfirmed(agent) => self.operate_agent(agent, Verb::Stop),
            OverlayOutcome::Dismissed => self.focus.reset_scroll(),
            OverlayOutcome::Quit => self.effects.push(ConsoleEffect::Quit),
        }
    }

    /// Puts an editor's text to its use, or says why the editor must stay open.
    fn accept_written(&mut self, written: Written, now: Instant) -> Result<(), EditorError> {
        let is_escape = written.closing_key == ClosingKey::Escape;
        let text = written.text;
        let open_pause = |id: &str| {
            selected::pause(self.upstream.view()).filter(|pause| pause.id == id && pause.is_open())
        };

        match written.purpose {
            EditorPurpose::Filter if is_escape => self.set_filter(String::new()),
            EditorPurpose::Filter => {}

            EditorPurpose::Instruction { .. } if is_escape || text.trim().is_empty() => {
                self.overlays.keep(KeptText::Instruction(text));
            }
            EditorPurpose::Instruction { agent } => {
                self.may_act()?;
                self.operate_agent(agent, Verb::Say(text));
            }

            EditorPurpose::Note { pause } => match open_pause(&pause) {
                Some(pause) => self.drafts.set_note(pause, text),
                None => self.save_text_of_closed_pause(text, now),
            },

            EditorPurpose::Input { pause } => {
                let Some(pause) = open_pause(&pause) else {
                    self.save_text_of_closed_pause(text, now);
                    return Ok(());
                };

                match serde_json::from_str(&text) {
                    Ok(input) => self.drafts.set_input(pause, input),
                    Err(_) if is_escape => {
                        let dropped = "The edit was not valid JSON, so it was dropped.";
                        self.messages.say(Tone::Ask, dropped, now);
                    }
                    Err(error) => return Err(error.into()),
                }
            }
        }

        Ok(())
    }

    /// Copies and keeps what was written for a pause that has closed meanwhile, and moves on from that pause.
    fn save_text_of_closed_pause(&mut self, text: String, now: Instant) {
        self.effects.push(ConsoleEffect::Copy(text.clone()));
        self.overlays.keep(KeptText::Note(text));
        self.selection.release_pause();

        let saved = "That pause has closed. Your text is copied, and kept for the next note.";
        self.messages.say(Tone::Ask, saved, now);
    }

    /// Makes a filter take effect as it is typed.
    fn apply_typed_filter(&mut self) {
        if let Some(filter) = self.overlays.typed_filter() {
            self.set_filter(filter);
        }
    }

    /// Returns the focused pane's filter. A pane that has none of its own filters the agents.
    fn filter(&self) -> &str {
        if self.focus.is_on(Pane::Findings) {
            self.selection.finding_filter()
        } else if self.focus.is_on(Pane::Stderr) {
            self.stderr.search()
        } else {
            self.selection.agent_filter()
        }
    }

    fn set_filter(&mut self, filter: String) {
        if self.focus.is_on(Pane::Findings) {
            self.selection.filter_findings(filter);
        } else if self.focus.is_on(Pane::Stderr) {
            self.stderr.set_search(filter);
        } else {
            self.selection.filter_agents(filter);
        }
    }
}
