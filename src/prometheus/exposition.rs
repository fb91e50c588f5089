//! Prometheus's text format, as far as gauges need it.

use crate::text;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";
/// Begins the name of every gauge.
const PREFIX: &str = "dogwatch_";

/// One value of a gauge.
pub struct Sample {
    /// Each as it is written: `name="value"`.
    labels: Vec<String>,
    value: f64,
}

impl Sample {
    pub fn new(value: f64) -> Self {
        Self {
            labels: Vec::new(),
            value,
        }
    }

    pub fn label(mut self, name: &str, value: &str) -> Self {
        // Controls are spelt out, since two names that lost them could become one series.
        let escaped = text::inert(value)
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\n', r"\n");
        self.labels.push(format!("{name}=\"{escaped}\""));

        self
    }

    pub fn label_if_any(self, name: &str, value: Option<&str>) -> Self {
        match value {
            Some(value) => self.label(name, value),
            None => self,
        }
    }

    fn line(&self, gauge: &str) -> String {
        let value = self.value;

        if self.labels.is_empty() {
            format!("{PREFIX}{gauge} {value}\n")
        } else {
            format!("{PREFIX}{gauge}{{{}}} {value}\n", self.labels.join(","))
        }
    }
}

/// A page that is being written.
#[derive(Default)]
pub struct Exposition {
    text: String,
}

impl Exposition {
    /// Adds a gauge, which is declared even if it has no sample.
    pub fn gauge(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = Sample>) {
        self.text += &format!("# HELP {PREFIX}{name} {help}\n");
        self.text += &format!("# TYPE {PREFIX}{name} gauge\n");

        for sample in samples {
            self.text += &sample.line(name);
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
