//! The output of a command that is still running, passed on in whole lines and each line once.

use std::mem;

use serde_json::Value;

use super::calls::command_in;
use super::out::Out;
use crate::model::MASK;
use crate::text::PrivateKeyBlock;

/// A line is cut once it is this long.
const LONGEST_LINE: usize = 16 << 10;

/// This much of the end of the output is kept, to find our place in a later copy of all of it.
const RECENT_BYTES: usize = 1 << 10;

/// What stands before lines that come after those which followed them.
const LATE_START: &str = "(it began with these lines, which came late)";

#[derive(Debug)]
pub struct LiveOutput {
    command: String,
    /// The line that has no end yet.
    unfinished: String,
    is_cut: bool,
    /// The tail masks each line alone, and would not know a key's body.
    key: PrivateKeyBlock,
    /// How long the output is, as its agent last had it.
    seen_bytes: usize,
    recent: String,
}

impl LiveOutput {
    /// Follows a call, if it runs a command.
    pub fn of(tool: &str, input: &Value) -> Option<Self> {
        Some(Self::for_command(command_in(tool, input)?))
    }

    fn for_command(command: String) -> Self {
        Self {
            command,
            unfinished: String::new(),
            is_cut: false,
            key: PrivateKeyBlock::default(),
            seen_bytes: 0,
            recent: String::new(),
        }
    }

    /// Takes the next piece of the output.
    pub fn push(&mut self, piece: &str, out: &mut Out) {
        let mut lines = String::new();

        for part in piece.split_inclusive('\n') {
            self.extend_line(part.trim_end_matches('\n'));

            if part.ends_with('\n') {
                lines += &self.take_line();
            }
        }
        out.printed(&self.command, lines);

        self.seen_bytes += piece.len();
        self.recent.push_str(piece);

        let excess = self.recent.len().saturating_sub(RECENT_BYTES);
        self.recent.drain(..self.recent.ceil_char_boundary(excess));
    }

    /// Takes all of the output so far, or as much of its end as the agent has kept.
    pub fn catch_up(&mut self, output: &str, out: &mut Out) {
        if output.is_empty() {
            return;
        }

        self.push(self.unseen_in(output).unwrap_or(output), out);
        self.seen_bytes = output.len();
    }

    /// Takes the output of a command that has ended, and returns whether it has been passed on.
    /// One that printed nothing along the way is left to its step.
    pub fn finish(mut self, output: &str, out: &mut Out) -> bool {
        if self.seen_bytes == 0 {
            return false;
        }

        self.push(self.unseen_in(output).unwrap_or_default(), out);

        if !self.unfinished.is_empty() {
            let line = self.take_line();
            out.printed(&self.command, line);
        }

        true
    }

    /// Passes on the lines that a command printed before its agent began to stream, as Codex's first often are.
    ///
    /// It is for an agent that streams pieces, and `output` is all of it.
    pub fn add_missed_start(&self, output: &str, out: &mut Out) {
        let Some(unseen) = self.unseen_in(output) else {
            return;
        };
        let missed_bytes = (output.len() - unseen.len()).saturating_sub(self.seen_bytes);

        if let Some(missed) = output.get(..missed_bytes)
            && missed.ends_with('\n')
            && self.seen_bytes > 0
        {
            let mut late = Self::for_command(self.command.clone());

            late.push(&format!("{LATE_START}\n{missed}"), out);
        }
    }

    /// Returns what follows the part that has been seen, if that can be found.
    fn unseen_in<'a>(&self, output: &'a str) -> Option<&'a str> {
        if let Some((seen, unseen)) = output.split_at_checked(self.seen_bytes)
            && seen.ends_with(&self.recent)
        {
            return Some(unseen);
        }

        // Its start has been dropped, or its end trimmed.
        let mark = self.recent.trim_end();
        let after_mark = &output[output.rfind(mark)? + mark.len()..];
        let spaces = &self.recent[mark.len()..];

        Some(after_mark.strip_prefix(spaces).unwrap_or(after_mark))
    }

    fn extend_line(&mut self, text: &str) {
        if self.is_cut {
            return;
        }

        let room = LONGEST_LINE - self.unfinished.len();
        self.unfinished += &text[..text.floor_char_boundary(room)];
        self.is_cut = text.len() > room;
    }

    fn take_line(&mut self) -> String {
        let mut line = mem::take(&mut self.unfinished);

        // Half of a secret would not be masked, so the word that was cut goes too.
        if mem::take(&mut self.is_cut) {
            line.truncate(line.rfind(char::is_whitespace).unwrap_or(0));
            line.push('…');
        }

        self.key.follow(&line);
        if self.key.is_open() && !line.trim().contains(' ') {
            line = MASK.to_owned();
        }

        line + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started() -> (LiveOutput, Out) {
        let live = LiveOutput::of("bash", &"make".into()).unwrap();

        (live, Out::default())
    }

    fn printed(out: &mut Out) -> String {
        let all = out.live.take().printed.into_iter();

        all.map(|printed| printed.lines).collect()
    }

    #[test]
    fn a_line_is_held_until_it_is_whole() {
        let (mut live, mut out) = started();

        live.push("one\ntw", &mut out);
        assert_eq!(printed(&mut out), "one\n");

        live.push("o\nthree", &mut out);
        assert_eq!(printed(&mut out), "two\n");

        assert!(live.finish("one\ntwo\nthree!", &mut out));
        assert_eq!(printed(&mut out), "three!\n");
    }

    #[test]
    fn lines_that_were_printed_before_the_stream_began_are_not_lost() {
        for (output, late) in [
            ("error\nmore\n", format!("{LATE_START}\nerror\n")),
            ("more\n", String::new()),
        ] {
            let (mut live, mut out) = started();
            live.push("more\n", &mut out);

            live.add_missed_start(output, &mut out);

            assert_eq!(printed(&mut out), format!("more\n{late}"));
        }
    }

    #[test]
    fn copies_of_the_whole_output_give_each_line_once() {
        let (mut live, mut out) = started();

        for output in ["a\n", "a\n", "a\na\nb\n"] {
            live.catch_up(output, &mut out);
        }
        live.finish("a\na\nb", &mut out);

        assert_eq!(printed(&mut out), "a\na\nb\n");
    }

    #[test]
    fn a_copy_that_has_lost_its_start_gives_only_what_is_new() {
        let lines = |from, to| (from..to).map(|it| format!("{it}\n")).collect::<String>();
        let (mut live, mut out) = started();

        live.catch_up(&lines(0, 1_000), &mut out);
        live.catch_up(&lines(500, 1_500), &mut out);

        assert_eq!(printed(&mut out), lines(0, 1_500));
    }

    #[test]
    fn a_command_that_streamed_nothing_is_left_to_its_step() {
        let (live, mut out) = started();

        assert!(!live.finish("late\n", &mut out));
        assert_eq!(printed(&mut out), "");
    }

    #[test]
    fn the_body_of_a_private_key_is_masked() {
        let key =
            |body| format!("-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\nok\n");
        let (mut live, mut out) = started();

        live.push(&key("MIIEvQIBADANBgkq"), &mut out);

        assert_eq!(printed(&mut out), key(MASK));
    }

    #[test]
    fn an_endless_line_is_cut_between_words() {
        let (mut live, mut out) = started();

        live.push(&format!("key {}", "x".repeat(LONGEST_LINE)), &mut out);
        live.push("more\nnext\n", &mut out);

        assert_eq!(printed(&mut out), "key…\nnext\n");
    }
}
