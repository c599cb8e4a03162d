// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_PROVIDER_HPP
#define LB_STREAM_GENERATED_PROVIDER_HPP

#include "../support.hpp"
#include "dialect.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// One model that a provider has.
struct ListedModel {
    /// What to give a history as its model.
    std::string id{};
    /// What to show. It is the id where the provider has no other name.
    std::string name{};
    /// All that the provider says of it, as JSON.
    std::string data_json{};

    /// Copies the C struct.
    static ListedModel from_c(const lb_listed_model_t &c) {
        return {
            c.id,
            c.name,
            c.data_json,
        };
    }
};

/// The models that a provider has.
struct ModelsResponse {
    /// In the provider's order.
    std::vector<ListedModel> models{};

    /// Copies the C struct.
    static ModelsResponse from_c(const lb_models_response_t &c) {
        return {
            detail::list<ListedModel>(c.models, c.num_models),
        };
    }
};

/// One header of a request.
struct RequestHeader {
    /// Its name, in lower case.
    std::string name{};
    /// Its value, which may be the key.
    std::string value{};

    /// Copies the C struct.
    static RequestHeader from_c(const lb_request_header_t &c) {
        return {
            c.name,
            c.value,
        };
    }
};

/// What to post, for a program that has its own HTTP. Follow no redirect, since that would carry the key elsewhere.
struct ProviderRequest {
    /// Where to.
    std::string url{};
    /// The headers.
    std::vector<RequestHeader> headers{};
    /// The body.
    std::string body{};
    /// The dialect of the reply.
    Dialect dialect{};

    /// Copies the C struct.
    static ProviderRequest from_c(const lb_provider_request_t &c) {
        return {
            c.url,
            detail::list<RequestHeader>(c.headers, c.num_headers),
            c.body,
            static_cast<Dialect>(c.dialect),
        };
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
