//! The card of the selected agent's pause, and the answer that is being prepared for it.

mod content;
mod drafts;
mod foot;
mod lists;
mod reading;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};

pub use self::content::plain_command;
use self::content::{CardForm, CardRows};
use self::drafts::Drafts;
use super::conversation::headline;
use super::pane::{KeyResponse, Pane, Queries};
use crate::api::{Anchor, Card, PauseEntry, PauseLine, View};
use crate::console::focus::Focus;
use crate::console::key_command::KeyCommand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::step::{self, Stepped};
use crate::console::theme::{ASK, QUIET, STRONG};
use crate::console::widgets::border::{
    Border, MARGINS, bordered_height, draw_foot, draw_placeholder, padded,
};
use crate::console::widgets::hints::{Hint, hint};
use crate::console::widgets::list::anchor_at;
use crate::console::widgets::row::{Row, first_that_fits, put};
use crate::console::widgets::scroll::Scroll;
use crate::console::widgets::{tail_rows, times};
use crate::model::{Answer, Decision, packed};
use crate::present::entries;

/// What would fill the pane, from the longest way to say it to the shortest.
const NO_PAUSE: &[&str] = &[
    "fills when this agent asks for approval, or for an answer",
    "fills when it needs approval",
];

/// The rows of stderr under a zoomed pause.
const LEAD_UP_STDERR_ROWS: u16 = 5;

#[derive(Default)]
pub struct PausePane {
    selected: Anchor,
    pub drafts: Drafts,
    /// It counts only while the operator stays with its pause.
    armed: Option<FirstPress>,
    /// The card that the last frame showed, if it is of an open pause and nothing covered it.
    shown: Option<ShownCard>,
    scroll: Scroll,
    /// The pause that `scroll` is of.
    scrolled: String,
    /// A pause stays on the card, even once it has closed, while something is being written for it.
    is_pinned: bool,
}

/// The first of the presses that resuming a risky or long pause takes.
struct FirstPress {
    pause: String,
    /// Where the operator was when it opened the full view.
    made_in: Focus,
}

/// A card that the operator can see.
#[derive(Clone, PartialEq)]
pub struct ShownCard {
    pub pause: String,
    /// How many of its rows had been seen when scrolling last brought new ones.
    pub rows_scrolled_to: usize,
    fit: CardFit,
}

/// Whether all of a pause fitted on its card.
#[derive(Clone, Copy, PartialEq)]
enum CardFit {
    Whole,
    Cut,
}

/// The heights in which the dashboard's card is whole.
#[derive(Clone, Copy)]
pub struct CardHeights {
    pub tight: u16,
    pub roomy: u16,
}

/// What a press of resume or cancel comes to.
pub enum Pressed {
    /// The pause is to be shown in full, and resuming it takes another press.
    Armed(SecondPressReason),
    Answered {
        answer: Answer,
        /// Where to go back to from the full view.
        returns_to: Option<Focus>,
    },
}

/// Why a press does not resume a pause.
#[derive(Clone, Copy)]
pub enum SecondPressReason {
    Risky,
    TooLongForCard,
    /// Some of it has not been on screen, and the next page now is.
    PartUnseen,
}

impl PausePane {
    pub fn shown(&self) -> Option<&ShownCard> {
        self.shown.as_ref()
    }

    /// Records that the card is not on screen, until it is drawn again.
    pub fn hide(&mut self) {
        self.shown = None;
    }

    pub fn pin(&mut self) {
        self.is_pinned = true;
    }

    pub fn unpin(&mut self, view: &View) {
        self.is_pinned = false;

        if selected::pause(view).is_some_and(|pause| !pause.is_open()) {
            self.selected.id = None;
        }
    }

