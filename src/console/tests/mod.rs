//! The console over a real engine, with keys and time made up.

mod accidents;
mod bench;
mod cards;
mod coders;
mod commands;
mod conversation;
mod footer;
mod frame_cost;
mod keys;
mod rules;
mod screens;
mod selection;
