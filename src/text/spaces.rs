//! Characters that pass for a plain space.

/// What word processors, web pages and Option+Space put in place of a space.
pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2007}'];
