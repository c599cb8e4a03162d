// The agent event and its payloads, as plain C++ values.
#ifndef LB_STREAM_AGENT_EVENT_HPP
#define LB_STREAM_AGENT_EVENT_HPP

#include "lb/generated/agent.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// The name that a kind has in JSON.
inline const char *kind_name(AgentEventKind kind) { return lb_agent_event_kind_name(static_cast<std::uint32_t>(kind)); }

LB_STREAM_END_AGENT_NAMESPACE

#endif
