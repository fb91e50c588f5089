//! Help, the editors, and the question before a stop.

use ratatui::widgets::{Clear, Widget};

use super::*;
use crate::console::editor::{Editor, Kind};
use crate::console::keys::TABLE;

const HELP_COLUMN: u16 = 39;

impl Console {
    pub(super) fn draw_overlay(&mut self, body: Rect, footer: Rect, buffer: &mut Buffer) {
        match &self.overlay {
            None => return,
            Some(Overlay::Help) => self.draw_help(body, buffer),
            Some(Overlay::ConfirmStop(agent)) => {
                let area = body.centered(Length(56), Length(4));
                Clear.render(area, buffer);
                let inner = padded(frame("Stop", "", BAD, area, buffer));
                let question = Row::new().rest(
                    &format!("Stop {agent}, and end its run?"),
                    inner.width,
                    STRONG,
                );
                put(
                    buffer,
                    inner,
                    [
                        question,
                        Row::of("y", ACCENT.bold()).add(" stops it; any other key does not", PLAIN),
                    ],
                );
            }
            Some(Overlay::Editor(editor)) if editor.kind == Kind::Filter => {
                Clear.render(footer, buffer);
                let prompt = Row::of(" / ", ACCENT.bold())
                    .add(&editor.text(), PLAIN)
                    .add(" ", PLAIN.reversed());
                return put(
                    buffer,
                    footer,
                    [prompt.add("   enter keep  esc clear", QUIET)],
                );
            }
            // The card stays in view above, and so counts as read.
            Some(Overlay::Editor(editor)) => return self.draw_editor(editor, body, buffer),
        }
        self.drawn.card = None;
    }

    fn draw_editor(&self, editor: &Editor, body: Rect, buffer: &mut Buffer) {
        let height = if editor.kind == Kind::Input {
            body.height * 6 / 10
        } else {
            7
        };
        let [_, area] = Layout::vertical([Fill(1), Length(height)]).areas(body);
        let (title, keys) = match editor.kind {
            Kind::Note => (
                "Note for pause",
                "enter or esc: back to the card · ctrl-j: new line",
            ),
            Kind::Input => (
                "Input (JSON) of pause",
                "enter or esc: back to the card · ctrl-j: new line",
            ),
            Kind::Instruction | Kind::Filter => (
                "Instruction for",
                "enter: send · esc: back · ctrl-j: new line",
            ),
        };
        Clear.render(area, buffer);
        let inner = padded(frame(
            &format!("{title} {}", editor.subject),
            "",
            ACCENT,
            area,
            buffer,
        ));
        let [text, status] = Layout::vertical([Fill(1), Length(1)]).areas(inner);
        if text.width > 1 && text.height > 0 {
            editor.area.render(text, buffer);
        }
        let closed = self
            .pause()
            .filter(|pause| editor.is_for_pause() && !pause.is_open());
        let trouble = closed
            .map(|pause| {
                format!(
                    "This pause has closed ({}). Your text is kept.",
                    pause.fate()
                )
            })
            .or(editor.error.clone());
        put(
            buffer,
            status,
            [trouble.map_or(Row::of(keys, QUIET), |trouble| {
                Row::of(&trouble, BAD.bold())
            })],
        );
    }

    fn draw_help(&mut self, area: Rect, buffer: &mut Buffer) {
        Clear.render(area, buffer);
        let inner = padded(frame(
            "Keys",
            "any key closes; j and k scroll",
            ACCENT,
            area,
            buffer,
        ));
        let mut rows = Vec::new();
        for group in TABLE
            .chunk_by(|a, b| a.group == b.group)
            .filter(|it| it[0].group != "Replay" || self.view.replay.is_some())
        {
            rows.push(Row::of(group[0].group, STRONG));
            rows.extend(group.iter().map(|binding| {
                let keys = match self.options.keys.all(binding.action) {
                    [first, _, .., last] => format!("{first}-{last}"),
                    keys => keys.join(" "),
                };
                Row::new().cell(&keys, 8, ACCENT).add(binding.help, PLAIN)
            }));
        }
        let columns = ((inner.width + 2) / HELP_COLUMN).max(1);
        let height = rows
            .len()
            .div_ceil(columns.into())
            .max(usize::from(inner.height).min(20))
            .max(1);
        let mut scroll = self.scroll.min(height.saturating_sub(inner.height.into()));
        self.scroll = scroll;
        for (place, column) in (0..).zip(rows.chunks(height)) {
            let area = Rect {
                x: inner.x + place * HELP_COLUMN,
                width: HELP_COLUMN,
                ..inner
            }
            .intersection(inner);
            put_scrolled(buffer, area, column.iter().cloned(), &mut scroll);
        }
    }
}
