//! Reading rows, so that a value which does not fit is reported with its table, row and column.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Params, Row};

use crate::store::error::{Misfit, ReadError};

/// What names a table's rows in an error.
pub struct TableIdentity {
    pub name: &'static str,
    /// The columns that tell one row from another. Every query selects them.
    pub key: &'static [&'static str],
}

impl TableIdentity {
    /// Runs a query on this table, and passes each row to `read`.
    pub fn select<T>(
        &self,
        db: &Connection,
        sql: &str,
        params: impl Params,
        read: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, ReadError> {
        let mut values = Vec::new();
        self.visit(db, sql, params, read, |value| values.push(value))?;

        Ok(values)
    }

    /// Runs a query as [`Self::select`] does, and gives each value to `each` as it is read.
    pub fn visit<T>(
        &self,
        db: &Connection,
        sql: &str,
        params: impl Params,
        read: fn(&Row<'_>) -> rusqlite::Result<T>,
        mut each: impl FnMut(T),
    ) -> Result<(), ReadError> {
        let mut statement = db.prepare(sql)?;
        let mut rows = statement.query(params)?;

        while let Some(row) = rows.next()? {
            match read(row) {
                Ok(value) => each(value),
                Err(error) => return Err(self.locate(error, row)),
            }
        }

        Ok(())
    }

    /// Adds the table, row and column to an error in reading a value.
    fn locate(&self, error: Error, row: &Row<'_>) -> ReadError {
        let (index, why) = match error {
            Error::FromSqlConversionFailure(index, _, cause) => (index, cause.to_string()),
            Error::InvalidColumnType(index, _, found) => (index, format!("its type is {found}")),
            Error::IntegralValueOutOfRange(index, number) => {
                (index, format!("{number} is out of range"))
            }
            Error::Utf8Error(index, cause) => (index, cause.to_string()),
            other => return other.into(),
        };

        let column = row.as_ref().column_name(index).unwrap_or_default();
        let misfit = Misfit::BadValue {
            table: self.name,
            column: column.to_owned(),
            key: self.describe_key(row),
            why,
        };

        misfit.into()
    }

    /// Returns the row's key in words, such as `agent "tutor" and id "f"`.
    fn describe_key(&self, row: &Row<'_>) -> String {
        let mut parts = Vec::new();

        for &column in self.key {
            let value = match row.get_ref(column) {
                Ok(ValueRef::Integer(number)) => number.to_string(),
                Ok(ValueRef::Text(text)) => format!("{:?}", String::from_utf8_lossy(text)),
                _ => "unreadable".to_owned(),
            };

            parts.push(format!("{column} {value}"));
        }

        parts.join(" and ")
    }
}
