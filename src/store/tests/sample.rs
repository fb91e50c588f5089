//! A row of every table with every field filled, and a bare one where empty fields are spelt apart.

use serde_json::json;

use crate::model::*;

pub fn changes() -> Changes {
    let rows = Rows {
        meta: Some(meta()),
        agents: vec![agent(), AgentRow::default()],
        recipes: vec![recipe()],
        pauses: vec![pause(), bare_pause()],
        rules: vec![rule()],
        findings: vec![finding(), bare_finding()],
        metrics: vec![metric()],
        runs: vec![run()],
        ledgers: vec![ledger()],
        own_budgets: vec![own_budget(), bare_own_budget()],
        pins: vec![pin()],
        documents: vec![document()],
        followed_logs: vec![followed_log()],
        checks: vec![check()],
        session_totals: vec![session_total()],
        followed_sessions: vec![followed_session()],
        notices: notices(),
        phone_notices: vec![phone_notice()],
    };

    let line = Logged {
        at: time("00:01.250"),
        agent: Some("coder".into()),
        json: r#"{"type":"heartbeat"}"#.into(),
    };

    Changes {
        rows,
        tallies: vec![TimedTally {
            at: time("00:02"),
            tally: tally(),
        }],
        event_ids: vec![EventIds {
            agent: "coder".into(),
            hashes: vec![1, u64::MAX - 1],
        }],
        milestones: vec![milestone()],
        filings: vec![filing()],
        log: vec![line],
        ..Changes::default()
    }
}

/// Returns a time in one hour, from its minutes and seconds.
fn time(minutes_and_seconds: &str) -> Time {
    format!("2026-03-01T10:{minutes_and_seconds}Z")
        .parse()
        .unwrap()
}

fn amount(units: f64) -> Amount {
    Amount::from_f64(units).unwrap()
}

fn spend(usd: f64) -> Spend {
    Spend::from([
        ("usd".into(), amount(usd)),
        ("tokens".into(), amount(900.0)),
    ])
}

fn meta() -> Meta {
    Meta {
        last_run: RunId::new(8),
        last_pause: PauseId::new(2),
        last_rule: RuleId::new(3),
        alive_at: Some(time("01:00.123456789")),
        closed: true,
        away: vec![Absence {
            from: time("01:01"),
            until: time("01:02.5"),
        }],
        setback: Setback {
            by: Span::milliseconds(1500),
            true_until: Some(time("01:01")),
            made_up: Some(Absence {
                from: time("01:04"),
                until: time("01:05"),
            }),
        },
        reported_until: Some(time("01:03.000250")),
        config_path: Some("/etc/dogwatch.toml".into()),
        emissions: vec!["e1".into(), "e2".into()],
        discover: Some([("HOME".into(), "/home/ada".into())].into()),
        services: ServiceMarks {
            notify_wait: Some(AskedWait {
                recipient_sha256: "c3".into(),
                until: time("01:11"),
            }),
            report_wait: Some(AskedWait {
                recipient_sha256: "d4".into(),
                until: time("01:12"),
            }),
            reply_cursor: Some("hwQ2YpKdmg".into()),
        },
    }
}

fn followed_session() -> FollowedSessionRow {
    FollowedSessionRow {
        session: "0199".into(),
        positions: [("0199.jsonl".into(), 42)].into(),
        updated_at: time("01:06"),
    }
}

fn notices() -> Vec<NoticeRow> {
    let report = ReportText {
        markdown: "# quiet".into(),
        plain: "quiet".into(),
    };
    let matters = [
        Matter::Pause(PauseId::new(4)),
        Matter::Verdict("coder".into()),
        Matter::Limit("coder".into()),
        Matter::YourTurn("coder".into()),
        Matter::Check("bridge".into()),
        Matter::Withdrawal("dogwatch-1f".into()),
        Matter::Report(report.into()),
    ];

    let row = |(matter, place)| NoticeRow {
        matter,
        place,
        owed_since: time("01:07"),
        failures: 2,
    };
    matters.into_iter().zip(1..).map(row).collect()
}

fn phone_notice() -> PhoneNoticeRow {
    PhoneNoticeRow {
        pause: PauseId::new(4),
        sequence_id: "dogwatch-2e".into(),
        topics_sha256: "e5".into(),
        buttons: vec![KnownButton {
            sha256: "ab12".into(),
            decision: Decision::Cancel,
        }],
    }
}

