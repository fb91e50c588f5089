//! Looks at the sessions that agent programs keep on disk, and at who has them open. It changes none.

mod follower;
#[cfg(test)]
mod fuzz;
mod log;
mod place;
#[cfg(test)]
mod tests;
mod writers;

pub use follower::SessionFollower;
pub use place::SessionPlace;
