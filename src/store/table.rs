//! Rows to columns and back. A column's name picks the field, and its declared type says how it is kept.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rusqlite::types::{Value as Sql, ValueRef};
use rusqlite::{Connection, params_from_iter};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::Object;

struct Column {
    name: String,
    is_json: bool,
    is_boolean: bool,
    is_key: bool,
}

#[derive(Default)]
pub struct Tables(RefCell<BTreeMap<&'static str, Arc<[Column]>>>);

impl Column {
    fn write(&self, row: &Value) -> Sql {
        match &row[&self.name] {
            Value::Null if self.is_key => Sql::Integer(1),
            Value::Null => Sql::Null,
            value if self.is_json => Sql::Text(value.to_string()),
            Value::Bool(flag) => Sql::Integer((*flag).into()),
            Value::String(text) => Sql::Text(text.clone()),
            number => number.as_i64().map_or(Sql::Null, Sql::Integer),
        }
    }

    fn read(&self, value: ValueRef<'_>) -> Result<Value> {
        Ok(match value {
            ValueRef::Text(json) if self.is_json => serde_json::from_slice(json)?,
            ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
            ValueRef::Integer(flag) if self.is_boolean => (flag != 0).into(),
            ValueRef::Integer(number) => number.into(),
            _ => Value::Null,
        })
    }
}

impl Tables {
    fn columns(&self, db: &Connection, table: &'static str) -> Result<Arc<[Column]>> {
        if let Some(columns) = self.0.borrow().get(table) {
            return Ok(columns.clone());
        }
        let mut columns = Vec::new();
        db.pragma(None, "table_info", table, |row| {
            let kind: String = row.get("type")?;
            let (name, is_key) = (row.get("name")?, row.get::<_, i64>("pk")? > 0);
            columns.push(Column {
                name,
                is_json: kind == "JSON_TEXT",
                is_boolean: kind == "BOOLEAN",
                is_key,
            });
            Ok(())
        })?;
        Ok(self
            .0
            .borrow_mut()
            .entry(table)
            .or_insert(columns.into())
            .clone())
    }

    pub fn put<R: Serialize>(
        &self,
        db: &Connection,
        table: &'static str,
        rows: &[R],
    ) -> Result<()> {
        let sql = |columns: &[&Column]| {
            format!(
                "INSERT OR REPLACE INTO {table} VALUES ({})",
                vec!["?"; columns.len()].join(",")
            )
        };
        self.each(db, table, rows, |_| true, sql)
    }

    pub fn delete<R: Serialize>(
        &self,
        db: &Connection,
        table: &'static str,
        rows: &[R],
    ) -> Result<()> {
        let sql = |keys: &[&Column]| {
            let keys: Vec<String> = keys.iter().map(|key| format!("{} = ?", key.name)).collect();
            format!("DELETE FROM {table} WHERE {}", keys.join(" AND "))
        };
        self.each(db, table, rows, |column| column.is_key, sql)
    }

    fn each<R: Serialize>(
        &self,
        db: &Connection,
        table: &'static str,
        rows: &[R],
        wanted: impl Fn(&&Column) -> bool,
        sql: impl Fn(&[&Column]) -> String,
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let columns = self.columns(db, table)?;
        let columns: Vec<&Column> = columns.iter().filter(wanted).collect();
        let mut statement = db.prepare_cached(&sql(&columns))?;
        for row in rows {
            let row = serde_json::to_value(row)?;
            statement.execute(params_from_iter(
                columns.iter().map(|column| column.write(&row)),
            ))?;
        }
        Ok(())
    }

    pub fn select<R: DeserializeOwned>(
        &self,
        db: &Connection,
        table: &'static str,
        clause: &str,
    ) -> Result<Vec<R>> {
        let columns = self.columns(db, table)?;
        let read = |row: &rusqlite::Row<'_>| -> Result<R> {
            let field = |(at, column): (usize, &Column)| {
                Ok((column.name.clone(), column.read(row.get_ref(at)?)?))
            };
            Ok(serde_json::from_value(Value::Object(
                columns
                    .iter()
                    .enumerate()
                    .map(field)
                    .collect::<Result<Object>>()?,
            ))?)
        };
        db.prepare(&format!("SELECT * FROM {table} {clause}"))?
            .query_and_then([], read)?
            .collect()
    }
}
