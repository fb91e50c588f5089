//! Serves requests about the standing rules, and lets only the operator change them.

use super::driver::Driver;
use crate::api::{Reply, RuleRequest};
use crate::engine::{Engine, Input};
use crate::model::{Problem, WarningTopic};
use crate::present::rules;

/// On whose word something is done.
#[derive(Clone, Copy, PartialEq)]
pub enum Authority {
    Operator,
    /// An agent's process, or a signal, which anyone may have sent.
    Anyone,
}

/// Whether the reply depends on who asks. Finding that out takes a walk through the caller's ancestors.
pub fn depends_on_authority(request: &RuleRequest, engine: &Engine) -> bool {
    match request {
        RuleRequest::List => false,
        RuleRequest::TakeNew => engine.rules().has_untold(),
        RuleRequest::Add { .. } | RuleRequest::Remove { .. } => true,
    }
}

/// Returns `None` for a request that only reads, which the `Reader` answers.
pub fn serve(request: &RuleRequest, authority: Authority, driver: &mut Driver) -> Option<Reply> {
    let reply = match (request, authority) {
        (RuleRequest::List, _) => return None,

        (RuleRequest::TakeNew, Authority::Operator) => Reply::Rules(driver.take_new_rules()),
        (RuleRequest::Add { rules, via }, Authority::Operator) => driver
            .add_rules(rules.clone(), via)
            .map_or_else(Reply::Refused, Reply::Rules),
        (RuleRequest::Remove { id, via }, Authority::Operator) => {
            match driver.remove_rule(id, via) {
                Ok(removed) => Reply::Rules(vec![removed]),
                Err(problem) => Reply::Refused(problem),
            }
        }

        (RuleRequest::TakeNew, Authority::Anyone) => Reply::Rules(Vec::new()),
        (RuleRequest::Add { .. } | RuleRequest::Remove { .. }, Authority::Anyone) => {
            Reply::Refused(
                Problem::new("a process inside an agent's run cannot add or remove a rule")
                    .with_help("run the command in a terminal of your own"),
            )
        }
    };

    Some(reply)
}

/// Takes up the rules of the config that has just been read, as far as its reader may.
///
/// Returns how the rules in force still differ from the config's, if they do.
pub fn follow_config(authority: Authority, driver: &mut Driver) -> Option<String> {
    if authority == Authority::Operator {
        driver.step(Input::RulesConfirmed);
    }

    let difference = rules::difference_from_config(driver.engine());

    match (&difference, authority) {
        (None, _) => driver.clear_warning(WarningTopic::Rules),
        (Some(text), Authority::Anyone) => driver.warn(WarningTopic::Rules, text.clone()),
        (Some(_), Authority::Operator) => {
            let text = "a rule in the config holds a secret, and is not in force: give only the words before it";

            driver.warn(WarningTopic::Rules, text.to_owned());
        }
    }

    difference
}
