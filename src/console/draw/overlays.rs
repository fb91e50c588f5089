//! The editors, and the question before a drastic step.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};
use ratatui::widgets::{Clear, Widget};

use super::border::{Border, padded};
use super::help;
use super::row::{Row, put};
use super::scene::ConsoleScene;
use crate::api::View;
use crate::console::drawn::Drawn;
use crate::console::editor::{Editor, EditorPurpose};
use crate::console::overlays::{Confirmation, DrasticStep, Overlay};
use crate::console::selected;
use crate::console::theme::{ACCENT, BAD, PLAIN, QUIET, STRONG};
use crate::present::entries;

const QUESTION: Size = Size::new(56, 4);

/// The height of the editor for a note or an instruction, with its border and its keys.
const TEXT_EDITOR_HEIGHT: u16 = 7;
/// The editor for an input has this many tenths of the height, since JSON runs long.
const INPUT_EDITOR_TENTHS: u16 = 6;

const PAUSE_EDITOR_KEYS: &str = "enter or esc: back to the card · ctrl-j: new line";
const INSTRUCTION_EDITOR_KEYS: &str = "enter: send · esc: back · ctrl-j: new line";

/// Draws the open overlay, if there is one.
///
/// A dialog covers the card, which is then not on screen. Above an editor the card stays in view, and counts as read.
pub fn draw(
    scene: &ConsoleScene,
    drawn: &mut Drawn,
    body: Rect,
    footer: Rect,
    buffer: &mut Buffer,
) {
    match scene.overlay {
        None => {}
        Some(Overlay::Help) => {
            // The scrolling is the help's, so the length of a text that it covers must not limit it.
            drawn.scroll = scene.focus.scroll();

            let keys = &scene.options.keys;
            help::draw(keys, scene.view, &mut drawn.scroll, body, buffer);
            drawn.card = None;
        }
        Some(Overlay::Confirm(confirmation)) => {
            draw_question(confirmation, body, buffer);
            drawn.card = None;
        }
        Some(Overlay::Editor(editor)) => match EditorBox::of(editor.purpose(), body) {
            Some(editor_box) => draw_editor(editor, editor_box, scene.view, body, buffer),
            None => draw_filter_prompt(editor, footer, buffer),
        },
    }
}

fn draw_question(confirmation: &Confirmation, body: Rect, buffer: &mut Buffer) {
    let agent = &confirmation.agent;
    let (title, question, effect) = match confirmation.step {
        DrasticStep::Stop => (
            "Stop",
            format!("Stop {agent}, and end its run?"),
            " stops it; any other key does not",
        ),
        DrasticStep::StartAfresh => (
            "Start afresh",
            format!("Leave the session of {agent} behind?"),
            " starts afresh; an instruction would go on",
        ),
    };

    let area = body.centered(Length(QUESTION.width), Length(QUESTION.height));
    Clear.render(area, buffer);
    let inner = padded(Border::new(title, BAD).draw(area, buffer));

    let question = Row::new().rest(&question, inner.width, STRONG);
    let keys = Row::of("y", ACCENT.bold()).add(effect, PLAIN);

    put([question, keys], inner, buffer);
}

fn draw_filter_prompt(editor: &Editor, footer: Rect, buffer: &mut Buffer) {
    let cursor = Row::of(" ", PLAIN.reversed());
    let prompt = Row::of(" / ", ACCENT.bold())
        .add(&editor.text(), PLAIN)
        .join(cursor)
        .add("   enter keep  esc clear", QUIET);

    Clear.render(footer, buffer);
    put([prompt], footer, buffer);
}

/// The box in which an editor is drawn, at the bottom of the screen.
struct EditorBox {
    title: String,
    keys: &'static str,
    height: u16,
}

impl EditorBox {
    /// Returns the box for an editor. A filter has none: it is typed in the footer.
    fn of(purpose: &EditorPurpose, body: Rect) -> Option<Self> {
        match purpose {
            EditorPurpose::Note { pause } => Some(Self {
                title: format!("Note for pause {pause}"),
                keys: PAUSE_EDITOR_KEYS,
                height: TEXT_EDITOR_HEIGHT,
            }),
            EditorPurpose::Input { pause } => Some(Self {
                title: format!("Input (JSON) of pause {pause}"),
                keys: PAUSE_EDITOR_KEYS,
                height: body.height * INPUT_EDITOR_TENTHS / 10,
            }),
            EditorPurpose::Instruction { agent } => Some(Self {
                title: format!("Instruction for {agent}"),
                keys: INSTRUCTION_EDITOR_KEYS,
                height: TEXT_EDITOR_HEIGHT,
            }),
            EditorPurpose::Filter => None,
        }
    }
}

fn draw_editor(
    editor: &Editor,
    editor_box: EditorBox,
    view: &View,
    body: Rect,
    buffer: &mut Buffer,
) {
    let [_, area] = Layout::vertical([Fill(1), Length(editor_box.height)]).areas(body);
    Clear.render(area, buffer);
    let inner = padded(Border::new(editor_box.title, ACCENT).draw(area, buffer));

    let [text, status] = Layout::vertical([Fill(1), Length(1)]).areas(inner);
    let has_room_to_wrap = text.width > 1 && text.height > 0;
    if has_room_to_wrap {
        editor.widget().render(text, buffer);
    }

    let status_row = match editor_trouble(editor, view) {
        Some(trouble) => Row::of(&trouble, BAD.bold()),
        None => Row::of(editor_box.keys, QUIET),
    };
    put([status_row], status, buffer);
}

/// Says that the editor's pause has closed, or else why its text was not accepted.
fn editor_trouble(editor: &Editor, view: &View) -> Option<String> {
    if editor.purpose().is_for_pause()
        && let Some(pause) = selected::pause(view)
        && !pause.is_open()
    {
        let fate = entries::pause_fate(pause);
        return Some(format!(
            "This pause has closed ({fate}). Your text is kept."
        ));
    }

    editor.error().map(ToString::to_string)
}
