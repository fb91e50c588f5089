//! What every pane may read, and none owns.

use super::focus::Focus;
use super::key_refusal::KeyRefusal;
use super::keys::Keys;
use super::options::Options;
use super::upstream::Upstream;
use crate::api::View;

/// A page of a list is a third of the screen, which is about the height of a pane on the dashboard.
const PAGES_PER_SCREEN: u16 = 3;

pub struct Scene {
    pub options: Options,
    pub upstream: Upstream,
    pub focus: Focus,
    pub screen_height: u16,
}

impl Scene {
    pub fn view(&self) -> &View {
        self.upstream.view()
    }

    pub fn keys(&self) -> &Keys {
        &self.options.keys
    }

    /// Whether there is no agent and no pause, whatever the filter.
    pub fn is_empty(&self) -> bool {
        self.view().verdicts.is_empty() && self.view().pauses.total == 0
    }

    /// Checks that this console may answer pauses and operate agents.
    pub fn may_act(&self) -> Result<(), KeyRefusal> {
        self.upstream.may_act(&self.options)
    }

    /// Returns the step of one page in a list.
    pub fn list_page(&self) -> isize {
        usize::from(self.screen_height / PAGES_PER_SCREEN)
            .max(1)
            .cast_signed()
    }

    /// Returns the title of the terminal's window, which counts what waits for the operator.
    pub fn window_title(&self) -> String {
        let view = self.view();

        match view.pauses.total + view.turns.values().sum::<usize>() {
            0 => "dogwatch".to_owned(),
            waiting => format!("({waiting}) dogwatch"),
        }
    }
}
