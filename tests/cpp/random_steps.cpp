// Drives a ChatAgent through seeded random steps, as a user at a window would. The argument is a file to save to.
#include <random>
#include <set>

#include "runs.hpp"

class Desk {
public:
    Desk(unsigned seed, const char *path)
        : random_(seed), path_(path),
          agent_(Provider("mine", [this](ModelReply reply) { answer(std::move(reply)); }), "m") {
        const auto pay = [this](Job job) {
            CHECK(payments_.insert(job.call().input_json).second);
            jobs_.push_back(std::move(job));
        };
        agent_.settings().add_async_tool("pay", "", "", pay, ToolPolicy::Ask).add_async_tool("tip", "", "", pay);
    }

    void step() {
        switch (random_() % 14) {
        case 0: ask(); break;
        case 1: begin([&] { return agent_.run(); }); break;
        case 2:
            if (run_) run_->cancel();
            break;
        case 3: run_.reset(); break;
        case 4:
        case 5: approve(); break;
        case 6:
        case 7: finish_job(); break;
        case 8: edit(); break;
        case 9: attach(); break;
        case 10: random_() % 4 == 0 ? start_anew() : save_and_open(); break;
        default: pull(); break;
        }
        const std::string saved = agent_.history().to_json();
        for (const std::string &mark : kept_) CHECK(has(saved, mark.c_str()));

        History next = agent_.history().clone();
        next.keep_partial();
        CHECK(next.add_user_text("Next?"));
        for (Dialect format : {Dialect::Anthropic, Dialect::OpenaiChat, Dialect::OpenaiResponses, Dialect::Gemini,
                               Dialect::Ollama, Dialect::Bedrock, Dialect::AgUi}) {
            // The reader refuses a call without its result, and a result without its call.
            CHECK(History::from_request(format, next.request(format).value()));
        }
    }

private:
    std::string new_mark() { return "<" + std::to_string(++marks_) + ">"; }

    void answer(ModelReply reply) {
        for (auto pieces = 1 + random_() % 2; pieces > 0; pieces--) reply.add_text(new_mark());
        for (auto calls = random_() % 3; calls > 0; calls--)
            reply.add_call(random_() % 2 ? "pay" : "tip", "{\"bill\":" + std::to_string(++marks_) + "}");
        reply.finish();
    }

    template <class Start>
    void begin(Start start) {
        run_ = start();
        questions_.clear();
    }

    void ask() {
        kept_.push_back(new_mark());
        begin([&] { return agent_.ask(kept_.back()); });
    }

    void pull() {
        for (auto count = random_() % 6; run_ && count > 0; count--) {
            const auto item = run_->next();
            if (item && (*item)->text_delta) kept_.push_back((*item)->text_delta->delta);
            if (item && (*item)->input_required) questions_.push_back((*item)->input_required->id);
        }
    }

    void approve() {
        if (!run_ || questions_.empty()) return;
        run_->add_approval(questions_.back(), random_() % 3 != 0);
        questions_.pop_back();
    }

    void finish_job() {
        if (jobs_.empty()) return;
        kept_.push_back(new_mark());
        jobs_.back().finish(kept_.back());
        jobs_.pop_back();
    }

    void attach() {
        const std::string name = new_mark();
        if (agent_.history().add_user_file("text/plain", "notes", name)) kept_.push_back(name);
        agent_.history().set_instructions(name);
        CHECK(agent_.history().view().instructions == name);
    }

    // Each of these three leaves the calls that still run behind, with the chat that had them.
    void edit() {
        const std::string text = new_mark();
        if (!agent_.history().edit_user_text(0, text)) return;
        jobs_.clear();
        kept_ = {text};
    }

    void start_anew() {
        agent_.history() = History();
        jobs_.clear();
        kept_.clear();
    }

    void save_and_open() {
        CHECK(agent_.history().save(path_));
        agent_.history() = History::open(path_).value();
        jobs_.clear();
    }

    std::minstd_rand random_;
    const char *path_;
    ChatAgent agent_;
    std::optional<AgentEventStream> run_;
    std::vector<Job> jobs_;
    std::vector<std::string> questions_, kept_;
    std::set<std::string> payments_;
    int marks_ = 0;
};

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    for (unsigned seed = 1; seed <= (argc > 2 ? std::stoul(argv[2]) : 15); seed++) {
        Desk desk(seed * 7919, argv[1]);
        for (int step = 0; step < 50; step++) desk.step();
    }
}
