//! What a key did to the open overlay.

use super::confirmation::Confirmation;
use super::editor::Written;
use crate::console::errand::Errand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::keys::BoundKey;
use crate::console::step::Stepped;

pub enum OverlayOutcome {
    /// It took the key, and stays open.
    Taken,
    /// It stays open, and the key did nothing.
    Refused(KeyRefusal),
    /// It stays open, and waits for the result of this errand.
    Asks(Errand),
    /// The operator has said yes to this errand, which a console that only reads refuses.
    ChangesRules(Errand),
    /// The operator asks to close the editor. It stays open until its text has been accepted.
    Submitted(Written),

    // With any of these, it has closed.
    Confirmed(Confirmation),
    Chosen(BoundKey),
    /// Its question got a key that may have been meant as a yes.
    Declined(KeyRefusal),
    Dismissed,
    Quit,
}

impl OverlayOutcome {
    pub fn closes_overlay(&self) -> bool {
        matches!(
            self,
            Self::Confirmed(_) | Self::Chosen(_) | Self::Declined(_) | Self::Dismissed | Self::Quit
        )
    }
}

impl From<Stepped> for OverlayOutcome {
    fn from(stepped: Stepped) -> Self {
        match stepped {
            Stepped::Moved => Self::Taken,
            Stepped::AtStart => Self::Refused(KeyRefusal::AtStart),
            Stepped::AtEnd => Self::Refused(KeyRefusal::AtEnd),
        }
    }
}
