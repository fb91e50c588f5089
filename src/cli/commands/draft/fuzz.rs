//! The fuzz target for a foreign system's files.

use std::fs;

use super::config_for;
use crate::model::Environment;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const FILES: [(&str, &str); 4] = [
    ("TODO.md", "# Plan\n- [x] Parse\n- [ ] Test\n"),
    (
        "tasks.json",
        r#"{"tasks": [{"id": 1, "title": "Parse", "status": "done"}]}"#,
    ),
    (
        "findings.json",
        r#"[{"id": "a", "odd key": {"list": [1, null]}, "title": "x"}]"#,
    ),
    ("agent.log", "2026-01-15 10:00:00 ERROR no such file\n"),
];

#[test]
fn any_files_give_a_draft_that_is_toml() {
    let folder = tempfile::tempdir().unwrap();

    for_each_round(QUICK_ROUNDS, |mutator| {
        for (name, text) in FILES {
            fs::write(folder.path().join(name), mutator.damage_text(text)).unwrap();
        }

        let draft = config_for(folder.path(), &Environment::default()).unwrap();

        assert!(draft.parse::<toml::Table>().is_ok(), "{draft}");
    });
}
