//! The fuzz target for the flags that a user gives Codex.

use super::codex_flags;
use crate::model::SessionId;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const FLAGS: [&str; 3] = [
    "-m gpt-5 --sandbox=workspace-write -a never --search",
    "-c model=\"gpt-5\" --add-dir /tmp/é -pwork --oss",
    "--config=a.b=1 --enable feature -C folder -- words",
];

#[test]
fn any_flags_are_translated_or_refused_and_a_terminal_gets_its_session() {
    let session = SessionId::from("the-session");

    for_each_round(QUICK_ROUNDS, |mutator| {
        let line = mutator.damage_one_of(&FLAGS);
        let flags: Vec<String> = line.split(' ').map(String::from).collect();

        codex_flags::model_in(&flags);
        drop(codex_flags::for_app_server(&flags));

        if let Ok(arguments) = codex_flags::for_terminal(&session, &flags) {
            assert!(arguments.iter().any(|it| it == "the-session"), "{line:?}");
        }
    });
}
