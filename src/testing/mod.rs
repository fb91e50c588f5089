//! What tests share: the simulation, the recordings of real agents, and the fuzzer.

mod fuzz;
pub mod recordings;
pub mod sim;