    /// Returns the view's selected pause, if it is open and its card is the one that was drawn.
    pub fn on_screen<'a>(&self, scene: &'a Scene) -> Result<&'a PauseEntry, KeyRefusal> {
        let view = scene.view();
        let is_shown =
            |pause: &PauseEntry| self.shown.as_ref().is_some_and(|it| it.pause == pause.id);

        match (selected::pause(view), &view.others.pause) {
            (Some(pause), _) if pause.is_open() && is_shown(pause) => Ok(pause),
            (None, Some(other)) => Err(KeyRefusal::PauseIsElsewhere {
                agent: other.agent.clone(),
                key: scene.keys().name(KeyCommand::NextPause),
            }),
            (Some(pause), _) if pause.is_open() => match scene.keys().of_pane(PaneId::Pause) {
                Some(key) => Err(KeyRefusal::PauseOutOfSight(key.to_owned())),
                None => Err(KeyRefusal::NoPause),
            },
            (Some(_) | None, _) => Err(KeyRefusal::NoPause),
        }
    }

    /// Makes the answer to the pause on screen, unless resuming it takes another press.
    pub fn press(&mut self, pause: &PauseEntry, decision: Decision, focus: Focus) -> Pressed {
        let draft = self.drafts.get(pause);
        self.armed.take_if(|first| first.pause != pause.id);
        let is_armed = self.armed.is_some();
        let is_cut = self
            .shown
            .as_ref()
            .is_none_or(|card| card.fit == CardFit::Cut);

        // An unanswerable pause takes one press, and is refused with its reason.
        let reason = if decision == Decision::Cancel || !pause.answerable {
            None
        } else if !is_armed && pause.risky {
            Some(SecondPressReason::Risky)
        } else if !is_armed && is_cut {
            Some(SecondPressReason::TooLongForCard)
        } else if !draft.reading.is_complete() {
            self.scroll.go_to(draft.reading.first_unseen());
            Some(SecondPressReason::PartUnseen)
        } else {
            None
        };

        match reason {
            Some(reason) => {
                self.armed.get_or_insert(FirstPress {
                    pause: pause.id.clone(),
                    made_in: focus,
                });
                Pressed::Armed(reason)
            }
            None => Pressed::Answered {
                answer: draft.answer(pause, decision),
                returns_to: self.armed.take().map(|first| first.made_in),
            },
        }
    }

    /// Returns the heights that the card needs at this width, if there is one.
    pub fn heights(&self, scene: &Scene, width: u16) -> Option<CardHeights> {
        let card = scene.view().card.as_ref()?;
        let width = width.saturating_sub(MARGINS);
        let remarks = foot::remarks(&card.pause, self.drafts.get(&card.pause), width);

        let height = |form| {
            bordered_height(self.content(card, scene, form, width).rows.len() + remarks.len())
        };

        Some(CardHeights {
            tight: height(CardForm::Tight),
            roomy: height(CardForm::Roomy),
        })
    }

    fn content<'a>(
        &self,
        card: &Card,
        scene: &'a Scene,
        form: CardForm,
        width: u16,
    ) -> CardRows<'a> {
        let draft = self.drafts.get(&card.pause);

        CardRows::of(card, draft, selected::folder(scene.view()), form, width)
    }

    /// Moves in the list of open pauses, and stops at its ends.
    fn move_by(&mut self, by: isize, view: &View) -> KeyResponse {
        let mut place = view.pauses.selected;
        let stepped = step::take(&mut place, by, view.pauses.total);

        if view.card.is_none() {
            return self.go_to(view.oldest_pause.as_ref(), view);
        }
        if stepped != Stepped::Moved {
            return stepped.into();
        }

        let end = if by < 0 {
            &view.oldest_pause
        } else {
            &view.newest_pause
        };

        self.go_to(view.pauses.get(place).or(end.as_ref()), view)
    }

    /// Puts another open pause on the card, and has its agent selected.
    fn go_to(&mut self, target: Option<&PauseLine>, view: &View) -> KeyResponse {
        let is_on_card =
            |target: &PauseLine| selected::pause(view).is_some_and(|it| it.id == target.id);

        let Some(target) = target.filter(|target| !is_on_card(target)) else {
            return KeyResponse::Refused(KeyRefusal::NoOtherPause);
        };

        self.selected.id = Some(target.id.clone());
        self.armed = None;

        KeyResponse::Select(target.agent.clone())
    }

    /// Returns the roomiest form of the card that fits in these rows, or else the tightest.
    fn content_for<'a>(&self, card: &Card, scene: &'a Scene, room: Size) -> CardRows<'a> {
        if scene.focus.is_zoomed() {
            return self.content(card, scene, CardForm::Full, room.width);
        }

        let roomy = self.content(card, scene, CardForm::Roomy, room.width);
        if roomy.rows.len() <= room.height.into() {
            return roomy;
        }

        self.content(card, scene, CardForm::Tight, room.width)
    }

    fn draw_card(
        &mut self,
        card: &Card,
        scene: &Scene,
        area: Rect,
        inner: Rect,
        buffer: &mut Buffer,
    ) {
        let pause = &card.pause;
        let draft = self.drafts.get(pause);
        let mut foot = foot::remarks(pause, draft, inner.width);

        let [room, _] = body_and_foot(inner, foot.len());
        let CardRows {
            mut rows,
            is_clipped,
            ..
        } = self.content_for(card, scene, room.as_size());
        let length = rows.len();

        let mut fit = CardFit::Whole;
        if length > room.height.into() || is_clipped || inner.is_empty() {
            fit = CardFit::Cut;
            foot.splice(0..0, foot::choices(pause, draft, inner.width));
        }
        let [body, foot_area] = body_and_foot(inner, foot.len() + usize::from(fit == CardFit::Cut));

        if scene.focus.is_zoomed() {
            rows.extend(lead_up_rows(card, scene, body.width));
        }
        if !scene.focus.is_zoomed() || self.scrolled != pause.id {
            self.scroll = Scroll::default();
            self.scrolled.clone_from(&pause.id);
        }
        self.scroll.draw(&rows, body, area, buffer);

        if fit == CardFit::Cut {
            let below = length.saturating_sub(self.scroll.in_view().end);
            foot.push(foot::more(pause, below.max(usize::from(is_clipped)), scene));
        }

        // The foot gives up its first rows before its last.
        let foot = foot.split_off(foot.len().saturating_sub(foot_area.height.into()));
        put(foot, foot_area, buffer);

        if pause.is_open() && !body.is_empty() {
            self.record_shown(pause, fit, body.as_size(), length, scene);
        }
    }

    /// Records what a frame has shown of a pause that has this many rows.
    fn record_shown(
        &mut self,
        pause: &PauseEntry,
        fit: CardFit,
        body: Size,
        length: usize,
        scene: &Scene,
    ) {
        let reading = &mut self.drafts.get_mut(pause).reading;

        // A pause that cannot be answered may be only the start of one that is being fetched.
        if pause.answerable && fit == CardFit::Whole {
            reading.record_whole();
        } else if pause.answerable && scene.focus.is_zoomed() {
            reading.record(self.scroll.in_view(), length, body.width);
        }

        let seen = reading.first_unseen().min(length);

        self.shown = Some(ShownCard {
            pause: pause.id.clone(),
            rows_scrolled_to: if seen > body.height.into() { seen } else { 0 },
            fit,
        });
    }

    /// Returns what the resume key would do to a pause.
    fn resume_label(&self, pause: &PauseEntry) -> &'static str {
        if self
            .armed
            .as_ref()
            .is_none_or(|first| first.pause != pause.id)
        {
            "resume"
        } else if self.drafts.get(pause).reading.is_complete() {
            "again to resume"
        } else {
            "read on"
        }
    }
}

