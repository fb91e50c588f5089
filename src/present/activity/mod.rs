//! An agent's feed as a conversation: prompts, prose, tool calls and news.

mod calls;
mod changes;
mod events;
mod facts;
mod headline;
mod parts;

use self::calls::ShownCall;
use self::headline::Headline;
use self::parts::part;
use crate::api::{Activity, ActivityKind, ActivityPart, Tone};
use crate::engine::{Agent, Engine, FeedContent, FeedEntry, FeedText};
use crate::model::{TextVisitor, words};
use crate::protocol::Voice;

/// A text that is one line is no longer than this.
const HEADLINE_BYTES: usize = 300;

/// The label of a prompt.
const YOU: &str = "you";

/// Makes one agent's entries into what a console shows.
pub struct FeedReader<'a> {
    masker: &'a dyn TextVisitor,
    /// Paths inside it are shown from it.
    folder: Option<String>,
}

impl<'a> FeedReader<'a> {
    pub fn new(agent: &Agent, engine: &'a Engine) -> Self {
        let of_session = agent.session().identity().cwd.clone();
        let of_config = || Some(agent.spec().settings.cwd.to_str()?.to_owned());

        Self {
            masker: engine.masker(),
            folder: of_session.or_else(of_config).filter(|it| !it.is_empty()),
        }
    }

    /// The entry without its parts, if it has anything to show.
    pub fn closed(&self, entry: &FeedEntry) -> Option<Activity> {
        let shown = match &entry.content {
            FeedContent::Prompt {
                text,
                file,
                is_repeat,
            } => match file {
                _ if !is_repeat || text.len() <= HEADLINE_BYTES => KindFields::prompt(text),
                Some(file) => KindFields::brief_prompt(format!("{file}, as before")),
                None => KindFields::brief_prompt(words::line(text, HEADLINE_BYTES)),
            },
            FeedContent::Text(text) => self.text(text)?,
            FeedContent::Call(call) => {
                let folder = self.folder.as_deref();

                KindFields::call(&ShownCall { call, folder })
            }
            FeedContent::RunEnd { fact, took } => {
                KindFields::news(&facts::run_end(fact, *took)?, &parts::of_run_end(fact))
            }
            FeedContent::Event { event, .. } => {
                KindFields::news(&events::headline(event)?, &parts::of(event))
            }
        };

        Some(Activity {
            at: entry.at,
            tone: shown.tone,
            label: shown.label,
            text: shown.text,
            parts: Vec::new(),
            number: Some(entry.number),
            kind: shown.kind,
            has_parts: shown.has_parts,
            is_of_sub_agent: entry.thread.is_some(),
        })
    }

    /// The same, with its long parts, such as a call's output.
    pub fn opened(&self, entry: &FeedEntry) -> Option<Activity> {
        let mut activity = self.closed(entry)?;

        if activity.has_parts {
            activity.parts = self.parts(entry);
        }

        Some(activity)
    }

    /// The entry on one line, whatever its kind.
    pub fn brief(&self, entry: &FeedEntry) -> Option<Activity> {
        let mut activity = self.closed(entry)?;
        let line = words::line(&activity.text, HEADLINE_BYTES);

        activity.has_parts |= line != activity.text;
        activity.text = line;

        Some(activity)
    }

    /// The same, with all that the line leaves out as its parts.
    pub fn brief_with_parts(&self, entry: &FeedEntry) -> Option<Activity> {
        let mut activity = self.brief(entry)?;
        activity.parts = self.parts(entry);

        Some(activity)
    }

    fn text(&self, text: &FeedText) -> Option<KindFields> {
        let words = text.read(self.masker);
        if words.trim().is_empty() {
            return None;
        }

        let shown = match text.voice() {
            Voice::Speech => KindFields {
                tone: Tone::Plain,
                label: "says".to_owned(),
                text: without_blank_ends(&words).to_owned(),
                kind: ActivityKind::Prose,
                has_parts: false,
            },
            Voice::Thought => {
                let headline = Headline::new(Tone::Quiet, "thinking", &[&words]);

                KindFields::news(&headline, &[part("text", &words)])
            }
        };

        Some(shown)
    }

    fn parts(&self, entry: &FeedEntry) -> Vec<ActivityPart> {
        match &entry.content {
            FeedContent::Prompt { text, .. } => vec![part("text", text)],
            FeedContent::Text(text) => vec![part("text", &text.read(self.masker))],
            FeedContent::Call(call) => {
                let folder = self.folder.as_deref();

                ShownCall { call, folder }.parts()
            }
            FeedContent::RunEnd { fact, .. } => parts::of_run_end(fact),
            FeedContent::Event { event, .. } => parts::of(event),
        }
    }
}

/// The fields of an [`Activity`] that depend on its kind.
struct KindFields {
    tone: Tone,
    label: String,
    text: String,
    kind: ActivityKind,
    has_parts: bool,
}

impl KindFields {
    fn prompt(text: &str) -> Self {
        Self {
            tone: Tone::Plain,
            label: YOU.to_owned(),
            text: without_blank_ends(text).to_owned(),
            kind: ActivityKind::Prompt,
            has_parts: false,
        }
    }

    fn brief_prompt(line: String) -> Self {
        Self {
            has_parts: true,
            ..Self::prompt(&line)
        }
    }

    fn call(call: &ShownCall<'_>) -> Self {
        Self {
            tone: call.tone(),
            label: call.verb().to_owned(),
            text: call.line(),
            kind: ActivityKind::Call(call.progress()),
            has_parts: call.has_parts(),
        }
    }

    fn news(headline: &Headline, parts: &[ActivityPart]) -> Self {
        let text = words::line(&headline.text, HEADLINE_BYTES);
        let has_parts = parts.iter().any(|part| !text.contains(part.text.trim()));

        Self {
            tone: headline.tone,
            label: headline.label.to_owned(),
            text,
            kind: ActivityKind::News,
            has_parts,
        }
    }
}

/// The indent of its first line stays, since Markdown reads that.
fn without_blank_ends(text: &str) -> &str {
    text.trim_start_matches(['\n', '\r']).trim_end()
}
