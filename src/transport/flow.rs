//! What a read says of its stream.

/// Whether a stream may have more to give after a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Open,
    Ended,
}
