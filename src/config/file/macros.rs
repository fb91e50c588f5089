//! Declares tables that share keys.
//!
//! Serde's `flatten` would share them too, but it loses the check for unknown keys and their line numbers.
//! The order of the keys is their order in the schema and in error messages.

/// Declares a table in which every key is optional and no other key is allowed.
macro_rules! table {
    (
        $(#[$table_meta:meta])*
        $name:ident { $($(#[$key_meta:meta])* $key:ident: $type:ty,)* }
    ) => {
        #[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
        $(#[$table_meta])*
        #[serde(deny_unknown_fields, expecting = "a table")]
        pub struct $name {
            $($(#[$key_meta])* pub $key: Option<$type>,)*
        }
    };
}

/// Declares a table with its own keys, followed by the settings that scanners and actions inherit.
/// `SettingsTable::from` takes those settings out of it.
macro_rules! table_with_settings {
    ($(#[$table_meta:meta])* $name:ident { $($own_keys:tt)* }) => {
        table_with_settings! {
            @declare $(#[$table_meta])* $name { $($own_keys)* }

            /// The folder to run in. Default: the config's folder.
            cwd: String,
            /// Variables to add. `${VAR}` expands.
            env: Ordered<TextValue>,
            /// The longest a run may take, not counting time paused, held or asleep.
            timeout: DurationValue,
            /// From a result to TERM. Default: 10s.
            linger: DurationValue,
            /// From TERM to KILL. Default: 5s.
            grace: DurationValue,
            /// The longest line or message. Default: 16MiB.
            max_frame: SizeValue,
            /// All the output of one run. Default: 1GiB with a timeout, else no limit.
            max_output: SizeValue,
            /// What is kept of a run's stderr. Default: 256KiB.
            max_tail: SizeValue,
            restart: Restart,
            /// An unanswered pause is cancelled after this long.
            pause_timeout: DurationValue,
            pause_after: PauseAfterTable,
            /// The budgets that its runs draw on.
            budgets: Vec<String>,
            /// Reserved before each run: a table by unit, or a number in the budgets' one unit.
            cost: CostValue,
            price: PriceTable,
            /// Actions for each tick. Default: 1.
            per_tick: CountValue,
            /// The rest that a finding gets once done or reported. Default: 24h.
            cooldown: DurationValue,
            /// The wait after a failure, which doubles to 1h. Default: 1m.
            backoff: DurationValue,
            /// Failures before a finding is parked. Default: 5.
            max_attempts: CountValue,
            /// Whether an action cut off by a crash may be run again unasked.
            idempotent: bool,
            /// Work with no progress for this long is spinning. Default: 4h.
            spin_after: DurationValue,
            /// A run that sends nothing for this long is stalled. Default: 15m.
            silent_after: DurationValue,
            /// The agent is overdue when nothing comes for this long.
            expect_every: DurationValue,
            /// The agent only promises to report.
            audit: bool,
        }
    };

    (
        @declare $(#[$table_meta:meta])* $name:ident { $($own_keys:tt)* }
        $($(#[$key_meta:meta])* $key:ident: $type:ty,)*
    ) => {
        table! {
            $(#[$table_meta])*
            $name { $($own_keys)* $($(#[$key_meta])* $key: $type,)* }
        }

        impl From<&$name> for SettingsTable {
            fn from(table: &$name) -> Self {
                Self { $($key: Clone::clone(&table.$key),)* }
            }
        }
    };
}

/// Declares a table with its own keys, followed by those that say what to run, and then the settings.
/// `TaskTable::from` takes the keys that say what to run out of it.
macro_rules! table_with_task {
    ($(#[$table_meta:meta])* $name:ident { $($own_keys:tt)* }) => {
        table_with_task! {
            @declare $(#[$table_meta])* $name { $($own_keys)* }

            /// An array, or a string for `sh -c`. Default: the protocol's own command.
            command: CommandValue,
            /// Appended to the command.
            args: Vec<String>,
            protocol: Protocol,
            /// A jq filter that turns each frame into any number of events.
            jq: String,
            prompt: String,
            /// Read for each run.
            prompt_file: String,
            /// `ws(s)://` or `http(s)://`. `${VAR}` expands.
            url: String,
            /// `${VAR}` expands.
            headers: Ordered<TextValue>,
            /// The metric that a successful run should move.
            moves: String,
            /// Pause for the operator before each run.
            approve: bool,
            /// A non-zero exit refuses the run.
            before: CommandValue,
            /// A non-zero exit fails the run.
            after: CommandValue,
        }
    };

    (
        @declare $(#[$table_meta:meta])* $name:ident { $($own_keys:tt)* }
        $($(#[$key_meta:meta])* $key:ident: $type:ty,)*
    ) => {
        table_with_settings! {
            $(#[$table_meta])*
            $name { $($own_keys)* $($(#[$key_meta])* $key: $type,)* }
        }

        impl From<&$name> for TaskTable {
            fn from(table: &$name) -> Self {
                Self { $($key: Clone::clone(&table.$key),)* ..Self::default() }
            }
        }
    };
}

pub(super) use {table, table_with_settings, table_with_task};
