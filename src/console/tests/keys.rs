//! Giving commands other keys.

use super::bench::{Bench, agent_that_sent, answer, pause};
use crate::console::Options;
use crate::console::keys::{KeyMistake, Keys};
use crate::model::{Answer, Decision};

fn remap(settings: &[(&str, &str)]) -> Result<Keys, KeyMistake> {
    let settings = settings
        .iter()
        .map(|&(name, key)| (name.to_owned(), vec![key.to_owned()]));

    Keys::remapped(&settings.collect())
}

/// Returns the setting at fault, and what is wrong with it.
fn mistake(settings: &[(&str, &str)]) -> String {
    let mistake = remap(settings).unwrap_err();

    format!("{}: {}", mistake.setting, mistake.problem.what)
}

#[test]
fn a_remapped_command_has_only_its_new_key() {
    let options = Options {
        keys: remap(&[("resume", "y")]).unwrap(),
        ..Options::default()
    };
    let mut bench = Bench::with_options(agent_that_sent(vec![pause(1, "ls")]), options);

    bench.press("r");
    assert_eq!(bench.operations, []);
    bench.assert_shows("y resume");

    bench.press("y");
    let resume = Answer::plain(Decision::Resume);
    assert_eq!(bench.operations, [answer("1", resume)]);
}

#[test]
fn keys_cannot_be_confused() {
    assert_eq!(
        mistake(&[("resume", "enter")]),
        "resume: enter never answers a pause"
    );
    assert_eq!(
        mistake(&[("resum", "a")]),
        "resum: there is no such command"
    );
    assert_eq!(
        mistake(&[("resume", "a"), ("cancel", "a")]),
        "resume: `a` is given to cancel too"
    );
    assert_eq!(mistake(&[("zoom", "hyper")]), "zoom: `hyper` is not a key");
}
