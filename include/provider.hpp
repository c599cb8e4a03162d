// The services that run models. The settings of the library's own HTTP, and `models`, need a build with the client.
#ifndef LB_STREAM_PROVIDER_HPP
#define LB_STREAM_PROVIDER_HPP

#include "lb/model_reply.hpp"
#include "lb/run_settings.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// A service with its URL and key. Copies share its connections.
class Provider : public detail::Configured<Provider, lb_provider_t, lb_provider_free> {
public:
    /// The provider of this name, such as "anthropic" or "ollama", with the URL and key of its environment variables.
    explicit Provider(std::string_view name) { make(lb_provider_new, CText(name)); }

    /// Any other service that speaks one of the six model formats. A history knows its turns by `name`.
    Provider(std::string_view name, Dialect format, std::string_view base_url) {
        make(lb_provider_custom, CText(name), static_cast<std::uint32_t>(format), CText(base_url));
    }

    /// A provider whose model is your own. `answer` runs on the thread that pulls, and must not block.
    Provider(std::string_view name, std::function<void(ModelReply)> answer) {
        handle_.reset(lb_provider_from_callback(CText(name), answer ? call : nullptr, new Answer(answer),
                                                detail::release<Answer>));
        checked(handle_ ? LB_STREAM_OK : LB_STREAM_INVALID_ARGUMENT, "the model's callback");
    }

    Provider(const Provider &other) : Configured() {
        handle_.reset(lb_provider_clone(other.get()));
        error_ = other.error_;
    }
    Provider(Provider &&) = default;
    Provider &operator=(const Provider &other) { return *this = Provider(other); }
    Provider &operator=(Provider &&) = default;

    /// The names that the constructor knows.
    static std::vector<std::string> names() {
        std::vector<std::string> all;
        while (const char *name = lb_provider_name_at(all.size())) all.push_back(name);
        return all;
    }

    /// The dialect of its requests and replies.
    Dialect dialect() const noexcept { return static_cast<Dialect>(lb_provider_dialect(get())); }

    /// Sets the base URL: for OpenAI and its imitators what precedes `/chat/completions`, and else the bare host.
    Provider &set_url(std::string_view url) { return checked(lb_provider_set_url(get(), CText(url)), "the URL"); }

    /// Sets the API key, or Vertex's token; "" for none.
    Provider &set_key(std::string_view key) { return checked(lb_provider_set_key(get(), CText(key)), "the key"); }

    /// As `set_key`, for a token that goes as a bearer's, such as one of Microsoft Entra.
    Provider &set_bearer_token(std::string_view token) {
        return checked(lb_provider_set_bearer_token(get(), CText(token)), "the token");
    }

    /// Has Bedrock's requests signed, in place of a key.
    Provider &set_aws_credentials(std::string_view key_id, std::string_view secret,
                                  std::string_view session_token = "") {
        return checked(lb_provider_set_aws_credentials(get(), CText(key_id), CText(secret), CText(session_token)),
                       "the credentials");
    }

    /// Sends this header with each request, in place of any of that name. With an empty value it is not sent.
    Provider &set_header(std::string_view name, std::string_view value) {
        return checked(lb_provider_set_header(get(), CText(name), CText(value)), "a header");
    }

    /// Sets the version of the API, for Azure, Anthropic, Gemini or Vertex.
    Provider &set_api_version(std::string_view version) {
        return checked(lb_provider_set_api_version(get(), CText(version)), "the version");
    }

    /// Sets Azure's deployment, which is otherwise named like the model.
    Provider &set_deployment(std::string_view deployment) {
        return checked(lb_provider_set_deployment(get(), CText(deployment)), "the deployment");
    }

    /// Sets Vertex's project.
    Provider &set_project(std::string_view project) {
        return checked(lb_provider_set_project(get(), CText(project)), "the project");
    }

    /// Sets Bedrock's region, or Vertex's location.
    Provider &set_region(std::string_view region) {
        return checked(lb_provider_set_region(get(), CText(region)), "the region");
    }

