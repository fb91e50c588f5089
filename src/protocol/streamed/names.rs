//! What streaming agents call their events, and the fields in them. docs/events.md lists the same.

/// What a type of event is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WordClass {
    Text,
    Thinking,
    Answer,
    Message,
    Call,
    /// A call, if it has both a tool and an input. The word has other uses.
    Action,
    /// A call or a result, if it has a tool and says which. The word has other uses.
    Tool,
    CallResult,
    CallFailure,
    /// A result, if it has an output. Elsewhere it only ends a call's arguments.
    CallEnd,
    Observation,
    Error,
    /// Written by dogwatch, of a `say` that never arrived.
    SayFailed,
    TurnStart,
    TurnEnd,
    Cancelled,
    ReplyEnd,
    Status,
    Activity,
    Ping,
}

/// The type of the event that tells of a `say` which could not be delivered.
pub const SAY_FAILED: &str = "say_failed";

/// Every type, in lower case and with `_` between its words.
#[rustfmt::skip]
pub const TYPES: &[(WordClass, &[&str])] = &[
    (WordClass::Text, &[
        "token", "text", "delta", "chunk", "content", "stream", "text_delta", "text_chunk",
        "token_delta", "content_delta", "content_chunk", "message_delta", "message_chunk",
        "assistant_delta", "answer_delta", "answer_chunk", "response_delta", "response_chunk",
        "stream_chunk", "stream_token", "llm_token", "llm_chunk", "output_text_delta",
        "response_output_text_delta", "content_block_delta", "text_message_content",
        "on_chat_model_stream", "on_llm_stream", "on_llm_new_token",
    ]),
    (WordClass::Thinking, &[
        "thinking", "think", "thought", "reasoning", "thinking_delta", "thinking_chunk",
        "thinking_token", "thought_delta", "reasoning_delta", "reasoning_chunk", "reasoning_token",
        "reasoning_content", "agent_thought", "response_reasoning_text_delta",
        "response_reasoning_summary_text_delta",
    ]),
    (WordClass::Answer, &["answer", "response", "reply"]),
    (WordClass::Message, &["message", "assistant", "assistant_message", "agent_message"]),
    (WordClass::Call, &[
        "tool_call", "tool_use", "tool_start", "tool_started", "tool_called", "tool_call_start",
        "tool_call_started", "tool_execution_start", "tool_input_available", "function_call",
        "on_tool_start",
    ]),
    (WordClass::Action, &["action", "agent_action"]),
    (WordClass::Tool, &["tool"]),
    (WordClass::CallResult, &[
        "tool_result", "tool_output", "tool_response", "tool_end", "tool_complete",
        "tool_completed", "tool_call_result", "tool_call_output", "tool_call_completed",
        "tool_execution_end", "tool_output_available", "function_result", "function_response",
        "function_call_output", "on_tool_end",
    ]),
    (WordClass::CallFailure, &[
        "tool_error", "tool_failed", "tool_call_error", "tool_output_error", "on_tool_error",
    ]),
    (WordClass::CallEnd, &["tool_call_end"]),
    (WordClass::Observation, &["observation"]),
    (WordClass::Error, &[
        "error", "agent_error", "run_error", "run_failed", "stream_error", "turn_failed",
        "response_failed",
    ]),
    (WordClass::SayFailed, &[SAY_FAILED]),
    (WordClass::TurnStart, &["turn_start", "turn_started", "run_start", "run_started"]),
    (WordClass::TurnEnd, &[
        "done", "end", "complete", "completed", "finish", "finished", "final", "final_response",
        "final_result", "final_output", "stream_end", "stream_complete", "turn_end",
        "turn_complete", "turn_completed", "run_end", "run_complete", "run_completed",
        "run_finished", "agent_finish", "task_complete",
    ]),
    (WordClass::Cancelled, &["cancelled", "canceled", "abort", "aborted", "stopped"]),
    (WordClass::ReplyEnd, &[
        "message_end", "message_stop", "message_complete", "response_end", "response_done",
        "response_complete", "response_completed", "agent_end", "idle",
    ]),
    (WordClass::Status, &["status"]),
    (WordClass::Activity, &[
        "text_start", "text_end", "reasoning_start", "reasoning_end", "thinking_start",
        "thinking_end", "start_step", "finish_step", "content_block_start", "content_block_stop",
        "tool_input_start", "tool_input_delta", "tool_call_delta", "tool_call_chunk",
        "tool_call_args", "tool_output_delta",
    ]),
    (WordClass::Ping, &["ping", "pong", "keepalive", "keep_alive"]),
];

