//! Changes a packed value as a whole.

use serde_json::Value;

use super::read::{WHOLE_VALUES, read, shrink};
use super::write::text;
use super::{run, syntax};

/// Has `rewrite` change a value, which it is given with no run in it unless there are too many values for that.
///
/// A packed value that it changes is shrunk again.
pub fn rewrite_unpacked(value: &mut Value, rewrite: impl Fn(&mut Value)) {
    let Some(json) = text_if_shrunk(value) else {
        return rewrite(value);
    };

    let whole = read(&json, usize::MAX);
    let mut rewritten = whole.clone();
    rewrite(&mut rewritten);

    if rewritten != whole {
        shrink(&mut rewritten);
        *value = rewritten;
    } else if text(&whole) != json {
        // A run may hold what the copy lacks: the first of two fields with one name.
        rewrite(value);
    }
}

/// Returns the JSON of a value that is packed, though it has few enough values to be whole.
fn text_if_shrunk(value: &Value) -> Option<String> {
    if !run::is_packed(value) {
        return None;
    }

    let json = text(value);
    syntax::count_values(&json, WHOLE_VALUES)?;

    Some(json)
}
