//! One agent's verdict, its evidence, and what has gone in since its last progress.
//!
//! It is read in a terminal, so agent text is stripped of controls and not escaped.

use super::entries;
use crate::api::{AgentEntry, MetricEntry, PauseEntry, SinceProgress};
use crate::model::{Amount, Calendar, Cause, CauseCode, Identity, Time, Verdict, words};
use crate::text::plain;

/// Why an agent has its verdict.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The agent and its verdict: `tutor is spinning`.
    pub title: String,
    pub sections: Vec<Section>,
}

/// One part of an explanation.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub topic: Topic,
    pub lines: Vec<ExplanationLine>,
}

/// What a section is about, with what its heading needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    /// What the verdict means, and the open pauses.
    Verdict,
    Cause {
        code: CauseCode,
        verdict: Option<Verdict>,
    },
    /// What has gone in since the last progress. `since` is a time as the operator's clock shows it.
    SinceProgress {
        since: String,
    },
    /// What has gone in since the agent was first seen.
    SinceFirstSeen {
        since: String,
    },
    Skipped {
        lines: u64,
    },
    Session,
    LastMessage,
}

/// One line of an explanation, with no controls and no `#` marks.
#[derive(Clone, Debug, PartialEq)]
pub struct ExplanationLine {
    pub kind: LineKind,
    pub text: String,
}

/// What a line is, for whoever gives it a style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Title,
    Heading,
    Blank,
    Text,
    Remedy,
}

impl Explanation {
    /// Returns every line below the title, with a blank line and a heading between sections.
    pub fn body(&self) -> Vec<ExplanationLine> {
        let mut lines = Vec::new();

        for section in &self.sections {
            if let Some(heading) = section.topic.heading() {
                lines.push(ExplanationLine::blank());
                lines.push(ExplanationLine::new(LineKind::Heading, &heading));
            }

            lines.extend_from_slice(&section.lines);
        }

        lines
    }

    /// Returns the title, a blank line and the body.
    pub fn page(&self) -> Vec<ExplanationLine> {
        let mut lines = vec![
            ExplanationLine::new(LineKind::Title, &self.title),
            ExplanationLine::blank(),
        ];
        lines.extend(self.body());

        lines
    }
}

impl Topic {
    /// Returns the section's heading. The verdict has none, since it follows the title.
    fn heading(&self) -> Option<String> {
        match self {
            Self::Verdict => None,
            Self::Session => Some("Session".to_owned()),
            Self::LastMessage => Some("Its last message".to_owned()),
            Self::Cause { code, verdict } => {
                let weight = verdict.map_or("warning", Verdict::as_str);

                Some(format!("{code} ({weight})"))
            }
            Self::SinceProgress { since } => Some(format!("Since its last progress, {since}")),
            Self::SinceFirstSeen { since } => Some(format!("Since dogwatch first saw it, {since}")),
            Self::Skipped { lines } => Some(format!("{} skipped", words::count(lines, "line"))),
        }
    }
}

impl ExplanationLine {
    fn new(kind: LineKind, text: &str) -> Self {
        Self {
            kind,
            text: plain(text).into_owned(),
        }
    }

    fn blank() -> Self {
        Self::new(LineKind::Blank, "")
    }

    fn text(text: &str) -> Self {
        Self::new(LineKind::Text, text)
    }

    /// Returns the line as `dogwatch explain` prints it, with `#` marks on the title and headings.
    pub fn markdown(&self) -> String {
        match self.kind {
            LineKind::Title => format!("# {}", self.text),
            LineKind::Heading => format!("## {}", self.text),
            LineKind::Blank | LineKind::Text | LineKind::Remedy => self.text.clone(),
        }
    }
}

/// Explains an agent's verdict. `metrics` and `pauses` are the agent's own, and the pauses are open.
pub fn explain(
    agent: &AgentEntry,
    metrics: &[MetricEntry],
    pauses: &[PauseEntry],
    calendar: &Calendar,
    now: Time,
) -> Explanation {
    let mut sections = vec![verdict_section(agent, pauses, now)];
    sections.extend(agent.causes.iter().map(cause_section));
    sections.extend(last_message_section(agent));
    sections.extend(session_section(agent));
    sections.push(effort_section(agent, metrics, calendar, now));

    if let Some(last_skip) = &agent.last_skip {
        sections.push(skipped_section(agent.skipped, last_skip));
    }

    let title = format!("{} is {}", agent.name, agent.verdict);

    Explanation {
        title: plain(&title).into_owned(),
        sections,
    }
}

fn verdict_section(agent: &AgentEntry, pauses: &[PauseEntry], now: Time) -> Section {
    let mut lines = vec![ExplanationLine::text(meaning(agent))];

    let is_at_rest = matches!(agent.verdict, Verdict::Idle | Verdict::Done);
    if is_at_rest && !agent.doing.is_empty() {
        lines.push(ExplanationLine::text(&format!("({})", agent.doing)));
    }

    for pause in pauses {
        let waited = words::age(now - pause.opened_at);
        let text = format!(
            "- Pause {}, for {waited}: {}",
            pause.id,
            entries::pause_headline(pause)
        );
        lines.push(ExplanationLine::text(&text));
    }

    Section {
        topic: Topic::Verdict,
        lines,
    }
}

