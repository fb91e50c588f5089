//! Tells why a model refused, where the protocol has no type for it: by HTTP status and by words.

use std::ops::RangeInclusive;

use crate::model::Fault;
use crate::text::Pattern;

const UNAUTHORIZED: u64 = 401;
const PAYMENT_REQUIRED: u64 = 402;
const FORBIDDEN: u64 = 403;
const REQUEST_TIMEOUT: u64 = 408;
pub const TOO_MANY_REQUESTS: u64 = 429;
const NOT_IMPLEMENTED: u64 = 501;
const SERVER_ERRORS: RangeInclusive<u64> = 500..=599;

/// A number is a status only where the words around it say so.
static STATUS: Pattern = Pattern::any_of(&[concat!(
    r#"(?:^|\b(?:status(?:[ _]?code)?|http(?:/[\d.]+)?|error(?: code)?|rejected|returned)|"code\\*")"#,
    r#"[ :=("'\\]{0,4}(?P<status>[45]\d\d)(?:$|[\s:,)}"'\\]|\.(?:$|\s))"#,
)]);

/// How agent programs begin to quote their model's reply.
static MODEL_REPLY: Pattern = Pattern::any_of(&[r"^(?:api error:|unexpected status) [45]\d\d\b"]);

/// Some agents give any error of their own the status 500, so these outweigh a status.
static MACHINE_IS_FULL: Pattern = Pattern::any_of(&[
    r"\b(?:disk|disc|storage|inode|file ?system|cpu|memory) quota|\bedquot\b|os error 122",
    r"no space left on device|\benospc\b",
]);

/// The error is that of a test or another service, unless it is known to be the model's reply.
static NOT_THE_MODEL: Pattern = Pattern::any_of(&[
    r"api rate limit (?:already )?exceeded for|secondary rate limit|api\.github\.com",
    r"\bgit(?:hub|lab)(?:'s)?:? (?:\w+ )?(?:api|rate|graphql)|\bgh(?::| api | pr | issue )",
    r"\bnpm err|\bpull rate limit|\bdocker(?:[ :]|\.io)|\bgit (?:push|pull|fetch|clone)\b|\bfatal: ",
    r"\b(?:postgres\w*|mysql|redis|mongodb|database)\b|\bmcp (?:server|tool|error)",
    r"\btest_\w+|\w_test\b|\.(?:test|spec)\.\w|\btests?::|\bassertion ?(?:error|failed)",
    r"\btests? (?:\S+ ){0,3}(?:failed|fails|failing)\b|\bfailing tests?\b",
    r"\b(?:build|compilation|deploy\w*|lint\w*) (?:failed|error)|(?:not|to) compile\b",
    r"rate[ _-]?limiters?\b|overloaded (?:operator|function|method|signature)",
]);

/// The request can never fit, however long the wait.
static TOO_LARGE: Pattern = Pattern::any_of(&[
    r"context[ _](?:limit|length|window)|(?:prompt|input) is too long|request too large",
]);

static EMPTY_ACCOUNT: Pattern = Pattern::any_of(&[
    r"insufficient[ _](?:account )?(?:quota|balance|credits?|funds)",
    r"credit[ _]balance|balance is (?:too low|insufficient)|payment required",
    r"billing[ _](?:error|hard[ _]limit|not[ _]active)|billing (?:is|has been) (?:disabled|not)",
    r"credits? (?:are |is |have been )?(?:depleted|exhausted)|requires more credits",
    r"(?:not enough|no remaining|used all available) credits",
]);

/// Providers say these of an empty account, and also of a limit that frees.
static BILLING: Pattern = Pattern::any_of(&[
    r"billing details|out of (?:credits?|extra usage)|spend(?:ing)? (?:limit|cap)",
    r"key limit exceeded|upgrade to plus",
]);

/// Signs that waiting will help.
static FREES: Pattern = Pattern::any_of(&[
    r"resource[ _]exhausted|retry ?delay|/rate-limit|for (?:quota )?metric",
    r"per[ _-]?(?:minute|hour|day)|\bdaily\b|\bresets?\b|regain access",
    r"(?:try again|retry(?:ing)?) (?:in|at|after|on)\b",
]);

static LIMIT: Pattern = Pattern::any_of(&[
    r"rate[ _-]?limit|usage[ _]?limit|too many (?:requests|tokens)|throttlingexception",
    r"(?:hit|reached) your (?:[\w-]+ ){0,3}limit|limit reached\W+resets",
    r"\b(?:session|hour|hourly|daily|weekly|monthly|opus|sonnet) limit",
    r"resource(?:_| | has been )exhausted|exhausted your",
    r"quota (?:\w+ ){0,2}(?:exceeded|exhausted|reached|reset)|(?:exceeded|reached) (?:\w+ ){0,4}quota",
]);

static OVERLOADED: Pattern = Pattern::any_of(&[
    r"overloaded|\b(?:at|over|no) capacity|high (?:demand|load)|temporarily unavailable",
]);

