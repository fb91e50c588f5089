#![allow(dead_code, unused_imports)]
mod config;
mod model;
mod os;
mod protocol;
mod text;
