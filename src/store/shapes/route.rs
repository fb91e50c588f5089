//! The `route` column of `pauses`.

use serde::{Deserialize, Serialize};

use crate::model::{Gate, ProcessId, Route};
use crate::store::columns::json::Shape;

/// Where an answer goes, such as `{"process":3}` or `"nowhere"`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredRoute {
    Process(u64),
    Subscription(String),
    Asker(String),
    Daemon,
    Gate(StoredGate),
    Nowhere,
}

impl Shape for Route {
    type Stored = StoredRoute;

    fn to_stored(&self) -> StoredRoute {
        match self {
            Self::Process(process) => StoredRoute::Process(process.get()),
            Self::Subscription(name) => StoredRoute::Subscription(name.to_stored()),
            Self::Asker(key) => StoredRoute::Asker(key.clone()),
            Self::Gate(gate) => StoredRoute::Gate(gate.to_stored()),
            Self::Daemon => StoredRoute::Daemon,
            Self::Nowhere => StoredRoute::Nowhere,
        }
    }

    fn from_stored(stored: StoredRoute) -> Self {
        match stored {
            StoredRoute::Process(process) => Self::Process(ProcessId::new(process)),
            StoredRoute::Subscription(name) => Self::Subscription(name.into()),
            StoredRoute::Asker(key) => Self::Asker(key),
            StoredRoute::Gate(gate) => Self::Gate(Shape::from_stored(gate)),
            StoredRoute::Daemon => Self::Daemon,
            StoredRoute::Nowhere => Self::Nowhere,
        }
    }
}

/// Why dogwatch paused the agent, such as `"pin"` or `{"cut_off":"a finding"}`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredGate {
    Approval,
    Pin,
    Failures,
    Time,
    Loop,
    CutOff(String),
}

impl Shape for Gate {
    type Stored = StoredGate;

    fn to_stored(&self) -> StoredGate {
        match self {
            Self::Approval => StoredGate::Approval,
            Self::Pin => StoredGate::Pin,
            Self::Failures => StoredGate::Failures,
            Self::Time => StoredGate::Time,
            Self::Loop => StoredGate::Loop,
            Self::CutOff(finding) => StoredGate::CutOff(finding.to_stored()),
        }
    }

    fn from_stored(stored: StoredGate) -> Self {
        match stored {
            StoredGate::Approval => Self::Approval,
            StoredGate::Pin => Self::Pin,
            StoredGate::Failures => Self::Failures,
            StoredGate::Time => Self::Time,
            StoredGate::Loop => Self::Loop,
            StoredGate::CutOff(finding) => Self::CutOff(finding.into()),
        }
    }
}
