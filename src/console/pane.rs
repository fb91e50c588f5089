//! The panes.

/// A pane. They are declared in the order of their keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pane {
    Agents,
    Pause,
    Deltas,
    Budgets,
    Findings,
    Stderr,
    Activity,
    Runs,
}

impl Pane {
    pub const ALL: &[Self] = &[
        Self::Agents,
        Self::Pause,
        Self::Deltas,
        Self::Budgets,
        Self::Findings,
        Self::Stderr,
        Self::Activity,
        Self::Runs,
    ];

    /// The panes that can always have the focus without being zoomed. They come first in [`Self::ALL`].
    pub const ON_DASHBOARD: &[Self] = &[
        Self::Agents,
        Self::Pause,
        Self::Deltas,
        Self::Budgets,
        Self::Findings,
        Self::Stderr,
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
            Self::Activity => "Activity",
            Self::Runs => "Runs",
        }
    }

    pub fn is_on_dashboard(self) -> bool {
        Self::ON_DASHBOARD.contains(&self)
    }

    /// Whether it shows the selected agent alone.
    pub fn is_about_one_agent(self) -> bool {
        !matches!(self, Self::Agents | Self::Pause)
    }
}

/// How much of the screen the focused pane has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PaneSize {
    /// Its place on the dashboard.
    Tiled,
    /// All of it, with everything there is to say of its selected row.
    Zoomed,
}
