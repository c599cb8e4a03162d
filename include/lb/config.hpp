// Credentials, sign-in, and the settings of a client.
#ifndef LB_STREAM_CONFIG_HPP
#define LB_STREAM_CONFIG_HPP

#include "call.hpp"
#include "generated/client.hpp"

LB_STREAM_BEGIN_NAMESPACE

namespace agent::detail {

using SignOutCallbacks = Callbacks<NoContext, NoValue, nullptr>;

}

/// A sign-in. Copies share its token, which is refreshed as needed.
class OAuth {
public:
    /// Takes a share of a C sign-in.
    static OAuth from_c(const lb_client_oauth_t &c) {
        OAuth oauth;
        oauth.handle_.reset(lb_client_oauth_clone(&c), lb_client_oauth_free);
        return oauth;
    }

    /// Removes the token file and revokes the token. Calls of every client that shares this sign-in then
    /// fail. If revoking fails, `done` says so, and the file is gone all the same.
    Call sign_out(AsyncCallback<NoContext, NoValue> done) const {
        return agent::detail::SignOutCallbacks{{}, std::move(done)}.start(lb_client_oauth_sign_out, get());
    }

    /// The C sign-in, which this object keeps.
    const lb_client_oauth_t *get() const noexcept { return handle_.get(); }

private:
    std::shared_ptr<lb_client_oauth_t> handle_;
};

/// The settings of a sign-in.
class OAuthBuilder {
    using SignIn = agent::detail::Callbacks<NoContext, OAuth, &lb_reply_t::oauth>;

public:
    /// `port` is that of the registered redirect, `http://localhost:PORT/callback`; 0 means 60355.
    explicit OAuthBuilder(const std::string &client_id, std::uint16_t port = 0)
        : handle_(lb_client_oauth_builder_new(client_id.c_str(), port)) {}

    /// Sets the service's base URL.
    OAuthBuilder &set_http_url(const std::string &url) {
        return checked(lb_client_oauth_builder_set_http_url(handle_.get(), url.c_str()));
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    OAuthBuilder &set_ca_file(const std::string &path) {
        return checked(lb_client_oauth_builder_set_ca_file(handle_.get(), path.c_str()));
    }

    /// Sets a proxy, as `Config::set_proxy` does.
    OAuthBuilder &set_proxy(const std::string &url) {
        return checked(lb_client_oauth_builder_set_proxy(handle_.get(), url.c_str()));
    }

    /// Sets where the token file is kept. The default is `~/.longbridge/openapi/tokens`.
    OAuthBuilder &set_token_folder(const std::string &path) {
        return checked(lb_client_oauth_builder_set_token_folder(handle_.get(), path.c_str()));
    }

    /// Sets how long the user has in the browser (5 min), and a request for a token may take (30 s).
    OAuthBuilder &set_timeouts(std::chrono::milliseconds browser, std::chrono::milliseconds request) {
        using agent::detail::to_milliseconds;
        return checked(
            lb_client_oauth_builder_set_timeouts(handle_.get(), to_milliseconds(browser), to_milliseconds(request)));
    }

    /// Signs in. `open_url` runs only if no stored token can be used or refreshed.
    Call build(std::function<void(const std::string &)> open_url, AsyncCallback<NoContext, OAuth> done) const {
        return SignIn{{}, std::move(done), {}, std::move(open_url)}.start(lb_client_oauth_builder_build, handle_.get(),
                                                                          &SignIn::on_open_url);
    }

    /// As `build`, for a machine without a browser: `show_code` gets a page and a code, which the user
    /// enters on any other machine.
    Call build_with_device_code(std::function<void(const agent::DeviceCode &)> show_code,
                                AsyncCallback<NoContext, OAuth> done) const {
        return SignIn{{}, std::move(done), {}, {}, std::move(show_code)}.start(
            lb_client_oauth_builder_build_with_device_code, handle_.get(), &SignIn::on_device_code);
    }

    /// Registers a new OAuth client that redirects to this builder's port. The builder's own client id is
    /// not used, and may be "".
    Call register_client(const std::string &client_name,
                         AsyncCallback<NoContext, agent::ClientRegistration> done) const {
        using Callbacks = agent::detail::Callbacks<NoContext, agent::ClientRegistration, &lb_reply_t::registration>;
        return Callbacks{{}, std::move(done)}.start(lb_client_oauth_builder_register, handle_.get(),
                                                    agent::detail::without_nul(client_name).c_str());
    }

    /// As `OAuth::sign_out`, for the stored token. With none, it succeeds.
    Call sign_out(AsyncCallback<NoContext, NoValue> done) const {
        return agent::detail::SignOutCallbacks{{}, std::move(done)}.start(lb_client_oauth_builder_sign_out,
                                                                          handle_.get());
    }

private:
    /// A refused setting must not leave the default in force, so it fails the sign-in.
    OAuthBuilder &checked(lb_stream_status_t status) {
        if (status != LB_STREAM_OK) handle_.reset();
        return *this;
    }

    agent::detail::Owner<lb_client_oauth_builder_t, lb_client_oauth_builder_free> handle_;
};

/// The settings of a client; move-only. If a setting is refused, as text that is not UTF-8 is,
/// every call of the client fails.
///
/// All constructors read `LONGBRIDGE_HTTP_URL`, `LONGBRIDGE_REGION` and `LONGBRIDGE_LANGUAGE`, from the
/// environment or else from a `.env` file.
class Config {
public:
    Config() = default;

