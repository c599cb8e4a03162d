// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_EVENT_HPP
#define LB_STREAM_GENERATED_EVENT_HPP

#include "../support.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// An event that the model has no kind for.
struct OtherPayload {
    /// The event's own name.
    std::string name{};
    /// What it carries, as JSON.
    std::string data_json{};

    /// Copies the C struct.
    static OtherPayload from_c(const lb_other_payload_t &c) {
        return {
            c.name,
            c.data_json,
        };
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
