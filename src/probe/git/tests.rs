//! Histories and patches, read from real repositories.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use super::diff_output::{MOST_FILE_TEXT, MOST_FILES, MOST_PATCH_TEXT};
use super::differ::{LARGEST_FILE, MOST_DIFFED_FILES, patch_between};
use super::history::CommitLog;
use super::patch::{FileChangeKind, FilePatch, Patch};
use super::program::{Git, GitError};
use super::scratch::ScratchRepository;

fn history(git: &Git) -> Vec<Patch> {
    let log = CommitLog::read(git, "HEAD", 1_000).unwrap();

    log.patches(git).map(Result::unwrap).collect()
}

fn last_patch(repository: &ScratchRepository) -> Patch {
    history(&repository.git()).pop().unwrap()
}

fn file<'a>(patch: &'a Patch, path: &str) -> &'a FilePatch {
    let found = patch.files.iter().find(|file| file.path == path);

    found.unwrap_or_else(|| panic!("no {path} in {:?}", paths(patch)))
}

fn added<'a>(patch: &'a Patch, path: &str) -> Option<&'a str> {
    Some(&file(patch, path).text.as_ref()?.added)
}

fn paths(patch: &Patch) -> Vec<&str> {
    patch.files.iter().map(|file| file.path.as_str()).collect()
}

fn subjects(patches: &[Patch]) -> Vec<&str> {
    let commits = patches.iter().flat_map(|patch| &patch.commit);

    commits.map(|commit| commit.subject.as_str()).collect()
}

fn numbered_lines(count: usize) -> String {
    (0..count).map(|line| format!("line {line}\n")).collect()
}

#[test]
fn a_history_gives_each_commit_its_changed_lines_oldest_first() {
    let repository = ScratchRepository::new();
    repository.write("a", "one\r\ntwo\r\n");
    repository.commit_at("First", 1_700_000_000);
    repository.commit("Empty");
    repository.write("a", "one\r\nthree\r\nfour");
    repository.commit("Third");

    let patches = history(&repository.git());

    assert_eq!(subjects(&patches), ["First", "Empty", "Third"]);
    assert_eq!(
        patches[0].commit.as_ref().unwrap().at.timestamp(),
        1_700_000_000
    );
    assert_eq!(file(&patches[0], "a").kind, FileChangeKind::Added);
    assert_eq!(patches[1].files, []);
    assert_eq!(patches[1].unlisted_files, 0);

    let changed = file(&patches[2], "a");
    assert_eq!(changed.text.as_ref().unwrap().added, "three\nfour\n");
    assert_eq!(changed.text.as_ref().unwrap().removed, "two\n");
    assert_eq!(changed.lines_added, 2);
    assert_eq!(changed.lines_removed, 1);
}

