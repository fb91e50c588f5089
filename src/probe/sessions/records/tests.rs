//! The records that come out of each layout of file.

use std::fs;

use super::*;

/// What a reading gave, with `oversized` for such a record.
struct Reading {
    records: Vec<String>,
    offset: u64,
    ends_half_written: bool,
}

fn read(name: &str, content: impl AsRef<[u8]>, offset: u64) -> Reading {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();

    let mut log = LogRecords::open(&path, offset).unwrap();
    let mut records = Vec::new();

    while let Some(record) = log.next_record().unwrap() {
        records.push(match record {
            Record::Whole(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            Record::Oversized => "oversized".to_owned(),
        });
    }

    Reading {
        records,
        offset: log.offset(),
        ends_half_written: log.ends_half_written(),
    }
}

#[test]
fn marks_blanks_and_zeros_around_records_are_dropped() {
    let reading = read("a.jsonl", "\u{feff}{}\r\n\r\n\0\0{}\n \n", 0);

    assert_eq!(reading.records, ["{}", "{}"]);
    assert!(!reading.ends_half_written);
}

#[test]
fn records_that_share_a_line_come_apart() {
    let reading = read("a.jsonl", "{\"a\":\"}{\"}{\"b\":2}{\"c\n", 0);

    assert_eq!(reading.records, [r#"{"a":"}{"}"#, r#"{"b":2}"#, r#"{"c"#]);
}

#[test]
fn a_half_written_record_is_left_until_it_is_whole() {
    let first = read("a.jsonl", "{}\n{\"a\":", 0);
    assert_eq!(first.records, ["{}"]);
    assert!(first.ends_half_written);

    let second = read("a.jsonl", "{}\n{\"a\":1}", first.offset);
    assert_eq!(second.records, [r#"{"a":1}"#]);

    let third = read("a.jsonl", "{}\n{\"a\":1}\n", second.offset);
    assert_eq!(third.records, [""; 0]);
}

#[test]
fn a_line_that_is_too_long_costs_only_itself() {
    let longest = "x".repeat(limits::SESSION_LINE - 1);

    let reading = read("a.jsonl", format!("{longest}\n{longest}x\n{{}}\n"), 0);

    assert_eq!(reading.records[0].len(), longest.len());
    assert_eq!(reading.records[1..], ["oversized", "{}"]);
}

#[test]
fn a_compressed_log_is_read_from_an_offset_in_its_text() {
    let frames = ["{}\n", "{\"a\":1}\n"].map(|text| zstd::encode_all(text.as_bytes(), 0).unwrap());

    assert_eq!(read("a.jsonl.zst", frames.concat(), 0).records.len(), 2);
    assert_eq!(
        read("a.jsonl.zst", frames.concat(), 3).records,
        [r#"{"a":1}"#]
    );
}

#[test]
fn a_document_gives_its_header_and_then_its_messages() {
    let document = r#"{"messages": [{"id":1}, {"id":2}], "sessionId": "s"}"#;

    let reading = read("session-a.json", document, 0);
    assert_eq!(
        reading.records,
        [r#"{"sessionId":"s"}"#, r#"{"id":1}"#, r#"{"id":2}"#]
    );

    assert_eq!(
        read("session-a.json", document, reading.offset).records,
        [""; 0]
    );
    assert!(read("session-a.json", &document[..20], 0).ends_half_written);
}
