//! Keys, pastes and the mouse.

use crossterm::event::{
    Event as TerminalEvent, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent,
    MouseEventKind,
};

use super::editor::Kind;
use super::guard::GuardedAction;
use super::keys::Action;
use super::*;

const NOT_ALONE: &str = "Ignored: other keys came with it. Press the key by itself.";

impl Console {
    pub(super) fn input(&mut self, event: TerminalEvent, now: Instant) {
        match event {
            TerminalEvent::Key(key) if key.kind == KeyEventKind::Press => self.key(key, now),
            TerminalEvent::Paste(text) => {
                self.guard.character(true, now);
                match &mut self.overlay {
                    Some(Overlay::Editor(editor)) => editor.paste(&text),
                    _ => self.say(Tone::Ask, "Ignored: pasted text is not a command.", now),
                }
                self.apply_filter();
            }
            TerminalEvent::Mouse(mouse) if self.overlay.is_none() => self.mouse(mouse),
            TerminalEvent::Resize(_, height) => self.height = height,
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent, now: Instant) {
        let is_replay = self.view.replay.is_some();
        let bound = self
            .options
            .keys
            .lookup(&key)
            .filter(|(action, _)| is_replay || seek_of(*action).is_none());
        let action = bound.map(|(action, _)| action);
        let is_character =
            matches!(key.code, KeyCode::Char(_)) && !key.modifiers.contains(KeyModifiers::CONTROL);
        let (was_quiet, was_typing) = (self.guard.is_quiet(now), self.guard.is_typing(now));
        let is_editing = matches!(self.overlay, Some(Overlay::Editor(_)));
        let is_move =
            matches!(action, Some(Action::Up | Action::Down)) && !is_editing && !was_typing;
        let counts = (is_character && !is_move)
            || key.code == KeyCode::Backspace
            || action.is_some_and(Action::must_be_alone);
        if counts
            && self
                .guard
                .character(action.is_none() && self.overlay.is_none(), now)
        {
            self.say(Tone::Ask, NOT_ALONE, now);
        } else if action.is_some() && was_quiet {
            self.toast = None;
        }
        match (self.overlay.take(), action) {
            (overlay, Some(Action::Suspend)) => {
                self.overlay = overlay;
                self.outbox.push(Outgoing::Suspend);
            }
            (Some(Overlay::Editor(editor)), _) => self.edit(editor, key, now),
            (Some(Overlay::ConfirmStop(agent)), _)
                if was_quiet && key.code == KeyCode::Char('y') =>
            {
                self.operate(agent, Verb::Stop)
            }
            (
                Some(Overlay::Help),
                Some(action @ (Action::Down | Action::Up | Action::PageDown | Action::PageUp)),
            ) => {
                self.scroll = if matches!(action, Action::Down | Action::PageDown) {
                    self.scroll + 4
                } else {
                    self.scroll.saturating_sub(4)
                };
                self.overlay = Some(Overlay::Help);
            }
            (Some(_), Some(Action::Quit)) if !is_character => self.outbox.push(Outgoing::Quit),
            (Some(_), _) => self.scroll = 0,
            (None, Some(_)) if was_typing && (is_character || key.code == KeyCode::Enter) => self
                .say(
                    Tone::Ask,
                    "Ignored: that looks like typing. Press a key by itself.",
                    now,
                ),
            (None, Some(action))
                if !was_quiet && (action.must_be_alone() || action.opens_editor()) =>
            {
                self.say(Tone::Ask, NOT_ALONE, now)
            }
            (None, _) => {
                if let Some((action, place)) = bound {
                    self.dispatch(action, place, now);
                }
            }
        }
    }

    fn dispatch(&mut self, action: Action, place: usize, now: Instant) {
        if let Some(guarded) = action.guarded() {
            return self.press(guarded, now);
        }

        match action {
            Action::Note => self.open_editor(Kind::Note, now),
            Action::Edit => self.open_editor(Kind::Input, now),
            Action::Instruct => self.open_editor(Kind::Instruction, now),
            Action::Filter => self.open_editor(Kind::Filter, now),
            Action::Choose => self.choose_option(1, now),
            Action::Left | Action::Right => {
                self.sideways(if action == Action::Left { -1 } else { 1 }, now)
            }
            Action::PreviousPause => self.select_pause(-1),
            Action::NextPause => self.select_pause(1),
            Action::Up => self.move_by(-1),
            Action::Down => self.move_by(1),
            Action::Top => self.move_by(isize::MIN),
            Action::Bottom => self.move_by(isize::MAX),
            Action::PageUp => self.page(-1),
            Action::PageDown => self.page(1),
            Action::NextPane => self.cycle_pane(1),
            Action::PreviousPane => self.cycle_pane(-1),
            Action::Pane => {
                if let Some(pane) = Pane::ALL.get(place) {
                    self.go_to(*pane, self.zoomed);
                }
            }
            Action::Open => self.go_to(self.focus, true),
            Action::Zoom if !self.zoomed => self.go_to(self.focus, true),
            Action::Zoom | Action::Back => self.back(),
            Action::Sort => self.sort_findings(now),
            Action::Wrap => self.stderr.wrap = !self.stderr.wrap,
            Action::Copy => self.copy(now),
            Action::Help => (self.overlay, self.scroll) = (Some(Overlay::Help), 0),
            Action::Quit => self.outbox.push(Outgoing::Quit),
            _ => self
                .outbox
                .extend(seek_of(action).map(|seek| Outgoing::Request(Request::Seek(seek)))),
        }
    }

    fn sort_findings(&mut self, now: Instant) {
        let orders = FindingOrder::ALL
            .iter()
            .cycle()
            .skip_while(|order| **order != self.query.finding_order);
        self.query.finding_order = orders.copied().nth(1).unwrap_or_default();
        self.query.finding = Anchor::default();
        self.say(
            Tone::Plain,
            format!("Findings are sorted by {}.", self.query.finding_order),
            now,
        );
    }

    fn copy(&mut self, now: Instant) {
        let detail = self.view.detail.as_ref();
        let text = match self.focus {
            Pane::Pause => self.pause().map(|pause| {
                pause
                    .detail
                    .clone()
                    .or(pause.input.as_ref().map(ToString::to_string))
                    .unwrap_or(pause.headline())
            }),
            Pane::Findings => self
                .finding()
                .map(|finding| finding.id.clone())
                .as_deref()
                .map(String::from),
            Pane::Stderr | Pane::Runs => {
                let lines =
                    &self.stderr.tail.lines[self.stderr.tail.lines.len().saturating_sub(200)..];
                Some(
                    lines
                        .iter()
                        .map(|line| crate::text::plain(&line.text) + "\n")
                        .collect(),
                )
            }
            Pane::Activity => detail
                .and_then(|it| it.activity.iter().rev().nth(self.cursor))
                .map(|entry| entry.text.clone()),
            Pane::Agents | Pane::Deltas | Pane::Budgets => {
                let page = self.explanation().map(|it| it.page()).unwrap_or_default();
                let lines: Vec<String> = page
                    .iter()
                    .map(crate::present::ExplanationLine::markdown)
                    .collect();
                Some(lines.join("\n"))
            }
        };
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.outbox
                .push(Outgoing::Copy(crate::text::visible(&text)));
            self.say(Tone::Plain, "Copied, if the terminal allows it.", now);
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let Some((pane, area)) = self
            .drawn
            .panes
            .iter()
            .copied()
            .find(|(_, area)| area.contains((mouse.column, mouse.row).into()))
        else {
            return;
        };
        let step = match mouse.kind {
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::Down(_) if pane == Pane::Agents && mouse.row > area.y => {
                (self.drawn.first_agent + usize::from(mouse.row - area.y - 1)).cast_signed()
                    - self.query.agent.index.cast_signed()
            }
            MouseEventKind::Down(_) => 0,
            _ => return,
        };
        if pane != self.focus && !self.zoomed {
            self.go_to(pane, false);
        }
        self.move_by(step);
    }
}

fn seek_of(action: Action) -> Option<Seek> {
    Some(match action {
        Action::Play => Seek::Toggle,
        Action::Step => Seek::Step,
        Action::Jump => Seek::NextMoment,
        Action::Faster => Seek::Faster,
        Action::Slower => Seek::Slower,
        Action::Rewind => Seek::Rewind,
        _ => return None,
    })
}

impl Action {
    fn guarded(self) -> Option<GuardedAction> {
        match self {
            Self::Resume => Some(GuardedAction::Resume),
            Self::Cancel => Some(GuardedAction::Cancel),
            Self::Hold => Some(GuardedAction::Hold),
            Self::Stop => Some(GuardedAction::Stop),
            Self::Start => Some(GuardedAction::Start),
            Self::Retry => Some(GuardedAction::Retry),
            Self::Dismiss => Some(GuardedAction::Dismiss),
            _ => None,
        }
    }

    fn must_be_alone(self) -> bool {
        self.guarded().is_some()
    }

    fn opens_editor(self) -> bool {
        matches!(self, Self::Note | Self::Edit | Self::Instruct)
    }
}
