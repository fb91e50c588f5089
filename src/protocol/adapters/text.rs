//! Any program at all. Its output is only shown, and its exit code is its result.

use crate::model::Protocol;
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};

pub const SPEC: Spec = Spec {
    name: Protocol::Text,
    reached_by: ReachedBy::UserCommand,
    support_file: None,
    variables: &[],
    dialogue: Dialogue::OneWay,
    accepts_edits: false,
    owes_result: false,
    spend: SpendUnits::Nothing,
    sessions: None,
    framing: Framing::PlainText,
};
