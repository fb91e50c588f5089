//! Moving through a list. A negative step goes towards its start.

use super::key_command::KeyCommand;

/// A step that reaches the start of any list.
pub const TO_START: isize = isize::MIN;
/// A step that reaches the end of any list.
pub const TO_END: isize = isize::MAX;

/// What came of a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Stepped {
    Moved,
    AtStart,
    AtEnd,
}

impl Stepped {
    /// Returns what came of a step that went nowhere.
    pub fn stopped(by: isize) -> Self {
        if by < 0 { Self::AtStart } else { Self::AtEnd }
    }
}

/// Returns the step that a key asks for, if it is one for moving.
pub fn of(command: KeyCommand, page: isize) -> Option<isize> {
    let steps = [
        (KeyCommand::Up, -1),
        (KeyCommand::Down, 1),
        (KeyCommand::PageUp, -page),
        (KeyCommand::PageDown, page),
        (KeyCommand::Top, TO_START),
        (KeyCommand::Bottom, TO_END),
    ];

    let (_, by) = steps.into_iter().find(|(key, _)| *key == command)?;

    Some(by)
}

/// Returns the step that Left or Right asks for.
pub fn sideways(command: KeyCommand) -> Option<isize> {
    if command == KeyCommand::Left {
        Some(-1)
    } else if command == KeyCommand::Right {
        Some(1)
    } else {
        None
    }
}

/// Returns the step of one page in a room of this height. It leaves one row of the last page in view.
pub fn page(height: usize) -> isize {
    height.saturating_sub(1).max(1).cast_signed()
}

/// Moves a place `by` rows in a list of `count`, stopping at either end.
pub fn take(place: &mut usize, by: isize, count: usize) -> Stepped {
    let last = count.saturating_sub(1);
    let from = (*place).min(last);

    *place = from.saturating_add_signed(by).min(last);

    if *place == from {
        Stepped::stopped(by)
    } else {
        Stepped::Moved
    }
}

/// Returns the place `by` rows on from `from` in a list of `count`, going round. The list must not be empty.
pub fn around(from: usize, by: isize, count: usize) -> usize {
    let place = from.cast_signed() + by;

    place.rem_euclid(count.cast_signed()).cast_unsigned()
}