/// Our own types that hold up a turn or end it.
const OWN_TURN_TYPES: &[&str] = &["pause", "pause_closed", "result"];

/// More of those, which are known in any spelling. A plain word such as `Result` may mean anything.
const SHARED_TURN_TYPES: &[&str] = &["autonomy_paused", "final_answer"];

/// Many servers send everything under one of these names.
const CATCH_ALL_NAMES: &[&str] = &["message", "chunk", "stream"];

/// Our own types that only tell of work. No turn's outcome is in one.
#[rustfmt::skip]
const OWN_REPORT_TYPES: &[&str] = &[
    "step", "step_started", "metric", "finding", "spend", "budget", "stderr", "model_error",
    "agent_session", "tool_server", "heartbeat",
];

/// The ends of a turn that are named for its answer, and so do not follow a failure as `done` may.
#[rustfmt::skip]
pub const ANSWERING_ENDS: &[&str] = &[
    "final", "final_response", "final_result", "final_output", "agent_finish",
];

// In each list of fields, the first that an event has is taken.

#[rustfmt::skip]
pub const TEXT: &[&str] = &[
    "content", "text", "delta", "token", "chunk", "textDelta", "thinking", "thought", "reasoning",
    "answer", "response", "message", "value", "data", "payload",
];
#[rustfmt::skip]
pub const ANSWER: &[&str] = &[
    "output", "content", "answer", "final_answer", "final_output", "text", "full_text", "response",
    "result", "message", "data",
];
#[rustfmt::skip]
pub const ERROR: &[&str] = &[
    "message", "error", "errorText", "error_message", "errors", "detail", "content", "text", "msg",
    "reason", "data", "payload", "response", "result", "subtype",
];
pub const TOOL: &[&str] = &[
    "tool_name",
    "toolName",
    "toolCallName",
    "tool",
    "name",
    "action",
];
#[rustfmt::skip]
pub const INPUT: &[&str] = &[
    "arguments", "args", "input", "tool_input", "tool_args", "action_input", "parameters", "params",
];
#[rustfmt::skip]
pub const OUTPUT: &[&str] = &[
    "result", "output", "tool_output", "tool_result", "observation", "content", "response",
    "errorText", "error", "text", "data",
];
/// Those of an output's names that a call has no other use for.
pub const CALLS_OWN_OUTPUT: &[&str] = &["result", "output", "tool_output", "observation"];
pub const CALL_ID: &[&str] = &[
    "tool_call_id",
    "toolCallId",
    "call_id",
    "callId",
    "tool_use_id",
];
pub const OTHER_ID: &[&str] = &["id", "tool_id", "run_id"];
pub const FAILURE_FLAG: &[&str] = &["is_error", "isError", "error", "failed"];
pub const SUCCESS_FLAG: &[&str] = &["ok", "success"];
pub const EXIT_CODE: &[&str] = &["exit_code", "exitCode", "returncode"];
#[rustfmt::skip]
pub const STATUS: &[&str] = &[
    "status", "state", "finish_reason", "finishReason", "stop_reason", "stopReason",
];
/// At the end of a turn, these are read as a status is.
pub const ENDING_REASON: &[&str] = &["reason", "subtype"];
/// At the end of a turn, anything under one of these is a failure.
pub const ENDING_ERRORS: &[&str] = &["errors", "error_message", "errorMessage"];
/// Objects in which the end of a turn may say how it went. Its `output` is only data.
pub const ENDING_WRAPPERS: &[&str] = &["payload", "response", "result"];
/// A piece of text with one of these set is the last of its reply.
pub const LAST_PIECE_FLAG: &[&str] = &["done", "is_final", "final"];
pub const TOTAL_TOKENS: &[&str] = &["total_tokens", "totalTokens"];

/// Objects in which an event may keep any of those fields.
#[rustfmt::skip]
pub const WRAPPERS: &[&str] = &[
    "function", "tool_call", "toolCall", "tool", "call", "item", "payload", "data", "metadata",
    "usage",
];

/// Fields of a result that differ from one call to the next, and are no part of its output.
#[rustfmt::skip]
pub const BOOKKEEPING: &[&str] = &[
    "step", "iteration", "timestamp", "duration", "duration_ms", "elapsed", "elapsed_ms", "ms",
];

// The values of a status.