fn told() -> ToldRow {
    ToldRow {
        causes: vec![ToldCause {
            code: CauseCode::NoProgress,
            gone_at: Some(time("01:08")),
        }],
        limits: vec![ToldLimit {
            kind: LimitKind::Provider,
            at: time("01:09"),
            lifts_at: time("01:10"),
            is_in_force: true,
        }],
    }
}

fn agent() -> AgentRow {
    let watch = Watch {
        source: "https://example.com/events".into(),
        protocol: Protocol::AgUi,
        headers: vec![("Accept".into(), "text/event-stream".into())],
        options: WatchOptions {
            jq: Some(".event".into()),
            answer_url: Some("https://example.com/answers".into()),
            frames: Frames {
                resume: Some(json!(["go"])),
                cancel: Some(json!(["no"])),
                say: Some(json!(["{text}"])),
                hello: Some(json!({"token": "${TOKEN}"})),
            },
            say: Some("begin".into()),
        },
    };

    AgentRow {
        name: "coder".into(),
        origin: Origin::Watch,
        first_seen: time("02:00"),
        watch: Some(watch),
        cursor: Some("41".into()),
        held: true,
        last_event_at: Some(time("02:01")),
        last_tick_at: Some(time("02:02")),
        not_before: Some(time("02:03")),
        runs: 3,
        finished: Some(Finish::MaxRuns),
        failures: 4,
        skipped: 5,
        last_skip: Some("it is not JSON".into()),
        last_skip_subject: SkipSubject::Pause,
        notified: Some(Verdict::Spinning),
        told: told(),
        health: health(),
        goal: goal(),
        attached_at: Some(time("02:05")),
        session: session(),
        day: day(),
        repository: Some("shop".into()),
    }
}

fn day() -> DayRow {
    let hour = HourRow {
        work: 7,
        hindered: [(Verdict::Waiting, Span::milliseconds(1_500))].into(),
    };

    DayRow {
        hours: [(time("00:00"), hour)].into(),
        hindrance: Some(Hindrance {
            verdict: Verdict::Held,
            since: time("02:06"),
            counted_until: time("02:07"),
        }),
        fault: Some(LatestFault {
            verdict: Verdict::Spinning,
            since: time("02:08"),
            ended_at: Some(time("02:09")),
        }),
    }
}

fn session() -> SessionRow {
    SessionRow {
        id: Some("0199".into()),
        identity: identity(),
        has_history: true,
        last_message: Some("Shall I go on?".into()),
        state: SessionState::Broken(Break {
            kind: BreakKind::Limit,
            at: time("02:06"),
            prompt: SessionPrompt::Said("Go on.".into()),
        }),
        refusal: Some("no such session".into()),
        plan: OwnPlan::from(vec![KeptPlanStep {
            key: "1".into(),
            title: "Reproduce it".into(),
            state: PlanStepState::Done,
            added_at: time("02:01"),
            done_at: Some(time("02:05")),
        }]),
    }
}

fn identity() -> Identity {
    Identity {
        cwd: Some("/srv/shop".into()),
        branch: Some("main".into()),
        model: Some("m".into()),
        task: Some("Fix it.".into()),
    }
}

fn recipe() -> RecipeRow {
    let recipe = Recipe {
        protocol: Protocol::Claude,
        prompt: Some("Fix it.".into()),
        prompt_file: Some("/srv/shop/PROMPT.md".into()),
        command: vec!["--api-key".into(), "${KEY}".into()],
        cwd: "/srv/shop".into(),
        is_waited_for: true,
        jq: Some(".".into()),
        timeout: Some(std::time::Duration::from_secs(60)),
        until: Some("make test".into()),
        budget: Some(amount(2.5)),
        session: Some("0199".into()),
        variables: RecipeVariables {
            needed: vec!["KEY".into()],
            useful: vec!["TOKEN".into()],
            stand_ins: vec!["KEY".into()],
        },
    };

    RecipeRow {
        agent: "coder".into(),
        recipe,
    }
}

fn goal() -> GoalRow {
    let last = UntilResult {
        at: time("02:04"),
        state: UntilState::Fails,
        how: "exited with code 1".into(),
        output: "1 failed".into(),
    };

    GoalRow {
        last: Some(last),
        is_owed: true,
        changed_pins: vec!["/app/test.sh".into()],
    }
}

