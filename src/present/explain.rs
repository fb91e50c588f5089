//! One agent's verdict, its evidence, and what has gone in since its last outcome.

use crate::api::*;
use crate::model::*;
use crate::text::plain;

/// Read in a terminal, so agent text is stripped of controls and not escaped.
pub fn explain(
    agent: &AgentEntry,
    metrics: &[MetricEntry],
    pauses: &[PauseEntry],
    calendar: &Calendar,
    now: Time,
) -> Vec<String> {
    let mut lines = vec![
        format!("# {} is {}", agent.name, agent.verdict),
        String::new(),
        agent.verdict.meaning().into(),
    ];
    lines.extend(
        (agent.verdict >= Verdict::Idle && !agent.doing.is_empty())
            .then(|| format!("({})", agent.doing)),
    );
    lines.extend(pauses.iter().map(|it| {
        format!(
            "- Pause {}, for {}: {}",
            it.id,
            words::age(now - it.opened_at),
            it.headline()
        )
    }));
    for cause in &agent.causes {
        let weight = cause.verdict.map_or("warning", Verdict::as_str);
        lines.extend([
            String::new(),
            format!("## {} ({weight})", cause.code),
            cause.evidence.clone(),
            format!("Remedy: {}", cause.remedy),
        ]);
    }
    let SinceProgress {
        since,
        runs,
        steps,
        spend,
    } = &agent.since_progress;
    let title = if agent.last_progress_at.is_some() {
        "Since its last outcome"
    } else {
        "No outcome since it was first seen"
    };
    let spend = if spend.is_empty() {
        "no spend reported".into()
    } else {
        words::spend(spend)
    };
    lines.extend([
        String::new(),
        format!("## {title}, {}", calendar.clock(*since, now)),
        format!(
            "{}, {}, {}, {spend}.",
            words::age(now - *since),
            words::count(runs, "run"),
            words::count(steps, "step")
        ),
    ]);
    if !agent.measured {
        lines.push(
            "dogwatch cannot measure its progress: it has no metric, and no git folder to look at."
                .into(),
        );
    }
    let change = |amount: Option<Amount>| amount.map_or("?".into(), words::signed);
    lines.extend(metrics.iter().map(|it| {
        format!(
            "- {}: {}, {} today, {} this week",
            it.name,
            it.total(),
            change(it.today),
            change(it.week)
        )
    }));
    if let Some(last) = &agent.last_skip {
        lines.extend([
            String::new(),
            format!("## {} skipped", words::count(agent.skipped, "line")),
            format!("The last: {last}"),
        ]);
    }
    lines.iter().map(|line| plain(line).into_owned()).collect()
}