    /// Signs each request with an API key. A token that starts with "Bearer " is sent unsigned instead.
    static Config from_apikey(const std::string &app_key, const std::string &app_secret,
                              const std::string &access_token) {
        return Config(lb_client_config_from_apikey(app_key.c_str(), app_secret.c_str(), access_token.c_str()));
    }

    /// The same from `LONGBRIDGE_APP_KEY`, `LONGBRIDGE_APP_SECRET` and `LONGBRIDGE_ACCESS_TOKEN`.
    static Config from_apikey_env(Status &status) {
        lb_client_config_t *handle = nullptr;
        lb_stream_error_t *error = nullptr;
        lb_client_config_from_apikey_env(&handle, &error);
        status = handle ? Status() : Status(agent::detail::take_error(error));
        return Config(handle);
    }

    /// Uses an OAuth token that the program gets by itself, and renews with `AgentContext::set_bearer_token`.
    static Config from_bearer_token(const std::string &client_id, const std::string &token) {
        return Config(lb_client_config_from_bearer_token(client_id.c_str(), token.c_str()));
    }

    /// Uses a sign-in. Its URL, CA file and proxy carry over.
    static Config from_oauth(const OAuth &oauth) { return Config(lb_client_config_from_oauth(oauth.get())); }

    /// Sets the service's base URL.
    Config &set_http_url(const std::string &url) { return checked(lb_client_config_set_http_url(get(), url.c_str())); }

    /// Sets the language. The default is English.
    Config &set_language(Language language) {
        return checked(lb_client_config_set_language(get(), static_cast<std::uint32_t>(language)));
    }

    /// Trusts the certificates in a PEM file, beside the system's.
    Config &set_ca_file(const std::string &path) { return checked(lb_client_config_set_ca_file(get(), path.c_str())); }

    /// Sends every request through an HTTP or SOCKS proxy, in place of those that the environment names; ""
    /// means none.
    Config &set_proxy(const std::string &url) { return checked(lb_client_config_set_proxy(get(), url.c_str())); }

    /// Sets one of the times that the client keeps to.
    Config &set_timeout(Timeout which, std::chrono::milliseconds time) {
        return checked(lb_client_config_set_timeout(get(), static_cast<std::uint32_t>(which),
                                                    agent::detail::to_milliseconds(time)));
    }

    /// Sets how often a request is repeated after a rate limit. The default is 5.
    Config &set_retries(std::uint32_t retries) { return checked(lb_client_config_set_retries(get(), retries)); }

    /// Switches the recovery of broken streams, which is on by default.
    Config &set_recovery(bool on) { return checked(lb_client_config_set_recovery(get(), on)); }

    /// Sets how many bytes a reply, or one frame of a stream, may have. The default is 16 MiB.
    Config &set_reply_limit(std::size_t bytes) { return checked(lb_client_config_set_reply_limit(get(), bytes)); }

    /// Appends every request and reply to a file, which `lbstream-replay --recording` plays back.
    Config &set_recording(const std::string &path) {
        return checked(lb_client_config_set_recording(get(), path.c_str()));
    }

    /// The C settings, which this object keeps.
    lb_client_config_t *get() const noexcept { return handle_.get(); }

private:
    explicit Config(lb_client_config_t *handle) : handle_(handle) {}

    Config &checked(lb_stream_status_t status) {
        if (status != LB_STREAM_OK) handle_.reset();
        return *this;
    }

    agent::detail::Owner<lb_client_config_t, lb_client_config_free> handle_;
};

LB_STREAM_END_NAMESPACE

#endif
