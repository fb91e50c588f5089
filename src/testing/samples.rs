//! A value of each of the types that the goldens and the reports are made of.
//!
//! Every optional field is filled, unless the name says `bare`. The goldens pin these values, so a test that wants
//! another changes its own copy.

use serde_json::json;

use crate::api::{
    AgentEntry, BudgetEntry, CheckEntry, Count, Delta, FindingEntry, MetricEntry, PauseEntry,
    Report, RuleEntry, RuleState, RunEntry, SinceProgress,
};
use crate::model::{
    Amount, Better, Calendar, Cause, CauseCode, Decision, Diagnosis, EndedBy, Fault, FindingState,
    Identity, Object, Outcome, PauseState, Question, RuleSource, RunId, RunOutcome, Spend,
    SpendMarks, Time, Verdict,
};

/// Returns a time, such as `09:30:00`, on one Friday in UTC.
pub fn at(time: &str) -> Time {
    format!("2026-05-01T{time}Z").parse().unwrap()
}

pub fn amount(value: f64) -> Amount {
    Amount::from_f64(value).unwrap()
}

pub fn spend() -> Spend {
    Spend::from([("calls".into(), amount(6.0)), ("usd".into(), amount(0.25))])
}

pub fn calendar() -> Calendar {
    Calendar {
        zone: "Asia/Taipei".parse().unwrap(),
        day_starts: "04:00:00".parse().unwrap(),
    }
}

pub fn cause() -> Cause {
    Cause {
        code: CauseCode::NoProgress,
        evidence: "Nothing has moved for 5h.".into(),
        remedy: "Look at its last run.".into(),
        verdict: Some(Verdict::Spinning),
    }
}

pub fn warning() -> Cause {
    Cause {
        code: CauseCode::NoMetric,
        evidence: "It declares no metric.".into(),
        remedy: "Declare one.".into(),
        verdict: None,
    }
}

pub fn diagnosis() -> Diagnosis {
    Diagnosis {
        agent: Some("tutor".into()),
        cause: cause(),
    }
}

pub fn question() -> Question {
    Question {
        resume_token: json!({"thread": 7}),
        reason: Some("approval".into()),
        message: Some("wants to run a command".into()),
        detail: Some("rm -r build\nin /srv/shop".into()),
        input: Some(json!({"command": "rm -r build"})),
        options: vec!["once".into(), "always".into()],
        option_aliases: [].into(),
        multiple: false,
        risky: true,
        expires_in: Some(amount(90.5)),
        expires_at: Some(at("10:00:00")),
        needs_answer: true,
        schema: Some(json!({"type": "object"})),
        tool_call: None,
        other_fields: Object::new(),
        request: None,
    }
}

pub fn outcome() -> Outcome {
    Outcome {
        ok: false,
        summary: Some("Rate limited".into()),
        output: json!({"reviewed": 1}),
        retry_after: Some(amount(30.0)),
        fault: Some(Fault::RateLimit),
        resets_at: Some(at("10:00:00")),
        denied: vec!["Bash".into()],
    }
}

pub fn agent() -> AgentEntry {
    AgentEntry {
        name: "tutor".into(),
        verdict: Verdict::Spinning,
        causes: vec![cause(), warning()],
        spend_today: spend(),
        spend_marks: SpendMarks::default(),
        skipped: 2,
        last_skip: Some("not UTF-8".into()),
        doing: "review lesson-2".into(),
        held: true,
        stopped: false,
        configured: true,
        measured: true,
        last_event_at: Some(at("09:29:59.250")),
        last_progress_at: Some(at("04:30:00")),
        since_progress: SinceProgress {
            spend_marks: SpendMarks::default(),
            since: at("04:30:00"),
            runs: 1,
            steps: 40,
            spend: spend(),
        },
        session: None,
        identity: Identity::default(),
        your_turn: false,
        last_message: None,
        resumable: false,
        discovered: false,
        attached: false,
    }
}

pub fn pause() -> PauseEntry {
    PauseEntry {
        resume_token: json!({"thread": 7}),
        reason: Some("approval".into()),
        message: Some("wants to run a command".into()),
        detail: Some("rm -r build\nin /srv/shop".into()),
        options: vec!["once".into(), "always".into()],
        input: Some(json!({"command": "rm -r build"})),
        risky: true,
        expires_at: Some(at("10:00:00")),
        closed_at: Some(at("09:20:00")),
        state: PauseState::Lost,
        why: Some("its process died".into()),
        decision: Some(Decision::Resume),
        note: Some("Go  on.\nBe careful.".into()),
        option: Some("once".into()),
        by: Some("ada".into()),
        answerable: true,
        unconfirmed: true,
        ..bare_pause()
    }
}

pub fn bare_pause() -> PauseEntry {
    PauseEntry {
        id: "12".into(),
        agent: "tutor".into(),
        resume_token: json!("t"),
        reason: None,
        message: None,
        detail: None,
        options: Vec::new(),
        input: None,
        risky: false,
        opened_at: at("09:18:00"),
        expires_at: None,
        closed_at: None,
        state: PauseState::Open,
        why: None,
        decision: None,
        note: None,
        option: None,
        by: None,
        rule: None,
        answerable: false,
        unconfirmed: false,
        tool: None,
        command: None,
        cwd: None,
        other_fields: Object::new(),
        multiple: false,
    }
}

