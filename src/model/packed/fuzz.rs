//! The fuzz target for JSON that is kept as text.

use serde_json::Value;

use super::read::read;
use super::{parse_nested, text};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const SAMPLES: [&str; 2] = [
    r#"{"type": "step", "1": [1, -2.5e3, "a\"],\\"], "é": {"k": [[], {}, null]}, "last": true}"#,
    r#"[{"a": 1}, {"a": "\u00e9,]"}, [[0, 1], [2, 3]], "x", false, 7, 8, 9]"#,
];

#[test]
fn any_json_is_written_as_it_was_read_however_tightly_it_was_packed() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let json = mutator.maybe_damage_one_of(&SAMPLES);
        drop(parse_nested(&json, super::NESTING));

        if let Ok(value) = serde_json::from_str::<Value>(&json) {
            let json = value.to_string();

            assert_eq!(text(&read(&json, mutator.below(16))), json);
        }
    });
}
