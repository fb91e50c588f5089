//! Gemini CLI: the Agent Client Protocol, with a stock command.

use super::acp;
use crate::model::Protocol;
use crate::protocol::spec::{ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, as_given, split_arguments};

pub const SPEC: Spec = Spec {
    name: Protocol::Gemini,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "gemini",
        npm_package: "@google/gemini-cli",
        arguments: |_| split_arguments("--acp"),
        users_arguments: as_given,
    }),
    spend: SpendUnits::Tokens,
    framing: acp::GEMINI_FRAMING,
    ..acp::SPEC
};
