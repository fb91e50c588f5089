//! The fuzz target for the patches that `diff` shows.

use super::painter::{DiffReader, Painter};
use crate::probe::git::{DiffForm, DiffSection};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};
use crate::text::Masker;

const SECRET: &str = "hunter2-secret";
const PATCH: &str = "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1,2 +1,2 @@ é\n\
                     -plain hunter2-secret\n+PASSWORD=x\r\n \x1b[31m汉\n\\ No newline at end of file\n";

#[test]
fn any_patch_reaches_a_terminal_without_escapes_or_secrets() {
    let mut masker = Masker::default();
    masker.learn([SECRET]);
    let painter = Painter::new(&masker, DiffForm::Patch, DiffReader::Terminal);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let section = DiffSection {
            place: None,
            text: mutator.damage_text(PATCH),
        };
        let shown = String::from_utf8_lossy(&painter.paint(&[section])).into_owned();

        assert!(!shown.contains('\x1b'), "{shown:?}");
        assert!(!shown.contains(SECRET), "{shown:?}");
    });
}
