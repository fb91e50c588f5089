//! The console over a real engine, with keys and time made up.

mod accidents;
mod bench;
mod cards;
mod footer;
mod frame_cost;
mod keys;
mod screens;
