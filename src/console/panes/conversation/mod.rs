//! The selected agent's conversation: what it was told, what it says, and each tool that it calls.

mod page;
mod place;
mod rows;

use std::collections::BTreeSet;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::page::{Block, ConversationPage, EntryId};
use self::place::ReadingPlace;
pub use self::rows::headline;
use super::agents::turn_badge;
use super::pane::{KeyResponse, Pane, Queries};
use crate::api::{FeedQuery, View};
use crate::console::key_command::KeyCommand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::step::{self, Stepped};
use crate::console::theme::{ACCENT, PLAIN, QUIET};
use crate::console::widgets::border::{
    BORDER_ROWS, Border, MARGINS, draw_foot, draw_foot_note, draw_placeholder, draw_scrollbar,
};
use crate::console::widgets::hints::{Hint, agent_hints, hint, hint_row};
use crate::console::widgets::row::{Row, first_that_fits, put};
use crate::model::words;

/// What would fill the pane, from the longest way to say it to the shortest.
const NO_ENTRIES: &[&str] = &[
    "fills with its prompt, what it says, and the tools that it calls",
    "fills with its words and steps",
    "fills with its steps",
];

/// More entries than any feed keeps.
const ALL_ENTRIES: usize = 10_000;
/// A shorter search would open nearly every entry.
const SHORTEST_DEEP_SEARCH: usize = 3;

#[derive(Default)]
pub struct ConversationPane {
    page: ConversationPage,
    place: ReadingPlace,
    /// The entries that show their parts.
    opened: BTreeSet<EntryId>,
    search: String,
    /// The search has changed, and the view that has its matches in closed entries is yet to be laid out.
    is_seeking: bool,
}

impl ConversationPane {
    /// Opens the entry at the cursor, or closes it. Either way the pane gets the whole screen.
    fn open_or_close(&mut self, scene: &Scene) -> KeyResponse {
        let block = self
            .place
            .current(&self.page)
            .filter(|block| block.has_more);

        match block {
            Some(block) if self.opened.insert(block.id) => {
                self.place
                    .hold(block.id, block.span().start.saturating_sub(2), &self.page);
            }
            Some(block) => {
                self.opened.remove(&block.id);
                self.place.go_to(block.id, block.span().start, &self.page);
            }
            None if scene.focus.is_zoomed() => {
                return KeyResponse::Refused(KeyRefusal::NothingToOpen);
            }
            None => {}
        }

        KeyResponse::Zoom
    }

    /// Returns what is searched for in the parts of closed entries too.
    fn deep_search(&self) -> Option<&str> {
        if self.search.len() >= SHORTEST_DEEP_SEARCH {
            Some(&self.search)
        } else {
            None
        }
    }

    fn go_to_latest_match(&mut self) {
        let mut latest_first = self.page.blocks().iter().rev();

        if !self.search.is_empty()
            && let Some((id, row)) =
                latest_first.find_map(|it| Some((it.id, it.find(&self.search)?)))
        {
            self.place.go_to(id, row, &self.page);
        }
    }

    /// Goes to the nearest entry before the cursor, or after it, that has what is searched for.
    fn next_match(&mut self, by: isize) -> Stepped {
        let (before, from_cursor) = self.page.blocks().split_at(self.place.cursor(&self.page));
        let find = |block: &Block| Some((block.id, block.find(&self.search)?));

        let found = if by < 0 {
            before.iter().rev().find_map(find)
        } else {
            from_cursor.iter().skip(1).find_map(find)
        };

        let Some((id, row)) = found else {
            return Stepped::stopped(by);
        };
        self.place.go_to(id, row, &self.page);

        Stepped::Moved
    }

    /// Returns what is searched for and which match the cursor is at, or else where the agent works.
    fn note(&self, view: &View) -> Option<String> {
        if self.search.is_empty() {
            return describe_workplace(view);
        }

        let blocks = self.page.blocks().iter().enumerate();
        let matches = blocks.filter(|(_, block)| block.find(&self.search).is_some());
        let places: Vec<usize> = matches.map(|(place, _)| place).collect();

        let cursor = self.place.cursor(&self.page);
        let count = match places.iter().position(|place| *place == cursor) {
            Some(number) => format!("{} of {}", number + 1, places.len()),
            None => format!("{} found", places.len()),
        };

        Some(format!("/{} · {count}", self.search))
    }

    /// Says that there is more below or above, and which key leads to it.
    fn scroll_note(&self, scene: &Scene) -> Option<Row> {
        let in_view = self.place.in_view(&self.page);
        let below = self.page.length() - in_view.end;

        let (text, key) = if below > 0 {
            (
                format!("↓ {} more", words::count(below, "line")),
                hint(KeyCommand::Bottom, "follow"),
            )
        } else if in_view.start > 0 {
            ("↑ more".to_owned(), hint(KeyCommand::PageUp, "scroll"))
        } else {
            return None;
        };

        let row = Row::of(&format!("{text}  "), QUIET);
        if scene.focus.is_on(PaneId::Conversation) {
            return Some(row.join(hint_row(&[key], scene.keys(), usize::MAX)));
        }

        let key = scene.keys().of_pane(PaneId::Conversation)?;

        Some(row.add(key, ACCENT.bold()).add(" scroll", PLAIN))
    }

