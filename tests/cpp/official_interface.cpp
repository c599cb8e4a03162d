// Uses only what the official C++ binding has, in the way that its programs do: each callback starts
// the next call. It runs under lbstream-replay, which plays the interrupt and its continuation.
#include <agent_context.hpp>

#include <future>

#include "../c/check.h"

using namespace longbridge;
using namespace longbridge::agent;

static std::promise<void> finished;
static std::string streamed;
static const AnswersByToolCall answers = {{"ask-1", {{"How should I tell you?", "Email"}}}};

static void on_event(PushEvent<AgentContext, ConversationStreamEvent> event) {
    if (event->kind == ConversationStreamEventKind::Message) streamed += event->message->text;
}

static void stream(const AgentContext &context) {
    context.conversation_streamed("replay", "q", std::nullopt, std::nullopt, on_event, [](auto paused) {
        CHECK(paused && paused->status == ConversationStatus::Interrupted &&
              paused->interrupt->interactions.size() == 2);
        paused.context().continue_conversation_streamed(
            "replay", paused->chat_uid, paused->message_id, answers, on_event, [](auto done) {
                CHECK(done.is_ok() && (*done).answer == streamed && !done.status().message());
                finished.set_value();
            });
    });
}

static void converse(const AgentContext &context) {
    context.conversation("replay", "q", std::string("chat"), std::nullopt,
                         [context](AsyncResult<AgentContext, ConversationResponse> paused) {
                             context.continue_conversation("replay", paused->chat_uid, paused->message_id, answers,
                                                           [](auto done) {
                                                               CHECK(done->status == ConversationStatus::Succeeded);
                                                               stream(done.context());
                                                           });
                         });
}

static void list_agents(const AgentContext &context, const Workspace &workspace) {
    GetAgentsOptions options;
    options.limit = 5;
    context.agents(workspace.id, options, [](auto own) {
        CHECK(own->total == 1 && own->agents.at(0).uid == "replay");
        own.context().public_agents(std::nullopt, [](auto all) { converse(all.context()); });
    });
}

int main() {
    Status status;
    Config config = Config::from_apikey_env(status);
    CHECK(status && !status.is_err() && !status.kind() && getenv("LONGBRIDGE_HTTP_URL"));
    config.set_http_url(getenv("LONGBRIDGE_HTTP_URL")).set_language(Language::ZH_CN);
    AgentContext::create(config).workspaces(
        [](auto result) { list_agents(result.context(), result->workspaces.at(0)); });
    finished.get_future().wait();
}
