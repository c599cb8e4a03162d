// The error of a frame or of a call.
#ifndef LB_STREAM_STREAM_ERROR_HPP
#define LB_STREAM_STREAM_ERROR_HPP

#include <chrono>

#include "generated/error.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A failure, with a message that names its cause. Details that do not apply are 0 or "".
struct StreamError {
    /// The kind of failure.
    StreamErrorKind kind{};
    /// The cause, on one line and with no control characters.
    std::string message;
    /// Which frame was bad, counted from 1.
    std::uint64_t frame_number = 0;
    /// Where in the input the bad frame's first data line starts.
    std::uint64_t byte_offset = 0;
    /// The first bytes of the bad frame or reply, with control characters escaped.
    std::string excerpt;
    /// The service's own error code.
    std::int64_t code = 0;
    /// The reply's HTTP status.
    std::uint16_t http_status = 0;
    /// The id under which the service logged the request.
    std::string trace_id;
    /// The chat of a run that could not be followed to its end.
    std::string chat_uid;
    /// The message of that run.
    std::string message_id;
    /// How long the reply's `Retry-After` asks the client to wait.
    std::chrono::milliseconds retry_after{};

    /// Copies a C error.
    static StreamError from_c(const lb_stream_error_t *c) {
        return {
            static_cast<StreamErrorKind>(lb_stream_error_kind(c)),
            lb_stream_error_message(c),
            lb_stream_error_frame_number(c),
            lb_stream_error_byte_offset(c),
            lb_stream_error_excerpt(c),
            lb_stream_error_code(c),
            lb_stream_error_http_status(c),
            lb_stream_error_trace_id(c),
            lb_stream_error_chat_uid(c),
            lb_stream_error_message_id(c),
            std::chrono::milliseconds(static_cast<std::int64_t>(lb_stream_error_retry_after_ms(c))),
        };
    }

    /// An error that arose on the C++ side.
    static StreamError with_message(StreamErrorKind kind, std::string message) {
        StreamError error;
        error.kind = kind;
        error.message = std::move(message);
        return error;
    }
};

namespace detail {

/// Copies an error that a C function handed over, and frees it.
inline StreamError take_error(lb_stream_error_t *error) {
    return StreamError::from_c(Owner<lb_stream_error_t, lb_stream_error_free>(error).get());
}

/// Frees an error that a C function handed over, after copying it to `*error` if that is wanted.
inline void report(lb_stream_error_t *cause, StreamError *error) {
    StreamError copy = take_error(cause);
    if (error) *error = std::move(copy);
}

}

LB_STREAM_END_AGENT_NAMESPACE

#endif
