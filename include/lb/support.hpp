// What all the C++ headers build on. Nothing in `detail` is part of the API.
#ifndef LB_STREAM_SUPPORT_HPP
#define LB_STREAM_SUPPORT_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "../lbstream.h"

// Every name is defined in a namespace of this version's own, so no symbol is the official SDK's or another
// version's. That namespace is inline, which gives the SDK's spellings, such as `longbridge::agent::Question`.
// LB_STREAM_NAMESPACED leaves those to the SDK. The types stay the same, so source files may differ in it.
// clang-format off
#ifdef LB_STREAM_NAMESPACED
#define LB_STREAM_BEGIN_NAMESPACE namespace longbridge { namespace LB_STREAM_VERSION_NAMESPACE {
#else
#define LB_STREAM_BEGIN_NAMESPACE namespace longbridge { inline namespace LB_STREAM_VERSION_NAMESPACE {
#endif
#define LB_STREAM_END_NAMESPACE } }
#define LB_STREAM_BEGIN_AGENT_NAMESPACE LB_STREAM_BEGIN_NAMESPACE namespace agent {
#define LB_STREAM_END_AGENT_NAMESPACE LB_STREAM_END_NAMESPACE }
// clang-format on

// With LB_STREAM_WARN_UNUSED, the compiler warns where a result that may say "refused" is dropped.
#ifdef LB_STREAM_WARN_UNUSED
#define LB_STREAM_MUST_USE [[nodiscard]]
#else
#define LB_STREAM_MUST_USE
#endif

LB_STREAM_BEGIN_AGENT_NAMESPACE
namespace detail {

template <class C, void (*Free)(C *)>
struct Deleter {
    void operator()(C *handle) const noexcept { Free(handle); }
};

template <class C, void (*Free)(C *)>
using Owner = std::unique_ptr<C, Deleter<C, Free>>;

/// Copies a string that a C function handed over, and frees it.
inline std::string take_string(char *text) {
    const Owner<char, lb_string_free> owned(text);
    return text ? text : "";
}

/// C would stop at a NUL, so it becomes U+FFFD, as in all of the library's text.
inline std::string without_nul(std::string_view text) {
    if (text.find('\0') == text.npos) return std::string(text);
    std::string safe;
    for (char c : text) {
        if (c == '\0') {
            safe += "\xEF\xBF\xBD";
        } else {
            safe += c;
        }
    }
    return safe;
}

/// A C string that lives until the end of the call that it is passed to.
struct CText {
    explicit CText(std::string_view view) : text(without_nul(view)) {}
    operator const char *() const noexcept { return text.c_str(); }
    std::string text;
};

inline bool ok(lb_stream_status_t status) noexcept { return status == LB_STREAM_OK; }

inline std::optional<std::string> optional_text(const char *text) {
    return text ? std::optional<std::string>(text) : std::nullopt;
}

inline std::vector<std::string> texts(const char *const *items, std::size_t count) {
    return std::vector<std::string>(items, items + count);
}

template <class T, class C>
std::optional<T> optional(const C *item) {
    return item ? std::optional<T>(T::from_c(*item)) : std::nullopt;
}

template <class T, class C>
std::shared_ptr<const T> shared(const C *item) {
    return std::make_shared<const T>(T::from_c(*item));
}

template <class T, class C>
std::vector<T> list(const C *items, std::size_t count) {
    std::vector<T> copies;
    copies.reserve(count);
    for (std::size_t i = 0; i < count; i++) {
        if constexpr (std::is_pointer_v<C>) {
            copies.push_back(T::from_c(*items[i]));
        } else {
            copies.push_back(T::from_c(items[i]));
        }
    }
    return copies;
}

}
LB_STREAM_END_AGENT_NAMESPACE

/// Has every name of the C++ API.
namespace lbstream {
using namespace longbridge::LB_STREAM_VERSION_NAMESPACE;
using namespace longbridge::LB_STREAM_VERSION_NAMESPACE::agent;
}

#endif