pub fn finding() -> FindingEntry {
    FindingEntry {
        target: Some("lessons/2.md".into()),
        title: Some("Fractions".into()),
        priority: amount(1.5),
        state: FindingState::Failed,
        attempts: 2,
        not_before: Some(at("10:00:00")),
        why: Some("exit 1".into()),
        handled_at: Some(at("09:00:00")),
        ..bare_finding()
    }
}

pub fn bare_finding() -> FindingEntry {
    FindingEntry {
        agent: "tutor".into(),
        id: "lesson-2".into(),
        action: "review".into(),
        target: None,
        title: None,
        priority: Amount::ZERO,
        state: FindingState::Queued,
        attempts: 0,
        not_before: None,
        why: None,
        queued_at: at("08:00:00"),
        handled_at: None,
    }
}

pub fn budget() -> BudgetEntry {
    BudgetEntry {
        spend_marks: SpendMarks::default(),
        name: "llm".into(),
        unit: Some("usd".into()),
        window: Some("day".into()),
        limit: amount(10.0),
        used: Some(amount(6.5)),
        reserved: amount(1.0),
        headroom: Some(amount(2.5)),
        frees_at: Some(at("20:00:00")),
        runs_out_at: Some(at("12:00:00")),
        agent: Some("tutor".into()),
        next_cost: Some(amount(0.75)),
        buys: Some(3),
        next_fits_at: Some(at("10:00:00")),
    }
}

pub fn metric() -> MetricEntry {
    MetricEntry {
        agent: "tutor".into(),
        name: "unreviewed".into(),
        value: Some(amount(56.0)),
        goal: Some(amount(5.0)),
        better: Better::Down,
        today: Some(amount(-1.0)),
        yesterday: Some(amount(0.0)),
        week: Some(amount(2.5)),
        changed_at: Some(at("04:30:00")),
        first_at: Some(at("01:00:00")),
        to_goal: Some(amount(51.0)),
        cost_per_outcome: spend(),
        spend_marks: SpendMarks::default(),
    }
}

pub fn run() -> RunEntry {
    RunEntry {
        finding: Some("lesson-2".into()),
        pid: Some(4242),
        ended_at: Some(at("09:00:00")),
        ok: Some(false),
        outcome: Some(RunOutcome::Failed),
        session: Some("0199".into()),
        summary: Some("No such lesson".into()),
        spend: spend(),
        exit_code: Some(1),
        ended_by: Some(EndedBy::Exit),
        ..bare_run()
    }
}

pub fn bare_run() -> RunEntry {
    RunEntry {
        spend_estimated: false,
        spend_unknown: false,
        id: RunId::new(31),
        agent: "tutor".into(),
        finding: None,
        pid: None,
        started_at: at("08:58:00"),
        ended_at: None,
        ok: None,
        outcome: Some(RunOutcome::Failed),
        session: Some("0199".into()),
        identity: Identity::default(),
        summary: None,
        spend: Spend::new(),
        exit_code: None,
        ended_by: None,
    }
}

pub fn check() -> CheckEntry {
    CheckEntry {
        ok: Some(false),
        detail: Some("HTTP 503".into()),
        agent: Some("tutor".into()),
        checked_at: Some(at("09:25:00")),
        ..bare_check()
    }
}

pub fn bare_check() -> CheckEntry {
    CheckEntry {
        name: "site".into(),
        ok: None,
        detail: None,
        agent: None,
        checked_at: None,
    }
}

pub fn delta(agent: &str, change: f64) -> Delta {
    Delta {
        agent: agent.into(),
        name: "reviewed".into(),
        change: amount(change),
        value: Some(amount(9.0)),
        goal: Some(amount(57.0)),
        cost_per_outcome: spend(),
        from_history: false,
    }
}

pub fn count(agent: &str, name: &str, value: f64) -> Count {
    Count {
        agent: agent.into(),
        name: name.into(),
        amount: amount(value),
    }
}

pub fn report() -> Report {
    let unread = Delta {
        value: None,
        goal: None,
        cost_per_outcome: Spend::new(),
        ..delta("coder", 0.0)
    };
    let of_dogwatch = Diagnosis {
        agent: None,
        cause: warning(),
    };

    let report = Report {
        since: at("01:00:00"),
        until: at("09:30:00"),
        calendar: calendar(),
        deltas: vec![delta("tutor", 3.0), unread],
        flat_since: Some(at("04:30:00")),
        done: vec![count("tutor", "review", 3.0)],
        failed: vec![count("tutor", "review", 1.0)],
        spent: vec![count("tutor", "usd", 0.75), count("coder", "usd", 2.0)],
        reported: vec![bare_finding()],
        waiting: vec![finding()],
        pauses: vec![bare_pause()],
        causes: vec![diagnosis(), of_dogwatch],
        checks: vec![check()],
        agents: vec![super::sample_work::coder(), super::sample_work::tutor()],
        ..Report::default()
    };

    report.with_totals()
}

pub fn rule() -> RuleEntry {
    RuleEntry {
        id: Some("3".into()),
        state: RuleState::Active,
        decision: Decision::Resume,
        command: Some("ls".into()),
        edit: None,
        tool: None,
        agents: vec!["coder".into()],
        until: None,
        source: RuleSource::Added,
        added_by: Some("ada".into()),
        added_at: Some(at("09:18:00")),
        uses: 0,
        last_used_at: None,
        text: "resume `ls`".into(),
        caveats: Vec::new(),
    }
}
