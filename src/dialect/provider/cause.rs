//! Tells what kind of trouble an error is. Each service has marks of its own for that.

use crate::event::{AgentErrorPayload, ErrorCause};

/// Some of a service's codes or words, in lower case. A code is compared without its `_` and `-`.
struct Marks {
    cause: ErrorCause,
    codes: &'static [&'static str],
    words: &'static [&'static str],
}

/// These say more than the status beside them: a spent quota comes as a 429, and a bad key as a 400.
const OVER_STATUS: [Marks; 3] = [
    Marks {
        cause: ErrorCause::Quota,
        codes: &[
            "insufficientquota",
            "creditbalanceexhausted",
            "spendlimit",
            "usagelimitexceeded",
            "billingerror",
            "billinghardlimit",
            "paymentrequired",
            "perday",
        ],
        words: &[
            "credit balance is too low",
            "insufficient balance",
            "insufficient credits",
            "specified api usage limits",
        ],
    },
    Marks {
        cause: ErrorCause::ContextOverflow,
        codes: &["contextlengthexceeded", "exceedcontextsize", "contextwindowexceeded", "requesttoolarge"],
        words: &["reduce the length"],
    },
    Marks {
        cause: ErrorCause::Auth,
        codes: &[
            "authentication",
            "unauthenticated",
            "unauthorized",
            "permission",
            "accessdenied",
            "unrecognizedclient",
            "expiredtoken",
            "invalidapikey",
            "wrongapikey",
            "apikeyinvalid",
        ],
        words: &["incorrect api key", "invalid api key", "api key not valid", "api key expired", "invalid x-api-key"],
    },
];

/// An overflow is worded in dozens of ways, but each names the size of the whole request, and says that it is too much.
const WHOLE_REQUEST: &[&str] = &[
    "context",
    "prompt",
    "input token",
    "input length",
    "input text",
    "input is",
    "input exceeds",
    "`inputs`",
    "payload size",
    "request size",
    "conversation",
    "current length",
    "sequence length",
    "total token",
    "message token",
    "tokens in the message",
    "number of tokens",
    "token limit",
    "too many tokens",
];
const TOO_MUCH: &[&str] = &[
    "too long",
    "too large",
    "too big",
    "too many",
    "exceed",
    "longer than",
    "greater than",
    "larger than",
    "overflow",
    "must be <=",
    "range of",
    "maximum context",
    "maximum input",
    "maximum prompt",
    "limit is",
    "maxlength",
    "length: 1..",
    "is full",
];
/// These have such words too, but are about a rate, a time, or one member of the request.
const NO_OVERFLOW: &[&str] = &[
    "per min",
    "per day",
    "rate limit",
    "quota",
    "please wait",
    "deadline",
    "cache",
    "string too long",
    "output tokens, which",
    "number of output tokens",
];

/// How services say that the model's own call could not be read.
const UNREADABLE_CALL: &[&str] = &[
    "tool_use_failed",
    "failed to call a function",
    "tool call validation failed",
    "parsing tool call",
    "parse tool call",
    "invalid tool call arguments",
    "invalid sequence as part of tooluse",
    "malformed_function_call",
    "malformed_tool_use",
    "unexpected_tool_call",
];

/// These stand in where there is no status, as for an error in mid-stream.
const WITHOUT_STATUS: [Marks; 4] = [
    Marks {
        cause: ErrorCause::RateLimit,
        codes: &["ratelimit", "throttling", "resourceexhausted", "toomanyrequests"],
        words: &["rate limit"],
    },
    Marks {
        cause: ErrorCause::Unavailable,
        codes: &[
            "overloaded",
            "unavailable",
            "servererror",
            "apierror",
            "internal",
            "modelnotready",
            "timeout",
            "modelstreamerror",
        ],
        words: &["overloaded", "server busy", "loading model"],
    },
    Marks { cause: ErrorCause::NotFound, codes: &["notfound"], words: &["not found"] },
    Marks {
        cause: ErrorCause::InvalidRequest,
        codes: &["invalid", "validation", "badrequest", "failedprecondition"],
        words: &[],
    },
];

/// `more_codes` are those that the body has beside `code` and `error_type`.
pub(crate) fn cause_of(error: &AgentErrorPayload, more_codes: &str) -> ErrorCause {
    let mut codes = format!("{} {} {more_codes}", error.code, error.error_type).to_ascii_lowercase();
    codes.retain(|letter| letter != '_' && letter != '-');
    let words = error.message.to_ascii_lowercase();
    let by_status = cause_of_status(error.http_status).or(error.code.parse().ok().and_then(cause_of_status));
    let is_in = |marks: &&Marks| {
        // A rate limit may well speak of tokens, or of their length.
        let goes_by_words = by_status != Some(ErrorCause::RateLimit) || marks.cause == ErrorCause::Quota;
        marks.codes.iter().any(|code| codes.contains(code))
            || (goes_by_words && has_any(&words, marks.words))
            || (goes_by_words && marks.cause == ErrorCause::ContextOverflow && means_overflow(&words))
    };
    let find = |table: &[Marks]| table.iter().find(is_in).map(|marks| marks.cause);
    // Groq calls it too large when a request has more tokens than a minute allows.
    let by_status = by_status.filter(|_| error.http_status != 413 || !codes.contains("ratelimit"));
    find(&OVER_STATUS).or(by_status).or_else(|| find(&WITHOUT_STATUS)).unwrap_or_default()
}

pub(crate) fn cause_of_status(status: u32) -> Option<ErrorCause> {
    match status {
        401 | 403 | 407 => Some(ErrorCause::Auth),
        402 => Some(ErrorCause::Quota),
        404 => Some(ErrorCause::NotFound),
        408 => Some(ErrorCause::Network),
        413 => Some(ErrorCause::ContextOverflow),
        429 => Some(ErrorCause::RateLimit),
        409 | 500..600 => Some(ErrorCause::Unavailable),
        400..500 => Some(ErrorCause::InvalidRequest),
        _ => None,
    }
}

fn has_any(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| words.contains(phrase))
}

fn means_overflow(words: &str) -> bool {
    let is_excused = has_any(words, NO_OVERFLOW) && !has_any(words, &["context length", "context window"]);
    has_any(words, WHOLE_REQUEST) && has_any(words, TOO_MUCH) && !is_excused
}

/// Whether the service refuses a call that its own model made, so that the model can do better.
pub(crate) fn is_about_models_call(error: &AgentErrorPayload) -> bool {
    has_any(&format!("{} {}", error.code, error.message).to_ascii_lowercase(), UNREADABLE_CALL)
}