fn health() -> HealthHistory {
    let effort = Effort {
        since: Some(time("03:01")),
        last: Some(time("03:02")),
        stretches: 1,
        first: Some(time("03:01.500")),
        flat_since: Some(time("03:00.500")),
        flat_before: Span::seconds(90),
        barren_under: Some(Span::hours(4)),
        steps: 2,
        runs: 3,
        spend: spend(0.000_001),
    };
    let repeat = Repeat {
        finding: "f1".into(),
        before: time("03:04"),
        at: time("03:05"),
        count: 6,
    };
    let unmoved = Unmoved {
        action: "fix".into(),
        count: 7,
        at: time("03:06"),
    };
    let holdup = Holdup {
        kind: HoldupKind::Outage,
        since: time("03:08"),
        next_try: Some(time("03:08.500")),
        until: Some(time("03:09")),
        what: "429".into(),
        in_a_row: 8,
    };
    let denied = Denied {
        tools: vec!["Bash".into()],
        run_started_at: time("03:10"),
        is_repeated: true,
    };
    let asked = Asked {
        question: "Which?".into(),
        run_started_at: time("03:11"),
        is_repeated: true,
    };
    let server = ServerDown {
        at: time("03:12"),
        why: Some("No such file".into()),
    };

    HealthHistory {
        moved_at: Some(time("03:00.250")),
        changed_at: Some(time("03:13")),
        barren: Some(BarrenWork {
            first_at: time("03:14"),
            last_at: time("03:15"),
            changes: 9,
            empty_runs: 10,
            files: [("TODO.md".into(), 8)].into(),
        }),
        effort,
        report_rounds: 4,
        report_ticks: 5,
        tick_began: Some(TickStart {
            finding: "f0".into(),
            at: time("03:03"),
        }),
        repeated: Some(repeat),
        unmoved: [("reviewed".into(), unmoved)].into(),
        handled_at: Some(time("03:07")),
        failure: Some(failure()),
        stray_error: Some(Failure::default()),
        failed_scans: [("scan".into(), Failure::default())].into(),
        auth: Some("401".into()),
        holdup: Some(holdup),
        denied: Some(denied),
        asked: Some(asked),
        servers_down: [("ops".into(), server)].into(),
    }
}

fn failure() -> Failure {
    let misplaced = Misplaced {
        path: "fix.sh".into(),
        cwd: "/srv".into(),
        found_in: "/srv/app".into(),
    };

    Failure {
        at: time("03:08"),
        finding: Some("f2".into()),
        what: "exited with code 3\n\"é\"".into(),
        timed_out_run_start: Some(time("03:00")),
        misplaced: Some(misplaced),
        folder: Some("/srv".into()),
        earlier_folder: Some("/home".into()),
    }
}

pub fn pause() -> PauseRow {
    let answer = Answer {
        decision: Decision::Resume,
        note: Some("fine".into()),
        option: Some("once".into()),
        options: Vec::new(),
        input: Some(json!({"command": "git push -n"})),
    };

    PauseRow {
        id: PauseId::new(1),
        agent: "coder".into(),
        route: Route::Gate(Gate::CutOff("f1".into())),
        question: question(),
        uneditable: true,
        opened_at: time("04:00"),
        expires_at: Some(time("04:01")),
        state: PauseState::Delivered,
        why: Some("it was sent".into()),
        answer: Some(answer),
        answered_by: Some("ada (cli)".into()),
        rule: Some(RuleId::new(3)),
        closed_at: Some(time("04:02")),
    }
}

fn question() -> Question {
    let tool_call = ToolCall {
        title: Some("Push to main".into()),
        resolved_edit: Some(Box::new(ResolvedEdit {
            folder: "/srv".into(),
            files: vec!["/srv/.git/config".into()],
            is_guarded: true,
        })),
        ..ToolCall::new(
            "Bash",
            Some("/srv"),
            ToolAction::Run {
                command: "git push".into(),
            },
        )
    };

    Question {
        resume_token: json!({"z": 1, "a": [true]}),
        reason: Some("approval".into()),
        message: Some("Push?".into()),
        detail: Some("to main".into()),
        input: Some(json!({"command": "git push"})),
        options: vec!["once".into(), "always".into()],
        option_aliases: [("for good".into(), "always".into())].into(),
        multiple: true,
        risky: true,
        expires_in: Some(amount(1.5)),
        expires_at: Some(time("04:03")),
        needs_answer: true,
        schema: Some(json!({"type": "object"})),
        tool_call: Some(Box::new(tool_call)),
        other_fields: [("step".into(), json!(2))].into_iter().collect(),
        request: Some(Box::new(json!({"id": "r1"}))),
    }
}

