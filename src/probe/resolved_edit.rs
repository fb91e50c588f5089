//! Finds which files an edit would really change, for the standing rules.

use std::path::{Path, PathBuf};

use super::real_path::{file_written_at, real_path};
use super::sessions::ProgramFolders;
use crate::config::Config;
use crate::model::{Environment, ResolvedEdit, limits};

const GIT: &str = ".git";

/// The folders and files that hold settings, wherever they are.
const SETTINGS_NAMES: &[&str] = &[
    ".claude",
    ".claude.json",
    ".codex",
    ".gemini",
    ".pi",
    ".opencode",
    ".mcp.json",
    "opencode.json",
    "opencode.jsonc",
    "dogwatch.toml",
];

/// What is in a folder of settings, and is often a link to a file that is kept elsewhere.
const LINKED_SETTINGS: &[&str] = &[
    "settings.json",
    "settings.local.json",
    "config.toml",
    "config",
    "hooks",
    "rules",
    "extensions",
];

/// Claude Code and Codex make checkouts under this name, inside their folders of settings.
const WORKTREES: &str = "worktrees";

/// Returns the files and folders that no rule lets an agent edit, beside those known by their names.
pub fn guarded_places(config: &Config, state: &Path, env: &Environment) -> Vec<PathBuf> {
    let mut places = config.guarded_files();
    places.push(state.to_owned());
    places.extend(ProgramFolders::all(env).into_iter().map(|it| it.home));

    if let Some(home) = env.get("HOME").map(Path::new) {
        places.push(home.join(".claude.json"));
        places.push(home.join(".config/opencode"));
    }

    places
}

/// Resolves an edit of these files, unless any of them is in doubt. It may block.
pub fn resolve(written: &[PathBuf], folder: &Path, guarded: &[PathBuf]) -> Option<ResolvedEdit> {
    if written.len() > limits::RULED_FILES {
        return None;
    }

    let folder = folder.canonicalize().ok()?;
    let guarded = real_guarded_places(&folder, guarded);

    let mut edit = ResolvedEdit {
        folder: folder.to_str()?.to_owned(),
        files: Vec::new(),
        is_guarded: false,
    };

    for path in written {
        if !is_read_alike_by_all(path.to_str()?) {
            return None;
        }
        let file = file_written_at(path)?;

        edit.is_guarded |= has_guarded_name(path)
            || has_guarded_name(&file)
            || guarded.iter().any(|place| is_guarded_by(&file, place));
        edit.files.push(file.to_str()?.to_owned());
    }

    Some(edit)
}

/// Agent programs trim a path, and put plain spaces for other kinds.
fn is_read_alike_by_all(path: &str) -> bool {
    let is_odd = |letter: char| letter.is_control() || (letter.is_whitespace() && letter != ' ');

    !path.contains(is_odd) && !path.ends_with(' ') && !path.contains("/ ")
}

/// Returns where the guarded places lead, with those in the agent's own folder.
fn real_guarded_places(folder: &Path, guarded: &[PathBuf]) -> Vec<PathBuf> {
    let own = SETTINGS_NAMES
        .iter()
        .chain(&[GIT])
        .map(|it| folder.join(it));
    let mut real = Vec::new();

    for place in own.chain(guarded.iter().cloned()) {
        if place.is_dir() {
            let inside = LINKED_SETTINGS.iter().map(|name| place.join(name));
            real.extend(inside.filter_map(|path| real_path(&path)));
        }

        real.extend(real_path(&place));
    }

    real
}

fn is_guarded_by(file: &Path, place: &Path) -> bool {
    file.starts_with(place) && !file.starts_with(place.join(WORKTREES))
}

/// Case is ignored, as a Mac's disk ignores it.
fn has_guarded_name(path: &Path) -> bool {
    let steps: Vec<_> = path.iter().map(|it| it.to_ascii_lowercase()).collect();

    steps.iter().enumerate().any(|(place, step)| {
        let holds_checkout = steps.get(place + 1).is_some_and(|next| next == WORKTREES);
        let is_settings = SETTINGS_NAMES.iter().any(|name| step == name);

        step == GIT || (is_settings && !holds_checkout)
    })
}
