// Gives a struct its JSON Schema, its parser and its writer, from one line beside it.
#ifndef LB_STREAM_FIELDS_HPP
#define LB_STREAM_FIELDS_HPP

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <tuple>

#include "json_builder.hpp"
#include "json_lookup.hpp"
#include "lb/for_each.hpp"
#include "lb/generated/agent.hpp"

/// Names up to 32 members of a struct, in the struct's own namespace. One in parentheses has a description.
///
///     LB_FIELDS(Order, (symbol, "The ticker"), quantity, limit);
///
/// A member is a string, a number, a `bool`, an `LB_ENUM`, such a struct, or an `optional` or a `vector` of these.
#define LB_FIELDS(Struct, ...)                                                                                         \
    [[maybe_unused]] inline auto lb_fields(const Struct *) {                                                           \
        using Self = Struct;                                                                                           \
        return std::make_tuple(LB_DETAIL_EACH(LB_DETAIL_FIELD, __VA_ARGS__));                                          \
    }                                                                                                                  \
    static_assert(std::is_default_constructible_v<Struct>, "a struct is read into one that is made without arguments")

/// Names up to 32 values of an enum. In JSON each is its name.
#define LB_ENUM(Enum, ...)                                                                                             \
    [[maybe_unused]] inline auto lb_values(const Enum *) {                                                             \
        using Self = Enum;                                                                                             \
        return std::array{LB_DETAIL_EACH(LB_DETAIL_VALUE, __VA_ARGS__)};                                               \
    }                                                                                                                  \
    static_assert(std::is_enum_v<Enum>, "LB_ENUM is for enums")

#define LB_DETAIL_FIELD(x) LB_DETAIL_FIELD_OF(LB_DETAIL_BARE(x), "", ~)
#define LB_DETAIL_FIELD_OF(...) LB_DETAIL_ID(LB_DETAIL_DESCRIBED(__VA_ARGS__))
#define LB_DETAIL_DESCRIBED(name, description, ...) ::lbstream::fields::field(#name, description, &Self::name)
#define LB_DETAIL_VALUE(name)                                                                                          \
    ::lbstream::fields::Value<Self> { #name, Self::name }

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// Nothing in here is part of the API.
namespace fields {

template <class Member>
struct Field {
    const char *name, *description;
    Member member;
};

template <class Member>
Field<Member> field(const char *name, const char *description, Member member) {
    return {name, description, member};
}

template <class Enum>
struct Value {
    const char *name;
    Enum value;
};

template <class T, template <class...> class Of>
constexpr bool is_a = false;
template <template <class...> class Of, class... Inner>
constexpr bool is_a<Of<Inner...>, Of> = true;

template <class T, class Each>
void each_field(Each each) {
    std::apply([&](const auto &...all) { (each(all), ...); }, lb_fields(static_cast<const T *>(nullptr)));
}

template <class Enum>
auto values_of() {
    return lb_values(static_cast<const Enum *>(nullptr));
}

inline std::string json_text(std::string_view text) {
    return JsonBuilder().set_text("", text).to_json().value_or("null");
}

inline void add_item(std::string &list, const std::string &item) { list += (list.empty() ? "" : ",") + item; }

/// A struct may hold a vector of itself.
constexpr int deepest_schema = 8, deepest_value = 64;

/// The schema's members, without its braces.
template <class T>
std::string schema(int depth, bool may_be_null = false) {
    const auto typed = [&](const std::string &name) {
        return "\"type\":" + (may_be_null ? "[\"" + name + "\",\"null\"]" : '"' + name + '"');
    };
    if constexpr (is_a<T, std::optional>) {
        return schema<typename T::value_type>(depth, true);
    } else if constexpr (is_a<T, std::vector>) {
        return typed("array") + ",\"items\":{" + schema<typename T::value_type>(depth) + "}";
    } else if constexpr (std::is_same_v<T, std::string>) {
        return typed("string");
    } else if constexpr (std::is_same_v<T, bool>) {
        return typed("boolean");
    } else if constexpr (std::is_integral_v<T>) {
        return typed("integer") + (std::is_unsigned_v<T> ? ",\"minimum\":0" : "");
    } else if constexpr (std::is_floating_point_v<T>) {
        return typed("number");
    } else if constexpr (std::is_enum_v<T>) {
        std::string names;
        for (const auto &each : values_of<T>()) add_item(names, json_text(each.name));
        return typed("string") + ",\"enum\":[" + names + (may_be_null ? ",null]" : "]");
    } else {
        if (depth >= deepest_schema) return typed("object");
        std::string members, required;
        each_field<T>([&](const auto &each) {
            using Member = std::decay_t<decltype(std::declval<T>().*each.member)>;
            const std::string about = *each.description ? ",\"description\":" + json_text(each.description) : "";
            add_item(members, json_text(each.name) + ":{" + schema<Member>(depth + 1) + about + "}");
            if (!is_a<Member, std::optional>) add_item(required, json_text(each.name));
        });
        // Or an optional member that the model has misspelt would be dropped in silence.
        return typed("object") + ",\"properties\":{" + members + "},\"required\":[" + required +
               "],\"additionalProperties\":false";
    }
}

template <class T>
bool read_integer(const JsonDocument &json, const std::string &at, T &value) {
    // The look-up also takes 3.0 and 3e2, but no number above the signed range.
    const auto exact = json.integer(at);
    const std::string digits = exact.found() ? std::to_string(exact.value) : json.digits(at).value;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return parsed.ec == std::errc() && parsed.ptr == digits.data() + digits.size();
}

/// A fraction becomes the nearest value, as in any program. A whole number must stay what it is.
template <class T>
bool read_real(const JsonDocument &json, const std::string &at, T &value) {
    const auto number = json.number(at);
    if (!number.found() || !(std::fabs(number.value) <= std::numeric_limits<T>::max())) return false;
    value = static_cast<T>(number.value);
    const std::string digits = json.digits(at).value;
    if (value == 0) return digits.find_first_of("123456789") >= digits.find_first_of("eE");
    if (digits.find_first_of(".eE") != digits.npos) return true;
    return std::fabs(value) < 9e18 && static_cast<std::int64_t>(value) == json.integer(at).value;
}

/// Gives what is wrong, or "".
template <class T>
std::string read(const JsonDocument &json, const std::string &at, T &value, int depth = 0) {
    const auto type = json.type(at);
    const auto is = [&](JsonType wanted) { return type.found() && type.value == wanted; };
    const auto unless = [&](bool fits, const std::string &wanted) {
        return fits ? std::string() : (at.empty() ? "the value" : "`" + at + "`") + " must be " + wanted;
    };
    std::string fault;
    if constexpr (is_a<T, std::optional>) {
        value.reset();
        if (type.found() && !is(JsonType::Null)) fault = read(json, at, value.emplace(), depth);
    } else if constexpr (is_a<T, std::vector>) {
        fault = unless(is(JsonType::Array), "an array");
        value.clear();
        for (std::size_t index = 0, count = json.length(at).value; fault.empty() && index < count; index++) {
            typename T::value_type item{};
            fault = read(json, at + "/" + std::to_string(index), item, depth);
            value.push_back(std::move(item));
        }
    } else if constexpr (std::is_same_v<T, std::string>) {
        value = json.text(at).value;
        fault = unless(is(JsonType::String), "a string");
    } else if constexpr (std::is_same_v<T, bool>) {
        value = json.boolean(at).value;
        fault = unless(json.boolean(at).found(), "true or false");
    } else if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        if (!is(JsonType::Number) || !read_integer(json, at, value))
            fault = unless(false, "a whole number from " + std::to_string(Limits::min()) + " to " +
                                      std::to_string(Limits::max()));
    } else if constexpr (std::is_floating_point_v<T>) {
        fault = unless(is(JsonType::Number) && read_real(json, at, value), "a number that its type can hold");
    } else if constexpr (std::is_enum_v<T>) {
        std::string names;
        for (const auto &each : values_of<T>()) {
            value = each.value;
            if (json.text(at).value == each.name) return "";
            add_item(names, each.name);
        }
        fault = unless(false, "one of " + names);
    } else {
        fault = unless(is(JsonType::Object) && depth < deepest_value, "an object");
        each_field<T>([&](const auto &each) {
            if (fault.empty()) fault = read(json, at + "/" + each.name, value.*each.member, depth + 1);
        });
    }
    return fault;
}

}

