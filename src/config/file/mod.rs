//! The file as it is written. The doc comments on its tables and keys are the descriptions in the JSON Schema.

mod macros;
pub mod ordered;
pub mod tables;
pub mod values;

use schemars::generate::SchemaSettings;

/// Returns the JSON Schema of the file.
pub fn schema() -> serde_json::Value {
    let generator = SchemaSettings::draft07().into_generator();

    generator
        .into_root_schema_for::<tables::ConfigFile>()
        .to_value()
}
