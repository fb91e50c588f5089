//! Moving through a list. A negative step goes towards its start.

/// A step that reaches the start of any list.
pub const TO_START: isize = isize::MIN;
/// A step that reaches the end of any list.
pub const TO_END: isize = isize::MAX;

/// Returns the place `by` rows on from `from` in a list of `count`, stopping at either end.
pub fn within(from: usize, by: isize, count: usize) -> usize {
    let last = count.saturating_sub(1);

    from.saturating_add_signed(by).min(last)
}

/// Returns the place `by` rows on from `from` in a list of `count`, going round. The list must not be empty.
pub fn around(from: usize, by: isize, count: usize) -> usize {
    let place = from.cast_signed() + by;

    place.rem_euclid(count.cast_signed()).cast_unsigned()
}
