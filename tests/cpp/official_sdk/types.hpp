// A synthetic stand-in for the official SDK's header of this name. It takes the names that lbstream has too.
#pragma once

#include <string>

// The SDK's C++ headers declare its C handles in this way.
typedef struct lb_agent_context_t lb_agent_context_t;
typedef struct lb_config_t lb_config_t;
typedef struct lb_error_t lb_error_t;
typedef struct lb_oauth_t lb_oauth_t;

namespace longbridge {

enum class Language { ZH_CN, ZH_HK, EN };
enum class ErrorKind { Http, OpenApi, Other, OAuth };
class Status {};
class OAuth {};
class OAuthBuilder {};
class Config {};
struct NoContext {};
template <class Ctx, class T>
struct AsyncResult {};
template <class Ctx, class T>
struct PushEvent {};

namespace quote {
struct SecurityQuote {
    std::string symbol;
};
}

namespace agent {
class AgentContext {};
enum class ConversationStatus { Succeeded };
struct Question {};
struct MessagePayload {};
struct ConversationStreamEvent {};
}

}