#[test]
fn odd_names_and_content_like_headers_stay_with_their_own_files() {
    let repository = ScratchRepository::new();
    let names = [" b c ", "\"q\"", "*", ":(top)x", "-n", "l\nm", "#", "é"];
    let headers = "diff --git a/x b/x\n-- a/x\n++ b/x\n@@ -1 +1 @@\n#\n";
    for name in names {
        repository.write(name, format!("{headers}{name}\n"));
    }
    repository.commit("Add");

    let patch = last_patch(&repository);

    assert_eq!(patch.files.len(), names.len());
    for name in names {
        assert_eq!(added(&patch, name).unwrap(), format!("{headers}{name}\n"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bytes_that_are_not_utf8_are_replaced() {
    use std::os::unix::ffi::OsStrExt;

    let repository = ScratchRepository::new();
    repository.write(std::ffi::OsStr::from_bytes(b"caf\xe9"), b"th\xe9\n");
    repository.commit("Add");

    let patch = last_patch(&repository);

    assert_eq!(added(&patch, "caf\u{fffd}"), Some("th\u{fffd}\n"));
}

#[test]
fn renames_modes_links_and_submodules_are_told_apart() {
    let repository = ScratchRepository::new();
    let at = |name: &str| repository.path().join(name);
    repository.write("edited", numbered_lines(20));
    for name in ["link", "mode", "moved", "z"] {
        repository.write(name, format!("{name}\n"));
    }
    repository.commit("Add");

    fs::remove_file(at("edited")).unwrap();
    repository.write("edited too", numbered_lines(21));
    fs::rename(at("moved"), at("moved too")).unwrap();
    fs::remove_file(at("link")).unwrap();
    symlink("z", at("link")).unwrap();
    fs::set_permissions(at("mode"), fs::Permissions::from_mode(0o755)).unwrap();
    repository.write("z", "last\n");
    repository.run(&["clone", "-q", ".", "module"]);
    repository.commit("Change");

    let patch = last_patch(&repository);

    assert_eq!(file(&patch, "edited too").kind, FileChangeKind::Renamed);
    assert_eq!(added(&patch, "edited too"), Some("line 20\n"));
    assert_eq!(file(&patch, "moved too").old_path.as_deref(), Some("moved"));
    assert_eq!(added(&patch, "moved too"), Some(""));
    assert_eq!(added(&patch, "link"), Some("z\n"));
    assert_eq!(added(&patch, "mode"), Some(""));
    assert_eq!(added(&patch, "module"), None);
    assert_eq!(added(&patch, "z"), Some("last\n"));
    assert_eq!(patch.files.len(), 6);
}

#[test]
fn a_binary_or_huge_file_has_no_text_and_a_long_one_is_cut() {
    let repository = ScratchRepository::new();
    repository.write("binary", b"one\ntwo\0\nthree\n");
    repository.write("huge", "x".repeat(LARGEST_FILE as usize + 1));
    repository.write("long line", "é".repeat(MOST_FILE_TEXT) + "\nnext\n");
    repository.write("small", "kept\n");
    repository.commit("Add");

    let patch = last_patch(&repository);

    assert_eq!(added(&patch, "binary"), None);
    assert_eq!(added(&patch, "huge"), None);
    assert!(added(&patch, "long line").unwrap().len() <= MOST_FILE_TEXT);
    assert_eq!(file(&patch, "long line").lines_added, 2);
    assert_eq!(added(&patch, "small"), Some("kept\n"));
}

#[test]
fn a_file_that_swaps_with_a_folder_keeps_its_text_beside_a_huge_one() {
    let repository = ScratchRepository::new();
    repository.write("x/huge", "x".repeat(LARGEST_FILE as usize + 1));
    repository.commit("Folder");
    fs::remove_dir_all(repository.path().join("x")).unwrap();
    repository.write("x", "small\n");
    repository.commit("File");

    let patch = last_patch(&repository);

    assert_eq!(paths(&patch), ["x", "x/huge"]);
    assert_eq!(added(&patch, "x"), Some("small\n"));
}

#[test]
fn a_vast_commit_is_bounded_and_counted() {
    let repository = ScratchRepository::new();
    repository.write("seed", numbered_lines(1_000));
    let blob = repository.run(&["hash-object", "-w", "seed"]);
    let entries: String = (0..MOST_FILES + 7)
        .map(|number| format!("100644 blob {blob}\t{number}\n"))
        .collect();
    let git = repository.git();
    let tree = git.output_given(&["mktree"], entries.into()).unwrap();
    let empty = repository.run(&["mktree"]);

    let patch = patch_between(&git, &empty, String::from_utf8(tree).unwrap().trim()).unwrap();

    let texts: Vec<_> = patch.files.iter().flat_map(|file| &file.text).collect();
    let bytes: usize = texts.iter().map(|text| text.added.len()).sum();
    assert_eq!(patch.files.len(), MOST_FILES);
    assert_eq!(patch.unlisted_files, 7);
    assert_eq!(texts.len(), MOST_DIFFED_FILES);
    assert_eq!(bytes, MOST_PATCH_TEXT);
}

#[test]
fn a_partial_clone_costs_only_the_absent_text_and_nothing_is_fetched() {
    let origin = ScratchRepository::new();
    origin.run(&["config", "uploadpack.allowFilter", "true"]);
    for (size, note) in [
        (1, "one\n"),
        (2_000, "two\n"),
        (2, "three\n"),
        (3, "four\n"),
    ] {
        origin.write("data", numbered_lines(size));
        origin.write("note", note);
        origin.commit(note);
    }
    let url = format!("file://{}", origin.path().display());
    origin.run(&["clone", "-q", "--bare", "--filter=blob:limit=1k", &url, "c"]);
    let git = Git::in_folder(origin.path().join("c"));
    let objects = git.text(&["count-objects", "-v"]).unwrap();

    let patches = history(&git);

    let texts = |path| -> Vec<_> { patches.iter().map(|patch| added(patch, path)).collect() };
    assert_eq!(
        texts("data"),
        [Some("line 0\n"), None, None, Some("line 2\n")]
    );
    assert_eq!(
        texts("note"),
        ["one\n", "two\n", "three\n", "four\n"].map(Some)
    );
    assert_eq!(git.text(&["count-objects", "-v"]).unwrap(), objects);
}

#[test]
fn a_commit_whose_tree_is_absent_is_not_taken_for_an_empty_one() {
    let repository = ScratchRepository::new();
    for text in ["1\n", "2\n", "3\n", "4\n"] {
        repository.write("a", text);
        repository.commit(text);
    }
    let tree = repository.run(&["rev-parse", "HEAD~2^{tree}"]);
    let object = format!(".git/objects/{}/{}", &tree[..2], &tree[2..]);
    fs::remove_file(repository.path().join(object)).unwrap();

    let patches = history(&repository.git());

    let unlisted: Vec<u64> = patches.iter().map(|patch| patch.unlisted_files).collect();
    assert_eq!(unlisted, [0, 1, 1, 0]);
    assert_eq!(added(&patches[3], "a"), Some("4\n"));
}

#[test]
fn a_shallow_clone_begins_where_it_was_cut() {
    let origin = ScratchRepository::new();
    for text in ["1\n", "2\n", "3\n"] {
        origin.write("a", text);
        origin.commit(text);
    }
    let url = format!("file://{}", origin.path().display());
    origin.run(&["clone", "-q", "--depth=2", &url, "c"]);

    let patches = history(&Git::in_folder(origin.path().join("c")));

    assert_eq!(subjects(&patches), ["2", "3"]);
}

#[test]
fn a_merge_is_its_difference_from_its_first_parent() {
    let repository = ScratchRepository::new();
    repository.commit("Start");
    repository.run(&["checkout", "-q", "-b", "side"]);
    repository.write("side", "work\n");
    repository.commit("Side");
    repository.run(&["checkout", "-q", "main"]);
    repository.run(&["merge", "-q", "--no-ff", "-m", "Merge", "side"]);

    let patches = history(&repository.git());

    assert_eq!(subjects(&patches), ["Start", "Merge"]);
    assert_eq!(added(&patches[1], "side"), Some("work\n"));

    let git = repository.git();
    let brought = |most| CommitLog::read(&git, "HEAD", most)?.commits_brought(&git);
    assert_eq!(brought(2).unwrap(), [1, 2]);
    assert_eq!(brought(1).unwrap(), [2]);
}

#[test]
fn a_subfolder_has_only_its_own_commits_and_files() {
    let repository = ScratchRepository::new();
    repository.write("mine/a", "1\n");
    repository.commit("Mine");
    repository.write("other/b", "1\n");
    repository.commit("Other");
    repository.write("mine/a", "2\n");
    repository.write("other/b", "2\n");
    repository.commit("Both");

    let patches = history(&Git::in_folder(repository.path().join("mine")));

    assert_eq!(subjects(&patches), ["Mine", "Both"]);
    assert_eq!(paths(&patches[1]), ["mine/a"]);
    assert_eq!(added(&patches[1], "mine/a"), Some("2\n"));
}

#[test]
fn the_oldest_commit_of_a_range_is_diffed_against_its_parent() {
    let repository = ScratchRepository::new();
    repository.write("a", "1\n");
    repository.commit("One");
    repository.write("a", "1\n2\n");
    repository.commit("Two");
    let git = repository.git();

    let log = CommitLog::read(&git, "HEAD", 1).unwrap();
    let patches: Vec<Patch> = log.patches(&git).map(Result::unwrap).collect();

    assert_eq!(added(&patches[0], "a"), Some("2\n"));
}

#[test]
fn config_and_attributes_change_nothing() {
    let repository = ScratchRepository::new();
    repository.write("a", numbered_lines(9));
    repository.commit("Café");
    repository.write("a", numbered_lines(10).replace("line 4", "changed"));
    repository.commit("Two");
    let before = history(&repository.git());

    repository.write(".git/info/attributes", "* -diff\n");
    for (key, value) in [
        ("color.ui", "always"),
        ("core.bigFileThreshold", "1"),
        ("diff.context", "9"),
        ("diff.external", "false"),
        ("diff.noprefix", "true"),
        ("i18n.logOutputEncoding", "latin1"),
    ] {
        repository.run(&["config", key, value]);
    }

    assert_eq!(history(&repository.git()), before);
}

#[test]
fn a_git_that_stays_silent_is_given_up_on() {
    let repository = ScratchRepository::new();
    let pipe = repository.path().join("pipe");
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let git = repository.git().with_patience(Duration::from_millis(100));

    let answer = git.text(&["hash-object", "pipe"]);

    assert!(matches!(answer, Err(GitError::TimedOut)), "{answer:?}");
}
