//! The files of goldens.

use crate::testing::golden::Goldens;

const FILES: &[&str] = &[include_str!("link-1.json"), include_str!("link-2.json")];

pub fn goldens(group: &str) -> Goldens {
    Goldens::new(FILES, group)
}