/// The JSON Schema of a type, for a tool or for `History::set_output_schema`.
template <class T>
std::string schema_of() {
    return "{" + fields::schema<T>(0) + "}";
}

/// The JSON of a value. A number that is not finite becomes `null`.
template <class T>
std::string json_of(const T &value) {
    std::string items;
    if constexpr (fields::is_a<T, std::optional>) {
        return value ? json_of(*value) : "null";
    } else if constexpr (fields::is_a<T, std::vector>) {
        for (const auto &item : value) fields::add_item(items, json_of<typename T::value_type>(item));
        return "[" + items + "]";
    } else if constexpr (std::is_same_v<T, std::string>) {
        return fields::json_text(value);
    } else if constexpr (std::is_same_v<T, bool>) {
        return value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
        return std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        return JsonBuilder().set_number("", static_cast<double>(value)).to_json().value_or("null");
    } else if constexpr (std::is_enum_v<T>) {
        for (const auto &each : fields::values_of<T>()) {
            if (each.value == value) return fields::json_text(each.name);
        }
        return "null";
    } else {
        fields::each_field<T>([&](const auto &each) {
            fields::add_item(items, fields::json_text(each.name) + ":" + json_of(value.*each.member));
        });
        return "{" + items + "}";
    }
}

/// Reads a value. On failure there is none, and `*fault` names the member.
template <class T>
std::optional<T> from_json(std::string_view json, std::string *fault = nullptr) {
    const JsonDocument document(json);
    T value{};
    const std::string found = document.get() ? fields::read(document, "", value) : "it is not JSON";
    if (fault) *fault = found;
    return found.empty() ? std::optional<T>(std::move(value)) : std::nullopt;
}

/// Reads a run's answer. There is none unless the answer is whole.
template <class T>
std::optional<T> answer_as(const RunResult &result) {
    return result.stop_reason == StopReason::EndTurn ? from_json<T>(result.answer) : std::nullopt;
}

LB_STREAM_END_AGENT_NAMESPACE

#endif
