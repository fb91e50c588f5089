//! The ways in which one model's id is written.

/// Amazon Bedrock puts a region and one of these before an id, as in `us.anthropic.claude-opus-5`.
const MAKER_PREFIXES: &[&str] = &["anthropic.", "openai.", "google."];

/// Endings that say which snapshot of a model is meant. `#` stands for a digit.
///
/// Any other ending, such as `-mini` or `-pro`, makes another model with another price.
const SNAPSHOT_ENDINGS: &[&str] = &[
    "-v#:#",
    "-v#",
    "@########",
    "@default",
    "@latest",
    "-########",
    "-####-##-##",
    "-00#",
    "-latest",
];

/// Returns an id in the form in which ids are compared: `Claude-Opus-4.5` is `claude-opus-4-5`.
pub fn comparable(id: &str) -> String {
    id.trim().to_ascii_lowercase().replace('.', "-")
}

/// Returns the comparable ids that a model may be listed under, the most exact first.
pub fn spellings(id: &str) -> Vec<String> {
    let id = id.trim().to_ascii_lowercase();

    // Claude Code adds the size of the context, as in `[1m]`.
    let without_context = id.split('[').next().unwrap_or_default();
    let mut name = without_provider(without_context);
    let mut spellings = vec![id.as_str(), without_context, name];

    for ending in SNAPSHOT_ENDINGS {
        if let Some(shorter) = without_ending(name, ending) {
            name = shorter;
            spellings.push(name);
        }
    }

    spellings.into_iter().map(comparable).collect()
}

fn without_provider(id: &str) -> &str {
    let name = id.rsplit('/').next().unwrap_or(id);
    let split = MAKER_PREFIXES.iter().find_map(|it| name.split_once(it));

    split.map_or(name, |(_, model)| model)
}

fn without_ending<'a>(name: &'a str, pattern: &str) -> Option<&'a str> {
    let (start, ending) = name.split_at_checked(name.len().checked_sub(pattern.len())?)?;

    let fits = |(found, wanted): (u8, u8)| match wanted {
        b'#' => found.is_ascii_digit(),
        _ => found == wanted,
    };

    if ending.bytes().zip(pattern.bytes()).all(fits) {
        Some(start)
    } else {
        None
    }
}
