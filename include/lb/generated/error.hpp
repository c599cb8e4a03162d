// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_ERROR_HPP
#define LB_STREAM_GENERATED_ERROR_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// What went wrong. More kinds may be added.
enum class StreamErrorKind {
    /// The caller passed a value that the function cannot take.
    InvalidArgument = LB_STREAM_ERROR_INVALID_ARGUMENT,
    /// A fault inside the library.
    Internal = LB_STREAM_ERROR_INTERNAL,
    /// The input is not JSON, or holds no frame.
    NotJson = LB_STREAM_ERROR_NOT_JSON,
    /// The JSON is not of the dialect or format that was asked for.
    WrongFormat = LB_STREAM_ERROR_WRONG_FORMAT,
    /// A field holds a value of the wrong type, or one out of range.
    BadValue = LB_STREAM_ERROR_BAD_VALUE,
    /// A size limit was passed.
    Limit = LB_STREAM_ERROR_LIMIT,
    /// The service answered with an error code of its own.
    Service = LB_STREAM_ERROR_SERVICE,
    /// The stream stopped before the run reported its end.
    Truncated = LB_STREAM_ERROR_TRUNCATED,
    /// The reply has an HTTP error status and no service code, as a proxy's has.
    Http = LB_STREAM_ERROR_HTTP,
    /// Connecting failed, TLS failed, or the connection broke.
    Network = LB_STREAM_ERROR_NETWORK,
    /// The server did not answer in time.
    Timeout = LB_STREAM_ERROR_TIMEOUT,
    /// Signing in, or refreshing or storing the token, failed.
    SignIn = LB_STREAM_ERROR_SIGN_IN,
    /// The caller cancelled the call.
    Cancelled = LB_STREAM_ERROR_CANCELLED,
    /// A file could not be read or written.
    File = LB_STREAM_ERROR_FILE,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
