// What the C++ client has beyond the official one. It runs under lbstream-replay, which plays the
// interrupt and stalls in the middle of it.
#include "check.hpp"

#include <agent_context.hpp>
#include <transcript.hpp>

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <stdexcept>

using namespace longbridge;
using namespace std::chrono_literals;

static Config settings() {
    return std::move(Config::from_bearer_token("client", "token").set_http_url(getenv("LONGBRIDGE_HTTP_URL")));
}

static Status status_after(const AgentContext &context, PushCallback<AgentContext, ConversationStreamEvent> on_event,
                           bool cancels) {
    Status status;
    const Call call = context.conversation_streamed("a", "q", {}, {}, std::move(on_event), [&](auto result) {
        status = result.status();
        throw std::runtime_error("from done");
    });
    if (cancels) {
        CHECK(!call.wait_timeout(100ms));
        call.cancel();
    }
    CHECK(call.wait());
    return status;
}

static void cancels_and_exceptions_end_the_call() {
    const AgentContext context = AgentContext::create(settings());
    CHECK(context.status().is_ok());
    CHECK(status_after(context, nullptr, true).error()->kind == StreamErrorKind::Cancelled);
    CHECK(status_after(
              context, [](auto event) { event.cancel(); }, false)
              .kind() == ErrorKind::Other);
    CHECK(status_after(
              context, [](auto) { throw std::runtime_error("oops"); }, false)
              .error()
              ->message == "a callback threw: oops");
    CHECK(status_after(
              context, [](auto) { throw 1; }, false)
              .is_err());
    CHECK(status_after(AgentContext(), nullptr, false).error()->kind == StreamErrorKind::InvalidArgument);
    CHECK(AgentContext::create(settings().set_http_url("\xFF")).status().is_err());
}

static void errors_have_the_services_details() {
    const AgentContext lost =
        AgentContext::create(settings().set_http_url(getenv("LONGBRIDGE_HTTP_URL") + std::string("/wrong")));
    const Status status = status_after(lost, nullptr, false);
    CHECK(status.kind() == ErrorKind::OpenApi && status.code() == 404000);
    CHECK(status.error()->http_status == 404 && status.error()->trace_id == "replay");
}

static void a_woken_loop_pulls_a_recovered_run() {
    std::mutex mutex;
    std::condition_variable woken;
    bool has_news = false;
    Transcript transcript;
    Interrupt interrupt;
    EventStream stream =
        AgentContext::create(settings().set_timeout(Timeout::Silence, 2s)).conversation_events("a", "q");
    stream.set_waker([&] {
        const std::lock_guard lock(mutex);
        has_news = true;
        woken.notify_one();
    });
    while (stream.state() == StreamState::NeedInput) {
        std::unique_lock lock(mutex);
        woken.wait(lock, [&] { return std::exchange(has_news, false); });
        lock.unlock();
        for (const auto &item : stream.poll()) {
            transcript.push(item);
            if (item->human_interaction_required) interrupt = item->human_interaction_required->interrupt.value();
        }
    }
    CHECK(stream.state() == StreamState::End && transcript.answer() == "I can set that up once you confirm.\n\n");

    // The header's reading of an interrupt agrees with the library's.
    for (Answers answers : {Answers(interrupt), Answers(transcript.view().open_questions)}) {
        CHECK(answers.choose(0, {"Email", "Push"}) && answers.authorize(1, false) && !answers.choose(1, {"x"}) &&
              !answers.authorize(2, true));
        const AnswersByToolCall expected = {{"ask-1", {{"How should I tell you?", "Email, Push"}}},
                                            {"call-6", {{"authorized", "false"}}}};
        CHECK(static_cast<const AnswersByToolCall &>(answers) == expected);
    }
}

static void signs_in_with_a_stored_token(const std::filesystem::path &folder) {
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "client") << R"({"client_id":"client","access_token":"t","expires_at":99999999999})";
    OAuth oauth;
    OAuthBuilder builder("client");
    builder.set_http_url(getenv("LONGBRIDGE_HTTP_URL")).set_token_folder(folder.string()).set_timeouts(1s, 1s);
    builder
        .build([](const std::string &) { CHECK(false); },
               [&](AsyncResult<NoContext, OAuth> result) { oauth = *result; })
        .wait();
    bool listed = false;
    AgentContext::create(Config::from_oauth(oauth)).workspaces([&](auto result) { listed = result.is_ok(); }).wait();
    CHECK(listed);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && getenv("LONGBRIDGE_HTTP_URL"));
    cancels_and_exceptions_end_the_call();
    errors_have_the_services_details();
    a_woken_loop_pulls_a_recovered_run();
    signs_in_with_a_stored_token(argv[1]);
}
