//! What tests share: the simulation, golden encodings, the recordings of real agents, and the fuzzer.

pub mod fuzz;
pub mod golden;
pub mod recordings;
mod sample_work;
pub mod samples;
pub mod session_logs;
pub mod sim;
