//! Exact quantities: money, tokens, calls and metric values.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::number::{bad_value, number};
use super::problem::Problem;

/// The millionths in one unit.
const MILLION: i64 = 1_000_000;

/// Above this many millionths an amount is written without its fraction. As a float, a saturated sum would
/// round up to a number that cannot be read back.
const LARGEST_WITH_A_FRACTION: u64 = 9_000_000_000_000_000_000;

/// The unit of dollars.
pub const USD: &str = "usd";
/// The unit of tokens, of every kind together.
pub const TOKENS: &str = "tokens";
/// The unit of a plan's windows.
pub const PERCENT: &str = "percent";

/// Amounts by unit. A unit that is absent is unknown, not zero.
pub type Spend = BTreeMap<String, Amount>;

/// Returns the sum for each name.
pub fn totals<'a>(
    amounts: impl IntoIterator<Item = (&'a String, Amount)>,
) -> BTreeMap<String, Amount> {
    let mut totals = BTreeMap::<String, Amount>::new();
    for (name, amount) in amounts {
        *totals.entry(name.clone()).or_default() += amount;
    }

    totals
}

/// A number held as integer millionths. Sums saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount {
    millionths: i64,
}

impl Amount {
    pub const ZERO: Self = Self::from_millionths(0);

    /// Returns a whole number of units.
    pub const fn whole(units: i64) -> Self {
        Self::from_millionths(units.saturating_mul(MILLION))
    }

    /// Returns a count of things, of any integer type.
    pub fn count(units: impl TryInto<i64>) -> Self {
        Self::whole(units.try_into().unwrap_or(i64::MAX))
    }

    pub const fn from_millionths(millionths: i64) -> Self {
        Self { millionths }
    }

    pub const fn millionths(self) -> i64 {
        self.millionths
    }

    /// Rounds to the nearest millionth. Returns `None` for a value that is too large, or is not a number.
    pub fn from_f64(value: f64) -> Option<Self> {
        let millionths = (value * MILLION as f64).round();

        if millionths.abs() < i64::MAX as f64 {
            Some(Self::from_millionths(millionths as i64))
        } else {
            None
        }
    }

    /// Reads a number, bare or in a string.
    pub(super) fn from_json(value: &Value) -> Result<Self, Problem> {
        let number = number(value)?;
        let Some(rounded) = Self::from_f64(number) else {
            return Err(bad_value(value, "is above 9.2 trillion"));
        };

        // Scaling a large whole number as a float would change its last digits.
        if number.fract() == 0.0 {
            Ok(Self::whole(number as i64))
        } else {
            Ok(rounded)
        }
    }

    pub fn to_f64(self) -> f64 {
        self.millionths as f64 / MILLION as f64
    }

    pub fn is_positive(self) -> bool {
        self.millionths > 0
    }

    pub fn is_whole(self) -> bool {
        self.fraction() == 0
    }

    /// Returns what `tokens` cost, to the nearest millionth, where `self` is the price of a million.
    pub fn per_million(self, tokens: u64) -> Self {
        // Dividing in 128 bits is slow, and this is done for every reply in a log.
        if let Ok(tokens) = i64::try_from(tokens)
            && let Some(product) = self.millionths.checked_mul(tokens)
            && let Some(product) = product.checked_add(MILLION / 2)
        {
            return Self::from_millionths(product / MILLION);
        }

        let million = i128::from(MILLION);
        let product = i128::from(self.millionths) * i128::from(tokens);
        let rounded = (product + million / 2) / million;

        Self::from_millionths(i64::try_from(rounded).unwrap_or(i64::MAX))
    }

    /// Returns how many times `part` fits whole, or `None` if `part` is not positive.
    pub fn fits(self, part: Self) -> Option<i64> {
        if part.is_positive() {
            Some(self.millionths.max(0) / part.millionths)
        } else {
            None
        }
    }

    /// Divides by `count`. Returns `None` if that is zero, or the result is too large.
    pub fn per(self, count: Self) -> Option<Self> {
        Self::from_f64(self.to_f64() / count.to_f64())
    }

    /// Returns the part before the decimal point.
    fn whole_units(self) -> i64 {
        self.millionths / MILLION
    }

    /// Returns the part after the decimal point, in millionths.
    fn fraction(self) -> i64 {
        self.millionths % MILLION
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_millionths(self.millionths.saturating_add(other.millionths))
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::from_millionths(self.millionths.saturating_sub(other.millionths))
    }
}

impl Neg for Amount {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Amount {
    /// Writes the exact value, with no trailing zeros.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.millionths < 0 { "-" } else { "" };
        let units = self.whole_units().abs();
        let fraction = self.fraction().abs();

        let text = format!("{sign}{units}.{fraction:06}");

        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_huge = self.millionths.unsigned_abs() > LARGEST_WITH_A_FRACTION;

        if self.is_whole() || is_huge {
            serializer.serialize_i64(self.whole_units())
        } else {
            serializer.serialize_f64(self.to_f64())
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;

        Self::from_json(&value).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(value: f64) -> Amount {
        Amount::from_f64(value).unwrap()
    }

    #[test]
    fn sums_of_cents_are_exact() {
        let dime = amount(0.1);
        let thousand_dimes: Amount = std::iter::repeat_n(dime, 1000).sum();

        assert_eq!(thousand_dimes, Amount::whole(100));
        assert_eq!(serde_json::to_string(&(dime + dime + dime)).unwrap(), "0.3");
    }

    #[test]
    fn an_amount_prints_without_trailing_zeros() {
        assert_eq!(amount(0.0).to_string(), "0");
        assert_eq!(amount(100.0).to_string(), "100");
        assert_eq!(amount(-0.5).to_string(), "-0.5");
        assert_eq!(amount(0.01008).to_string(), "0.01008");
    }

    #[test]
    fn a_saturated_sum_reads_back() {
        let json = serde_json::to_string(&Amount::from_millionths(i64::MAX)).unwrap();
        let read: Amount = serde_json::from_str(&json).unwrap();

        assert_eq!(read, Amount::whole(9_223_372_036_854));
    }

    #[test]
    fn the_price_of_tokens_is_rounded_to_the_nearest_millionth() {
        assert_eq!(amount(0.3).per_million(4), Amount::from_millionths(1));
        assert_eq!(amount(0.3).per_million(5), Amount::from_millionths(2));
    }

    #[test]
    fn nothing_is_divided_by_zero() {
        assert_eq!(amount(5.0).fits(Amount::ZERO), None);
        assert_eq!(amount(5.0).per(Amount::ZERO), None);
    }

    #[test]
    fn nothing_fits_in_a_debt() {
        assert_eq!(amount(-5.0).fits(amount(2.0)), Some(0));
    }
}
