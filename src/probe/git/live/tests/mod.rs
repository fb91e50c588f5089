//! Looks at real repositories.

mod bench;
mod keeping;
mod measuring;
mod worktrees;
