//! Looks at real repositories.

mod bench;
mod branches;
mod keeping;
mod measuring;
mod worktrees;
