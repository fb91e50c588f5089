//! Filters in this process. Their bounds on time and memory need the real binary: see tests/cli.

use super::bounds;
use super::failure::FilterBound;
use super::program::CompiledFilter;
use super::{Filter, FilterFailure};
use crate::model::packed;

fn run(filter: &str, text: &str) -> Result<String, FilterFailure> {
    let output = CompiledFilter::new(filter).unwrap().run(text)?;

    Ok(String::from_utf8(output)
        .unwrap()
        .trim_end()
        .replace('\n', " "))
}

fn mistake(filter: &str) -> String {
    Filter::parse(filter).unwrap_err().what
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let cases = [
        (
            ".a | selct(.b)",
            "there is no function `selct`, at column 6 of the filter",
        ),
        (
            ".a |\n  $b",
            "there is no variable `$b`, at line 2, column 3 of the filter",
        ),
        (
            "select(.a; .b)",
            "there is no function `select` with 2 arguments, at column 1 of the filter",
        ),
        (
            "{a: 1",
            "expected closing brace at the end of the filter (column 6)",
        ),
        (
            "if . else 1 end",
            "expected `then` at column 6 of the filter",
        ),
        (
            "\"é\" §",
            "expected a character that jq knows at column 5 of the filter",
        ),
        ("", "expected a value at the end of the filter (column 1)"),
    ];

    for (filter, expected) in cases {
        assert_eq!(mistake(filter), expected);
    }
}

#[test]
fn nothing_outside_its_input_is_available() {
    let names =
        "env $ENV input inputs halt halt(1) halt_error halt_error(1) input_filename localtime";
    for name in names.split(' ') {
        assert!(mistake(name).contains("is not available"), "{name}");
    }

    for import in [
        r#"import "a" as a; ."#,
        r#"import "a" as $a; $a"#,
        r#"include "a"; ."#,
    ] {
        assert!(
            mistake(import).contains("nothing can be imported"),
            "{import}"
        );
    }
}

#[test]
fn a_filter_nested_as_deep_as_its_length_allows_is_checked() {
    let nestings = [
        ("(", ")"),
        ("[", "]"),
        ("{a:", "}"),
        ("{(", "):1}"),
        (".[", "]"),
        ("\"\\(", ")\""),
        ("map(", ")"),
        ("-", ""),
        (".|", ""),
        ("1,", ""),
        ("1+", ""),
        ("try ", ""),
        ("if . then ", " end"),
        ("def f:", ";f"),
        (". as $a|", ""),
        ("reduce . as $a(.;", ")"),
    ];

    for (open, close) in nestings {
        let depth = (bounds::FILTER_BYTES - 1) / (open.len() + close.len());
        let nested = format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert!(Filter::parse(&nested).is_ok(), "{open}");

        let unfinished = open.repeat(bounds::FILTER_BYTES / open.len());
        assert!(Filter::parse(&unfinished).is_err(), "{open}");
    }

    assert_eq!(
        mistake(&" ".repeat(bounds::FILTER_BYTES + 1)),
        "the filter is longer than 16KiB"
    );
}

#[test]
fn each_value_of_a_text_is_an_input() {
    assert_eq!(
        run(".a[]", "{\"a\": [1, 2]}\n{\"a\": []} {\"a\": [3]}").unwrap(),
        "1 2 3"
    );
}

#[test]
fn values_keep_their_json_types() {
    let text = r#"[7,"7",7.5,1.0,18446744073709551615,-9007199254740993,null,{"b":true,"a":[]}]"#;

    assert_eq!(run("{a: .}", text).unwrap(), format!("{{\"a\":{text}}}"));
}

#[test]
fn an_array_stands_for_its_items_and_null_for_nothing() {
    assert_eq!(run("null, ., []", "[{}, null, [1]]").unwrap(), "{} 1");
}

#[test]
fn json_is_read_as_python_and_javascript_write_it() {
    assert_eq!(
        run(".", "\u{feff}[NaN, Infinity, -Infinity, 1e999]").unwrap(),
        "null null null null"
    );
    assert_eq!(run(".", r#""cut \ud83d""#).unwrap(), "\"cut \u{fffd}\"");
}

#[test]
fn a_blank_or_half_written_text_is_not_json_whatever_the_filter_would_do() {
    for text in [
        "",
        " \n",
        "# a heading",
        "[{\"a\": 1}, ",
        "{}\n{\"a\"",
        "[INFO] ready",
    ] {
        let failure = run("error", text).unwrap_err();

        assert!(
            matches!(failure, FilterFailure::NotJson(_)),
            "{text}: {failure}"
        );
    }
}

#[test]
fn an_error_loses_all_that_the_text_gave() {
    assert_eq!(
        run("1, error(\"no\")", "{}"),
        Err(FilterFailure::Raised("no".into()))
    );
}

#[test]
fn output_is_bounded_in_count_size_and_depth() {
    let too_much = Err(FilterFailure::Passed(FilterBound::Output));
    assert_eq!(run("repeat(1)", "1"), too_much);
    assert_eq!(run("\"x\" * 9000000", "1"), too_much);

    let nest = |depth: usize| run(&format!("reduce range({depth}) as $_ (1; {{a: .}})"), "1");
    let deepest = nest(packed::NESTING).unwrap();
    assert!(packed::parse(&deepest).is_ok());
    assert!(matches!(
        nest(packed::NESTING + 1),
        Err(FilterFailure::Raised(_))
    ));
}

#[test]
fn functions_that_jaq_lacks_or_has_otherwise_work_as_in_jq() {
    let cases = [
        ("2, 3 | IN(1, 2)", "true false"),
        ("IN(2, 3; 3, 4)", "true"),
        ("[{id: 1}] | INDEX(.id)", r#"{"1":{"id":1}}"#),
        ("{a: [1]} | leaf_paths | tojson", r#""[\"a\",0]""#),
        ("1, [1] | toarray | length", "1 1"),
        (
            r#"[{name: "a", value: false}, {k: 1, v: 2}] | from_entries"#,
            r#"{"a":false,"1":2}"#,
        ),
        (r#"[1, null, "a"], [] | join(",")"#, r#""1,,a" """#),
        (r#"1, "éaé", "b" | trimstr("é")"#, r#"1 "a" "b""#),
        (r#"[1, null, "a\"b"] | @csv"#, r#""1,,\"a\"\"b\"""#),
        (r#"[1, "a\tb\\"] | @tsv"#, r#""1\ta\\tb\\\\""#),
    ];

    for (filter, expected) in cases {
        assert_eq!(run(filter, "null").unwrap(), expected, "{filter}");
    }
}
