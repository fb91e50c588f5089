//! Which price a model's id finds, and what tokens cost at it.

use super::*;
use crate::model::{CacheWrites, Tokens};

fn flat(dollars: i64) -> Price {
    let each = Amount::whole(dollars);

    Price::new(each, each, each)
}

#[test]
fn every_line_of_the_table_gives_one_model() {
    let is_model = |line: &&str| !line.is_empty() && !line.starts_with('#');

    assert_eq!(BUILT_IN.len(), TABLE.lines().filter(is_model).count());
}

#[test]
fn a_model_is_found_however_its_id_is_dated_or_prefixed() {
    let prices = Prices::default();
    let same_models = [
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5"),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5"),
        (
            "us.anthropic.claude-haiku-4-5-20251001-v1:0",
            "claude-haiku-4-5",
        ),
        ("openrouter/anthropic/Claude-Opus-4.5", "claude-opus-4-5"),
        ("claude-opus-5-6[1m]", "claude-opus-5-6"),
        ("claude-opus-4-20250514", "claude-opus-4"),
        ("gpt-5-mini-2025-08-07", "gpt-5-mini"),
        ("models/gemini-2.5-flash-001", "gemini-2.5-flash"),
    ];

    for (written, listed) in same_models {
        assert_ne!(prices.of(listed), None, "{listed}");
        assert_eq!(prices.of(written), prices.of(listed), "{written}");
    }
}

#[test]
fn a_model_that_only_looks_like_a_known_one_has_no_price() {
    let unknown = [
        "claude-opus-5-9",
        "gpt-5-ultra",
        "gpt-5.9",
        "my-gpt-5",
        "opus",
        "é日本語の",
        "",
    ];

    for model in unknown {
        assert_eq!(Prices::default().of(model), None, "{model}");
    }
}

#[test]
fn a_configured_price_is_laid_over_the_table() {
    let mut prices = Prices::default();
    prices.set("gpt-5", flat(7));
    prices.set("azure/gpt-5", flat(8));

    assert_eq!(prices.of("gpt-5-2025-08-07"), Some(flat(7)));
    assert_eq!(prices.of("azure/gpt-5"), Some(flat(8)));
    assert_eq!(prices.of("gpt-5-mini"), Prices::default().of("gpt-5-mini"));
}

#[test]
fn cache_writes_are_a_part_of_input_with_prices_of_their_own() {
    let tokens = Tokens {
        input: 3_000_000,
        cache_writes: CacheWrites {
            five_minutes: 1_000_000,
            one_hour: 1_000_000,
        },
        ..Tokens::default()
    };

    assert_eq!(flat(4).of(tokens), Amount::whole(4 + 5 + 8));
}