/// Divides the card. A foot of this many rows leaves at least one to the pause.
fn body_and_foot(inner: Rect, foot_rows: usize) -> [Rect; 2] {
    let foot_height = foot_rows.min(inner.height.saturating_sub(1).into());

    Layout::vertical([Fill(1), Length(foot_height as u16)]).areas(inner)
}

/// Returns an open pause's place among the others, and how long it has waited.
fn note(pause: &PauseEntry, view: &View) -> Option<String> {
    if !pause.is_open() {
        return None;
    }

    let timing = times::of_pause(pause.opened_at, pause.expires_at, view);

    match view.pauses.total {
        1 => Some(format!("waiting {timing}")),
        total => Some(format!(
            "{} of {total} · waiting {timing}",
            view.pauses.selected + 1
        )),
    }
}

/// Returns the agent's last steps before the pause, and the end of its stderr.
fn lead_up_rows(card: &Card, scene: &Scene, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    if !card.lead_up.is_empty() {
        rows.extend([Row::new(), Row::of("What led up to it", STRONG)]);
    }
    rows.extend(
        card.lead_up
            .iter()
            .map(|entry| headline(entry).cut_to(width)),
    );

    let tail = scene.upstream.tail();
    if !tail.is_empty() {
        rows.extend([Row::new(), Row::of("Its stderr", STRONG)]);
    }
    rows.extend(tail_rows::end_of(
        tail,
        scene.view(),
        Size::new(width, LEAD_UP_STDERR_ROWS),
    ));

    rows
}

