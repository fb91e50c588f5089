//! JSON from outside, held in about the memory that its text takes.
//!
//! A [`serde_json::Value`] of many small parts is up to 60 times the size of its text. So a bulky array or object
//! is *packed*: its first entries are values, and the others stay text, in a *run* among them. A packed value
//! is still a `Value` of its own type, and its named fields can be looked up as usual. What has to see every
//! entry uses [`items`] or [`fields`], and what writes it uses [`text`], [`pretty`] or [`field`].

mod entries;
pub mod field;
#[cfg(test)]
mod fuzz;
mod read;
mod rewrite;
mod run;
mod syntax;
#[cfg(test)]
mod tests;
mod write;

pub use entries::{fields, items};
pub use read::{
    NESTING, OWN_NESTING, parse, parse_each, parse_logged, parse_nested, parse_object, shrink,
    shrink_fields, shrunk, unpacked, unshrunk, value_of,
};
pub use rewrite::rewrite_unpacked;
pub use run::{has_run, is_run, items_in, rewrite_strings};
pub use syntax::{compact, count_values, item_texts};
pub use write::{Whole, pretty, text};
