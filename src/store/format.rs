//! The formats that a store can be in, and the way from each to the current one.

use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};

use super::error::{Misfit, ReadError};

/// The step from one format to the next.
struct Migration {
    sql: &'static str,
    /// The earlier tables that it changes. A reader of an older store copies these and no others,
    /// so `events`, which reaches gigabytes, must never be among them.
    changes: &'static [&'static str],
}

/// Append only. A new format also changes [`CURRENT_TABLES`], and keeps a state folder in tests/fixtures.
const MIGRATIONS: &[Migration] = &[
    Migration {
        sql: include_str!("migrations/1.sql"),
        changes: &[],
    },
    Migration {
        sql: include_str!("migrations/2.sql"),
        changes: &["agents", "pauses"],
    },
    Migration {
        sql: include_str!("migrations/3.sql"),
        changes: &["agents", "ledgers", "metrics", "runs"],
    },
    Migration {
        sql: include_str!("migrations/4.sql"),
        changes: &["meta", "runs"],
    },
    Migration {
        sql: include_str!("migrations/5.sql"),
        changes: &["agents", "checks", "meta", "pauses"],
    },
];

/// All that the migrations make of an empty store. SQLite reads its whole schema again after each `ALTER`, so
/// running them would be half of a start.
const CURRENT_TABLES: &str = include_str!("migrations/current.sql");

/// A format that this dogwatch can read: the number of migrations that a store has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format(usize);

impl Format {
    pub const CURRENT: Self = Self(MIGRATIONS.len());

    /// Returns the store's format, or `None` if nothing has been written to it yet.
    pub fn of(db: &Connection) -> Result<Option<Self>, ReadError> {
        let version: i64 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let Ok(found) = usize::try_from(version) else {
            return Err(Misfit::UnknownFormat(version).into());
        };

        let known = MIGRATIONS.len();
        if found > known {
            return Err(ReadError::Newer { found, known });
        }

        if found > 0 {
            return Ok(Some(Self(found)));
        }

        match table_names(db)?.into_iter().next() {
            Some(table) => Err(Misfit::Foreign { table }.into()),
            None => Ok(None),
        }
    }

    pub fn number(self) -> usize {
        self.0
    }

    fn applied_migrations(self) -> &'static [Migration] {
        &MIGRATIONS[..self.0]
    }

    fn pending_migrations(self) -> &'static [Migration] {
        &MIGRATIONS[self.0..]
    }
}

/// Gives an empty store the current format, in one transaction.
pub fn create(db: &Connection) -> rusqlite::Result<()> {
    let transaction = db.unchecked_transaction()?;

    transaction.execute_batch(CURRENT_TABLES)?;
    transaction.pragma_update(None, "user_version", Format::CURRENT.number())?;

    transaction.commit()
}

/// Brings the store to the current format, in one transaction.
pub fn migrate(db: &mut Connection) -> rusqlite_migration::Result<()> {
    let steps = MIGRATIONS.iter().map(|migration| M::up(migration.sql));

    Migrations::from_iter(steps).to_latest(db)
}

/// Makes an older store look current to this connection alone, without writing to it.
///
/// SQLite looks for a name among the temporary tables first. So the tables that a migration changes
/// are copied there, and the migration runs on the copies. The rest are read where they are.
pub fn migrate_copies(db: &Connection, from: Format) -> Result<(), ReadError> {
    for (format, migration) in (from.number() + 1..).zip(from.pending_migrations()) {
        let Err(error) = migrate_copy(db, migration) else {
            continue;
        };

        // This is SQLite's code for a statement that does not suit the tables.
        if error.sqlite_error_code() != Some(ErrorCode::Unknown) {
            return Err(error.into());
        }

        let why = error.to_string();
        return Err(Misfit::FailedMigration { format, why }.into());
    }

    Ok(())
}

fn migrate_copy(db: &Connection, migration: &Migration) -> rusqlite::Result<()> {
    for table in migration.changes {
        db.execute_batch(&format!(
            "CREATE TEMP TABLE IF NOT EXISTS {table} AS SELECT * FROM main.{table}"
        ))?;
    }

    db.execute_batch(&migration.sql.replace("CREATE TABLE", "CREATE TEMP TABLE"))
}

/// Checks that the file has every table and column of its format, as the migrations declare them.
///
/// Loading would not show this, because some tables are only written until a report asks for them.
pub fn check_tables(db: &Connection, format: Format) -> Result<(), ReadError> {
    let pristine = Connection::open_in_memory()?;

    if format == Format::CURRENT {
        create(&pristine)?;
    } else {
        for migration in format.applied_migrations() {
            pristine.execute_batch(migration.sql)?;
        }
    }

    for table in table_names(&pristine)? {
        let expected = columns(&pristine, &table)?;
        let found = columns(db, &table)?;

        compare_columns(table, expected, &found)?;
    }

    Ok(())
}

/// A column as its table declares it.
struct Column {
    name: String,
    /// Its type, and whether it is in the primary key.
    declaration: String,
}

fn compare_columns(table: String, expected: Vec<Column>, found: &[Column]) -> Result<(), Misfit> {
    if found.is_empty() {
        return Err(Misfit::MissingTable { table });
    }

    for Column { name, declaration } in expected {
        let Some(column) = found.iter().find(|column| column.name == name) else {
            return Err(Misfit::MissingColumn {
                table,
                column: name,
            });
        };

        if column.declaration != declaration {
            return Err(Misfit::ChangedColumn {
                table,
                column: name,
                found: column.declaration.clone(),
                expected: declaration,
            });
        }
    }

    Ok(())
}

fn table_names(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut select = db.prepare("SELECT name FROM main.sqlite_schema WHERE type = 'table'")?;

    select.query_map([], |row| row.get(0))?.collect()
}

/// Returns the columns of the table in the file, and not those of a temporary copy.
fn columns(db: &Connection, table: &str) -> rusqlite::Result<Vec<Column>> {
    let mut columns = Vec::new();

    db.pragma(Some("main"), "table_info", table, |row| {
        let mut declaration: String = row.get("type")?;
        if declaration.is_empty() {
            declaration.push_str("untyped");
        }

        let is_in_key: bool = row.get("pk")?;
        if is_in_key {
            declaration.push_str(" in the primary key");
        }

        columns.push(Column {
            name: row.get("name")?,
            declaration,
        });

        Ok(())
    })?;

    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the statement that would make each table and index, without its comments and spacing.
    fn statements(db: &Connection) -> Vec<String> {
        let sql = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name";
        let mut select = db.prepare(sql).unwrap();
        let filler = regex::Regex::new(r"--.*|\s").unwrap();

        let rows = select.query_map([], |row| row.get::<_, String>(0)).unwrap();
        rows.map(|sql| filler.replace_all(&sql.unwrap(), "").into_owned())
            .collect()
    }

    #[test]
    fn a_new_store_is_just_what_the_migrations_would_make() {
        let created = Connection::open_in_memory().unwrap();
        let mut migrated = Connection::open_in_memory().unwrap();

        create(&created).unwrap();
        migrate(&mut migrated).unwrap();

        assert_eq!(statements(&created), statements(&migrated));
        assert_eq!(Format::of(&created).unwrap(), Some(Format::CURRENT));

        for table in table_names(&migrated).unwrap() {
            let sql = format!("SELECT count(*) FROM {table}");

            assert_eq!(
                migrated.query_row(&sql, [], |row| row.get(0)),
                Ok(0),
                "{table}"
            );
        }
    }
}
