// One source file holds the official SDK's names and lbstream's, through the target lbstream::namespaced.
#include <types.hpp>

#include <lbstream/agent_context.hpp>
#include <lbstream/decoder.hpp>
#include <lbstream/transcript.hpp>
#include <lbstream/types.hpp>

#if __has_include(<decoder.hpp>) || __has_include(<lbstream.h>)
#error "lbstream::namespaced must add only lbstream/... to the include path"
#endif

using namespace longbridge;
using namespace longbridge::agent;

// Each of these would be ambiguous if lbstream's showed in `longbridge`.
static_assert(std::is_empty_v<Config> && std::is_empty_v<Status> && std::is_empty_v<AgentContext>);
static_assert(std::is_empty_v<longbridge::agent::ConversationStreamEvent>);
static_assert(!std::is_same_v<Language, lbstream::Language>);
static_assert(!std::is_empty_v<lbstream::Config> && !std::is_empty_v<lbstream::AgentContext>);
static_assert(std::is_same_v<lbstream::Question, lbstream::agent::Question>);

// every_header.cpp defines this with the SDK's spelling of the type.
std::string text_of(const lbstream::MessagePayload &message);

int main() {
    const quote::SecurityQuote quote{"700.HK"};
    const std::string frame = R"({"event":"message","data":{"text":")" + quote.symbol + "\"}}";
    const auto item = lbstream::Item<lbstream::ConversationStreamEvent>::from_json(frame);
    return item->message && text_of(*item->message) == "700.HK" ? 0 : 1;
}