fn bare_pause() -> PauseRow {
    PauseRow {
        id: PauseId::new(2),
        agent: "coder".into(),
        route: Route::Nowhere,
        question: Question::default(),
        uneditable: false,
        opened_at: time("04:04"),
        expires_at: None,
        state: PauseState::Answered,
        why: None,
        answer: Some(Answer::plain(Decision::Cancel)),
        answered_by: None,
        rule: None,
        closed_at: None,
    }
}

fn rule() -> RuleRow {
    let subject = RuleSubject::Command(vec!["cargo".into(), "test".into()]);

    RuleRow {
        id: RuleId::new(3),
        terms: RuleTerms::new(
            Decision::Resume,
            subject,
            vec!["coder".into()],
            Some(time("04:05")),
        ),
        source: RuleSource::Added,
        added_by: "ada (cli)".into(),
        added_at: time("04:06"),
        uses: 2,
        last_used_at: Some(time("04:07")),
    }
}

fn finding() -> FindingRow {
    FindingRow {
        agent: "coder".into(),
        id: "f1".into(),
        scanner: Some("scan".into()),
        action: "fix".into(),
        target: Some("a.rs".into()),
        title: Some("It is slow".into()),
        priority: amount(-2.5),
        cost: Some(Cost::ByUnit(spend(0.25))),
        budget: Some("night".into()),
        moves: Some("reviewed".into()),
        extra: Object::from_iter([("line".into(), json!(12))]),
        unmasked: None,
        state: FindingState::Parked,
        attempts: 2,
        why: Some("it failed twice".into()),
        queued_at: time("05:00"),
        place: 3,
        not_before: Some(time("05:01")),
        tried_at: Some(time("05:02")),
        failed_at: Some(time("05:03")),
        handled_at: Some(time("05:04")),
    }
}

fn bare_finding() -> FindingRow {
    FindingRow {
        cost: Some(Cost::Bare(amount(6.0))),
        ..FindingRow::default()
    }
}

fn metric() -> MetricRow {
    MetricRow {
        agent: "coder".into(),
        name: "reviewed".into(),
        value: Some(amount(4.75)),
        goal: Some(amount(57.0)),
        better: Better::Down,
        first_at: Some(time("06:00")),
        read_at: Some(time("06:01")),
        changed_at: Some(time("06:02")),
        origin: MetricOrigin::Inferred,
        standing: Some(standing()),
    }
}

fn standing() -> MetricStanding {
    MetricStanding {
        best: amount(4.5),
        best_at: time("06:03"),
        last_gain: Some(Gain {
            from: amount(5.0),
            to: amount(4.75),
        }),
        climb: Some(Climb {
            first: amount(5.25),
            foothold: amount(5.0),
            peak: amount(4.75),
            gains: 3,
            is_steady: true,
        }),
        lost_ground: Some(Ground::between(amount(5.5), amount(6.0))),
        swing: amount(0.75),
    }
}

fn run() -> RunRow {
    RunRow {
        id: RunId::new(8),
        agent: "coder".into(),
        finding: Some("f1".into()),
        pid: Some(4242),
        started_at: time("07:00"),
        ended_at: Some(time("07:01")),
        ok: Some(false),
        summary: Some("it wrote too much".into()),
        last_words: Some("Please review.".into()),
        spend: spend(1.25),
        estimated: spend(0.5),
        gap: Some(SpendGap::UnpricedModel { model: "m".into() }),
        reserved: spend(2.0),
        budgets: vec!["night".into()],
        exit_code: Some(-1),
        ended_by: Some(EndedBy::OutputLimit),
        tail: Some(RunId::new(7)),
        outcome: Some(RunOutcome::Failed),
        session: Some("0199".into()),
        identity: identity(),
    }
}

pub fn milestone() -> Milestone {
    Milestone {
        at: time("07:02.500"),
        agent: "coder".into(),
        kind: MilestoneKind::Until,
        fact: Fact::Until {
            state: UntilState::Fails,
            how: "exited with code 1".into(),
            output: "1 failed".into(),
        },
    }
}

