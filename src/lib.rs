#![allow(dead_code, unused_imports)]
mod config;
mod engine;
mod model;
mod os;
mod protocol;
mod text;
