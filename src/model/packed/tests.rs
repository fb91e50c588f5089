use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::read::{SHRUNK_VALUES, WHOLE_VALUES, read};
use super::run::is_packed;
use super::*;
use crate::model::{MASK, TextVisitor};

struct PasswordMasker;

impl TextVisitor for PasswordMasker {
    fn text(&self, text: &mut String) {
        *text = text.replace("123456", MASK);
    }
}

fn nested(depth: usize) -> String {
    format!("{}{}", "[".repeat(depth), "]".repeat(depth))
}

fn list_of(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count].join(","))
}

/// Returns how many values it holds as such, and not as text.
fn values_in(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(values_in).sum::<usize>(),
        Value::Object(fields) => 1 + fields.values().map(values_in).sum::<usize>(),
        _ => 1,
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = r#"[a-c0-2,:\[\]{}"\\ é\n]{0,4}"#;
    let plain = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        words.prop_map(Value::from),
    ];

    plain.prop_recursive(4, 200, 12, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..12).prop_map(Value::from),
            prop::collection::vec((words, inner), 0..12).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn packing_loses_nothing_and_keeps_the_order(value in any_json(), room in 0..40_usize) {
        let packed = read(&format!("{value:#}"), room);

        prop_assert_eq!(text(&packed), value.to_string());
        prop_assert_eq!(&*unpacked(&packed), &value);

        let listed: Vec<Value> = items(&packed).map(|item| unpacked(&item).into_owned()).collect();
        prop_assert_eq!(listed, value.as_array().cloned().unwrap_or_default());

        let names: Vec<String> = packed.as_object().into_iter().flat_map(fields).map(|(name, _)| name.into()).collect();
        let written: Vec<String> = value.as_object().into_iter().flat_map(|it| it.keys().cloned()).collect();
        prop_assert_eq!(names, written);
    }
}

#[test]
fn no_shape_takes_many_more_values_than_its_room() {
    let keys: Vec<String> = (0..10_000).map(|key| format!("\"k{key}\":[1]")).collect();
    let shapes = [
        list_of("0", 10_000),
        list_of("[]", 10_000),
        list_of(r#"{"a":1}"#, 10_000),
        list_of(&list_of(&list_of("0", 20), 20), 20),
        format!("{{{}}}", keys.join(",")),
        nested(NESTING),
    ];

    for shape in shapes {
        let value = read(&shape, SHRUNK_VALUES);

        assert!(values_in(&value) < 3 * SHRUNK_VALUES, "{shape:.40}");
        assert_eq!(text(&value), shape);
    }
}

#[test]
fn an_events_own_fields_are_found_among_any_number_of_others() {
    let ids: Vec<String> = (0..WHOLE_VALUES).map(|id| format!("\"k{id}\":0")).collect();
    let (before, after) = ids.split_at(ids.len() / 2);
    let line = format!(
        r#"{{"output":{},{},"type":"step",{},"input":{{"command":"ls"}}}}"#,
        list_of("0", WHOLE_VALUES),
        before.join(","),
        after.join(","),
    );

    let event = parse(&line).unwrap();

    assert!(is_packed(&event));
    assert_eq!(event["type"], "step");
    assert_eq!(event["input"], json!({"command": "ls"}));
    assert_eq!(text(&event), line);
}

#[test]
fn each_item_of_a_shrunk_list_has_its_fields() {
    let change = json!({"marks": vec![0; 20], "kind": {"type": "add"}, "path": "a"});
    let list = shrunk(&json!(vec![&change; 100]));

    assert!(is_packed(&list));
    assert_eq!(items(&list).filter(|item| **item == change).count(), 100);
}

#[test]
fn what_fits_is_not_packed() {
    let list = list_of("12345", WHOLE_VALUES);

    assert!(!is_packed(&parse(&list).unwrap()));
}

#[test]
fn a_secret_in_a_run_is_masked_however_it_is_escaped_and_a_number_is_left() {
    let mut value = read(r#"[{"key 123456":"\u003123456"},123456]"#, 0);

    PasswordMasker.value(&mut value);

    assert_eq!(text(&value), r#"[{"key [masked]":"[masked]"},123456]"#);
}

#[test]
fn oddities_cost_only_themselves_in_bulky_json_too() {
    let zeros = "0,".repeat(WHOLE_VALUES + 1);
    let value = parse(&format!(r#"[{zeros}NaN,"\ud83d",1e999]"#)).unwrap();

    let last: Value = items(&value)
        .skip(WHOLE_VALUES + 1)
        .map(|it| it.into_owned())
        .collect();

    assert_eq!(last, json!(["NaN", "\u{fffd}", "1e999"]));
}

#[test]
fn bulky_json_that_is_broken_is_refused() {
    let list = list_of("0", 2 * WHOLE_VALUES);

    assert!(parse(&list[..list.len() - 1]).unwrap_err().is_eof());
}

#[test]
fn nesting_is_taken_up_to_its_bound_whatever_the_size() {
    for padding in [0, 2 * WHOLE_VALUES] {
        let padded = |depth| format!("[{},\"{}\"]", nested(depth - 1), "[".repeat(padding));
        let refusal = parse(&padded(NESTING + 1)).unwrap_err();

        assert_eq!(text(&parse(&padded(NESTING)).unwrap()), padded(NESTING));
        assert_eq!(
            refusal.to_string(),
            "recursion limit exceeded: it is nested more than 128 levels deep"
        );
    }
}

#[test]
fn a_field_of_ours_is_read_back_at_any_depth() {
    #[derive(Serialize, Deserialize)]
    struct Envelope {
        #[serde(with = "field")]
        input: Option<Value>,
    }

    let line = format!(r#"[[[{{"input":{}}}]]]"#, nested(OWN_NESTING));
    let envelopes: [[[Envelope; 1]; 1]; 1] = serde_json::from_str(&line).unwrap();

    assert_eq!(serde_json::to_string(&envelopes).unwrap(), line);
}
