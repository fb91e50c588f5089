//! Which price a model's id finds, and what tokens cost at it.

use super::*;
use crate::model::{CacheWrites, Time, Tokens};
use crate::protocol::{ModelReply, ReplyId, Speed};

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

fn reply(model: &str, input: u64, output: u64) -> ModelReply {
    let tokens = Tokens {
        input,
        output,
        ..Tokens::default()
    };

    ModelReply::new(
        ReplyId::of(b"r"),
        Time::UNIX_EPOCH,
        Some(model.into()),
        tokens,
    )
}

fn built_in_dollars(reply: &ModelReply) -> Option<f64> {
    let dollars = ReplyPricer::new(Prices::default()).dollars(reply);

    dollars.map(Amount::to_f64)
}

#[test]
fn the_table_begins_with_the_source_that_is_shown() {
    assert!(TABLE.lines().next().unwrap().contains(Prices::SOURCE));
}

#[test]
fn every_line_of_surcharges_is_read_and_names_a_model_with_a_price() {
    let table = include_str!("../../../../assets/surcharges.txt");

    for line in table
        .lines()
        .filter(|it| it.starts_with(char::is_alphabetic))
    {
        let model = line.split_whitespace().next().unwrap();

        assert_ne!(
            surcharges::Surcharges::of(model),
            Default::default(),
            "{line}"
        );
        assert_ne!(Prices::default().of(model), None, "{line}");
    }
}

#[test]
fn a_long_prompt_makes_the_whole_call_dearer() {
    assert_eq!(
        built_in_dollars(&reply("gpt-5.4", 272_000, 1_000)),
        Some(0.695)
    );
    assert_eq!(
        built_in_dollars(&reply("gpt-5.4", 300_000, 1_000)),
        Some(1.5225)
    );
}

#[test]
fn for_some_models_only_the_excess_is_dearer() {
    let long = reply("claude-sonnet-4-5-20250929", 250_000, 0);

    assert_eq!(built_in_dollars(&long), Some(0.9));
}

#[test]
fn a_fast_answer_costs_its_models_factor() {
    let fast = ModelReply {
        speed: Speed::Fast,
        ..reply("claude-opus-4-6", 100_000, 0)
    };

    assert_eq!(built_in_dollars(&fast), Some(3.0));
}

#[test]
fn a_configured_price_has_no_surcharges() {
    let mut prices = Prices::default();
    prices.set("gpt-5.4", flat(1));

    let dollars = ReplyPricer::new(prices).dollars(&reply("gpt-5.4", 1_000_000, 0));

    assert_eq!(dollars, Some(Amount::whole(1)));
}

#[test]
fn a_model_with_no_price_has_dollars_only_if_its_program_gave_them() {
    let mut unlisted = reply("home-made", 1_000, 0);
    assert_eq!(built_in_dollars(&unlisted), None);

    unlisted.dollars = Some(Amount::whole(2));
    assert_eq!(built_in_dollars(&unlisted), Some(2.0));
}
