//! The parts of the status and the report that a round reads. The rest may be nested deeper than a
//! `Value` can be.

use serde::Deserialize;

use crate::support::Home;

#[derive(Debug, Deserialize)]
pub struct Status {
    pub supervisor: Supervisor,
    pub pauses: Vec<Pause>,
    pub runs: Vec<Run>,
    pub budgets: Vec<Budget>,
}

#[derive(Debug, Deserialize)]
pub struct Supervisor {
    pub pid: Option<u64>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Pause {
    pub id: String,
    pub agent: String,
    pub resume_token: String,
    pub state: String,
    pub decision: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Run {
    pub agent: String,
    pub ended_by: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Budget {
    pub used: usize,
    pub reserved: usize,
}

impl Status {
    pub fn of(home: &Home) -> Self {
        serde_json::from_str(&home.ok("status --json")).unwrap()
    }

    /// Returns the pause at which the asker waits.
    pub fn open_pause(&self) -> Option<&Pause> {
        let mut pauses = self.pauses.iter();

        pauses.find(|pause| pause.agent == "asker" && pause.state == "open")
    }
}

#[derive(Deserialize)]
pub struct Report {
    pub total_spend: Spend,
}

#[derive(Deserialize)]
pub struct Spend {
    #[serde(default)]
    pub usd: f64,
}

impl Report {
    pub fn of(home: &Home) -> Self {
        serde_json::from_str(&home.ok("report --since 1d --json")).unwrap()
    }
}
