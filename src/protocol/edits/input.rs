//! Reads a tool's input as a change to a file, as each agent program spells one.

use serde_json::Value;

use crate::model::{CellChange, FileChange, FileEdit, Object, Replacement};

/// An input that changes a file.
pub struct EditInput {
    pub edit: FileEdit,
    /// The fields that its diff does not show.
    pub other_fields: Object,
}

/// The names that one agent gives to the fields of an edit.
struct EditSpelling {
    path: &'static str,
    old: &'static str,
    new: &'static str,
    /// The file that a path stands for.
    file_of: fn(&str) -> &str,
    /// How several replacements combine.
    combine: fn(Vec<Replacement>) -> FileChange,
}

const CLAUDE: EditSpelling = EditSpelling {
    path: "file_path",
    old: "old_string",
    new: "new_string",
    file_of: |path| path,
    combine: FileChange::ReplaceInTurn,
};

const PI: EditSpelling = EditSpelling {
    path: "path",
    old: "oldText",
    new: "newText",
    file_of: |path| path.strip_prefix('@').unwrap_or(path),
    combine: FileChange::ReplaceAtOnce,
};

const OPENCODE: EditSpelling = EditSpelling {
    path: "filePath",
    old: "oldString",
    new: "newString",
    file_of: |path| path,
    combine: FileChange::ReplaceInTurn,
};

/// Returns the change that an input asks for, in the spelling of an ACP agent too.
pub fn read_any_input(input: &Value) -> Option<EditInput> {
    let fields = input.as_object()?;

    read_input(input)
        .or_else(|| read_write(fields, &OPENCODE))
        .or_else(|| read_replacements(fields, &OPENCODE))
}

/// Returns the change that an input asks for, if it is one.
pub fn read_input(input: &Value) -> Option<EditInput> {
    let fields = input.as_object()?;

    read_cell_edit(fields)
        .or_else(|| read_write(fields, &CLAUDE))
        .or_else(|| read_write(fields, &PI))
        .or_else(|| read_replacements(fields, &CLAUDE))
        .or_else(|| read_replacements(fields, &PI))
}

fn read_cell_edit(input: &Object) -> Option<EditInput> {
    let text = |name: &str| input.get(name).and_then(Value::as_str);

    let path = text("notebook_path")?;
    let id = text("cell_id").unwrap_or_default().to_owned();
    let source = text("new_source")?.to_owned();

    let change = match text("edit_mode") {
        None | Some("replace") => CellChange::Replace { id, source },
        Some("insert") => CellChange::Insert { source },
        Some("delete") => CellChange::Delete { id },
        Some(_) => return None,
    };

    Some(EditInput {
        edit: FileEdit::new(path, FileChange::Cell(change)),
        other_fields: fields_but(input, &["notebook_path", "new_source"]),
    })
}

fn read_write(input: &Object, spelling: &EditSpelling) -> Option<EditInput> {
    let path = input.get(spelling.path)?.as_str()?;
    let content = input.get("content")?.as_str()?;

    Some(EditInput {
        edit: FileEdit::written((spelling.file_of)(path), content),
        other_fields: fields_but(input, &[spelling.path, "content"]),
    })
}

/// Reads one replacement, or a list of them in `edits`.
fn read_replacements(input: &Object, spelling: &EditSpelling) -> Option<EditInput> {
    let path = input.get(spelling.path)?.as_str()?;
    let mut other_fields = fields_but(input, &[spelling.path]);
    let mut replacements = Vec::new();

    if let Some(Value::Array(edits)) = input.get("edits") {
        other_fields.shift_remove("edits");

        for (place, edit) in edits.iter().enumerate() {
            let mut fields = edit.as_object()?.clone();
            replacements.push(take_replacement(&mut fields, spelling)?);

            for (name, value) in fields {
                other_fields.insert(format!("edits[{place}].{name}"), value);
            }
        }
    } else {
        replacements.push(take_replacement(&mut other_fields, spelling)?);
    }

    Some(EditInput {
        edit: FileEdit::new((spelling.file_of)(path), (spelling.combine)(replacements)),
        other_fields,
    })
}

/// Takes a replacement out of `fields`. A `replace_all` that is set stays, to be shown.
fn take_replacement(fields: &mut Object, spelling: &EditSpelling) -> Option<Replacement> {
    let old = fields.shift_remove(spelling.old)?;
    let new = fields.shift_remove(spelling.new)?;

    fields.retain(|name, value| name != "replace_all" || *value != false);

    Some(Replacement {
        old: old.as_str()?.into(),
        new: new.as_str()?.into(),
        is_everywhere: fields.get("replace_all") == Some(&Value::Bool(true)),
    })
}

fn fields_but(input: &Object, shown: &[&str]) -> Object {
    let others = input
        .iter()
        .filter(|(name, _)| !shown.contains(&name.as_str()));

    others
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}
