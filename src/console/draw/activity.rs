//! The selected agent's feed, and each entry's input and output.

use super::*;

impl Console {
    pub(super) fn draw_activity(&self, area: Rect, buffer: &mut Buffer) {
        let note = if self.view.pauses.total == 0 && !self.zoomed && area.y <= 1 {
            "no pause is waiting"
        } else {
            ""
        };
        let inner = self.pane_frame(Pane::Activity, note, area, buffer);
        let entries = self
            .view
            .detail
            .as_ref()
            .map_or(&[][..], |detail| &detail.activity);
        if entries.is_empty() {
            return hint(
                buffer,
                inner,
                "Nothing yet. Steps, messages and results appear here.",
            );
        }
        let selected = (entries.len() - 1).saturating_sub(if self.focus == Pane::Activity {
            self.cursor
        } else {
            0
        });
        let row = |place: usize| match self.focus {
            Pane::Activity => self.selectable(Pane::Activity, place == selected, |row| {
                self.activity_row(row, &entries[place], inner.width)
            }),
            _ => self.activity_row(Row::of(" ", PLAIN), &entries[place], inner.width),
        };
        put(
            buffer,
            inner,
            visible(selected, entries.len(), inner.height).map(row),
        );
    }

    pub(super) fn activity_row(&self, row: Row, entry: &Activity, width: u16) -> Row {
        let is_today = self.view.calendar.local(entry.at).date()
            == self.view.calendar.local(self.view.now).date();
        let when = if is_today {
            self.seconds(entry.at)
        } else {
            format!("{} ago", self.ago(entry.at))
        };
        let style = theme::tone(entry.tone);
        row.cell(&when, 8, QUIET)
            .cell(
                &entry.label,
                7.max(entry.label.len()),
                if entry.tone == Tone::Plain {
                    ACCENT
                } else {
                    style
                },
            )
            .rest(&entry.text, width, style)
    }

    pub(super) fn draw_entry(&mut self, area: Rect, buffer: &mut Buffer) {
        let Some(entry) = self
            .view
            .detail
            .as_ref()
            .and_then(|detail| detail.activity.iter().rev().nth(self.cursor))
        else {
            return;
        };
        let inner = padded(frame(
            &format!("{} at {}", entry.label, self.clock(entry.at)),
            "",
            QUIET,
            area,
            buffer,
        ));
        let part = |(name, text): &(String, String)| {
            [
                vec![Row::new(), Row::of(name, STRONG)],
                paragraph(text, inner.width, PLAIN),
            ]
            .concat()
        };
        let rows = paragraph(&entry.text, inner.width, theme::tone(entry.tone))
            .into_iter()
            .chain(entry.parts.iter().flat_map(part));
        put_scrolled(buffer, inner, rows, &mut self.scroll);
    }
}
