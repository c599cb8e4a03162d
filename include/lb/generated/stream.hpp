// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_STREAM_HPP
#define LB_STREAM_GENERATED_STREAM_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// What a call is doing, for a user interface to say. More may be added.
enum class CallActivity {
    /// Nothing out of the ordinary. A call that has ended says this too.
    Normal = LB_CALL_ACTIVITY_NORMAL,
    /// The stream broke, and the client is getting back to it.
    Reconnecting = LB_CALL_ACTIVITY_RECONNECTING,
    /// There is no stream, and the client reads the chat until the run has ended.
    Polling = LB_CALL_ACTIVITY_POLLING,
    /// The service asked the client to slow down, and it waits.
    RateLimited = LB_CALL_ACTIVITY_RATE_LIMITED,
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
