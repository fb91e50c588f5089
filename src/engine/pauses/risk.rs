//! Guesses whether a pause asks for something destructive. The guess only makes the console ask twice.

use super::strings::strings_in;
use crate::model::Question;

/// A program's arguments are looked for among this many of the words that follow it.
const ARGUMENTS_SEARCHED: usize = 31;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash"];

/// The ways to hand a download straight to a shell, other than a pipe.
const RUN_DOWNLOADS: &[&str] = &["<(curl", "<(wget", "-c \"$(curl", "-c \"$(wget"];

/// Whether any text that the pause shows reads like a destructive command.
pub fn looks_destructive(question: &Question) -> bool {
    let mut texts = question.input.as_ref().map(strings_in).unwrap_or_default();
    texts.extend(question.message.as_deref());
    texts.extend(question.detail.as_deref());

    texts.into_iter().any(is_destructive)
}

fn is_destructive(text: &str) -> bool {
    let text = text.to_lowercase().replace("||", ";");

    let pipes_to_shell = text.split('|').skip(1).any(is_shell);
    let runs_download = RUN_DOWNLOADS.iter().any(|form| text.contains(form));
    let mut commands = text.split([';', '|', '&', '\n']);

    pipes_to_shell || runs_download || commands.any(is_destructive_command)
}

/// Whether a stage of a pipeline is a shell.
fn is_shell(stage: &str) -> bool {
    let is_program = |word: &&str| !matches!(*word, "sudo" | "env") && !word.starts_with('-');
    let program = words(stage).into_iter().find(is_program);

    program.is_some_and(|program| SHELLS.contains(&program))
}

/// The words of a command without their quotes, and programs without their folders.
fn words(command: &str) -> Vec<&str> {
    let is_separator = |it: char| it.is_whitespace() || "\"'`()".contains(it);
    let words = command.split(is_separator).filter(|word| !word.is_empty());

    words.map(bare_name).collect()
}

fn bare_name(word: &str) -> &str {
    let name = word.rsplit_once("bin/").map_or(word, |(_, name)| name);

    name.trim_start_matches('\\')
}

/// Any word may be the program, since the command may be wrapped in prose or in another command.
fn is_destructive_command(command: &str) -> bool {
    let words = words(command);

    words.iter().enumerate().any(|(place, program)| {
        let following = &words[place + 1..];
        let arguments = &following[..following.len().min(ARGUMENTS_SEARCHED)];

        destroys(program, arguments)
    })
}

fn destroys(program: &str, arguments: &[&str]) -> bool {
    let has = |start: &str| arguments.iter().any(|word| word.starts_with(start));
    let has_flag = |letter: char| arguments.iter().any(|word| is_short_flag(word, letter));
    let first = arguments.first().copied().unwrap_or_default();

    match program {
        "rm" => has_flag('r') || has("--recursive"),
        "git" if has("push") => {
            has_flag('f') || has("--force") || has("--delete") || has("--mirror") || has("+")
        }
        "git" => (has("reset") && has("--hard")) || (has("clean") && has_flag('f')),
        "find" => has("-delete"),
        "dd" => has("of=/dev/"),
        "drop" => matches!(first, "table" | "database" | "schema"),
        "truncate" => first == "table",
        "delete" => first == "from" && !has("where"),
        "terraform" => first == "destroy",
        "kubectl" => first == "delete",
        other => other.starts_with("mkfs") || other == "shutil.rmtree",
    }
}

/// Whether the word is a group of one-letter flags, such as `-rf`, with this letter in it.
fn is_short_flag(word: &str, letter: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(letter)
}

#[cfg(test)]
mod tests {
    use super::is_destructive;

    #[test]
    fn destructive_commands_are_noticed() {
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
    }

    #[test]
    fn everyday_commands_are_not() {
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
