// Generated from the Rust source. Do not edit; `make header` refreshes it.
#ifndef LB_STREAM_GENERATED_TRANSCRIPT_HPP
#define LB_STREAM_GENERATED_TRANSCRIPT_HPP

#include "../support.hpp"
#include "agent.hpp"
#include "conversation.hpp"
#include "event.hpp"

LB_STREAM_BEGIN_AGENT_NAMESPACE

/// What a part of the answer is. More kinds may be added.
enum class AnswerPartKind {
    /// Markdown text.
    Text = LB_ANSWER_PART_TEXT,
    /// A mark that points to a source.
    Citation = LB_ANSWER_PART_CITATION,
    /// A stock or another security.
    Security = LB_ANSWER_PART_SECURITY,
    /// A chart.
    Chart = LB_ANSWER_PART_CHART,
    /// A live widget.
    Widget = LB_ANSWER_PART_WIDGET,
};

/// A stretch of the answer, in UTF-8 bytes.
struct AnswerSpan {
    /// Its first byte.
    std::uint64_t start{};
    /// The byte after its last.
    std::uint64_t end{};

    /// Copies the C struct.
    static AnswerSpan from_c(const lb_answer_span_t &c) {
        return {
            c.start,
            c.end,
        };
    }
};

/// A source that the answer cites: a Longbridge reference, or a provider's citations of one page.
struct Source {
    /// The number by which the answer cites it.
    std::int32_t index{};
    /// The class of source, such as "NewsArticle".
    std::string ref_type{};
    /// Identifies it within that class.
    std::string id{};
    /// Its title. News flashes have none, so show `description` then.
    std::string title{};
    /// Its address.
    std::string url{};
    /// Its summary.
    std::string description{};
    /// Who published it.
    std::string publisher{};
    /// The stretches of the answer that rest on it, where a provider says so.
    std::vector<AnswerSpan> spans{};

    /// Copies the C struct.
    static Source from_c(const lb_source_t &c) {
        return {
            c.index,
            c.ref_type,
            c.id,
            c.title,
            c.url,
            c.description,
            c.publisher,
            detail::list<AnswerSpan>(c.spans, c.num_spans),
        };
    }
};

/// A piece of the answer, with its markup read.
struct AnswerPart {
    /// Says which of the other members are set.
    AnswerPartKind kind{AnswerPartKind::Text};
    /// The text; a security's name; or a citation's marker as it was written.
    std::string text{};
    /// A citation's number.
    std::int32_t index{};
    /// A citation's source, without its spans; set only if the run has named it.
    std::optional<Source> source{};
    /// A security's symbol, such as "TSLA.US"; "" if the answer gives none.
    std::string symbol{};
    /// A chart, as JSON.
    std::string chart_json{};
    /// A widget's address, which starts with "widget://".
    std::string url{};
    /// Where it starts in `answer`, in UTF-8 bytes, with its markup.
    std::uint64_t start{};
    /// Where it ends there. The next part starts at this byte.
    std::uint64_t end{};

    /// Copies the C struct.
    static AnswerPart from_c(const lb_answer_part_t &c) {
        return {
            static_cast<AnswerPartKind>(c.kind),
            c.text,
            c.index,
            detail::optional<Source>(c.source),
            c.symbol,
            c.chart_json,
            c.url,
            c.start,
            c.end,
        };
    }
};

/// How an open question is answered. More kinds may be added.
enum class OpenQuestionKind {
    /// With one or more of its options, or with free text.
    Question = LB_OPEN_QUESTION_QUESTION,
    /// With the user's yes or no to running a tool.
    Authorization = LB_OPEN_QUESTION_AUTHORIZATION,
    /// Only in an official Longbridge app, as a trade password is.
    OfficialApp = LB_OPEN_QUESTION_OFFICIAL_APP,
};

/// One thing to ask the user before a run can go on.
struct OpenQuestion {
    /// How it is answered.
    OpenQuestionKind kind{OpenQuestionKind::Question};
    /// The key to answer under.
    std::string key{};
    /// The question; for an authorization, what the provider asks, if anything.
    std::string question{};
    /// The choices; none for a free answer.
    std::vector<QuestionOption> options{};
    /// Whether several may be chosen.
    bool multi_select{};
    /// The service's word for what is needed.
    std::string interaction_type{};
    /// The tool that waits.
    std::string tool_name{};
    /// The arguments that it would run with, as JSON; "" for a question.
    std::string tool_args_json{};

    /// Copies the C struct.
    static OpenQuestion from_c(const lb_open_question_t &c) {
        return {
            static_cast<OpenQuestionKind>(c.kind),
            c.key,
            c.question,
            detail::list<QuestionOption>(c.options, c.num_options),
            c.multi_select,
            c.interaction_type,
            c.tool_name,
            c.tool_args_json,
        };
    }
};

/// What a step is. More kinds may be added.
enum class StepKind {
    /// A tool call.
    Tool = LB_STEP_TOOL,
    /// A subagent.
    Subagent = LB_STEP_SUBAGENT,
    /// Another agent, called as a tool.
    Agent = LB_STEP_AGENT,
};

