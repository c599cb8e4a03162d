// Linked beside each test: a definition that lacks `inline` would then exist twice.
#include <lbstream/agent_context.hpp>
#include <lbstream/agent_event.hpp>
#include <lbstream/decoder.hpp>
#include <lbstream/transcript.hpp>
#include <lbstream/types.hpp>
#include <lbstream_sdk_names.h>

static_assert(std::is_aggregate_v<longbridge::agent::ConversationStreamEvent>);
static_assert(std::is_aggregate_v<longbridge::agent::AgentEvent>);
static_assert(static_cast<int>(longbridge::agent::ConversationStreamEventKind::Message) == Message);
