//! A read-only `/metrics` page. It is a client of the supervisor's socket like any other.

mod exposition;
mod page;
mod server;

pub use server::serve;
