//! Resolves `[prices]`, and an agent's own `price`.

use crate::config::file::ordered::{Ordered, entries};
use crate::config::file::tables::PriceTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::prices::{Price, Prices};

/// Resolves the price of each model that the config names.
pub fn prices(tables: &Option<Ordered<PriceTable>>, at: &KeyPath) -> Checked<Prices> {
    let mut prices = Prices::default();
    for (model, table) in entries(tables) {
        prices.set(model, price(table, &at.key(model))?);
    }

    Ok(prices)
}

pub fn price(table: &PriceTable, at: &KeyPath) -> Checked<Price> {
    let (Some(input), Some(output)) = (table.input.value(), table.output.value()) else {
        return Err(at.mistake(
            "a price needs `input` and `output`",
            "give both, in dollars per million tokens",
        ));
    };

    let usual = Price::new(input, table.cached.value().unwrap_or(input), output);

    Ok(Price {
        cache_write: table.cache_write.value().unwrap_or(usual.cache_write),
        cache_write_1h: table.cache_write_1h.value().unwrap_or(usual.cache_write_1h),
        ..usual
    })
}
