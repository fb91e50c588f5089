//! Fuzz targets for what git prints, and for the measure of the text in it.

use std::io::BufReader;

use super::diff_output::read_diff;
use super::history::parse_entry;
use super::patch::{ChangedText, FilePatch, Patch};
use crate::config::ProgressFiles;
use crate::probe::Novelty;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

/// What `git diff-tree --stdin --raw -z -U0` prints of an edit, a rename, a change of type and a binary file.
const DIFF: &str = "aaaa bbbb\n\
    :100644 100644 1111 2222 M\0a.txt\0\
    :100644 100644 3333 4444 R090\0old.rs\0new.rs\0\
    :100644 120000 5555 6666 T\0link\0\
    :000000 100644 0000 7777 A\0image.png\0\0\
    diff --git a/a.txt b/a.txt\nindex 1111..2222 100644\n--- a/a.txt\n+++ b/a.txt\n\
    @@ -1,2 +1 @@\n-one\n--- two\n+three\n\\ No newline at end of file\n\
    diff --git a/old.rs b/new.rs\nrename from old.rs\nrename to new.rs\n@@ -3 +3 @@\n-fn a()\n+fn b()\n\
    diff --git a/link b/link\ndeleted file mode 100644\n@@ -1 +0,0 @@\n-text\n\
    diff --git a/link b/link\nnew file mode 120000\n@@ -0,0 +1 @@\n+target\n\
    diff --git a/image.png b/image.png\nBinary files /dev/null and b/image.png differ\n\
    #\n";

const PATHS: [&str; 6] = ["a.md", "a.rs", "notes/day-12.md", "run", "汉.json", "a.7"];

/// Returns the files of a diff that is read this many bytes at a time.
fn files_in(output: &[u8], read_size: usize) -> Option<Vec<FilePatch>> {
    let diff = read_diff(&mut BufReader::with_capacity(read_size, output)).unwrap()?;

    Some(diff.entries.into_iter().map(|entry| entry.file).collect())
}

#[test]
fn any_diff_is_read_alike_however_it_is_cut() {
    assert_eq!(files_in(DIFF.as_bytes(), 1).unwrap().len(), 4);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let output = mutator.damage_text(DIFF);
        let read_size = 1 + mutator.below(20);

        assert_eq!(files_in(&output, read_size), files_in(&output, DIFF.len()));
    });
}

#[test]
fn any_line_of_a_history_is_read_or_passed_over() {
    let samples = ["aaaa bbbb 1768471200 Mend the login"];

    for_each_round(QUICK_ROUNDS, |mutator| {
        parse_entry(&mutator.damage_one_of(&samples));
    });
}

#[test]
fn any_changes_are_measured_the_same_each_time() {
    let samples = literals_in(&[include_str!("../novelty/tests.rs")]);
    let kinds = files_in(DIFF.as_bytes(), DIFF.len()).unwrap();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut measures = [(); 2].map(|()| Novelty::new(&ProgressFiles::default(), ""));

        for _ in 0..4 {
            let text = ChangedText {
                added: mutator.damage_one_of(&samples),
                removed: mutator.damage_one_of(&samples),
            };
            let file = FilePatch {
                path: (*mutator.pick(&PATHS)).to_owned(),
                text: Some(text),
                ..mutator.pick(&kinds).clone()
            };
            let patch = Patch {
                files: vec![file],
                ..Patch::default()
            };

            let [first, second] = &mut measures;
            assert_eq!(first.measure(&patch), second.measure(&patch));
        }
    });
}
