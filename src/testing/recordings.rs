//! The recorded conversations of real agents, for the adapters' tests and the fuzzer.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// One file of tests/transcripts.
pub struct Recording {
    /// The file's name, without its extension.
    pub name: String,
    pub text: String,
}

/// One line of a recording that was made over stdio.
pub enum RecordedFrame {
    FromAgent(Value),
    ToAgent(Value),
}

/// Returns the recordings in a folder of tests/transcripts, sorted by name.
pub fn recordings(folder: &str) -> Vec<Recording> {
    let transcripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts");
    let entries = transcripts.join(folder).read_dir().unwrap();

    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();

    assert!(!paths.is_empty(), "{folder} holds no recordings");

    paths.iter().map(|path| Recording::read(path)).collect()
}

impl Recording {
    fn read(path: &Path) -> Self {
        Self {
            name: path.file_stem().unwrap().to_string_lossy().into(),
            text: fs::read_to_string(path).unwrap(),
        }
    }

    /// Returns the frames of a recording that was made over stdio, in order.
    pub fn frames(&self) -> Vec<RecordedFrame> {
        self.text.lines().map(RecordedFrame::parse).collect()
    }
}

impl RecordedFrame {
    fn parse(line: &str) -> Self {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        let frame = entry["msg"].take();

        if entry["dir"] == "out" {
            Self::FromAgent(frame)
        } else {
            Self::ToAgent(frame)
        }
    }
}
