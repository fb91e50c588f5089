//! Shares some rows among the small panes. Room follows content, and a pane with no room is one line.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};

use super::canvas::Canvas;
use crate::console::pane_id::PaneId;
use crate::console::widgets::border::bordered_height;

/// A pane in a border has at least this many rows, if it has them to show.
const FEWEST_ROWS: usize = 2;

/// Panes that stand side by side.
struct Band {
    panes: Vec<PaneId>,
    height: u16,
    /// The height that would show all that they hold. It is 1 for panes that are lines.
    wanted: u16,
}

/// The small panes, from top to bottom.
pub struct Bands {
    bands: Vec<Band>,
}

impl Bands {
    /// Returns the height that these panes need as lines.
    pub fn least_height(panes: &[PaneId], per_band: usize) -> u16 {
        panes.len().div_ceil(per_band) as u16
    }

    /// Fits panes into `room`, so many to a band. Where not all can have borders, the focused one and then the
    /// later ones do.
    pub fn fit(panes: &[PaneId], per_band: usize, room: Rect, canvas: &mut Canvas) -> Self {
        let width = room.width / per_band as u16;
        let focus = canvas.scene.focus;

        let mut filled: Vec<(PaneId, usize)> = panes
            .iter()
            .map(|it| (*it, canvas.measure(*it, width)))
            .collect();
        filled.retain(|(_, rows)| *rows > 0);

        let mut bands = loop {
            let bands = Self::arrange(panes, &filled, per_band);
            let least_wanted = filled.iter().position(|(pane, _)| !focus.is_on(*pane));

            if bands.height() <= room.height || filled.is_empty() {
                break bands;
            }
            filled.remove(least_wanted.unwrap_or(0));
        };

        bands.grow_within(room.height);
        bands
    }

    /// Gives these of the panes their lowest borders, and the others a line each.
    fn arrange(panes: &[PaneId], bordered: &[(PaneId, usize)], per_band: usize) -> Self {
        let mut bands = Vec::new();

        for side_by_side in bordered.chunks(per_band) {
            let rows = side_by_side
                .iter()
                .map(|(_, rows)| *rows)
                .max()
                .unwrap_or(0);

            bands.push(Band {
                panes: side_by_side.iter().map(|(pane, _)| *pane).collect(),
                height: bordered_height(rows.min(FEWEST_ROWS)),
                wanted: bordered_height(rows),
            });
        }

        let mut lines = panes.to_vec();
        lines.retain(|pane| !bordered.iter().any(|(other, _)| other == pane));

        for side_by_side in lines.chunks(per_band) {
            bands.push(Band {
                panes: side_by_side.to_vec(),
                height: 1,
                wanted: 1,
            });
        }

        bands.sort_by_key(|band| panes.iter().position(|pane| band.panes.contains(pane)));

        Self { bands }
    }

    /// Gives a row to each band in turn that wants one, until there are none left.
    fn grow_within(&mut self, room: u16) {
        let mut spare = room.saturating_sub(self.height());

        while spare > 0 && self.bands.iter().any(|band| band.height < band.wanted) {
            for band in &mut self.bands {
                if spare > 0 && band.height < band.wanted {
                    band.height += 1;
                    spare -= 1;
                }
            }
        }
    }

    pub fn height(&self) -> u16 {
        self.bands.iter().map(|band| band.height).sum()
    }

    /// Gives what is left of `room` to the last band that has a border.
    pub fn stretch_to(&mut self, room: u16) {
        let spare = room.saturating_sub(self.height());

        if let Some(band) = self.bands.iter_mut().rfind(|band| band.height > 1) {
            band.height += spare;
        }
    }

    pub fn draw(self, area: Rect, canvas: &mut Canvas) {
        let mut y = area.y;

        for band in self.bands {
            let band_area = Rect {
                y,
                height: band.height,
                ..area
            }
            .intersection(area);
            let areas = Layout::horizontal(band.panes.iter().map(|_| Fill(1))).split(band_area);

            for (pane, area) in band.panes.into_iter().zip(areas.iter()) {
                canvas.draw_pane(pane, *area);
            }
            y += band.height;
        }
    }
}
