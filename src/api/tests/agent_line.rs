//! An agent's row in a console's list, and what a view says of the agents that are not selected.

use super::goldens::goldens;
use crate::api::{AgentDay, AgentLine, DayChange, Hour, OtherAgents, TurnLine};
use crate::model::{Better, SpendMarks, Verdict};
use crate::present::entries;
use crate::testing::samples::{self, amount, at};

fn day() -> AgentDay {
    AgentDay {
        since: Some(at("09:17:00")),
        turn_since: Some(at("09:18:00")),
        repository: Some("edu".into()),
        task: Some("review lesson".into()),
        hours: vec![Hour::Worked(8), Hour::Quiet],
        today: Some(DayChange {
            metric: "reviewed".into(),
            change: amount(9.0),
            better: Better::default(),
        }),
    }
}

#[test]
fn an_agents_line_keeps_its_encoding() {
    let mut goldens = goldens("agent_line");
    let line = AgentLine {
        stopped: true,
        your_turn: true,
        spend_marks: SpendMarks {
            is_estimated: true,
            is_unknown: true,
        },
        ..AgentLine::new(samples::agent(), day())
    };

    goldens.check("full", line);
    goldens.check("bare", AgentLine::default());
    goldens.check("day", day());
    goldens.check("bare_day", AgentDay::default());
    goldens.finish();
}

#[test]
fn every_hour_keeps_its_encoding() {
    let mut goldens = goldens("hours");

    goldens.check("quiet", Hour::Quiet);
    goldens.check("worked", Hour::Worked(3));
    goldens.check("hindered", Hour::Hindered(Verdict::Spinning));

    goldens.check_every_variant_of::<Hour>();
    goldens.finish();
}

#[test]
fn what_other_agents_need_keeps_its_encoding() {
    let mut goldens = goldens("other_agents");
    let turn = TurnLine {
        agent: "docs".into(),
        since: at("09:18:00"),
        last_message: Some("Shall I go on?".into()),
    };
    let others = OtherAgents {
        pause: Some(entries::pause_line(&samples::bare_pause())),
        pause_count: 2,
        turn: Some(turn),
        turn_count: 1,
        faulty: Some("night".into()),
    };

    goldens.check("full", others);
    goldens.check("bare", OtherAgents::default());
    goldens.finish();
}
