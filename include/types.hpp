// The conversation event and its payloads, as plain C++ values.
#ifndef LB_STREAM_TYPES_HPP
#define LB_STREAM_TYPES_HPP

#include "lb/generated/conversation.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// The name that a kind has in JSON.
inline const char *kind_name(ConversationStreamEventKind kind) {
    return lb_conversation_stream_event_kind_name(static_cast<std::uint32_t>(kind));
}

LB_STREAM_END_AGENT_NAMESPACE

#endif
