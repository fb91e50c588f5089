//! Every entry of an array or an object, packed or not. Those in a run are read one at a time.

use std::borrow::Cow;
use std::iter;

use serde_json::Value;

use super::read::{WHOLE_VALUES, read};
use super::run;
use super::syntax::Parts;
use crate::model::aliases::Object;

/// Returns an array's items. Any other value has none.
pub fn items(array: &Value) -> impl Iterator<Item = Cow<'_, Value>> {
    array.as_array().into_iter().flatten().flat_map(|item| {
        let run = run::items_in(item);
        let itself = run.is_none().then_some(Cow::Borrowed(item));

        let parts = Parts::of(run.unwrap_or_default());
        let in_run = parts.map(|part| Cow::Owned(read(part.get(), WHOLE_VALUES)));

        itself.into_iter().chain(in_run)
    })
}

/// Returns an object's fields.
pub fn fields(object: &Object) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, Value>)> {
    object.iter().flat_map(|(name, value)| {
        let run = run::fields_in(name, value);
        let itself = run.is_none().then_some((name.into(), Cow::Borrowed(value)));

        let mut parts = Parts::of(run.unwrap_or_default());
        let in_run = iter::from_fn(move || parts.next_field())
            .map(|(name, part)| (name.into(), Cow::Owned(read(part.get(), WHOLE_VALUES))));

        itself.into_iter().chain(in_run)
    })
}
