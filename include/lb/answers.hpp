// The answers with which an interrupted run goes on.
#ifndef LB_STREAM_ANSWERS_HPP
#define LB_STREAM_ANSWERS_HPP

#include <map>

#include "transcript_view.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// For each key, each question's answer.
using AnswersByToolCall = std::map<std::string, std::map<std::string, std::string>>;

/// Collects the user's answers under the keys that the service expects. It answers nothing by itself.
class Answers {
public:
    /// No answers yet to the `open_questions` of a transcript's view.
    explicit Answers(std::vector<OpenQuestion> questions) : questions_(std::move(questions)) {}

    /// No answers yet to what `interrupt` asks.
    explicit Answers(const Interrupt &interrupt) {
        for (const HumanInteraction &interaction : interrupt.interactions) add(interaction);
        if (interrupt.interactions.empty() && !interrupt.questions.empty()) {
            add({interrupt.tool_call_id, "", "", "", interrupt.questions, ""});
        }
    }

    /// What to ask the user. The other methods take an index into this.
    const std::vector<OpenQuestion> &questions() const noexcept { return questions_; }

    /// Answers a question with option labels or free text. False for another kind of question,
    /// for no choice, and for several without `multi_select`.
    bool choose(std::size_t index, const std::vector<std::string> &choices) {
        if (!is(index, OpenQuestionKind::Question) || choices.empty()) return false;
        const OpenQuestion &asked = questions_[index];
        if (choices.size() > 1 && !asked.multi_select) return false;
        std::string &answer = by_key_[asked.key][asked.question] = choices[0];
        for (std::size_t i = 1; i < choices.size(); i++) answer += ", " + choices[i];
        return true;
    }

    /// Passes on the user's yes or no. False unless the question is an authorization.
    bool authorize(std::size_t index, bool allowed) {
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

    // The library has this rule too, but can apply it only to an interrupt that it holds itself.
    void add(const HumanInteraction &it) {
        const std::string &type = it.interaction_type,
                          &key = it.interrupt_id.empty() ? it.tool_call_id : it.interrupt_id;
        const std::size_t repeated = (key.size() + type.size() + it.tool_name.size()) * it.questions.size();
        const bool needs_app = it.questions.empty() || repeated > 65536 || type == "trade_password" ||
                               type == "connector_reauth" || type == "openapi_reauth" || type == "data_authorization";
        if (needs_app || type == "authorization") {
            const auto kind = type == "authorization" ? OpenQuestionKind::Authorization : OpenQuestionKind::OfficialApp;
            questions_.push_back({kind, key, "", {}, false, type, it.tool_name, it.tool_args_json});
            return;
        }
        for (const Question &asked : it.questions) {
            questions_.push_back({OpenQuestionKind::Question, key, asked.question, asked.options, asked.multi_select,
                                  type, it.tool_name, ""});
        }
    }

    std::vector<OpenQuestion> questions_;
    AnswersByToolCall by_key_;
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