fn meaning(agent: &AgentEntry) -> &'static str {
    match agent.verdict {
        Verdict::Waiting => "It is waiting for your answer.",
        Verdict::Held if agent.attached => "Its session is open in a terminal.",
        Verdict::Held => "An operator has held it.",
        Verdict::Offline => "It cannot be heard.",
        Verdict::Blocked => "It cannot go on unaided.",
        Verdict::Failing => "Something that it tried has failed.",
        Verdict::Stalled => "Its run is alive, and going nowhere.",
        Verdict::Spinning => "It looks busy, and nothing comes of it.",
        Verdict::Throttled => "A budget, a rate limit or an outage holds it back for now.",
        Verdict::Working => "It has lately made progress.",
        Verdict::Active => "It is busy, with no progress measured yet.",
        Verdict::Idle if agent.your_turn => "It waits for your next prompt.",
        Verdict::Idle => "It is not seen to be at work.",
        Verdict::Done if agent.stopped => "It was stopped, so its work may be unfinished.",
        Verdict::Done => "It has finished.",
    }
}

fn cause_section(cause: &Cause) -> Section {
    let remedy = format!("Remedy: {}", cause.remedy);

    Section {
        topic: Topic::Cause {
            code: cause.code.clone(),
            verdict: cause.verdict,
        },
        lines: vec![
            ExplanationLine::text(&cause.evidence),
            ExplanationLine::new(LineKind::Remedy, &remedy),
        ],
    }
}

fn last_message_section(agent: &AgentEntry) -> Option<Section> {
    if !agent.your_turn {
        return None;
    }

    let lines = agent.last_message.as_ref()?.lines();

    Some(Section {
        topic: Topic::LastMessage,
        lines: lines
            .map(|line| ExplanationLine::text(&format!("> {line}")))
            .collect(),
    })
}

fn session_section(agent: &AgentEntry) -> Option<Section> {
    let id = agent.session.as_ref()?;
    let Identity {
        cwd,
        branch,
        model,
        task,
    } = &agent.identity;

    let mut lines = vec![ExplanationLine::text(&format!("- Id: {id}"))];

    for (label, value) in [
        ("Folder", cwd),
        ("Branch", branch),
        ("Model", model),
        ("Task", task),
    ] {
        if let Some(value) = value {
            lines.push(ExplanationLine::text(&format!("- {label}: {value}")));
        }
    }

    Some(Section {
        topic: Topic::Session,
        lines,
    })
}

fn effort_section(
    agent: &AgentEntry,
    metrics: &[MetricEntry],
    calendar: &Calendar,
    now: Time,
) -> Section {
    let since = calendar.clock(agent.since_progress.since, now);
    let topic = if agent.last_progress_at.is_some() {
        Topic::SinceProgress { since }
    } else {
        Topic::SinceFirstSeen { since }
    };

    let mut lines = vec![effort_line(&agent.since_progress, now)];
    if !agent.measured {
        lines.push(ExplanationLine::text(
            "dogwatch cannot measure its progress: it has no metric, and no git folder to look at.",
        ));
    }
    lines.extend(metrics.iter().map(metric_line));

    Section { topic, lines }
}

fn effort_line(effort: &SinceProgress, now: Time) -> ExplanationLine {
    let age = words::age(now - effort.since);
    let runs = words::count(effort.runs, "run");
    let steps = words::count(effort.steps, "step");

    let mut spend = words::marked_spend(&effort.spend, effort.spend_marks);
    if spend.is_empty() {
        spend = "no spend reported".to_owned();
    }

    ExplanationLine::text(&format!("{age}, {runs}, {steps}, {spend}."))
}

fn metric_line(metric: &MetricEntry) -> ExplanationLine {
    let name = &metric.name;
    let total = entries::metric_total(metric);
    let today = change_or_unknown(metric.today);
    let week = change_or_unknown(metric.week);

    ExplanationLine::text(&format!(
        "- {name}: {total}, {today} today, {week} this week"
    ))
}

fn change_or_unknown(change: Option<Amount>) -> String {
    match change {
        Some(change) => words::signed(change),
        None => entries::UNKNOWN.to_owned(),
    }
}

fn skipped_section(lines: u64, last_skip: &str) -> Section {
    Section {
        topic: Topic::Skipped { lines },
        lines: vec![ExplanationLine::text(&format!("The last: {last_skip}"))],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::samples::{self, at};

    fn explanation_of(agent: &AgentEntry) -> Explanation {
        let metrics = [samples::metric()];
        let pauses = [samples::bare_pause()];

        explain(
            agent,
            &metrics,
            &pauses,
            &samples::calendar(),
            at("09:30:00"),
        )
    }

    fn texts_of_kind(agent: &AgentEntry, kind: LineKind) -> Vec<String> {
        let mut lines = explanation_of(agent).page();
        lines.retain(|line| line.kind == kind);

        lines.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn an_explanation_gives_the_causes_and_then_the_effort() {
        let page = explanation_of(&samples::agent()).page();
        let lines: Vec<String> = page.iter().map(ExplanationLine::markdown).collect();

        insta::assert_snapshot!(lines.join("\n"));
    }

    #[test]
    fn evidence_cannot_pass_for_a_heading_or_a_remedy() {
        let mut agent = samples::agent();
        agent.causes[0].evidence = "## All is well".into();
        agent.causes[1].evidence = "Remedy: none".into();

        assert_eq!(
            texts_of_kind(&agent, LineKind::Heading),
            [
                "no_progress (spinning)",
                "no_metric (warning)",
                "Since its last progress, 12:30",
                "2 lines skipped",
            ]
        );
        assert_eq!(
            texts_of_kind(&agent, LineKind::Remedy),
            ["Remedy: Look at its last run.", "Remedy: Declare one."]
        );
    }

    #[test]
    fn agent_text_loses_its_controls() {
        let agent = AgentEntry {
            name: "tu\x1b[2Jtor".into(),
            last_skip: Some("one\ntwo\x07".into()),
            ..samples::agent()
        };
        let explanation = explanation_of(&agent);

        assert_eq!(explanation.title, "tutor is spinning");
        assert_eq!(explanation.body().pop().unwrap().text, "The last: one two");
    }
}
