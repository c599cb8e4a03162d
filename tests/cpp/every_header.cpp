// Linked beside each test: a definition that lacks `inline` would then exist twice.
#define LB_STREAM_WARN_UNUSED
#define None 0L // As X11 has it.
#include <lbstream/agent_context.hpp>
#include <lbstream/agent_event.hpp>
#include <lbstream/acp_agent.hpp>
#include <lbstream/chat_agent.hpp>
#include <lbstream/decoder.hpp>
#include <lbstream/encoder.hpp>
#include <lbstream/fields.hpp>
#include <lbstream/provider.hpp>
#include <lbstream/visit.hpp>
#include <lbstream/history.hpp>
#include <lbstream/json_lookup.hpp>
#include <lbstream/transcript.hpp>
#include <lbstream/types.hpp>
#include <lbstream_sdk_names.h>

static_assert(std::is_aggregate_v<longbridge::agent::ConversationStreamEvent>);
static_assert(std::is_aggregate_v<longbridge::agent::AgentEvent>);
static_assert(static_cast<int>(longbridge::agent::ConversationStreamEventKind::Message) == Message);
static_assert(std::is_same_v<lbstream::Decoder, longbridge::agent::Decoder>);
static_assert(std::is_same_v<lbstream::Config, longbridge::Config>);

std::string text_of(const longbridge::agent::MessagePayload &message) { return message.text; }