impl Pane for PausePane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        // Whoever reads a long pause must not be taken to another by the keys that scroll.
        let is_long = self
            .shown
            .as_ref()
            .is_some_and(|card| card.fit == CardFit::Cut);
        let scrolls = is_long || matches!(command, KeyCommand::PageUp | KeyCommand::PageDown);

        if scrolls && scene.focus.is_zoomed() {
            return self.scroll.on_key(command).into();
        }

        match step::of(command, scene.list_page()) {
            Some(by) => self.move_by(by, scene.view()),
            None => KeyResponse::Unclaimed,
        }
    }

    fn on_spare_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        if command == KeyCommand::PreviousPause {
            return self.go_to(selected::previous_pause(scene.view()), scene.view());
        }
        if command == KeyCommand::NextPause {
            return self.go_to(selected::next_pause(scene.view()), scene.view());
        }

        let sideways = step::sideways(command);
        if command != KeyCommand::Choose && sideways.is_none() {
            return KeyResponse::Unclaimed;
        }

        let chosen = self.on_screen(scene).and_then(|pause| match sideways {
            Some(by) => self.drafts.move_option(pause, by),
            None => self.drafts.choose_option(pause),
        });

        chosen.into()
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        let mut hints = vec![
            hint(KeyCommand::NextPause, "next pause"),
            hint(KeyCommand::Copy, "copy"),
        ];

        if scene.focus.is_zoomed() && self.scroll.has_more_below() {
            hints.push(hint(KeyCommand::PageDown, "scroll"));
        }

        hints
    }

    /// Returns the most exact thing that the pause has: its detail, else its input, else its headline.
    fn copy(&self, scene: &Scene) -> Option<String> {
        let pause = selected::pause(scene.view())?;
        let input = || pause.input.as_ref().map(packed::text);

        Some(
            pause
                .detail
                .clone()
                .or_else(input)
                .unwrap_or_else(|| entries::pause_headline(pause)),
        )
    }

    fn come_back(&mut self) -> KeyResponse {
        match self.armed.take() {
            Some(_) => KeyResponse::Done,
            None => KeyResponse::Unclaimed,
        }
    }

    fn change_agent(&mut self) {
        self.armed = None;
    }

    fn ask(&self, wanted: &mut Queries, _scene: &Scene) {
        wanted.view.pause = self.selected.clone();
        wanted.view.card_stays_with_agent = true;
    }

    /// Holds on to the open pause that a view selected. One that has closed so gives way to the agent's next.
    fn follow(&mut self, view: &View) {
        self.drafts.drop_closed(view);

        if !self.is_pinned {
            self.selected = anchor_at(view.pauses.selected, &view.pauses, |pause| &pause.id);
        }
    }

    fn measure(&mut self, scene: &Scene, width: u16) -> usize {
        self.heights(scene, width)
            .map_or(0, |heights| heights.roomy.into())
    }

    fn summary(&self, _scene: &Scene, width: u16) -> Row {
        first_that_fits(NO_PAUSE, width, QUIET)
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let Some(card) = &view.card else {
            return draw_placeholder(NO_PAUSE[0], border.draw(area, buffer), buffer);
        };

        let border = border.with_style(ASK).with_note(note(&card.pause, view));
        let inner = padded(border.draw(area, buffer));
        self.draw_card(card, scene, area, inner, buffer);

        let resume = self.resume_label(&card.pause);
        draw_foot(
            foot::keys(&card.pause, resume, scene, inner.width),
            area,
            buffer,
        );
    }

    fn draw_zoomed(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let card_area = lists::draw_around_card(scene.view(), area, buffer);

        self.draw(scene, border, card_area, buffer);
    }
}
