//! Reads what can be read of a line that is not valid JSON.

/// No protocol names a frame's kind further down than this.
const DEEPEST: usize = 2;

/// JSON that is nested further than this is never read.
const MOST_NESTING: usize = 128;

/// How much of an unreadable line is searched for what it was meant to be.
const GLIMPSED_BYTES: usize = 8 << 10;

/// The plain values near the top of a line.
///
/// The line may be cut short, or be a Python dict or a JavaScript object in place of JSON.
pub(super) struct Glimpse<'a> {
    fields: Vec<Field<'a>>,
}

impl<'a> Glimpse<'a> {
    pub fn of(line: &'a str) -> Self {
        let mut fields = Vec::new();
        visit_fields(line, |field| fields.push(field));

        Self { fields }
    }

    /// The value that these keys lead to.
    pub fn value_at(&self, path: &[&str]) -> Option<&'a str> {
        let field = self.fields.iter().find(|field| field.path == path)?;

        Some(field.value)
    }

    /// The frame's type, under either of its names, at the top or in `data`.
    pub fn kind(&self) -> Option<&'a str> {
        self.value_at(&["type"])
            .or_else(|| self.value_at(&["event_type"]))
            .or_else(|| self.value_at(&["data", "type"]))
            .or_else(|| self.value_at(&["data", "event_type"]))
    }

    /// The method of a JSON-RPC frame, which has no type.
    pub fn rpc_method(&self) -> Option<&'a str> {
        if self.kind().is_some() {
            return None;
        }

        self.value_at(&["method"])
    }
}

/// Returns as much of an unreadable line as is worth a glimpse.
pub(super) fn searched_start(line: &str) -> &str {
    &line[..line.floor_char_boundary(GLIMPSED_BYTES)]
}

/// Whether any of the outermost objects in a line, however long, has such a type.
pub(super) fn has_object_of_type(line: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    let mut is_found = false;

    visit_fields(line, |field| {
        is_found |= field.path == ["type"] && is_wanted(field.value);
    });

    is_found
}

/// A plain value in a line, and the keys that lead to it.
struct Field<'a> {
    path: Vec<&'a str>,
    value: &'a str,
}

/// Visits the plain values near the top of each object in `line`, as far as it can be read.
fn visit_fields<'a>(line: &'a str, mut visit: impl FnMut(Field<'a>)) {
    let mut rest = line.find('{').map_or("", |start| &line[start..]);
    // For each open bracket, the key that is being read in it.
    let mut keys: Vec<Option<&str>> = Vec::new();

    while let Some(first) = rest.chars().next()
        && keys.len() <= MOST_NESTING
    {
        if let Some((word, after)) = split_word(rest) {
            rest = after;

            if after.trim_start().starts_with(':') {
                keys.pop();
                keys.push(Some(word));
            } else if keys.len() <= DEEPEST
                && let Some(path) = keys.iter().copied().collect()
            {
                visit(Field { path, value: word });
            }

            continue;
        }

        if matches!(first, '{' | '[') {
            keys.push(None);
        } else if matches!(first, '}' | ']') {
            keys.pop();
        }

        rest = &rest[first.len_utf8()..];
    }
}

/// The quoted or bare word that `text` begins with, and what follows it.
fn split_word(text: &str) -> Option<(&str, &str)> {
    for quote in ['"', '\''] {
        if let Some(inside) = text.strip_prefix(quote) {
            return Some(split_quoted(inside, quote));
        }
    }

    let after = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let word = &text[..text.len() - after.len()];

    if word.is_empty() {
        None
    } else {
        Some((word, after))
    }
}

/// What comes before and after the closing `quote`. A string that was cut runs to the end.
fn split_quoted(text: &str, quote: char) -> (&str, &str) {
    let mut is_escaped = false;

    for (at, c) in text.char_indices() {
        if c == quote && !is_escaped {
            return (&text[..at], &text[at + 1..]);
        }

        is_escaped = c == '\\' && !is_escaped;
    }

    (text, "")
}
