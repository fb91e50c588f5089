//! The buttons of a notice on the phone.

use super::retries::{Mood, with_service};
use crate::testing::sim::*;

const PHONE: &str = "[notify]\n\
                     url = 'https://example.com/ask'\n\
                     format = 'ntfy'\n\
                     reply_url = 'https://example.com/replies'\n\
                     [agents.a]\n\
                     url = 'ws://example.com'\n";

/// Has the subscribed agent raise a pause, with these fields beside its token.
fn raise(sim: &mut Sim, mut fields: Value) {
    fields["type"] = "pause".into();
    fields["resume_token"] = 1.into();

    sim.pass(seconds(0));
    sim.step(Input::Connection("a".into(), Link::Up));
    sim.step(Input::Heard(
        Source::Subscription("a".into()),
        events(&[fields]),
    ));
    sim.pass(seconds(5));
}

fn paused_with(fields: Value) -> Sim {
    let mut sim = Sim::watching(PHONE);
    raise(&mut sim, fields);

    sim
}

fn letters(sim: &Sim) -> impl Iterator<Item = &Letter> {
    sim.starts
        .iter()
        .filter_map(|it| it.launch.letter.as_deref())
}

/// Returns each attempt to tell of a pause, oldest first.
fn sent(sim: &Sim) -> Vec<PhoneNotice> {
    let on_phone = letters(sim).filter_map(|letter| match letter {
        Letter::Ntfy(_, on_phone) => on_phone.clone(),
        _ => None,
    });

    on_phone.collect()
}

fn withdrawn(sim: &Sim) -> Vec<String> {
    let ids = letters(sim).filter_map(|letter| match letter {
        Letter::NtfyWithdrawal(sequence_id) => Some(sequence_id.clone()),
        _ => None,
    });

    ids.collect()
}

fn first_buttons(sim: &Sim) -> Buttons {
    sent(sim).remove(0).buttons.unwrap()
}

fn tap(sim: &mut Sim, secret: &ButtonSecret) {
    sim.step(Input::Tapped(Taps {
        secrets: vec![secret.clone()],
        cursor: Some("last".into()),
    }));
    sim.pass(seconds(5));
}

fn decisions(sim: &Sim) -> Vec<Decision> {
    let answers = sim.effects.iter().filter_map(|effect| match effect {
        Effect::Tell(_, Order::Answer { answer, .. }) => Some(answer.decision),
        _ => None,
    });

    answers.collect()
}

#[test]
fn the_first_tap_answers_and_no_other_does() {
    let mut sim = paused_with(json!({}));
    let Buttons { resume, cancel, .. } = first_buttons(&sim);
    let resume = resume.unwrap();

    tap(&mut sim, &ButtonSecret::new("made-up".into()));
    tap(&mut sim, &ButtonSecret::new(resume.sha256()));
    assert_eq!(decisions(&sim), []);

    for secret in [&resume, &resume, &cancel] {
        tap(&mut sim, secret);
    }

    assert_eq!(decisions(&sim), [Decision::Resume]);
    assert_eq!(sim.snapshot().pauses[0].by.as_deref(), Some("phone"));
    assert_eq!(withdrawn(&sim), [sent(&sim)[0].sequence_id.clone()]);
}

#[test]
fn a_request_that_has_changed_is_not_answered_by_its_old_buttons() {
    let mut sim = paused_with(json!({"message": "ls"}));
    raise(&mut sim, json!({"message": "make install"}));

    let old = first_buttons(&sim);
    tap(&mut sim, &old.resume.unwrap());

    assert_eq!(decisions(&sim), []);
    assert_eq!(sent(&sim).len(), 2);
    assert_eq!(withdrawn(&sim), [sent(&sim)[0].sequence_id.clone()]);
}

