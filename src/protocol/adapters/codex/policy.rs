//! The sandbox and the approval policy of a turn: the stricter of the user's and ours.
//!
//! Ours are `workspace-write`, and asking the operator about every command that is not known to be
//! safe. A setting on Codex's command line is this agent's own, and is left as it is.

use serde_json::{Value, json};

use crate::model::Object;
use crate::protocol::json::Loose;

const OUR_APPROVAL_POLICY: &str = "untrusted";
/// Any other reviewer is a model, which would answer in the operator's place.
const OUR_REVIEWER: &str = "user";

/// Either of these settings chooses the sandbox.
const SANDBOX_KEYS: [&str; 2] = ["sandbox_mode", "default_permissions"];
const READ_ONLY_VALUES: [&str; 2] = ["read-only", ":read-only"];

/// The settings with which Codex began a thread.
pub struct ThreadPolicy {
    sandbox: Sandbox,
    asks_as_we_would: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Sandbox {
    ReadOnly,
    WorkspaceWrite,
    FullAccess,
    /// One that is enforced outside Codex, or that we do not know.
    Other,
    Unstated,
}

impl ThreadPolicy {
    /// Reads the result of `thread/start`.
    pub fn of(started: &Value) -> Self {
        let sandbox = match started["sandbox"]["type"].as_str() {
            Some("readOnly") => Sandbox::ReadOnly,
            Some("workspaceWrite") => Sandbox::WorkspaceWrite,
            Some("dangerFullAccess") => Sandbox::FullAccess,
            Some(_) => Sandbox::Other,
            None => Sandbox::Unstated,
        };

        Self {
            sandbox,
            asks_as_we_would: started["approvalPolicy"] == OUR_APPROVAL_POLICY
                && started["approvalsReviewer"] == OUR_REVIEWER,
        }
    }

    /// Whether the settings differ from ours, so that it matters who chose them.
    pub fn needs_config(&self) -> bool {
        match self.sandbox {
            Sandbox::Unstated => false,
            Sandbox::WorkspaceWrite => !self.asks_as_we_would,
            Sandbox::ReadOnly | Sandbox::FullAccess | Sandbox::Other => true,
        }
    }

    /// Returns the fields to add to `turn/start`. `read` is the result of `config/read`, or null.
    pub fn overrides(&self, read: &Value) -> Object {
        let config = CodexConfig { read };
        let mut fields = Object::new();

        if !config.is_from_arguments("approval_policy") {
            fields.insert("approvalPolicy".into(), OUR_APPROVAL_POLICY.into());
        }

        if !config.is_from_arguments("approvals_reviewer") {
            fields.insert("approvalsReviewer".into(), OUR_REVIEWER.into());
        }

        if let Some(sandbox) = self.sandbox_in_place_of_its_own(&config) {
            fields.insert("sandboxPolicy".into(), sandbox);
        }

        fields
    }

    fn sandbox_in_place_of_its_own(&self, config: &CodexConfig<'_>) -> Option<Value> {
        if SANDBOX_KEYS.iter().any(|key| config.is_from_arguments(key)) {
            return None;
        }

        match self.sandbox {
            // A trusted repository's config has overruled the user's.
            Sandbox::WorkspaceWrite | Sandbox::FullAccess if config.user_wants_read_only() => {
                Some(json!({"type": "readOnly"}))
            }
            Sandbox::FullAccess => Some(config.workspace_write()),
            // This is Codex's default in a folder that is not trusted, and nobody's choice.
            Sandbox::ReadOnly if config.chooses_no_sandbox() => Some(config.workspace_write()),
            Sandbox::ReadOnly | Sandbox::WorkspaceWrite | Sandbox::Other | Sandbox::Unstated => {
                None
            }
        }
    }
}

/// The result of `config/read`, with its layers.
struct CodexConfig<'a> {
    read: &'a Value,
}

impl CodexConfig<'_> {
    fn is_from_arguments(&self, key: &str) -> bool {
        let mut layers = self.layers("sessionFlags");

        layers.any(|layer| !layer[key].is_null())
    }

    fn user_wants_read_only(&self) -> bool {
        let is_read_only = |layer: &Value| {
            let mut values = SANDBOX_KEYS.iter().map(|key| layer[key].text());

            values.any(|value| READ_ONLY_VALUES.contains(&value))
        };

        self.layers("user").any(is_read_only)
    }

    /// Whether the config has been read, and names no sandbox.
    fn chooses_no_sandbox(&self) -> bool {
        let config = &self.read["config"];

        config.is_object() && SANDBOX_KEYS.iter().all(|key| config[key].is_null())
    }

    /// The `workspace-write` sandbox, as the user has adjusted it.
    fn workspace_write(&self) -> Value {
        let table = &self.read["config"]["sandbox_workspace_write"];

        json!({
            "type": "workspaceWrite",
            "writableRoots": table["writable_roots"].items(),
            "networkAccess": table["network_access"] == true,
            "excludeTmpdirEnvVar": table["exclude_tmpdir_env_var"] == true,
            "excludeSlashTmp": table["exclude_slash_tmp"] == true,
        })
    }

    /// The settings of each layer that comes from this kind of source.
    fn layers(&self, source: &str) -> impl Iterator<Item = &Value> {
        let layers = self.read["layers"].items().iter();

        layers
            .filter(move |layer| layer["name"]["type"] == source)
            .map(|layer| &layer["config"])
    }
}
