//! Children: started through the keeper, signalled, and seen off.

mod command;
mod keeper_link;
mod live;
mod preparation;

pub use command::{base_environment, environment_of};
pub use live::{ChildRun, Children, Surroundings, report_unstarted};
pub use preparation::Prepared;
