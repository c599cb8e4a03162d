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
        words: &[
            "prompt is too long",
            "input is too long",
            "input tokens exceeded",
            "input token count",
            "maximum prompt length",
            "reduce the length",
            "maximum context length",
            "model's context length",
            "than the context length",
            "exceeds the context",
            "exceed context limit",
            "available context size",
            "context size has been exceeded",
        ],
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
            || (goes_by_words && marks.words.iter().any(|word| words.contains(word)))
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
