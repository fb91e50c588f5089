//! A change that a tool call would make to a file, and what that file holds.

/// A change to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub path: String,
    pub change: FileChange,
}

/// What becomes of a file.
#[derive(Clone, Debug, PartialEq)]
pub enum FileChange {
    /// It comes to hold this text, whatever it holds now.
    Write(String),
    /// Each replacement is made in the result of the one before.
    ReplaceInTurn(Vec<Replacement>),
    /// Every replacement is made in the file as it is.
    ReplaceAtOnce(Vec<Replacement>),
    /// It is a notebook, and one of its cells changes.
    Cell(CellChange),
    /// It goes. The agent says that it holds this text.
    Delete(String),
    /// The agent has made the diff itself, with the file before it.
    Patch {
        hunks: String,
        moved_to: Option<String>,
    },
}

/// New text in place of old.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Whether the old text may occur many times, and is replaced at each.
    pub is_everywhere: bool,
}

/// What becomes of a notebook's cell.
#[derive(Clone, Debug, PartialEq)]
pub enum CellChange {
    Insert { source: String },
    Replace { id: String, source: String },
    Delete { id: String },
}

/// What was found at an edit's path.
#[derive(Clone, Debug, PartialEq)]
pub enum FileContent {
    Text(String),
    /// There is no such file.
    Absent,
    /// Something is there, and cannot be shown.
    Unreadable(UnreadableFile),
    /// We cannot look: the agent may be on another machine, or the path does not say where it is.
    OutOfReach,
}

/// Why a file cannot be shown.
#[derive(Clone, Debug, PartialEq)]
pub enum UnreadableFile {
    NotText,
    TooBig {
        bytes: u64,
    },
    /// It is a folder, a device, a pipe or the like.
    NotRegular,
    TooSlow,
    Failed(std::io::ErrorKind),
}

impl FileEdit {
    /// The file comes to hold `text`.
    pub fn written(path: &str, text: &str) -> Self {
        Self::new(path, FileChange::Write(text.into()))
    }

    /// `new` takes the place of `old`, which is all or part of the file. With no `old`, it is written.
    pub fn replaced(path: &str, old: &str, new: &str) -> Self {
        if old.is_empty() {
            return Self::written(path, new);
        }

        let replacement = Replacement {
            old: old.into(),
            new: new.into(),
            is_everywhere: false,
        };

        Self::new(path, FileChange::ReplaceInTurn(vec![replacement]))
    }

    /// The file, which holds `text`, is deleted.
    pub fn deleted(path: &str, text: &str) -> Self {
        Self::new(path, FileChange::Delete(text.into()))
    }

    /// The file is changed by the `hunks` of a unified diff, and perhaps moved.
    pub fn patched(path: &str, moved_to: Option<&str>, hunks: &str) -> Self {
        let change = FileChange::Patch {
            hunks: hunks.into(),
            moved_to: moved_to.map(String::from),
        };

        Self::new(path, change)
    }

    pub fn new(path: &str, change: FileChange) -> Self {
        Self {
            path: path.into(),
            change,
        }
    }

    /// The file that it changes, and the one that it is moved to.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths = vec![self.path.as_str()];

        if let FileChange::Patch { moved_to, .. } = &self.change {
            paths.extend(moved_to.as_deref());
        }

        paths
    }

    /// The file that has to be read to tell what the change destroys, if any.
    pub fn path_to_read(&self) -> Option<&str> {
        match &self.change {
            FileChange::Write(_)
            | FileChange::ReplaceInTurn(_)
            | FileChange::ReplaceAtOnce(_)
            | FileChange::Cell(_) => Some(&self.path),
            FileChange::Patch { moved_to, .. } => moved_to.as_deref(),
            FileChange::Delete(_) => None,
        }
    }
}
