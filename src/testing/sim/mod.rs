//! A stand-in for the supervisor: children are scripts, and time moves from one deadline to the next.
//!
//! A test imports `crate::testing::sim::*`, which also brings the model, the api and the engine.

mod agenda;
mod disk;
mod lesson_loop;
mod machine;
mod one_finding;
mod play;
mod repository;
mod shorthand;
mod simulation;

pub use serde_json::{Value, json};

pub use self::lesson_loop::{LESSONS, lessons};
pub use self::machine::{Condition, Machine};
pub use self::one_finding::{TRY_LATER, WORK_LOOP, one_finding};
pub use self::play::{Play, exits, prints, runs_on, target};
pub use self::repository::SimulatedRepository;
pub use self::shorthand::{NO_FAULTS, assert_contains, events, hours, minutes, seconds};
pub use self::simulation::{Sim, StartedChild};
pub use crate::api::*;
pub use crate::engine::*;
pub use crate::model::*;
