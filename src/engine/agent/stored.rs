//! The rows from which an agent is loaded.

use crate::model::{
    AgentRow, DocumentRow, FindingRow, FollowedLogRow, MetricRow, OwnBudgetRow, PinRow, Recipe,
    Tally,
};

/// What the store holds of one agent.
pub struct StoredAgent {
    pub row: AgentRow,
    pub recipe: Option<Recipe>,
    pub findings: Vec<FindingRow>,
    pub metrics: Vec<MetricRow>,
    pub own_budgets: Vec<OwnBudgetRow>,
    pub pins: Vec<PinRow>,
    pub documents: Vec<DocumentRow>,
    pub followed_logs: Vec<FollowedLogRow>,
    pub tallies: Vec<Tally>,
    /// The hashes of its latest event ids, oldest first.
    pub event_ids: Vec<u64>,
}

impl StoredAgent {
    /// An agent with nothing but its own row.
    pub fn new(row: AgentRow) -> Self {
        Self {
            row,
            recipe: None,
            findings: Vec::new(),
            metrics: Vec::new(),
            own_budgets: Vec::new(),
            pins: Vec::new(),
            documents: Vec::new(),
            followed_logs: Vec::new(),
            tallies: Vec::new(),
            event_ids: Vec::new(),
        }
    }
}
