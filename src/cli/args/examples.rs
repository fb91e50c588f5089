//! The examples in a command's help.

/// Returns the section that ends a command's help, with one example to a line.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  ", $line),+)
    };
}

pub(super) use examples;
