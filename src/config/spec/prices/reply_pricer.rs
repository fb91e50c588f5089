//! What the replies in a session's log cost.

use std::collections::HashMap;

use super::Prices;
use super::price::Price;
use super::surcharges::Surcharges;
use crate::model::{Amount, ModelName, limits};
use crate::protocol::ModelReply;

/// Gives replies their dollars, and looks each model up only once.
pub struct ReplyPricer {
    prices: Prices,
    tariffs: HashMap<ModelName, Option<Tariff>, foldhash::fast::RandomState>,
}

#[derive(Clone, Copy)]
struct Tariff {
    price: Price,
    surcharges: Surcharges,
}

impl ReplyPricer {
    pub fn new(prices: Prices) -> Self {
        Self {
            prices,
            tariffs: HashMap::default(),
        }
    }

    /// Returns the program's own figure, or else what the tokens cost. `None` is an unknown price.
    pub fn dollars(&mut self, reply: &ModelReply) -> Option<Amount> {
        if reply.dollars.is_some() {
            return reply.dollars;
        }

        let tariff = self.tariff_of(reply.model.as_ref()?)?;

        Some(tariff.surcharges.charge(&tariff.price, reply))
    }

    fn tariff_of(&mut self, model: &ModelName) -> Option<Tariff> {
        if let Some(known) = self.tariffs.get(model) {
            return *known;
        }

        let tariff = self.look_up(model);

        if self.tariffs.len() < limits::PRICED_MODELS {
            self.tariffs.insert(model.clone(), tariff);
        }

        tariff
    }

    /// A price from the config is all that its model costs.
    fn look_up(&self, model: &str) -> Option<Tariff> {
        let surcharges = if self.prices.is_configured(model) {
            Surcharges::default()
        } else {
            Surcharges::of(model)
        };

        Some(Tariff {
            price: self.prices.of(model)?,
            surcharges,
        })
    }
}
