//! The price of each model: the config's `[prices]`, laid over a built-in table.

mod model_id;
mod price;
mod reply_pricer;
mod surcharges;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use self::price::Price;
pub use self::reply_pricer::ReplyPricer;
use crate::model::Amount;

/// A line for each model: its id, and its prices for input, cached input and output.
const TABLE: &str = include_str!("../../../../assets/prices.txt");

static BUILT_IN: LazyLock<BTreeMap<String, Price>> =
    LazyLock::new(|| TABLE.lines().filter_map(read_line).collect());

/// Prices by model. The default has only the built-in ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prices {
    configured: BTreeMap<String, Price>,
}

impl Prices {
    /// Where the built-in table comes from, and its date.
    pub const SOURCE: &str = "Anthropic's, OpenAI's and Google's lists of December 2026";

    /// Gives a model a price, in place of any that it had.
    pub fn set(&mut self, model: &str, price: Price) {
        self.configured.insert(model_id::comparable(model), price);
    }

    /// Returns a model's price, however its id is dated or prefixed. An unknown model has none.
    pub fn of(&self, model: &str) -> Option<Price> {
        let spellings = model_id::spellings(model);
        let find_in = |table: &BTreeMap<String, Price>| {
            spellings.iter().find_map(|id| table.get(id).copied())
        };

        find_in(&self.configured).or_else(|| find_in(&BUILT_IN))
    }

    fn is_configured(&self, model: &str) -> bool {
        let spellings = model_id::spellings(model);

        spellings.iter().any(|id| self.configured.contains_key(id))
    }
}

/// Reads a line of the table. A comment or a blank line gives `None`.
fn read_line(line: &str) -> Option<(String, Price)> {
    let mut words = line.split_whitespace();
    let model = model_id::comparable(words.next()?);

    let mut next_amount = || Amount::from_f64(words.next()?.parse().ok()?);
    let price = Price::new(next_amount()?, next_amount()?, next_amount()?);

    Some((model, price))
}