    /// What to post for the history's next turn, in a program that has its own HTTP. The history notes that the
    /// reply will be this provider's. On failure there is no value, and `*error` says why.
    LB_STREAM_MUST_USE std::optional<ProviderRequest> request(History &history, std::string_view settings_json = "",
                                                              StreamError *error = nullptr) const {
        if (error_) {
            if (error) *error = *error_;
            return std::nullopt;
        }
        lb_provider_request_t *made = nullptr;
        lb_stream_error_t *cause = nullptr;
        if (!detail::ok(lb_provider_request(get(), history.get(), CText(settings_json), &made, &cause)))
            detail::report(cause, error);
        const detail::Owner<lb_provider_request_t, lb_provider_request_free> owned(made);
        return detail::optional<ProviderRequest>(made);
    }

    /// Has your own HTTP post each request. `send` is called as a model's callback is.
    Provider &set_transport(std::function<void(ModelReply)> send) {
        return checked(
            lb_provider_set_transport(get(), send ? call : nullptr, new Answer(send), detail::release<Answer>),
            "the transport");
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    Provider &set_ca_file(std::string_view path) {
        return checked(lb_provider_set_ca_file(get(), CText(path)), "the path of the CA file");
    }

    /// Sends every request through a proxy, in place of those that the environment names; "" means none.
    Provider &set_proxy(std::string_view url) { return checked(lb_provider_set_proxy(get(), CText(url)), "the proxy"); }

    /// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
    Provider &set_recording(std::string_view path) {
        return checked(lb_provider_set_recording(get(), CText(path)), "the path of the recording");
    }

    /// Sets the time to connect, that of silence, a delay of a retry, or the time for a list of models.
    Provider &set_timeout(Timeout which, std::chrono::milliseconds time) {
        return checked(lb_provider_set_timeout(get(), static_cast<std::uint32_t>(which), detail::to_milliseconds(time)),
                       "the timeout");
    }

    /// Has `get_key` give the key before each request, on a library thread. It is told whether the service has
    /// just refused the last key. No key, or an exception, fails the run with the cause `Auth`. One that is running
    /// outlives its stream, so it should own what it uses.
    Provider &set_key_callback(std::function<std::optional<std::string>(bool was_refused)> get_key) {
        struct KeySource {
            decltype(get_key) get;
            std::optional<std::string> key;
        };
        const auto ask = [](bool was_refused, void *user_data) -> const char * {
            auto &source = *static_cast<KeySource *>(user_data);
            source.key.reset();
            detail::catching([&] { source.key = source.get(was_refused); });
            return source.key ? source.key->c_str() : nullptr;
        };
        return checked(
            lb_provider_set_key_callback(get(), ask, new KeySource{std::move(get_key), {}}, detail::release<KeySource>),
            "the key's callback");
    }

    /// Goes on with a copy of the history until the model has answered. The stream's `history` then has the result.
    [[nodiscard]] AgentEventStream run(const History &history, const RunSettings &settings = {}) const {
        return start(lb_provider_run, history, settings);
    }

    /// Asks once, with retries, as a gateway does. It offers every whole call, and checks and runs none.
    [[nodiscard]] AgentEventStream turn(const History &history, const RunSettings &settings = {}) const {
        return start(lb_provider_turn, history, settings);
    }

    /// Summarises all but the newest question and turn, in a copy of the history.
    [[nodiscard]] AgentEventStream summarise(const History &history, const RunSettings &settings = {}) const {
        return start(lb_provider_summarise, history, settings);
    }

    /// Lists the provider's models, through all the pages.
    Call models(AsyncCallback<NoContext, ModelsResponse> done) const {
        detail::Callbacks<NoContext, ModelsResponse, &lb_reply_t::models> callbacks{{}, std::move(done)};
        callbacks.thrown = error_;
        return std::move(callbacks).start(lb_provider_models, error_ ? nullptr : get());
    }

private:
    using CText = detail::CText;
    using Answer = std::function<void(ModelReply)>;

    static void call(lb_model_reply_t *reply, void *answer) noexcept {
        detail::catching([&] { (*static_cast<Answer *>(answer))(ModelReply(reply)); });
    }

    template <class Start>
    AgentEventStream start(Start function, const History &history, const RunSettings &settings) const {
        if (const auto &refusal = error_ ? error_ : settings.error()) return detail::refused(*refusal, history);
        return AgentEventStream(function(get(), history.get(), settings.get()));
    }
};

inline RunSettings &RunSettings::set_summary_provider(const Provider &provider) {
    if (!error_) error_ = provider.error();
    return checked(lb_run_settings_set_summary_provider(get(), provider.get()), "the summary's provider");
}

LB_STREAM_END_AGENT_NAMESPACE

#endif
