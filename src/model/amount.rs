//! Exact quantities: money, tokens, calls and metric values.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const ONE: i64 = 1_000_000;

/// Amounts by unit. A unit that is absent is unknown, not zero.
pub type Spend = BTreeMap<String, Amount>;

/// The sum for each name.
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
pub struct Amount(i64);

impl Amount {
    pub const ZERO: Self = Self(0);

    pub const fn whole(units: i64) -> Self {
        Self(units.saturating_mul(ONE))
    }

    pub fn count(units: impl TryInto<i64>) -> Self {
        Self::whole(units.try_into().unwrap_or(i64::MAX))
    }

    pub const fn from_millionths(millionths: i64) -> Self {
        Self(millionths)
    }

    pub const fn millionths(self) -> i64 {
        self.0
    }

    pub fn from_f64(value: f64) -> Option<Self> {
        let scaled = (value * ONE as f64).round();
        (scaled.abs() < i64::MAX as f64).then_some(Self(scaled as i64))
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / ONE as f64
    }

    pub fn is_positive(self) -> bool {
        self.0 > 0
    }

    /// What `tokens` cost, where `self` is the price of a million.
    pub fn per_million(self, tokens: u64) -> Self {
        let millionths =
            (i128::from(self.0) * i128::from(tokens) + i128::from(ONE / 2)) / i128::from(ONE);
        Self(i64::try_from(millionths).unwrap_or(i64::MAX))
    }

    /// How many times `part` fits whole.
    pub fn fits(self, part: Self) -> Option<i64> {
        part.is_positive().then(|| self.0.max(0) / part.0)
    }

    pub fn per(self, count: Self) -> Option<Self> {
        Self::from_f64(self.to_f64() / count.to_f64())
    }
}

impl Add for Amount {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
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
        Self(self.0.saturating_sub(other.0))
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
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let text = format!("{sign}{}.{:06}", (self.0 / ONE).abs(), (self.0 % ONE).abs());
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 % ONE {
            0 => serializer.serialize_i64(self.0 / ONE),
            // A saturated sum would round up to a number that cannot be read back.
            _ if self.0.unsigned_abs() > 9_000_000_000_000_000_000 => {
                serializer.serialize_i64(self.0 / ONE)
            }
            _ => serializer.serialize_f64(self.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::lenient::amount(&serde_json::Value::deserialize(deserializer)?)
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_cents_are_exact() {
        let dime = Amount::from_f64(0.1).unwrap();
        assert_eq!((0..1000).map(|_| dime).sum::<Amount>(), Amount::whole(100));
        assert_eq!(serde_json::to_string(&(dime + dime + dime)).unwrap(), "0.3");
    }

    #[test]
    fn prints_without_trailing_zeros() {
        let texts =
            [0.0, 100.0, -0.5, 0.01008].map(|value| Amount::from_f64(value).unwrap().to_string());
        assert_eq!(texts, ["0", "100", "-0.5", "0.01008"]);
    }

    #[test]
    fn a_saturated_sum_reads_back() {
        let json = serde_json::to_string(&Amount::from_millionths(i64::MAX)).unwrap();
        assert!(serde_json::from_str::<Amount>(&json).unwrap() > Amount::whole(9_000_000_000_000));
    }
}
