//! Targets for the parsers of plain text and JSON that any module may call.

use pulldown_cmark::{Event as MarkdownEvent, Parser, Tag};
use serde_json::{Value, json};

use super::{QUICK_ROUNDS, for_each_round, literals_in};
use crate::config::{Command, Placeholders};
use crate::model::{lenient, loose_json, words};
use crate::text::{self, Transcoder};
use crate::transport::{ArrayFraming, Frame, Framer, MessageSplitter};

/// The most bytes that one read gives.
const LONGEST_READ: usize = 24;

#[test]
fn loose_json_reads_standard_json_as_it_stands() {
    let samples = literals_in(&[
        include_str!("../../model/loose_json.rs"),
        include_str!("../../protocol/tests/lines.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        let standard = loose_json::to_standard(&text);

        if let Ok(strict) = serde_json::from_str::<Value>(&text) {
            let loose: Value = serde_json::from_str(&standard).unwrap();
            assert_eq!(loose, strict, "{text:?}");
        }
        if loose_json::parse::<Value>(&text).is_ok() {
            assert_eq!(loose_json::to_standard(&standard), standard, "{text:?}");
        }
    });
}

#[test]
fn a_time_or_an_amount_that_is_read_reads_back() {
    let samples = literals_in(&[
        include_str!("../../model/lenient.rs"),
        include_str!("../../model/wall_clock.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        let value = Value::from(text.as_str());
        lenient::unzoned(&text);

        if let Ok(time) = lenient::time(&value) {
            assert_eq!(lenient::time(&json!(time)), Ok(time), "{text:?}");
        }
        if let Ok(amount) = lenient::amount(&value) {
            let written = Value::from(amount.to_string());
            assert!(lenient::amount(&written).is_ok(), "{text:?}");
        }
    });
}

#[test]
fn escaped_text_is_no_markup() {
    let samples = literals_in(&[include_str!("../../text/markdown.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        let escaped = text::markdown(&text);

        for event in Parser::new(&escaped) {
            let is_harmless = matches!(
                event,
                MarkdownEvent::Start(Tag::Paragraph)
                    | MarkdownEvent::End(_)
                    | MarkdownEvent::Text(_)
                    | MarkdownEvent::Code(_)
            );
            assert!(is_harmless, "{text:?} as {escaped:?} has {event:?}");
        }
    });
}

#[test]
fn text_is_cut_to_its_bounds_and_shown_without_controls() {
    let samples = literals_in(&[
        include_str!("../../text/width.rs"),
        include_str!("../../text/escape.rs"),
        include_str!("../../text/last_error.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        let bound = mutator.below(40);

        let plain = text::plain(&text);
        assert!(!plain.contains(char::is_control), "{text:?}");

        let visible = text::visible(&text).replace('\n', "");
        assert!(!visible.contains(char::is_control), "{text:?}");

        let rows: String = text::wrap(&plain, bound).collect();
        assert_eq!(rows, plain, "{bound}");
        assert!(
            text::width(&text::fit(&plain, bound)) <= bound,
            "{plain:?} in {bound}"
        );
        assert!(!words::line(&text, bound).contains('\n'), "{text:?}");

        let lines: Vec<String> = text.lines().map(String::from).collect();
        assert!(!text::last_error(&lines).contains('\n'), "{text:?}");
    });
}

#[test]
fn a_search_for_secrets_keeps_a_file_its_lines() {
    let samples = literals_in(&[
        include_str!("../../text/command_secrets.rs"),
        include_str!("../../text/file_secrets.rs"),
        include_str!("../../text/frame_secrets.rs"),
        include_str!("../../text/secrets.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);

        text::secrets_in_command(&text);
        text::secrets_in_url(&text);
        text::secrets_in_header("Authorization", &text);
        text::secrets_in_frame(&json!({"url": text, "token": text}));

        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(text::hide_in_file(&lines).len(), lines.len(), "{text:?}");
    });
}

#[test]
fn a_stream_is_decoded_and_framed_alike_however_it_is_cut() {
    let samples = literals_in(&[include_str!("../../transport/json_layout.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        let read_size = 1 + mutator.below(LONGEST_READ);
        let limit = mutator.below(200);
        let arrays = *mutator.pick(&[ArrayFraming::EachItem, ArrayFraming::Whole]);

        let utf16 = format!("\u{feff}{text}");
        let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();

        for bytes in [text.as_bytes(), &utf16] {
            assert_eq!(
                decoded(bytes, read_size),
                decoded(bytes, usize::MAX),
                "{text:?} by {read_size}"
            );
            assert_eq!(
                frames(bytes, read_size, limit, arrays),
                frames(bytes, usize::MAX, limit, arrays),
                "{text:?} by {read_size}, up to {limit}, {arrays:?}"
            );
        }

        let mut splitter = MessageSplitter::new(arrays);
        splitter.split(Frame::Whole(text.as_bytes()), &mut |_| {});
    });
}

fn decoded(bytes: &[u8], read_size: usize) -> Vec<u8> {
    let mut transcoder = Transcoder::default();
    let mut decoded = Vec::new();

    for piece in bytes.chunks(read_size) {
        decoded.extend_from_slice(&transcoder.feed(piece));
    }
    decoded.extend(transcoder.finish());

    decoded
}

/// Returns each whole frame, and `None` for each that was too long.
fn frames(
    bytes: &[u8],
    read_size: usize,
    limit: usize,
    arrays: ArrayFraming,
) -> Vec<Option<String>> {
    let mut framer = Framer::for_whole_log(limit, arrays);
    let mut frames = Vec::new();

    let mut keep = |frame: Frame<'_>| match frame {
        Frame::Whole(line) => frames.push(Some(String::from_utf8_lossy(line).into_owned())),
        Frame::Oversized(_) => frames.push(None),
    };
    for piece in bytes.chunks(read_size) {
        framer.feed(piece, &mut keep);
    }
    framer.finish(&mut keep);

    frames
}

#[test]
fn a_finding_never_becomes_an_option_or_another_argument() {
    let samples = literals_in(&[include_str!("../../config/placeholders.rs")]);
    let command = Command::Argv(vec!["fix".into(), "{target}".into()]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let target = mutator.damage_one_of(&samples);
        let placeholders = Placeholders(["id".into(), target.clone(), "title".into()]);
        placeholders.fill(&mutator.damage_one_of(&samples));

        if let Ok(filled) = placeholders.fill_command(&command) {
            assert_eq!(filled.argv(), ["fix", &target]);
            assert!(!target.starts_with('-'), "{target:?}");
        }
    });
}
