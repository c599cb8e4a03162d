// The answers with which an interrupted run goes on.
#ifndef LB_STREAM_ANSWERS_HPP
#define LB_STREAM_ANSWERS_HPP

#include <map>

#include "item.hpp"
#include "transcript_view.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

namespace detail {

inline std::string json_of(const std::string &text) {
    std::string json = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < ' ' || c == '"' || c == '\\') {
            const char *const digits = "0123456789abcdef";
            json += {'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
        } else {
            json += c;
        }
    }
    return json + '"';
}

template <class T, class Write>
std::string json_list(const std::vector<T> &items, Write write) {
    std::string json;
    for (const T &item : items) json += (json.empty() ? "" : ",") + write(item);
    return '[' + json + ']';
}

inline std::string option_json(const QuestionOption &it) {
    return "{\"label\":" + json_of(it.label) + ",\"description\":" + json_of(it.description) + '}';
}

inline std::string question_json(const Question &it) {
    return "{\"question\":" + json_of(it.question) + ",\"options\":" + json_list(it.options, option_json) +
           ",\"multi_select\":" + (it.multi_select ? "true}" : "false}");
}

inline std::string interaction_json(const HumanInteraction &it) {
    std::string json =
        "{\"tool_call_id\":" + json_of(it.tool_call_id) + ",\"interrupt_id\":" + json_of(it.interrupt_id);
    json += ",\"type\":" + json_of(it.interaction_type) + ",\"tool_name\":" + json_of(it.tool_name);
    if (!it.tool_args_json.empty()) json += ",\"tool_args\":" + it.tool_args_json;
    return json + ",\"questions\":" + json_list(it.questions, question_json) + '}';
}

/// Only the library knows what an interrupt asks. It takes no struct from outside, so this goes in as JSON.
inline std::vector<OpenQuestion> open_questions(const Interrupt &interrupt) {
    std::string json = R"({"event":"human_interaction_required","data":{"tool_call_id":)";
    json += json_of(interrupt.tool_call_id) + ",\"questions\":" + json_list(interrupt.questions, question_json);
    json += ",\"interactions\":" + json_list(interrupt.interactions, interaction_json) + "}}";
    const auto event = Item<ConversationStreamEvent>::from_json(json);
    if (!event || !event.get()->human_interaction_required) return {};
    const Owner<lb_answers_t, lb_answers_free> blank(
        lb_answers_new(event.get()->human_interaction_required->interrupt));
    std::size_t count = 0;
    const lb_open_question_t *const *open = lb_answers_questions(blank.get(), &count);
    return list<OpenQuestion>(open, count);
}

}

/// For each key, each question's answer.
using AnswersByToolCall = std::map<std::string, std::map<std::string, std::string>>;

/// Collects the user's answers under the keys that the service expects. It answers nothing by itself.
class Answers {
public:
    /// No answers yet to the `open_questions` of a transcript's view.
    explicit Answers(std::vector<OpenQuestion> questions) : questions_(std::move(questions)) {}

    /// No answers yet to what `interrupt` asks.
    explicit Answers(const Interrupt &interrupt) : questions_(detail::open_questions(interrupt)) {}

    /// What to ask the user. The other methods take an index into this.
    const std::vector<OpenQuestion> &questions() const noexcept { return questions_; }

    /// Answers a question with option labels or free text. False for another kind of question,
    /// for no choice, and for several without `multi_select`.
    LB_STREAM_MUST_USE bool choose(std::size_t index, const std::vector<std::string> &choices) {
        if (!is(index, OpenQuestionKind::Question) || choices.empty()) return false;
        const OpenQuestion &asked = questions_[index];
        if (choices.size() > 1 && !asked.multi_select) return false;
        std::string &answer = by_key_[asked.key][asked.question] = choices[0];
        for (std::size_t i = 1; i < choices.size(); i++) answer += ", " + choices[i];
        return true;
    }

    /// Passes on the user's yes or no. False unless the question is an authorization.
    LB_STREAM_MUST_USE bool authorize(std::size_t index, bool allowed) {
        if (!is(index, OpenQuestionKind::Authorization)) return false;
        by_key_[questions_[index].key]["authorized"] = allowed ? "true" : "false";
        return true;
    }

    /// Sets one answer directly.
    void set(const std::string &key, const std::string &question, const std::string &answer) {
        by_key_[key][question] = answer;
    }

    /// The answers, as the calls that continue a conversation take them.
    operator const AnswersByToolCall &() const noexcept { return by_key_; }

private:
    bool is(std::size_t index, OpenQuestionKind kind) const {
        return index < questions_.size() && questions_[index].kind == kind;
    }

    std::vector<OpenQuestion> questions_;
    AnswersByToolCall by_key_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