static OUT_OF_REACH: Pattern = Pattern::any_of(&[
    r#"\ban internal error has occurred|internal error encountered|"status\\*": ?\\*"internal\b"#,
    r"server[ _]error|service[ _]?unavailable|bad gateway|gateway time-?out|\bapi_error\b",
    r"connection[ _](?:error|failed|refused|reset|closed|timed out)",
    r"(?:unable to|cannot) connect(?:$|[.:]| to (?:\w+ ){0,2}(?:api|model|provider|anthropic))",
    r"\be(?:connrefused|connreset|timedout|notfound|ai_again|netunreach|hostunreach)\b",
    r"fetch failed|network error|waiting for network|socket hang up|error sending request",
    r"failed to lookup address|network is unreachable|no route to host",
    r"stream disconnected|request timed out|upstream connect error|^terminated$",
]);

static LOGIN: Pattern = Pattern::any_of(&[
    r"not (?:logged in|authenticated)|(?:^|[\s`])/login\b|\bunauthori[sz]ed\b|\bunauthenticated\b",
    r"authentication[ _](?:failed|error|required|is required)|(?:failed|unable) to authenticate",
    r"invalid (?:authentication|credentials)|api[ _-]?key",
    r"(?:oauth|access|refresh|authentication) token (?:\w+ ){0,3}(?:expired|revoked|refreshed)",
]);

/// Tells what kind of refusal an error is. `None` is an ordinary failure.
///
/// `status` is that of the model's reply, if the protocol gives it. One status covers several
/// kinds, such as 429 for a limit and for an empty account, so the words are read too.
pub fn fault_of(text: &str, status: Option<u64>) -> Option<Fault> {
    let is_from_model = status.and_then(fault_of_status).is_some() || MODEL_REPLY.is_in(text);
    if MACHINE_IS_FULL.is_in(text) || (!is_from_model && NOT_THE_MODEL.is_in(text)) {
        return None;
    }

    let status = status.or_else(|| status_in(text));
    let by_status = status.and_then(fault_of_status);

    if by_status == Some(Fault::OutOfCredit) || EMPTY_ACCOUNT.is_in(text) {
        return Some(Fault::OutOfCredit);
    }
    if TOO_LARGE.is_in(text) {
        return None;
    }
    if status == Some(UNAUTHORIZED) {
        return Some(Fault::Auth);
    }

    lack_in_words(text)
        .or(by_status)
        .or_else(|| failure_in_words(text))
}

fn fault_of_status(status: u64) -> Option<Fault> {
    match status {
        UNAUTHORIZED | FORBIDDEN => Some(Fault::Auth),
        PAYMENT_REQUIRED => Some(Fault::OutOfCredit),
        TOO_MANY_REQUESTS => Some(Fault::RateLimit),
        REQUEST_TIMEOUT => Some(Fault::ProviderDown),
        NOT_IMPLEMENTED => None,
        _ if SERVER_ERRORS.contains(&status) => Some(Fault::ProviderDown),
        _ => None,
    }
}

fn status_in(text: &str) -> Option<u64> {
    STATUS.find(text)?.group("status")?.parse().ok()
}

/// What the words say has run out: credit, an allowance or the provider's capacity.
fn lack_in_words(text: &str) -> Option<Fault> {
    let is_about_billing = BILLING.is_in(text);

    if is_about_billing && !FREES.is_in(text) {
        Some(Fault::OutOfCredit)
    } else if OVERLOADED.is_in(text) {
        Some(Fault::ProviderDown)
    } else if is_about_billing || LIMIT.is_in(text) {
        Some(Fault::RateLimit)
    } else {
        None
    }
}

