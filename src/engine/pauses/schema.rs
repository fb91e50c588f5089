//! Checks an answer's input against the JSON Schema that came with its pause.

use boon::{
    Compiler, ErrorKind, InstanceToken, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError,
};
use serde_json::Value;

use crate::model::Problem;

/// The name under which the one schema is compiled.
const LOCATION: &str = "urn:dogwatch:answer";

/// Says how the input does not fit the schema.
///
/// A schema that is faulty, or that refers to another document, checks nothing: the pause must stay
/// answerable, and its agent has the last word anyway.
pub fn check(input: &Value, schema: &Value) -> Result<(), Problem> {
    let mut schemas = Schemas::new();
    let Some(index) = compile(schema, &mut schemas) else {
        tracing::warn!("a pause's schema cannot be used, so its answer is not checked");
        return Ok(());
    };

    schemas
        .validate(input, index)
        .map_err(|error| Problem::new(describe(&error)))
}

fn compile(schema: &Value, schemas: &mut Schemas) -> Option<SchemaIndex> {
    let mut compiler = Compiler::new();

    // With no scheme registered, a reference can open no file and no address.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));

    compiler.add_resource(LOCATION, schema.clone()).ok()?;
    compiler.compile(LOCATION, schemas).ok()
}

/// The first fault, and where it is.
fn describe(error: &ValidationError) -> String {
    let only_groups = matches!(
        error.kind,
        ErrorKind::Schema { .. }
            | ErrorKind::Group
            | ErrorKind::Reference { .. }
            | ErrorKind::AllOf
    );
    if only_groups && let Some(first) = error.causes.first() {
        return describe(first);
    }

    let place = match error.instance_location.tokens.last() {
        Some(InstanceToken::Prop(key)) => format!("`{key}`"),
        Some(InstanceToken::Item(index)) => format!("item {}", index + 1),
        None => "the input".to_owned(),
    };

    match &error.kind {
        ErrorKind::Type { want, .. } => {
            let types: Vec<String> = want.iter().map(|kind| kind.to_string()).collect();
            format!("{place} must be of type {}", types.join(" or "))
        }
        ErrorKind::Enum { want } => {
            format!("{place} must be one of {}", Value::from(want.to_vec()))
        }
        ErrorKind::Required { want } => format!("{place} needs `{}`", want.join("`, `")),
        other => format!("{place} does not fit the pause's schema: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fault(input: Value, schema: Value) -> Option<String> {
        check(&input, &schema).err().map(|problem| problem.what)
    }

    fn order() -> Value {
        json!({
            "type": "object",
            "required": ["size"],
            "properties": {
                "size": {"enum": ["small", "large"]},
                "count": {"type": "integer", "minimum": 1},
            },
        })
    }

    #[test]
    fn an_input_that_fits_passes() {
        assert_eq!(fault(json!({"size": "small", "count": 2}), order()), None);
    }

    #[test]
    fn a_fault_is_named_with_its_place() {
        let cases = [
            (json!("small"), "the input must be of type object"),
            (json!({}), "the input needs `size`"),
            (
                json!({"size": "huge"}),
                r#"`size` must be one of ["small","large"]"#,
            ),
            (
                json!({"size": "small", "count": "2"}),
                "`count` must be of type integer",
            ),
            (
                json!({"size": "small", "count": 0}),
                "`count` does not fit the pause's schema: must be >=1, but got 0",
            ),
        ];

        for (input, expected) in cases {
            assert_eq!(fault(input, order()).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_reference_within_the_schema_is_followed() {
        let schema = json!({"$ref": "#/$defs/flag", "$defs": {"flag": {"type": "boolean"}}});

        assert_eq!(
            fault(json!(1), schema).as_deref(),
            Some("the input must be of type boolean")
        );
    }

    #[test]
    fn a_reference_to_a_file_is_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("schema.json");
        std::fs::write(&path, r#"{"type": "boolean"}"#).unwrap();

        let schema = json!({"$ref": format!("file://{}", path.display())});

        assert_eq!(fault(json!(1), schema), None);
    }

    #[test]
    fn a_faulty_schema_leaves_the_pause_answerable() {
        assert_eq!(fault(json!(1), json!({"type": "whole number"})), None);
    }
}
