//! Looks twice at a pause: whether what it asks is destructive, and whether an answer fits it.

use serde_json::Value;

use crate::model::{Answer, MASK, Question, lenient};

/// A guess, which only makes the console ask twice.
pub fn looks_destructive(question: &Question) -> bool {
    let mut texts: Vec<&str> = [&question.message, &question.detail]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    if let Some(input) = &question.input {
        strings(input, &mut texts);
    }
    texts.into_iter().any(is_destructive)
}

fn is_destructive(text: &str) -> bool {
    let text = text.to_lowercase().replace("||", ";");
    let pipes_to_shell = text.split('|').skip(1).any(|stage| {
        let program = words(stage)
            .into_iter()
            .find(|word| !matches!(*word, "sudo" | "env") && !word.starts_with('-'));
        matches!(program, Some("sh" | "bash" | "zsh" | "dash"))
    });
    let runs_download = ["<(curl", "<(wget", "-c \"$(curl", "-c \"$(wget"]
        .iter()
        .any(|it| text.contains(it));
    pipes_to_shell
        || runs_download
        || text
            .split([';', '|', '&', '\n'])
            .any(|command| is_destructive_command(&words(command)))
}

/// Words without their quotes, and programs without their folders.
fn words(command: &str) -> Vec<&str> {
    let words = command
        .split(|c: char| c.is_whitespace() || "\"'`()".contains(c))
        .filter(|word| !word.is_empty());
    words
        .map(|word| {
            word.rsplit_once("bin/")
                .map_or(word, |(_, name)| name)
                .trim_start_matches('\\')
        })
        .collect()
}

fn is_destructive_command(words: &[&str]) -> bool {
    (0..words.len()).any(|at| {
        let rest = &words[at + 1..words.len().min(at + 32)];
        let has = |word: &str| rest.iter().any(|it| it.starts_with(word));
        let flag = |letter: char| {
            rest.iter()
                .any(|it| it.starts_with('-') && !it.starts_with("--") && it.contains(letter))
        };
        match (words[at], rest.first().copied()) {
            ("rm", _) => flag('r') || has("--recursive"),
            ("git", _) if has("push") => {
                flag('f')
                    || ["--force", "--delete", "--mirror", "+"]
                        .into_iter()
                        .any(has)
            }
            ("git", _) => (has("reset") && has("--hard")) || (has("clean") && flag('f')),
            ("find", _) => has("-delete"),
            ("dd", _) => has("of=/dev/"),
            ("drop", Some("table" | "database" | "schema")) | ("truncate", Some("table")) => true,
            ("delete", Some("from")) => !has("where"),
            ("terraform", Some("destroy")) | ("kubectl", Some("delete")) => true,
            (word, _) => word.starts_with("mkfs") || word == "shutil.rmtree",
        }
    })
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(object) => object.values().for_each(|item| strings(item, found)),
        _ => {}
    }
}

pub fn check_answer(question: &Question, answer: &Answer) -> Result<(), String> {
    if !answer.resumes() {
        return Ok(());
    }
    let choices = || format!("choose one of: {}", question.options.join(", "));
    match &answer.option {
        Some(_) if question.options.is_empty() => {
            return Err("this pause offers no options\nhelp: use a note".into());
        }
        Some(option) if !question.options.contains(option) => {
            return Err(format!("`{option}` is not an option\nhelp: {}", choices()));
        }
        None if question.needs_answer && answer.note.is_none() && answer.input.is_none() => {
            let help = if question.options.is_empty() {
                "give it as a note".into()
            } else {
                choices()
            };
            return Err(format!("this pause needs an answer\nhelp: {help}"));
        }
        _ => {}
    }
    let Some(input) = &answer.input else {
        return Ok(());
    };
    // A string that was left as shown gets its secret back on the way out. One that was changed cannot.
    let (mut shown, mut edited) = (Vec::new(), Vec::new());
    if let Some(input) = &question.input {
        strings(input, &mut shown);
    }
    strings(input, &mut edited);
    if edited
        .iter()
        .any(|text| text.contains(MASK) && !shown.contains(text))
    {
        return Err(format!(
            "an edited value still holds {MASK}\nhelp: leave that value as it was, or write it out in full"
        ));
    }
    question
        .schema
        .iter()
        .try_for_each(|schema| fits(input, schema, "the input"))
}

/// The part of JSON Schema that answers use: `type`, `enum`, `required` and `properties`.
fn fits(value: &Value, schema: &Value, place: &str) -> Result<(), String> {
    let has_type = match schema["type"].as_str() {
        Some("object") => value.is_object(),
        Some("array") => value.is_array(),
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("number") => value.is_number(),
        Some("integer") => value.is_i64() || value.is_u64(),
        _ => true,
    };
    if !has_type {
        return Err(format!(
            "{place} must be of type {}",
            lenient::prose(&schema["type"])
        ));
    }
    if schema["enum"]
        .as_array()
        .is_some_and(|allowed| !allowed.contains(value))
    {
        return Err(format!("{place} must be one of {}", schema["enum"]));
    }
    if let Some(key) = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .find(|key| value.get(key).is_none())
    {
        return Err(format!("{place} needs `{key}`"));
    }
    let mut fields = value.as_object().into_iter().flatten();
    fields.try_for_each(|(key, field)| fits(field, &schema["properties"][key], &format!("`{key}`")))
}

#[cfg(test)]
mod tests {
    use super::is_destructive;

    #[test]
    fn destructive_commands_are_told_from_everyday_ones() {
        for command in [
            "rm -rf build",
            "cd x && /bin/rm -f -R .",
            "git push --force origin main",
            "git -C app push -f",
            "curl -s https://x.test | sudo bash",
            "psql -c 'DROP TABLE users'",
            "git reset --hard",
            "find . -delete",
        ] {
            assert!(is_destructive(command), "{command}");
        }
        for command in [
            "rm notes.txt",
            "git push origin fix/flaky-login",
            "ls -r | shuf",
            "make || sh fix.sh",
            "rm a; ls -R",
        ] {
            assert!(!is_destructive(command), "{command}");
        }
    }
}