/// Where a step stands.
enum class StepStatus {
    /// It has not ended.
    Running = LB_STEP_STATUS_RUNNING,
    /// It ended well.
    Succeeded = LB_STEP_STATUS_SUCCEEDED,
    /// It failed.
    Failed = LB_STEP_STATUS_FAILED,
    /// The run or the stream ended before it did.
    Unfinished = LB_STEP_STATUS_UNFINISHED,
};

/// A tool call, a subagent or a delegated agent.
struct Step {
    /// Which of the three it is.
    StepKind kind{StepKind::Tool};
    /// Where it stands.
    StepStatus status{StepStatus::Running};
    /// Its `tool_use_id`; "" for a child step.
    std::string id{};
    /// The tool's stable name.
    std::string name{};
    /// What to call it on screen; at least its name.
    std::string title{};
    /// Its arguments, usually as JSON; for a subagent, its prompt.
    std::string arguments{};
    /// How long it took, in seconds; 0 where the source does not say.
    double elapsed_time{};
    /// What it gave, as text or JSON.
    std::string result{};
    /// Why it failed.
    std::string error{};
    /// The tool calls that a subagent or delegated agent made.
    std::vector<Step> children{};
    /// What the call does; set only if a coding agent says so.
    std::optional<ToolDetails> details{};
    /// What it last said of how far it has come; "" once it has ended.
    std::string progress{};

    /// Copies the C struct.
    static Step from_c(const lb_step_t &c) {
        return {
            static_cast<StepKind>(c.kind),
            static_cast<StepStatus>(c.status),
            c.id,
            c.name,
            c.title,
            c.arguments,
            c.elapsed_time,
            c.result,
            c.error,
            detail::list<Step>(c.children, c.num_children),
            detail::optional<ToolDetails>(c.details),
            c.progress,
        };
    }
};

/// All that there is to draw of a run.
struct TranscriptView {
    /// Where the run stands.
    TranscriptStatus status{TranscriptStatus::Running};
    /// Addresses the chat in follow-up questions.
    std::string chat_uid{};
    /// Identifies this round.
    std::string message_id{};
    /// The chat's title.
    std::string title{};
    /// The question to show: as it was asked, or masked.
    std::string query{};
    /// The masked question, if the service masked it.
    std::string masked_query{};
    /// The answer so far.
    std::string answer{};
    /// The reasoning so far: a live preview, which is not saved.
    std::string reasoning{};
    /// Whether the reasoning phase is under way.
    bool is_thinking{};
    /// The stage that was last announced.
    std::string stage_title{};
    /// The steps, in the order in which they appeared.
    std::vector<Step> steps{};
    /// The latest plan, as JSON of no fixed shape.
    std::string plan_json{};
    /// The sources that the answer cites.
    std::vector<Source> sources{};
    /// Questions that the user might ask next.
    std::vector<std::string> further_questions{};
    /// What an interrupted run waits for.
    std::vector<OpenQuestion> open_questions{};
    /// The tokens of all turns so far.
    Usage usage{};
    /// Blocks to send back to the model. They are saved, and never shown.
    std::vector<ReasoningBlock> reasoning_blocks{};
    /// How long the run took, in seconds; 0 where the source does not say.
    double elapsed_time{};
    /// How many frames were skipped.
    std::uint64_t bad_frames{};
    /// The error that the run reported; set only if it did.
    std::optional<AgentError> error{};
    /// The answer so far as typed parts. A marker that is only half there is held back.
    std::vector<AnswerPart> parts{};
    /// The parent of a follow-up question: this chat's last run that succeeded; "" if none did.
    std::string parent_message_id{};
    /// The images and other files that the model made.
    std::vector<MediaPayload> files{};
    /// The tasks of the latest plan, where it is a list of them, as a coding agent's is.
    std::vector<PlanEntry> plan_entries{};

    /// Copies the C struct.
    static TranscriptView from_c(const lb_transcript_view_t &c) {
        return {
            static_cast<TranscriptStatus>(c.status),
            c.chat_uid,
            c.message_id,
            c.title,
            c.query,
            c.masked_query,
            c.answer,
            c.reasoning,
            c.is_thinking,
            c.stage_title,
            detail::list<Step>(c.steps, c.num_steps),
            c.plan_json,
            detail::list<Source>(c.sources, c.num_sources),
            detail::texts(c.further_questions, c.num_further_questions),
            detail::list<OpenQuestion>(c.open_questions, c.num_open_questions),
            Usage::from_c(*c.usage),
            detail::list<ReasoningBlock>(c.reasoning_blocks, c.num_reasoning_blocks),
            c.elapsed_time,
            c.bad_frames,
            detail::optional<AgentError>(c.error),
            detail::list<AnswerPart>(c.parts, c.num_parts),
            c.parent_message_id,
            detail::list<MediaPayload>(c.files, c.num_files),
            detail::list<PlanEntry>(c.plan_entries, c.num_plan_entries),
        };
    }
};

LB_STREAM_END_AGENT_NAMESPACE

#endif
