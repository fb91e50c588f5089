//! The standing rules, each with its last use.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;

use super::outcome::OverlayOutcome;
use super::yes_or_no::YesOrNo;
use crate::api::{RuleEntry, RuleState};
use crate::console::errand::Errand;
use crate::console::guard::Pace;
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::key_refusal::KeyRefusal;
use crate::console::keys::Keystroke;
use crate::console::scene::Scene;
use crate::console::step;
use crate::console::theme::{ACCENT, BAD, CAUTION, PLAIN, QUIET};
use crate::console::widgets::border::{Border, MARGINS, bordered_height, draw_foot, padded};
use crate::console::widgets::hints::{fixed_hint_row, hint, hint_row};
use crate::console::widgets::list::{ListMark, places_in_view};
use crate::console::widgets::row::{Row, paragraph, put};
use crate::model::{Problem, RuleSource, Time, words};
use crate::{present, text};

const WIDTH: u16 = 110;

/// The room for a rule's mark and number, before its words.
const MARK_WIDTH: u16 = 2;
const ID_WIDTH: u16 = 4;

/// The rules that a page key moves by.
const PAGE: isize = 5;

const REMOVE: KeyCommand = KeyCommand::Guarded(GuardedCommand::Dismiss);

pub struct RuleList {
    title: &'static str,
    /// `None` until they have come.
    rules: Option<Result<Vec<RuleEntry>, Problem>>,
    selected: usize,
    /// The rule that the next `y` removes.
    to_remove: Option<String>,
}

impl RuleList {
    /// Returns a list of all the rules, which are still to come.
    pub fn awaiting() -> Self {
        Self {
            title: "Standing rules",
            rules: None,
            selected: 0,
            to_remove: None,
        }
    }

    pub fn of_new(rules: Vec<RuleEntry>) -> Self {
        Self {
            title: "New rules from the config, now in force",
            rules: Some(Ok(rules)),
            ..Self::awaiting()
        }
    }

    pub fn receive(&mut self, rules: Result<Vec<RuleEntry>, Problem>) {
        self.rules = Some(rules);
        self.selected = self.selected.min(self.rules().len().saturating_sub(1));
    }

    fn rules(&self) -> &[RuleEntry] {
        match &self.rules {
            Some(Ok(rules)) => rules,
            Some(Err(_)) | None => &[],
        }
    }

    pub fn on_key(&mut self, key: &Keystroke, pace: Pace) -> OverlayOutcome {
        if let Some(id) = self.to_remove.take() {
            return match YesOrNo::of(key, pace) {
                YesOrNo::Yes => OverlayOutcome::ChangesRules(Errand::RemoveRule(id)),
                YesOrNo::Doubtful(refusal) => OverlayOutcome::Refused(refusal),
                YesOrNo::No => OverlayOutcome::Taken,
            };
        }

        let command = key.command();
        let count = self.rules().len();

        if let Some(by) = command.and_then(|command| step::of(command, PAGE)) {
            step::take(&mut self.selected, by, count).into()
        } else if command == Some(REMOVE) {
            self.ask_to_remove()
        } else {
            OverlayOutcome::Dismissed
        }
    }

    fn ask_to_remove(&mut self) -> OverlayOutcome {
        let Some(rule) = self.rules().get(self.selected) else {
            return OverlayOutcome::Refused(KeyRefusal::NotHere);
        };
        if rule.source == RuleSource::Config {
            return OverlayOutcome::Refused(KeyRefusal::RuleInConfig);
        }

        self.to_remove = rule.id.clone();

        OverlayOutcome::Taken
    }

    pub fn draw(&self, scene: &Scene, body: Rect, buffer: &mut Buffer) {
        let width = WIDTH.min(body.width).saturating_sub(MARGINS);
        let (rows, selected_row) = self.rows(scene.view().now, width);

        let area = body.centered(Length(WIDTH), Length(bordered_height(rows.len())));
        let inner = padded(Border::new(self.title, ACCENT).draw(area, buffer));

        let in_view = places_in_view(selected_row, rows.len(), inner.height);
        put(rows.into_iter().skip(in_view.start), inner, buffer);

        draw_foot(self.keys(scene, inner.width), area, buffer);
    }

    /// Returns all its rows, and the place of the selected rule's first.
    fn rows(&self, now: Time, width: u16) -> (Vec<Row>, usize) {
        let placeholder = match &self.rules {
            None => Some(("Reading the rules…".to_owned(), QUIET)),
            Some(Err(problem)) => Some((problem.to_string(), BAD)),
            Some(Ok(rules)) if rules.is_empty() => Some((
                "There are none. A pause's card can propose one.".to_owned(),
                QUIET,
            )),
            Some(Ok(_)) => None,
        };
        if let Some((text, style)) = placeholder {
            return (paragraph(&text, width, style), 0);
        }

        let mut rows = Vec::new();
        let mut selected_row = 0;

        for (place, rule) in self.rules().iter().enumerate() {
            if place == self.selected {
                selected_row = rows.len();
            }

            let id = rule.id.as_deref().unwrap_or("-");
            let mut lead =
                ListMark::At(self.selected).row(place, |row| row.cell(id, ID_WIDTH.into(), QUIET));

            for row in describe(rule, now, width.saturating_sub(MARK_WIDTH + ID_WIDTH)) {
                rows.push(lead.join(row));
                lead = Row::new().cell("", (MARK_WIDTH + ID_WIDTH).into(), PLAIN);
            }
        }

        (rows, selected_row)
    }

    fn keys(&self, scene: &Scene, width: u16) -> Row {
        if let Some(id) = &self.to_remove {
            let keys = fixed_hint_row(&[("y", "yes"), ("any other key", "no")]);

            return Row::of(&format!("Remove rule {id}?  "), BAD.bold()).join(keys);
        }

        let mut hints = vec![hint(KeyCommand::Back, "back")];
        if !self.rules().is_empty() && scene.may_act().is_ok() {
            hints.extend([hint(KeyCommand::Down, "down"), hint(REMOVE, "remove")]);
        }

        hint_row(&hints, scene.keys(), width.into())
    }
}

/// Returns what a rule grants, and under that how it stands.
fn describe(rule: &RuleEntry, now: Time, width: u16) -> Vec<Row> {
    let used = match rule.uses {
        0 => "never used".to_owned(),
        uses => format!(
            "used {}, last {}",
            words::count(uses, "time"),
            present::rules::last_use(rule, now)
        ),
    };
    let added = format!("added by {}", rule.added_by.as_deref().unwrap_or_default());

    let (standing, style) = match rule.state {
        RuleState::Active | RuleState::Ended => (format!("{used} · {added}"), QUIET),
        RuleState::Unconfirmed => {
            let text = "in the config, and not in force until you run `dogwatch reload`";

            (text.to_owned(), CAUTION)
        }
    };

    let mut rows = paragraph(&text::visible(&rule.text), width, PLAIN);
    for caveat in &rule.caveats {
        rows.extend(paragraph(&text::visible(caveat), width, CAUTION));
    }
    rows.extend(paragraph(&standing, width, style));

    rows
}
