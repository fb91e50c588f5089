//! The files that an agent keeps for itself, and that dogwatch only reads.

use std::path::PathBuf;

use crate::filter::Filter;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WatchedFiles {
    /// In the order in which they are read. The task file is the first.
    pub documents: Vec<DocumentSpec>,
    /// Plain text, followed into the tail.
    pub log: Option<PathBuf>,
}

/// A file that is rewritten whole.
#[derive(Clone, Debug, PartialEq)]
pub struct DocumentSpec {
    /// Its path, and a number if the agent has read that file before.
    pub key: String,
    pub path: PathBuf,
    pub format: DocumentFormat,
}

/// How a document becomes events.
#[derive(Clone, Debug, PartialEq)]
pub enum DocumentFormat {
    /// It is JSON, and goes through this filter.
    Json(Filter),
    /// It is a loop's task file.
    Tasks,
}

impl WatchedFiles {
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty() && self.log.is_none()
    }

    pub fn task_file(&self) -> Option<&DocumentSpec> {
        let mut documents = self.documents.iter();

        documents.find(|document| document.format == DocumentFormat::Tasks)
    }

    /// Adds a document after the others.
    pub fn add_document(&mut self, path: PathBuf, format: DocumentFormat) {
        let earlier = self.documents.iter().filter(|it| it.path == path).count();
        let key = match earlier {
            0 => path.display().to_string(),
            _ => format!("{} ({})", path.display(), earlier + 1),
        };

        self.documents.push(DocumentSpec { key, path, format });
    }
}

impl DocumentSpec {
    /// Returns its filter as it was written. A task file has none.
    pub fn filter_text(&self) -> &str {
        match &self.format {
            DocumentFormat::Json(filter) => filter.text(),
            DocumentFormat::Tasks => "",
        }
    }

    /// Returns what it is called in a sentence.
    pub fn noun(&self) -> &'static str {
        match self.format {
            DocumentFormat::Json(_) => "document",
            DocumentFormat::Tasks => "task file",
        }
    }
}
