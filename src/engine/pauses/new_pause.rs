//! A pause as it is announced, and the row that it becomes.

use crate::model::{
    AgentName, Object, PauseId, PauseRow, PauseState, Question, Route, Span, Time, lenient, packed,
};

/// A field with one of these words in its name tells of time or of the event, and not of what is asked.
#[rustfmt::skip]
const PASSING_WORDS: &[&str] = &[
    "elapsed", "waited", "waiting", "remaining", "seconds", "ms", "time", "timestamp", "at",
    "progress", "attempt", "reminder", "sequence", "seq", "ts", "nonce",
];

/// A pause that is to be opened.
pub struct NewPause {
    pub agent: AgentName,
    pub question: Question,
    pub route: Route,
    /// Whether its protocol can carry edited input back.
    pub is_editable: bool,
    /// The agent's `pause_timeout`.
    pub timeout: Option<Span>,
    pub at: Time,
}

/// Whether two questions differ only in their countdowns. A pause that was stored in format 1 has no
/// tool call, so calls are compared only where both have one.
pub fn asks_the_same(first: &Question, second: &Question) -> bool {
    let content = |question: &Question| Question {
        expires_in: None,
        expires_at: None,
        tool_call: None,
        other_fields: Object::new(),
        request: None,
        ..question.clone()
    };

    let is_same_call = match (&first.tool_call, &second.tool_call) {
        (Some(first), Some(second)) => first == second,
        (None, _) | (_, None) => true,
    };

    // An earlier version stored no other fields.
    let has_same_fields = first.other_fields.is_empty()
        || lasting_fields(&first.other_fields) == lasting_fields(&second.other_fields);

    is_same_call && has_same_fields && content(first) == content(second)
}

/// The fields but for those that may change while a pause only waits.
fn lasting_fields(fields: &Object) -> Object {
    let is_passing = |name: &str| {
        let name = name.to_lowercase();

        name.split(['_', '.'])
            .any(|word| PASSING_WORDS.contains(&word))
    };

    packed::fields(fields)
        .filter(|(name, _)| !is_passing(name))
        .map(|(name, value)| (name.into_owned(), packed::unshrunk(value.into_owned())))
        .collect()
}

/// The row of a pause that opens under this id. It expires at the earliest of its deadlines.
pub fn new_row(id: PauseId, new: NewPause) -> PauseRow {
    let own_timeout = new.question.expires_in.map(lenient::seconds);
    let deadlines = [
        own_timeout.map(|span| new.at + span),
        new.timeout.map(|span| new.at + span),
        new.question.expires_at,
    ];

    let why = if new.route == Route::Nowhere {
        Some("unanswerable: its source has no way back".to_owned())
    } else {
        None
    };

    PauseRow {
        id,
        agent: new.agent,
        route: new.route,
        question: new.question,
        uneditable: !new.is_editable,
        opened_at: new.at,
        expires_at: deadlines.into_iter().flatten().min(),
        state: PauseState::Open,
        why,
        answer: None,
        answered_by: None,
        rule: None,
        closed_at: None,
    }
}
