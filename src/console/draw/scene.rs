//! Everything that a frame shows.

use crate::api::View;
use crate::console::channel::Standing;
use crate::console::drafts::Drafts;
use crate::console::focus::Focus;
use crate::console::key_refusal::KeyRefusal;
use crate::console::messages::Toast;
use crate::console::options::Options;
use crate::console::overlays::Overlay;
use crate::console::selection::Selection;
use crate::console::stderr_tail::StderrTail;

/// The console's state, borrowed from the parts that own it.
pub struct ConsoleScene<'a> {
    pub options: &'a Options,
    pub view: &'a View,
    pub standing: &'a Standing,
    /// Why a key that acts would be refused, if it would.
    pub may_act: Result<(), KeyRefusal>,
    pub selection: &'a Selection,
    pub focus: &'a Focus,
    pub stderr: &'a StderrTail,
    pub drafts: &'a Drafts,
    pub overlay: Option<&'a Overlay>,
    pub toast: Option<&'a Toast>,
}

impl ConsoleScene<'_> {
    /// Returns the title of the terminal's window, which counts the open pauses.
    pub fn window_title(&self) -> String {
        match self.view.pauses.total {
            0 => "dogwatch".to_owned(),
            waiting => format!("({waiting}) dogwatch"),
        }
    }
}
