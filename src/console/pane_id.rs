//! The names of the panes.

/// A pane. They are declared in the order of their keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PaneId {
    Agents,
    Pause,
    Deltas,
    Budgets,
    Findings,
    Stderr,
    Conversation,
    Runs,
}

impl PaneId {
    pub const ALL: [Self; 8] = [
        Self::Agents,
        Self::Pause,
        Self::Deltas,
        Self::Budgets,
        Self::Findings,
        Self::Stderr,
        Self::Conversation,
        Self::Runs,
    ];

    /// Returns its place in [`Self::ALL`].
    pub fn place(self) -> usize {
        self as usize
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Agents => "Agents",
            Self::Pause => "Pause",
            Self::Deltas => "Daily deltas",
            Self::Budgets => "Budget headroom",
            Self::Findings => "Findings",
            Self::Stderr => "Stderr",
            Self::Conversation => "Conversation",
            Self::Runs => "Runs",
        }
    }

    /// Whether it can have the focus without being zoomed.
    pub fn is_on_dashboard(self) -> bool {
        self != Self::Runs
    }
}
