//! The statements of SQL that destroy data.

/// The word that ends a statement.
pub const END: &str = ";";

const DROPPED: &[&str] = &["table", "database", "schema", "column", "keyspace", "owned"];

/// Whether these words hold a statement that drops a table, or changes every row of one.
pub fn destroys(words: &[&str]) -> bool {
    words.split(|word| *word == END).any(statement_destroys)
}

fn statement_destroys(statement: &[&str]) -> bool {
    let lowered: Vec<String> = statement.iter().map(|word| word.to_lowercase()).collect();
    let words: Vec<&str> = lowered.iter().map(String::as_str).collect();

    let last_condition = words.iter().rposition(|word| *word == "where");

    (0..words.len()).any(|place| {
        let is_of_every_row = last_condition.is_none_or(|condition| condition < place);

        match words[place..] {
            ["drop", what, ..] => DROPPED.contains(&what),
            ["truncate", "table", ..] => true,
            // In lower case and among other words, it is more likely prose.
            ["truncate", _] if place == 0 => !words[1].starts_with('-'),
            ["truncate", _, ..] => statement[place] == "TRUNCATE",
            ["delete", "from", ..] | ["update", _, "set", _, "=", ..] => is_of_every_row,
            ["update", _, "set", assignment, ..] => is_of_every_row && assignment.contains('='),
            _ => false,
        }
    })
}
