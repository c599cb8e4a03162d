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

static void answers_follow_the_librarys_rule() {
    const auto paused = Item<ConversationStreamEvent>::from_json(R"({"event":"human_interaction_required","data":{
        "interactions":[{"tool_call_id":"a","questions":[{"question":"\"é\\\n?","options":[{"description":"Soon"}]}]},
        {"tool_call_id":"b","type":"authorization","tool_display_name":"Sell","tool_args":{"n":1}},
        {"tool_call_id":"c","type":"trade_password"}]}})");
    const std::vector<OpenQuestion> open = Answers(*paused->human_interaction_required->interrupt).questions();
    CHECK(open.size() == 3 && open[0].question == "\"é\\\n?" && open[2].kind == OpenQuestionKind::OfficialApp);
    CHECK(open[0].options[0].label == "Soon" && open[1].tool_name == "Sell");
    CHECK(open[1].tool_args_json == R"({"n":1})");
}

static void comes_back_to_the_paused_run() {
    const AgentContext context = AgentContext::create(settings().set_proxy(""));
    CHECK(context.set_bearer_token("another"));
    ChatsResponse page;
    context.chats({1, 1}, [&](auto result) { page = *result; }).wait();
    CHECK(page.chats.size() == 1 && page.has_more);
    Chat chat;
    context.chat(page.chats[0].uid, [&](auto result) { chat = *result; }).wait();
    const ChatMessage &run = chat.messages.at(1);
    CHECK(run.status == TranscriptStatus::Interrupted && Answers(run.open_questions).authorize(1, true));

    Transcript pushed, pulled;
    context
        .attach_streamed(
            run.agent_uid, chat.uid, run.id, [&](auto event) { pushed.push(event.item()); }, nullptr)
        .wait();
    EventStream stream = context.attach_events(run.agent_uid, chat.uid, run.id);
    CHECK(stream.fd() >= 0);
    while (stream.state() == StreamState::NeedInput) {
        for (const auto &item : stream.poll(1s)) pulled.push(item);
    }
    CHECK(pushed.answer() == run.text && pulled.to_json() == pushed.to_json());
}

static void tells_of_a_reconnect() {
    std::vector<CallActivity> told;
    const Call call = AgentContext::create(settings().set_timeout(Timeout::Silence, 2s))
                          .conversation_streamed("a", "q", {}, {}, nullptr, nullptr);
    CHECK(call.on_activity([&](CallProgress now) { told.push_back(now.activity); }) && !call.on_activity([](auto) {}));
    CHECK(call.wait() && call.activity().activity == CallActivity::Normal);
    CHECK(told == std::vector({CallActivity::Reconnecting, CallActivity::Normal}));
}

static void registers_signs_in_and_signs_out(const std::filesystem::path &folder) {
    std::string client_id, user_code;
    OAuthBuilder("")
        .set_http_url(getenv("LONGBRIDGE_HTTP_URL"))
        .register_client("Test", [&](auto result) { client_id = result->client_id; })
        .wait();
    std::filesystem::remove(folder / client_id);
    OAuthBuilder builder(client_id);
    builder.set_http_url(getenv("LONGBRIDGE_HTTP_URL")).set_token_folder(folder.string()).set_proxy("");
    OAuth oauth;
    builder
        .build_with_device_code([&](const DeviceCode &code) { user_code = code.user_code; },
                                [&](auto result) { oauth = *result; })
        .wait();
    CHECK(user_code == "REPL-AY00" && std::filesystem::exists(folder / client_id));
    int signed_out = 0;
    oauth.sign_out([&](auto result) { signed_out += result.is_ok(); }).wait();
    builder.sign_out([&](auto result) { signed_out += result.is_ok(); }).wait();
    CHECK(signed_out == 2 && !std::filesystem::exists(folder / client_id));
}

static void logs_a_run_of_agent_events() {
    std::string log;
    const Logger logger(LogLevel::Warning, [&](LogLevel, std::string_view line) { log += line; });
    Config config = Config::from_bearer_token("client", "token");
    config.set_http_url(getenv("LONGBRIDGE_HTTP_URL")).set_proxy("").set_timeout(Timeout::Silence, 1s);
    AgentEventStream stream = AgentContext::create(config).conversation_events("a", "q").agent_events();
    int questions = 0;
    while (stream.state() == StreamState::NeedInput) {
        for (const auto &item : stream.poll(60s)) questions += item->input_required.has_value();
    }
    CHECK(stream.state() == StreamState::End && questions == 2 && log.find("reconnecting") != std::string::npos);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && getenv("LONGBRIDGE_HTTP_URL"));
    cancels_and_exceptions_end_the_call();
    errors_have_the_services_details();
    a_woken_loop_pulls_a_recovered_run();
    answers_follow_the_librarys_rule();
    comes_back_to_the_paused_run();
    tells_of_a_reconnect();
    logs_a_run_of_agent_events();
    signs_in_with_a_stored_token(argv[1]);
    registers_signs_in_and_signs_out(argv[1]);
    CHECK(AgentContext::shutdown(60s));
}
