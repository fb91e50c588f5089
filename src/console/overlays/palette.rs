//! The searchable list of all commands.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::outcome::OverlayOutcome;
use super::text_field::{ClosingKey, FieldLines, TextField};
use crate::api::{View, contains};
use crate::console::bindings;
use crate::console::guard::Pace;
use crate::console::key_command::KeyCommand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::keys::{BoundKey, Keys};
use crate::console::pane_id::PaneId;
use crate::console::step;
use crate::console::theme::{ACCENT, PLAIN, QUIET};
use crate::console::widgets::border::{Border, bordered_height, draw_foot, draw_scrollbar};
use crate::console::widgets::hints::fixed_hint_row;
use crate::console::widgets::list::{ListMark, places_in_view};
use crate::console::widgets::row::{Row, put};

const WIDTH: u16 = 66;
const NAME_WIDTH: usize = 16;
const KEY_WIDTH: usize = 7;
const KEYS: &[(&str, &str)] = &[("enter", "do it"), ("↑ ↓", "choose"), ("esc", "close")];

/// Fewer characters than this may be a habit from an editor, such as `:x`, so they match only a name's start.
const FEWEST_CHARACTERS: usize = 3;

struct PaletteCommand {
    name: String,
    help: &'static str,
    bound: BoundKey,
}

pub struct Palette {
    commands: Vec<PaletteCommand>,
    search: TextField,
    cursor: usize,
}

impl Palette {
    pub fn new(view: &View) -> Self {
        let mut commands = Vec::new();

        for binding in bindings::groups_for(view).flat_map(|group| group.bindings) {
            let command = |name: &str, help, place| PaletteCommand {
                name: name.replace('_', " ").to_lowercase(),
                help,
                bound: BoundKey {
                    command: binding.command,
                    place,
                },
            };

            if binding.command == KeyCommand::Pane {
                commands.extend(
                    PaneId::ALL.map(|pane| command(pane.title(), "go to this pane", pane.place())),
                );
            } else if binding.command != KeyCommand::Commands {
                commands.push(command(binding.name, binding.help, 0));
            }
        }

        Self {
            commands,
            search: TextField::new("", FieldLines::One),
            cursor: 0,
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.search.paste(text);
        self.cursor = 0;
    }

    pub fn on_key(&mut self, key: KeyEvent, pace: Pace) -> OverlayOutcome {
        let count = self.matching().len();

        match key.code {
            KeyCode::Up | KeyCode::BackTab => step::take(&mut self.cursor, -1, count),
            KeyCode::Down | KeyCode::Tab => step::take(&mut self.cursor, 1, count),
            KeyCode::PageUp => step::take(&mut self.cursor, step::TO_START, count),
            KeyCode::PageDown => step::take(&mut self.cursor, step::TO_END, count),
            _ => return self.type_key(key, pace),
        };

        OverlayOutcome::Taken
    }

    fn type_key(&mut self, key: KeyEvent, pace: Pace) -> OverlayOutcome {
        match self.search.on_key(key) {
            Some(ClosingKey::Enter) => self.choose(pace),
            Some(ClosingKey::Escape) => OverlayOutcome::Dismissed,
            None => {
                self.cursor = 0;
                OverlayOutcome::Taken
            }
        }
    }

    fn choose(&self, pace: Pace) -> OverlayOutcome {
        let Some(bound) = self
            .matching()
            .get(self.cursor)
            .map(|command| command.bound)
        else {
            return OverlayOutcome::Refused(KeyRefusal::NoSuchCommand);
        };

        let leaves_card = matches!(
            bound.command,
            KeyCommand::NextPause | KeyCommand::PreviousPause
        );
        let is_hasty =
            pace != Pace::Quiet && self.search.text().chars().count() < FEWEST_CHARACTERS;

        if bound.command.answers_pause() {
            OverlayOutcome::Refused(KeyRefusal::AnswerByEnter)
        } else if is_hasty && (leaves_card || matches!(bound.command, KeyCommand::Guarded(_))) {
            OverlayOutcome::Refused(KeyRefusal::HastyCommand)
        } else {
            OverlayOutcome::Chosen(bound)
        }
    }

    /// Returns the commands that have every word that was typed, those whose names begin so first.
    fn matching(&self) -> Vec<&PaletteCommand> {
        let search = self.search.text().replace('_', " ").trim().to_lowercase();
        let has_words = |command: &&PaletteCommand| {
            if search.chars().count() < FEWEST_CHARACTERS {
                return command.name.starts_with(&search);
            }

            let mut words = search.split_whitespace();

            words.all(|word| contains(&command.name, word) || contains(command.help, word))
        };

        let mut matching: Vec<_> = self.commands.iter().filter(has_words).collect();
        matching.sort_by_key(|it| {
            (
                it.name != search,
                !it.name.starts_with(&search),
                !it.help.starts_with(&search),
            )
        });

        matching
    }

    pub fn draw(&self, keys: &Keys, body: Rect, buffer: &mut Buffer) {
        let matching = self.matching();

        let height = bordered_height(matching.len().max(1) + 1).min(body.height);
        let area = Rect {
            height,
            ..body.centered_horizontally(Length(WIDTH))
        };
        let inner = Border::new("Commands", ACCENT).draw(area, buffer);
        draw_foot(fixed_hint_row(KEYS), area, buffer);

        let [search_row, list] = Layout::vertical([Length(1), Fill(1)]).areas(inner);
        let [prompt, field] = Layout::horizontal([Length(2), Fill(1)]).areas(search_row);
        put([Row::of(":", ACCENT.bold())], prompt, buffer);
        self.search.draw(field, buffer);

        if matching.is_empty() {
            return put([Row::of("  No command matches.", QUIET)], list, buffer);
        }

        let in_view = places_in_view(self.cursor, matching.len(), list.height);
        let rows = in_view.clone().map(|place| {
            let command = matching[place];
            let key = keys.all(command.bound.command).get(command.bound.place);

            ListMark::FocusedAt(self.cursor).row(place, |row| {
                row.cell(&command.name, NAME_WIDTH, PLAIN)
                    .cell(key.map_or("", String::as_str), KEY_WIDTH, ACCENT)
                    .rest(command.help, list.width, QUIET)
            })
        });

        put(rows, list, buffer);
        draw_scrollbar(in_view, matching.len(), area, buffer);
    }
}