#[test]
fn what_takes_more_than_a_tap_can_only_be_cancelled() {
    for fields in [
        json!({"risky": true}),
        json!({"needs_answer": true}),
        json!({"options": ["staging", "live"]}),
    ] {
        let mut sim = paused_with(fields.clone());
        let buttons = first_buttons(&sim);
        assert_eq!(buttons.resume, None, "{fields}");

        tap(&mut sim, &buttons.cancel);
        assert_eq!(decisions(&sim), [Decision::Cancel], "{fields}");
    }
}

#[test]
fn a_pause_with_no_way_back_has_no_buttons() {
    let mut sim = Sim::watching(PHONE);

    sim.emit("b", [json!({"type": "pause", "resume_token": 1})]);
    sim.pass(seconds(5));

    assert_eq!(sent(&sim)[0].buttons, None);
}

#[test]
fn buttons_and_the_cursor_outlive_a_restart() {
    let mut sim = paused_with(json!({}));
    tap(&mut sim, &ButtonSecret::new("made-up".into()));

    sim.effects.clear();
    sim.crash(minutes(1));
    sim.step(Input::Connection("a".into(), Link::Up));

    let resume = first_buttons(&sim).resume.unwrap();
    tap(&mut sim, &resume);

    let cursors = sim.effects.iter().filter_map(|effect| match effect {
        Effect::ListenForTaps { cursor, .. } => cursor.as_deref(),
        _ => None,
    });
    assert_eq!(Vec::from_iter(cursors), ["last"]);
    assert_eq!(decisions(&sim), [Decision::Resume]);
    assert_eq!(sent(&sim).len(), 1);
}

#[test]
fn an_attempt_that_seemed_to_fail_has_buttons_that_work() {
    let (mut sim, _) = with_service(PHONE, Mood::Refuses);
    raise(&mut sim, json!({}));

    let [first, second] = sent(&sim).try_into().unwrap();
    assert_eq!(first.sequence_id, second.sequence_id);

    tap(&mut sim, &first.buttons.unwrap().resume.unwrap());
    assert_eq!(decisions(&sim), [Decision::Resume]);
}

#[test]
fn a_pause_that_expired_while_we_were_down_is_withdrawn_once_ntfy_is_back() {
    let (mut sim, mood) = with_service(PHONE, Mood::Accepts);
    raise(&mut sim, json!({"expires_in": 60}));

    mood.set(Mood::Refuses);
    sim.crash(hours(1));
    let resume = first_buttons(&sim).resume.unwrap();
    tap(&mut sim, &resume);

    sim.starts.clear();
    mood.set(Mood::Accepts);
    sim.crash(hours(1));
    sim.pass(minutes(10));

    assert_eq!(decisions(&sim), []);
    assert_eq!(withdrawn(&sim).len(), 1);
}

#[test]
fn a_withdrawal_that_is_always_refused_is_given_up() {
    let (mut sim, mood) = with_service(PHONE, Mood::Accepts);
    raise(&mut sim, json!({}));

    mood.set(Mood::Refuses);
    sim.answer(Decision::Cancel);
    sim.pass(hours(48));

    assert_eq!(withdrawn(&sim).len(), 300);
}

#[test]
fn a_resume_that_could_not_be_stored_gets_a_new_notice() {
    let mut sim = paused_with(json!({}));
    let resume = first_buttons(&sim).resume.unwrap();
    tap(&mut sim, &resume);

    sim.step(Input::Delivery(PauseId::new(1), Delivery::Unstored));
    sim.pass(seconds(5));
    tap(&mut sim, &resume);

    assert_eq!(sim.open_pauses().len(), 1);
    assert_eq!(sent(&sim).len(), 2);
}

#[test]
fn without_a_reply_url_nothing_listens_and_no_old_button_works() {
    let mut sim = paused_with(json!({}));

    sim.reload(&PHONE.replace("reply_url", "# reply_url"));
    let resume = first_buttons(&sim).resume.unwrap();
    tap(&mut sim, &resume);

    assert!(sim.effects.contains(&Effect::StopListeningForTaps));
    assert_eq!(decisions(&sim), []);
}

