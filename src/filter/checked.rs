//! A filter that is known to compile.

use std::sync::Arc;
use std::thread;

use super::bounds;
use super::program::CompiledFilter;
use crate::model::{Problem, words};

/// jaq recurses as deep as a filter is nested, and each byte can be a level. So a filter is checked
/// on a stack that grows with it. Only what is used of that takes memory.
const STACK_BYTES_PER_BYTE: usize = 32 << 10;
const LEAST_STACK_BYTES: usize = 4 << 20;

/// The checked text of a jq filter.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    text: Arc<str>,
}

impl Filter {
    /// Checks a filter without running it. The problem gives the cause and its place in the filter.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        if text.len() > bounds::FILTER_BYTES {
            let limit = words::size(bounds::FILTER_BYTES as u64);

            return Err(Problem::new(format!("the filter is longer than {limit}"))
                .with_help("shorten it, or translate the events in a program of your own"));
        }

        compile_on_own_stack(text)?;

        Ok(Self { text: text.into() })
    }

    /// Returns the filter that gives each value as it is.
    pub fn identity() -> Self {
        Self { text: ".".into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

fn compile_on_own_stack(text: &str) -> Result<(), Problem> {
    let stack_bytes = LEAST_STACK_BYTES + text.len() * STACK_BYTES_PER_BYTE;
    let unchecked = || Problem::new("the filter could not be checked");

    thread::scope(|scope| {
        let compiling = thread::Builder::new()
            .stack_size(stack_bytes)
            .spawn_scoped(scope, || CompiledFilter::new(text).map(drop))
            .map_err(|error| unchecked().with_help(format!("no thread could start: {error}")))?;

        compiling.join().map_err(|_| unchecked())?
    })
}
