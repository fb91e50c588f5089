//! Why the store cannot be written.

/// Why a write to the store failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreFailure {
    #[error("the disk is full")]
    Full,

    #[error("another program has locked it")]
    Locked,

    #[error("its files were removed or replaced")]
    Removed,

    /// Anything else, in SQLite's words.
    #[error("{0}")]
    Other(String),
}

impl StoreFailure {
    /// Returns what the operator can do about it.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Full | Self::Other(_) => "free space in the state folder",
            Self::Locked => "end the transaction that is open on dogwatch.db",
            Self::Removed => {
                "they are written again, unless the whole state folder has gone, which stops every agent"
            }
        }
    }
}