/// Returns the text and footer of each notice, oldest first.
fn texts(sim: &Sim) -> Vec<String> {
    let texts = letters(sim).filter_map(|letter| match letter {
        Letter::Ntfy(wording, _) => Some(format!("{}{}", wording.text, wording.footer)),
        _ => None,
    });

    texts.collect()
}

/// Returns a supervisor that has been through 25 pauses at once, and then two faults.
fn after_a_storm(config: &str) -> Sim {
    let mut sim = Sim::watching(config);
    let pause = |token| json!({"type": "pause", "resume_token": token});

    sim.pass(seconds(0));
    sim.step(Input::Connection("a".into(), Link::Up));
    sim.step(Input::Heard(
        Source::Subscription("a".into()),
        events(&Vec::from_iter((0..25).map(pause))),
    ));

    for agent in ["b", "c"] {
        sim.emit(agent, [json!({"type": "result", "ok": false})]);
    }
    sim.pass(minutes(5));

    sim
}

#[test]
fn in_a_storm_each_pause_gets_its_own_buttons_and_a_fault_is_not_held_up() {
    let sim = after_a_storm(PHONE);

    let with_buttons = sent(&sim).into_iter().filter(|it| it.buttons.is_some());
    assert_eq!(with_buttons.count(), 25);

    assert_eq!(texts(&sim).len(), 26);
    assert_contains(&texts(&sim)[9], "b is failing");
    assert_contains(&texts(&sim)[9], "(and 1 more;");
}

#[test]
fn without_buttons_pauses_are_folded_only_into_a_notice_that_stays() {
    let sim = after_a_storm(&PHONE.replace("reply_url", "# reply_url"));

    assert_eq!(texts(&sim).len(), 10);
    assert_contains(&texts(&sim)[9], "b is failing");
    assert_contains(&texts(&sim)[9], "(and 17 more;");
}

#[test]
fn a_reply_url_that_lacks_its_variable_costs_only_the_buttons() {
    let mut sim = Sim::watching(&PHONE.replace("https://example.com/replies", "${UNSET}"));
    raise(&mut sim, json!({}));

    let [notice] = sent(&sim).try_into().unwrap();
    assert_eq!(notice.buttons, None);
}

#[test]
fn a_refused_withdrawal_is_called_that_and_holds_back_no_notice() {
    let mut sim = Sim::new(PHONE, |launch, _| match launch.letter.as_deref() {
        Some(Letter::NtfyWithdrawal(_)) => Play {
            asked_wait: Some(hours(1)),
            ..exits(1)
        },
        _ => exits(0),
    });
    raise(&mut sim, json!({"message": "first"}));
    raise(&mut sim, json!({"message": "second"}));
    raise(&mut sim, json!({"message": "third"}));
    sim.pass(seconds(5));

    assert_eq!(sent(&sim).len(), 3);

    let [warning] = sim.snapshot().warnings.try_into().unwrap();
    assert_contains(&warning, "[notify] deletion of a closed pause's notice");
}

#[test]
fn a_change_of_either_topic_voids_the_buttons_and_sends_open_pauses_anew() {
    let config = PHONE.replace("[agents", "after = '2m'\n[agents");

    for topic in ["/ask", "/replies"] {
        for take_up in [Sim::reload, Sim::crash_into] {
            let mut sim = Sim::watching(&config);
            raise(&mut sim, json!({}));
            sim.pass(minutes(3));

            take_up(&mut sim, &config.replace(topic, "/other"));
            sim.step(Input::Connection("a".into(), Link::Up));
            sim.pass(seconds(5));
            let [old, new] = sent(&sim).try_into().unwrap();

            tap(&mut sim, &old.buttons.unwrap().resume.unwrap());
            assert_eq!(decisions(&sim), [], "{topic}");

            tap(&mut sim, &new.buttons.unwrap().cancel);
            assert_eq!(decisions(&sim), [Decision::Cancel], "{topic}");
        }
    }
}