fn failure_in_words(text: &str) -> Option<Fault> {
    if LOGIN.is_in(text) {
        Some(Fault::Auth)
    } else if OUT_OF_REACH.is_in(text) {
        Some(Fault::ProviderDown)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BILLING_SENTENCE: &str =
        "You exceeded your current quota, please check your plan and billing details.";

    #[track_caller]
    fn assert_all(fault: Option<Fault>, texts: &[&str]) {
        let misread = texts.iter().filter(|text| fault_of(text, None) != fault);
        let misread: Vec<&str> = misread.copied().collect();

        assert_eq!(misread, Vec::<&str>::new(), "not {fault:?}");
    }

    #[test]
    fn an_empty_account_is_out_of_credit() {
        let texts = [
            BILLING_SENTENCE,
            "Quota exceeded. Check your plan and billing details.",
            r#"429: {"type":"insufficient_quota","message":"no"}"#,
            "Credit balance is too low",
            "API Error: Request rejected (429) · Insufficient balance. Please recharge.",
            "unexpected status 402 Payment Required",
            "API Error: 402 {}",
            "This request requires more credits, or fewer max_tokens.",
            "RESOURCE_EXHAUSTED: Your prepayment credits are depleted.",
            "Your workspace is out of credits. Add credits to continue.",
            "Your project has exceeded its monthly spending cap.",
            "billing_error",
        ];

        assert_all(Some(Fault::OutOfCredit), &texts);
    }

    #[test]
    fn an_allowance_that_frees_is_a_rate_limit() {
        let texts = [
            &format!("{BILLING_SENTENCE} Please retry in 34.5s."),
            &format!(r#"{{"message":"{BILLING_SENTENCE}","status":"RESOURCE_EXHAUSTED"}}"#),
            "You have exhausted your daily quota on this model.",
            "You have exhausted your capacity on this model. Your quota will reset after 2h3m.",
            &format!("{BILLING_SENTENCE} See https://ai.google.dev/gemini-api/docs/rate-limits."),
            "Resource has been exhausted (e.g. check quota).",
            "You've hit your usage limit. Upgrade to Plus, or try again at Sep 13th, 2026 2:23 PM.",
            "You've hit your org's monthly usage limit",
            "API Error: Server is temporarily limiting requests (not your usage limit)",
            "You've hit your usage limit. Purchase more credits or try again at 4:45 PM.",
            "You've hit your session limit · resets 3pm (Asia/Tokyo)\n/login to switch accounts",
            "5-hour limit reached ∙ resets 3pm",
            "You're out of extra usage · resets 3pm",
            "You have reached your specified API usage limits. You will regain access on 2027-01-01",
            "Claude AI usage limit reached|1798476300",
            "Rate limit reached for requests. Add a payment method on the billing page.",
            "exceeded retry limit, last status: 429 Too Many Requests",
            "429 status code (no body)",
            "rate_limit",
        ];

        assert_all(Some(Fault::RateLimit), &texts);
    }

    #[test]
    fn a_server_error_or_a_broken_connection_is_the_providers() {
        let texts = [
            "API Error: 529 Overloaded. This is a server-side issue, usually temporary.",
            r#"500: {"message":"oops"}"#,
            r#"{"error":{"message":"{\"code\": 503}"}}"#,
            "unexpected status 502 <unknown status code>, url: http://127.0.0.1:4010/v1",
            "429 The engine is currently overloaded, please try again later",
            "Selected model is at capacity. Please try a different model.",
            "We're currently experiencing high demand, which may cause temporary errors.",
            "API Error: Connection refused — a firewall or proxy may be blocking it",
            "Connection error.: connect ECONNREFUSED 127.0.0.1:40129",
            "stream disconnected before completion: error sending request",
            "Reconnecting... waiting for network",
            "exception TypeError: fetch failed sending request",
            "error sending request for url (http://host.docker.internal:4000/v1)",
            "API Error: 500 the database is down",
            "Request timed out.",
            "server_error",
        ];

        assert_all(Some(Fault::ProviderDown), &texts);
    }

    #[test]
    fn a_refused_login_is_auth() {
        let texts = [
            "Not logged in · Please run /login",
            "unexpected status 401 Unauthorized: Incorrect API key provided",
            "Missing environment variable: `OPENAI_API_KEY`.",
            "Your access token could not be refreshed.",
            "Authentication required",
            "authentication_failed",
        ];

        assert_all(Some(Fault::Auth), &texts);
    }

    #[test]
    fn the_same_words_about_something_else_are_an_ordinary_failure() {
        let texts = [
            "disk quota exceeded",
            "API Error: 400 disk quota exceeded",
            "failed to write the session: Quota exceeded (os error 122)",
            "gh: API rate limit exceeded for user ID 1. (HTTP 403)",
            "the tool hit GitHub's rate limit",
            "toomanyrequests: You have reached your pull rate limit.",
            "Context limit reached · /compact or /clear to continue",
            "Recursion limit reached",
            "429 Request too large for this model on tokens per min (TPM)",
            "SyntaxError at line 429",
            "src/main.rs:429:5: mismatched types",
            "src/login.rs:401: error: 500ms is too slow",
            "FAILED tests/test_authentication.py::test_rate_limit",
            "the test authentication failed",
            "could not finish the authentication module",
            "connection refused by postgres",
            "cannot connect to the staging server",
            "Build failed: connection refused",
            "could not finish the rate limiter",
            "the call of an overloaded function is ambiguous",
            "fatal: Authentication failed for 'https://example.com/a.git'",
            "API Error: 400 messages.1: text content blocks must be non-empty",
        ];

        assert_all(None, &texts);
    }

    #[test]
    fn a_status_decides_unless_the_words_say_more() {
        let cases = [
            (429, "no", Some(Fault::RateLimit)),
            (429, BILLING_SENTENCE, Some(Fault::OutOfCredit)),
            (402, "no", Some(Fault::OutOfCredit)),
            (400, "Credit balance is too low", Some(Fault::OutOfCredit)),
            (403, "no", Some(Fault::Auth)),
            (403, "Daily limit exceeded", Some(Fault::RateLimit)),
            (503, "our database is down", Some(Fault::ProviderDown)),
            (500, "the prompt is too long", None),
            (500, "EDQUOT: disk quota exceeded, write", None),
            (404, "no such model", None),
        ];

        for (status, text, fault) in cases {
            assert_eq!(fault_of(text, Some(status)), fault, "{status} {text}");
        }
    }
}