pub const FAILED: &[&str] = &[
    "error",
    "errored",
    "failed",
    "failure",
    "timeout",
    "timed_out",
];
/// How a reason such as `error_max_turns` begins.
pub const FAILED_PREFIX: &str = "error_";
pub const SUCCEEDED: &[&str] = &["ok", "success", "succeeded"];
pub const CALL_ENDED: &[&str] = &["end", "done", "complete", "completed", "finished"];
pub const CANCELLED: &[&str] = &["cancelled", "canceled", "aborted"];
pub const AT_REST: &[&str] = &["idle", "done", "complete", "completed", "finished"];
/// The model has stopped only to have its tools run.
pub const TOOLS_FOLLOW: &[&str] = &["tool_calls", "tool-calls", "tool_use"];

/// No type in the table is longer than this.
const LONGEST_TYPE: usize = 48;

/// Returns a type's class, and its spelling in the table.
pub fn look_up(kind: &str) -> Option<(WordClass, &'static str)> {
    if kind.len() > LONGEST_TYPE {
        return None;
    }
    let spelling = snake_case(kind);

    TYPES.iter().find_map(|(class, words)| {
        let word = words.iter().find(|word| **word == spelling)?;

        Some((*class, *word))
    })
}

/// Whether a type tells of a turn, and not only that the agent is there.
pub fn is_stream_word(kind: &str) -> bool {
    match look_up(kind) {
        Some((class, _)) => !matches!(class, WordClass::Ping | WordClass::Status),
        None => is_pause_type(kind) || own_turn_type(kind) == Some("final_answer"),
    }
}

/// Returns our spelling of a pause's or a result's type.
pub fn own_turn_type(kind: &str) -> Option<&'static str> {
    if let Some(own) = OWN_TURN_TYPES.iter().find(|it| **it == kind) {
        return Some(own);
    }

    // Most events are reports, and need not be respelled to be ruled out.
    if is_report_type(kind) || kind.len() > LONGEST_TYPE {
        return None;
    }
    let spelling = snake_case(kind);

    SHARED_TURN_TYPES.iter().copied().find(|it| *it == spelling)
}

pub fn is_pause_type(kind: &str) -> bool {
    matches!(own_turn_type(kind), Some("pause" | "autonomy_paused"))
}

pub fn is_report_type(kind: &str) -> bool {
    OWN_REPORT_TYPES.contains(&kind)
}

/// Whether the `name` that an event came under is to be read in place of the type in its data.
///
/// Our own types always stand. A known name outranks an unknown type, and an error or a pause
/// outranks a known one too.
pub fn says_more(name: &str, kind: &str) -> bool {
    let is_own = own_turn_type(kind).is_some() || is_report_type(kind);

    if is_own || CATCH_ALL_NAMES.contains(&name) || !is_stream_word(name) {
        return false;
    }

    let names_an_error = matches!(look_up(name), Some((WordClass::Error, _)));

    match look_up(kind) {
        None => true,
        Some((WordClass::Error | WordClass::CallFailure, _)) => is_pause_type(name),
        Some(_) => is_pause_type(name) || names_an_error,
    }
}

/// Whether a type such as `RateLimitError` or `job_failed` is named for a failure.
pub fn is_named_for_failure(kind: &str) -> bool {
    let spelling = snake_case(kind);
    let last_word = spelling.rsplit('_').next();

    matches!(
        last_word,
        Some("error" | "exception" | "failed" | "failure")
    )
}

/// Whether many events of this type make one message.
pub fn is_text_piece(kind: &str) -> bool {
    matches!(
        look_up(kind),
        Some((WordClass::Text | WordClass::Thinking, _))
    )
}

/// Spells `text-delta`, `text.delta`, `textDelta` and `TEXT_DELTA` alike.
fn snake_case(kind: &str) -> String {
    let mut spelling = String::with_capacity(kind.len());
    let mut follows_lower_case = false;

    for letter in kind.chars() {
        if letter.is_ascii_uppercase() && follows_lower_case {
            spelling.push('_');
        }
        follows_lower_case = letter.is_ascii_lowercase();

        match letter {
            '-' | '.' | ':' => spelling.push('_'),
            other => spelling.push(other.to_ascii_lowercase()),
        }
    }

    spelling
}

/// Whether an event of this type may be a run's answer, its error or its end.
pub fn may_end_run(kind: &str) -> bool {
    matches!(
        look_up(kind),
        Some((WordClass::Answer | WordClass::Error | WordClass::TurnEnd, _))
    )
}