    /// Draws the rows in view, with the cursor's mark in the margin and each match in reverse.
    fn draw_rows(&self, scene: &Scene, inner: Rect, buffer: &mut Buffer) {
        let in_view = self.place.in_view(&self.page);

        let mut marked_row = None;
        if scene.focus.is_on(PaneId::Conversation)
            && let Some(block) = self.place.current(&self.page)
            && block.span().end > in_view.start
        {
            marked_row = Some(block.span().start.max(in_view.start));
        }

        let rows = in_view.map(|place| {
            let mark = if marked_row == Some(place) {
                "▸"
            } else {
                " "
            };
            let row = self.page.row(place).with_matches_marked(&self.search);

            Row::of(mark, ACCENT.bold()).join(row)
        });

        put(rows, inner, buffer);
    }
}

fn describe_workplace(view: &View) -> Option<String> {
    let identity = &selected::agent(view)?.identity;
    let repository = view.agents.current()?.repository.as_deref();

    let known = [
        repository,
        identity.branch.as_deref(),
        identity.model.as_deref(),
    ];

    Some(Vec::from_iter(known.into_iter().flatten()).join(" · "))
}

/// Returns the line from which the operator replies to an agent that has a session.
fn reply_line(scene: &Scene) -> Option<Row> {
    let agent = selected::agent(scene.view())?;
    scene.may_act().ok()?;

    let key = if agent.discovered {
        Row::of("in its own terminal", PLAIN)
    } else {
        hint_row(
            &[hint(KeyCommand::Instruct, "reply")],
            scene.keys(),
            usize::MAX,
        )
    };

    if agent.your_turn && agent.verdict.yields_to_turn() {
        Some(turn_badge().add("  ", PLAIN).join(key))
    } else if agent.resumable {
        Some(key)
    } else {
        None
    }
}

impl Pane for ConversationPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        if command == KeyCommand::Open {
            return self.open_or_close(scene);
        }

        if let Some(by) = step::sideways(command)
            && !self.search.is_empty()
        {
            return self.next_match(by).into();
        }

        match step::of(command, self.place.page_rows()) {
            Some(_) if command == KeyCommand::Up => self.place.step_up(&self.page).into(),
            Some(_) if command == KeyCommand::Down => self.place.step_down(&self.page).into(),
            Some(rows) => self.place.scroll_by(rows, &self.page).into(),
            None => KeyResponse::Unclaimed,
        }
    }

    fn on_click(&mut self, row: usize, _scene: &Scene) {
        let top = self.place.in_view(&self.page).start;

        if let Some(block) = self.page.block_at(top + row) {
            self.place.hold(block.id, top, &self.page);
        }
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        let mut hints = vec![hint(KeyCommand::Up, "up")];
        if !scene.focus.is_zoomed() {
            hints.push(hint(KeyCommand::Zoom, "zoom"));
        }

        if let Some(block) = self
            .place
            .current(&self.page)
            .filter(|block| block.has_more)
        {
            let label = if self.opened.contains(&block.id) {
                "close"
            } else {
                "open"
            };
            hints.push(hint(KeyCommand::Open, label));
        }

        if self.search.is_empty() {
            hints.push(hint(KeyCommand::Filter, "search"));
        } else {
            hints.push(hint(KeyCommand::Left, "earlier match"));
            hints.push(hint(KeyCommand::Right, "later"));
        }

        hints.push(hint(KeyCommand::Copy, "copy"));
        hints.extend(agent_hints(scene));
        hints
    }

    fn copy(&self, _scene: &Scene) -> Option<String> {
        let entry = &self.place.current(&self.page)?.entry;

        let mut texts = vec![entry.text.as_str()];
        texts.extend(entry.parts.iter().map(|part| part.text.as_str()));

        Some(texts.join("\n"))
    }

    fn filter(&self) -> Option<&str> {
        Some(&self.search)
    }

    fn set_filter(&mut self, search: String) {
        self.is_seeking |= search != self.search;
        self.search = search;
    }

    fn come_back(&mut self) -> KeyResponse {
        if self.place.is_following() && self.opened.is_empty() {
            return KeyResponse::Unclaimed;
        }

        self.change_agent();
        KeyResponse::Done
    }

    fn change_agent(&mut self) {
        self.place.follow();
        self.opened.clear();
    }

    fn ask(&self, wanted: &mut Queries, scene: &Scene) {
        let is_read = scene.focus.is_on(PaneId::Conversation) || !self.place.is_following();

        wanted.view.feed = Some(FeedQuery {
            entries: if is_read {
                ALL_ENTRIES
            } else {
                scene.screen_height.into()
            },
            opened: self.opened.iter().copied().collect(),
            search: self.deep_search().map(str::to_owned),
        });
    }

    fn measure(&mut self, scene: &Scene, width: u16) -> usize {
        let search = self.deep_search().map(str::to_owned);
        self.page.lay_out(
            scene.view(),
            &self.opened,
            search.as_deref(),
            width.saturating_sub(MARGINS),
        );

        self.page.length()
    }

    fn summary(&self, _scene: &Scene, width: u16) -> Row {
        match self.page.blocks().last() {
            Some(block) => headline(&block.entry),
            None => first_that_fits(NO_ENTRIES, width, QUIET),
        }
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let length = self.measure(scene, area.width);
        self.place
            .set_height(area.height.saturating_sub(BORDER_ROWS));
        if self.is_seeking && scene.upstream.is_view_current() {
            self.is_seeking = false;
            self.go_to_latest_match();
        }

        let inner = border.with_note(self.note(scene.view())).draw(area, buffer);
        if length == 0 {
            draw_placeholder(NO_ENTRIES[0], inner, buffer);
        }
        self.draw_rows(scene, inner, buffer);
        draw_scrollbar(self.place.in_view(&self.page), length, area, buffer);

        if let Some(note) = self.scroll_note(scene) {
            draw_foot_note(note, area, buffer);
        }
        if let Some(reply) = reply_line(scene) {
            draw_foot(reply, area, buffer);
        }
    }
}
