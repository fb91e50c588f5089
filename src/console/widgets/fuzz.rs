//! Fuzz targets for the Markdown and the diffs that the console draws.

use super::row::Row;
use super::{diff, diff_rows, markdown};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

/// Narrower than this, a row's own marks may not fit, and it is cut as it is drawn.
const NARROWEST_FITTED: usize = 40;

#[track_caller]
fn assert_fit_to_draw(rows: &[Row], width: usize, source: &str) {
    for row in rows {
        let text = row.text();

        assert!(
            !text.contains(char::is_control),
            "{source:?} gives {text:?}"
        );
        assert!(
            width < NARROWEST_FITTED || row.width() <= width,
            "{source:?} in {width} gives {text:?}"
        );
    }
}

#[test]
fn any_markdown_gives_rows_that_fit_and_hold_no_controls() {
    let samples = literals_in(&[include_str!("markdown.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let source = mutator.damage_one_of(&samples);
        let width = mutator.below(80);

        assert_fit_to_draw(&markdown::rows(&source, width), width, &source);
        markdown::rows_if_nothing_is_lost(&source, width);
        markdown::one_line(&source);
    });
}

#[test]
fn any_diff_gives_rows_that_fit_and_hold_no_controls() {
    let samples = literals_in(&[include_str!("diff.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let source = mutator.damage_one_of(&samples);
        let width = mutator.below(80);

        let lines = diff::without_only_header(diff::read(&source));
        let lines = diff::with_least_context(&lines);

        assert_fit_to_draw(&diff_rows::rows(&lines, width, |name| name), width, &source);
    });
}