pub fn filing() -> Filing {
    Filing {
        at: time("07:01"),
        agent: "coder".into(),
        id: "f1".into(),
        action: "fix".into(),
        title: Some("A flaky test".into()),
        state: FindingState::Parked,
        why: Some("it wrote too much".into()),
    }
}

fn ledger() -> LedgerRow {
    LedgerRow {
        name: "night".into(),
        unit: "usd".into(),
        recent: vec![
            Charge {
                at: time("08:00"),
                amount: amount(0.1),
            },
            Charge {
                at: time("08:01"),
                amount: amount(2.0),
            },
        ],
        day: amount(2.1),
        day_ends: time("08:02"),
        month: amount(30.0),
        month_ends: time("08:03"),
        total: amount(45.5),
    }
}

fn own_budget() -> OwnBudgetRow {
    let budget = BudgetUpdate {
        name: "calls".into(),
        limit: amount(9.0),
        used: Some(amount(2.5)),
        unit: Some("calls".into()),
        window: Some("hour".into()),
        resets_at: Some(time("09:00")),
    };

    OwnBudgetRow {
        agent: "coder".into(),
        id: "calls/hour".into(),
        budget,
        updated_at: time("09:01"),
    }
}

fn bare_own_budget() -> OwnBudgetRow {
    OwnBudgetRow {
        id: "unnamed".into(),
        budget: BudgetUpdate::default(),
        ..own_budget()
    }
}

fn pin() -> PinRow {
    PinRow {
        agent: "coder".into(),
        path: "PROMPT.md".into(),
        sha256: "ab12".into(),
        text: "Be careful.".into(),
    }
}

fn document() -> DocumentRow {
    let finding = |agent: Option<&str>, id: &str| FindingKey {
        agent: agent.map(str::to_owned),
        id: id.into(),
    };

    DocumentRow {
        agent: "coder".into(),
        document: "/app/findings.json".into(),
        filter: ".[]".into(),
        read_at: time("03:00"),
        fingerprints: vec![1, u64::MAX],
        findings: [finding(None, "lint"), finding(Some("tutor"), "review")].into(),
        dropped: vec![finding(None, "typo")],
    }
}

fn followed_log() -> FollowedLogRow {
    let place = LogPlace {
        at: time("03:00"),
        line: 12,
        in_use: Span::minutes(3),
    };
    let error = ErrorLine {
        wording: "nosuchfile".into(),
        line: "no such file: heal.py".into(),
        missing_path: Some("heal.py".into()),
        found_in: Some("/app/bin".into()),
        placeholder: Some("changeme".into()),
    };
    let streak = ErrorStreak {
        error,
        count: 3,
        first_at: time("01:00"),
        last: place,
        widest_gap: LogGap {
            time: Span::seconds(70),
            lines: 4,
            in_use: Span::minutes(1),
        },
    };

    FollowedLogRow {
        agent: "coder".into(),
        path: "/app/agent.log".into(),
        cursor: "7:120:ab12".into(),
        end: place,
        streaks: vec![streak],
    }
}

fn session_total() -> SessionTotalRow {
    let tokens = Tokens {
        input: 1_000,
        cached: 200,
        output: 50,
        cache_writes: CacheWrites {
            five_minutes: 30,
            one_hour: 40,
        },
    };

    SessionTotalRow {
        session: "thread-1".into(),
        unit: "tokens".into(),
        amount: Amount::whole(1_250),
        tokens: Some(tokens),
        updated_at: time("00:01.250"),
    }
}

fn check() -> CheckRow {
    CheckRow {
        name: "disk".into(),
        ok: Some(false),
        detail: Some("it is full".into()),
        checked_at: Some(time("10:00")),
        failing_since: Some(time("10:01")),
        heal_fault: Some("no such file".into()),
        told_failing: true,
    }
}

pub fn tally() -> Tally {
    Tally {
        agent: "coder".into(),
        kind: TallyKind::Spend,
        name: "usd".into(),
        day: "2026-03-01".parse().unwrap(),
        amount: amount(1.25),
    }
}

pub fn tail() -> Vec<TailLine> {
    let line = TailLine {
        at: time("11:00"),
        source: "scan".into(),
        text: "\u{1b}[31mfailed".into(),
        dropped: 2,
    };

    vec![line]
}
