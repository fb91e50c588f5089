//! What a finding's action costs, and why it may never be able to run.

use super::action::placeholders;
use crate::config::{AgentSpec, Budget, Task};
use crate::engine::agent::own_budgets::OwnBudgets;
use crate::engine::agent::probes::Probes;
use crate::engine::budgets::{Budgets, Need, Shortfall};
use crate::model::{ConfigPart, FindingRow, words};

/// Why a finding's action can never run as things stand.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// Its cost alone is over a limit.
    Cost(Shortfall),
    UnknownAction,
    /// A path that the action needs is missing, as this says.
    MissingPath(String),
    /// A budget counts this unit, and the action cannot tell what it spends in it.
    Unmeasurable(String),
    /// It was stored masked, and only its scanner can give the secret back.
    LacksSecret,
    /// The action would take the finding's text for an option, as this says.
    Misread(String),
}

impl Obstacle {
    /// The reason that is kept with a blocked finding.
    pub fn in_brief(&self) -> String {
        match self {
            Self::Cost(shortfall) => {
                let cost = words::bare(shortfall.cost, &shortfall.unit);
                let limit = words::bare(shortfall.limit, &shortfall.unit);

                format!("cost {cost} > {limit}/{}", shortfall.window)
            }
            Self::UnknownAction => "the config has no such action".to_owned(),
            Self::Unmeasurable(unit) => format!("its spend in {unit} cannot be measured"),
            Self::LacksSecret => "it holds a secret, which the next scan brings back".to_owned(),
            Self::MissingPath(why) | Self::Misread(why) => why.clone(),
        }
    }
}

/// What one agent's findings are held against.
pub struct Obstacles<'a> {
    spec: &'a AgentSpec,
    own_budgets: &'a OwnBudgets,
    probes: &'a Probes,
    budgets: &'a Budgets,
}

impl<'a> Obstacles<'a> {
    pub fn new(
        spec: &'a AgentSpec,
        own_budgets: &'a OwnBudgets,
        probes: &'a Probes,
        budgets: &'a Budgets,
    ) -> Self {
        Self {
            spec,
            own_budgets,
            probes,
            budgets,
        }
    }

    /// What a finding's action draws on. The finding's own cost and budget come before the action's.
    pub fn need_of(&self, finding: &FindingRow) -> Need {
        let mut need = match self.spec.action(&finding.action) {
            Some(task) => Need::declared(&task.settings),
            None => Need::declared(&self.spec.settings),
        };

        if let Some(named) = &finding.budget
            && self.budgets.get(named).is_some()
            && !need.budgets.contains(named)
        {
            need.budgets.push(named.clone());
        }

        if let Some(cost) = &finding.cost {
            // A bare number is in the unit of the budget that the finding names, or else of them all.
            let named = finding
                .budget
                .as_ref()
                .filter(|it| need.budgets.contains(it));
            let meant = need.budgets.iter();
            let meant = meant.filter(|name| named.is_none_or(|named| named == *name));

            let spend = Budget::spend_of(cost, meant.filter_map(|name| self.budgets.get(name)));
            need.cost.extend(spend.unwrap_or_default());
        }

        need
    }

    /// What keeps a finding's action from ever running.
    pub fn of(&self, finding: &FindingRow) -> Option<Obstacle> {
        if !finding.is_actionable() || finding.is_task() {
            return None;
        }

        let is_ours_to_run = finding.is_ours() && self.spec.scanners().next().is_some();
        if !is_ours_to_run {
            return self.cost_of(finding);
        }

        match self.spec.action(&finding.action) {
            Some(task) => self
                .cost_of(finding)
                .or_else(|| self.setup_of(finding, task)),
            None => Some(Obstacle::UnknownAction),
        }
    }

    fn cost_of(&self, finding: &FindingRow) -> Option<Obstacle> {
        let shortfall = match self.own_budgets.never_fits(finding) {
            Some(shortfall) => shortfall,
            None => self.budgets.never_fits(&self.need_of(finding))?,
        };

        Some(Obstacle::Cost(shortfall))
    }

    fn setup_of(&self, finding: &FindingRow, task: &Task) -> Option<Obstacle> {
        let part = ConfigPart::Action(finding.action.clone());
        if let Some(why) = self.probes.missing_for(&part) {
            return Some(Obstacle::MissingPath(why));
        }

        if finding.cost.is_none()
            && let Some(unmeasurable) = self.budgets.unmeasurable(&finding.agent, task)
        {
            return Some(Obstacle::Unmeasurable(unmeasurable.unit.to_owned()));
        }

        if finding.lacks_its_secret() {
            return Some(Obstacle::LacksSecret);
        }

        let objection = placeholders(finding).objection_to(task)?;
        Some(Obstacle::Misread(objection.to_string()))
    }
}
