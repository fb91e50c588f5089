//! The git commands that destroy work.

use super::arguments::Arguments;

/// Git's own options whose value is the next word.
const OPTIONS_WITH_VALUE: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
/// Files whose names have no extension to tell them from branches.
const BARE_FILE_NAMES: &[&str] = &["Makefile", "Dockerfile", "Gemfile", "LICENSE", "README"];
/// Folders that few would name a branch after.
const SOURCE_FOLDERS: &[&str] = &["src", "lib", "app", "tests", "packages", "crates"];

/// Whether git, given these arguments, destroys work.
pub fn destroys(arguments: Arguments<'_>) -> bool {
    let mut words = arguments.words();

    loop {
        match words {
            [option, _value, rest @ ..] if OPTIONS_WITH_VALUE.contains(option) => words = rest,
            [option, rest @ ..] if option.starts_with('-') => words = rest,
            [subcommand, rest @ ..] => {
                return subcommand_destroys(subcommand, Arguments::new(rest));
            }
            [] => return false,
        }
    }
}

fn subcommand_destroys(subcommand: &str, arguments: Arguments<'_>) -> bool {
    let is_forced = arguments.has_either('f', "--force");
    let is_dry_run = arguments.has_letter('n');

    match subcommand {
        "restore" => {
            arguments.has_either('W', "--worktree") || !arguments.has_either('S', "--staged")
        }
        "checkout" => is_forced || arguments.has_letter('B') || checks_out_files(arguments),
        "switch" => {
            is_forced
                || arguments.has("--discard-changes")
                || arguments.has_either('C', "--force-create")
        }
        "reset" => arguments.has("--hard"),
        "apply" => arguments.has_either('R', "--reverse") && !arguments.has("--check"),
        "checkout-index" => is_forced,
        "read-tree" => arguments.has("--reset") && arguments.has_letter('u'),

        // With `clean.requireForce` off, it needs no `-f`.
        "clean" => !is_dry_run,
        "rm" => {
            (is_forced || arguments.has_letter('r')) && !arguments.has("--cached") && !is_dry_run
        }
        "worktree" => is_forced && arguments.has_subcommand("remove"),
        "submodule" => is_forced && arguments.has_any_subcommand(&["deinit", "update"]),

        "stash" => matches!(arguments.words().first(), Some(&("drop" | "clear"))),
        "branch" => is_forced || arguments.has_letter('D') || arguments.has_letter('M'),
        "update-ref" => arguments.has_letter('d'),
        "push" => (is_forced || push_overwrites(arguments)) && !is_dry_run,

        "reflog" => arguments.has_any_subcommand(&["expire", "delete", "drop"]) && !is_dry_run,
        "gc" => {
            arguments.has_option_starting("--prune=now")
                || arguments.has_option_starting("--prune=all")
        }
        "prune" => !is_dry_run,
        "filter-branch" | "filter-repo" => !arguments.has("--analyze"),
        _ => false,
    }
}

/// Whether a checkout overwrites files, where it might only have changed the branch.
fn checks_out_files(arguments: Arguments<'_>) -> bool {
    let names_paths = arguments.words().contains(&"--") && arguments.words().last() != Some(&"--");
    let takes_versions = ["--ours", "--theirs", "--pathspec-from-file"];

    if names_paths || takes_versions.iter().any(|it| arguments.has(it)) {
        return true;
    }

    if arguments.has_letter('b') || arguments.has("--orphan") {
        return false;
    }

    let operands: Vec<&str> = arguments.operands().collect();

    arguments.has_either('p', "--patch") || operands.len() > 1 || operands.into_iter().any(is_path)
}

/// Whether a word reads more like a path than like a branch or a tag.
fn is_path(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let first_part = word.split('/').next().unwrap_or(word);

    // `v1.2` and `release/1.x` are no files.
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(char::is_alphabetic) && extension != "x"
    });

    has_extension
        || word.starts_with(['.', '/', ':'])
        || word.ends_with(['/', '.'])
        || word.contains('*')
        || BARE_FILE_NAMES.contains(&name)
        || SOURCE_FOLDERS.contains(&first_part)
}

/// Whether a push replaces or deletes what the remote has, other than by a plain `--force`.
fn push_overwrites(arguments: Arguments<'_>) -> bool {
    arguments.has("--force-with-lease")
        || arguments.has_either('d', "--delete")
        || arguments.has("--mirror")
        || arguments.has("--prune")
        || arguments.operands().any(|it| it.starts_with(['+', ':']))
}
