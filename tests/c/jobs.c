// Races the finish and the reports of jobs, each on its thread, against a cancel, the tool timeout and a free.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <sched.h>

#include "check.h"

enum { ROUNDS = 120, CALLS = 6 };

typedef struct {
    pthread_mutex_t lock;
    pthread_t threads[CALLS];
    int started, releases;
} round_t;

static void release(void *data) {
    round_t *round = data;
    pthread_mutex_lock(&round->lock);
    round->releases++;
    pthread_mutex_unlock(&round->lock);
}

static void answer(lb_model_reply_t *reply, void *data) {
    (void)data;
    const bool is_first = lb_history_view(lb_model_reply_history(reply))->num_messages == 1;
    for (int i = 0; is_first && i < CALLS; i++) lb_model_reply_add_call(reply, "pay", "{}");
    lb_model_reply_add_text(reply, "Done.");
    lb_model_reply_finish(reply);
}

static void *work(void *job) {
    for (int i = 0; i < 20 && !lb_job_is_cancelled(job); i++, sched_yield()) lb_job_report(job, lb_job_call(job)->name);
    lb_tool_output_t *output = lb_tool_output_new(false);
    lb_tool_output_add_text(output, "paid");
    lb_job_finish(job, output);
    return NULL;
}

static void start(lb_job_t *job, void *data) {
    round_t *round = data;
    CHECK(round->started < CALLS && pthread_create(&round->threads[round->started++], NULL, work, job) == 0);
}

static void *cancel(void *stream) {
    lb_event_stream_cancel(stream);
    return NULL;
}

static int payments_in(const lb_history_view_t *chat) {
    int count = 0;
    for (size_t i = 0; i < chat->num_messages; i++) {
        for (size_t j = 0; j < chat->messages[i]->num_parts; j++)
            count += same_text(chat->messages[i]->parts[j]->text, "paid");
    }
    return count;
}

static void play(int number) {
    round_t round = {.lock = PTHREAD_MUTEX_INITIALIZER};
    lb_provider_t *provider = lb_provider_from_callback("mine", answer, &round, release);
    lb_run_settings_t *settings = lb_run_settings_new();
    lb_run_settings_add_async_tool(settings, "pay", NULL, NULL, start, &round, release);
    if (number % 3 == 0) lb_run_settings_set_tool_timeout(settings, 1);
    lb_chat_agent_t *agent = lb_chat_agent_new(provider, "m");
    lb_chat_agent_set_settings(agent, settings);
    lb_run_settings_free(settings);
    lb_provider_free(provider);

    lb_event_stream_t *stream = lb_chat_agent_ask(agent, "Pay them all.");
    lb_agent_event_t *event;
    for (int pulls = number; pulls > 0 && lb_event_stream_next_agent_event(stream, -1, &event) == LB_STREAM_OK; pulls--)
        lb_agent_event_free(event);
    if (number % 2 == 0) {
        pthread_t canceller;
        CHECK(pthread_create(&canceller, NULL, cancel, stream) == 0);
        while (lb_event_stream_next_agent_event(stream, -1, &event) == LB_STREAM_OK) lb_agent_event_free(event);
        pthread_join(canceller, NULL);
    }
    lb_event_stream_free(stream);
    for (int i = 0; i < round.started; i++) pthread_join(round.threads[i], NULL);

    // However the run ended, the chat knows of each payment that was made.
    CHECK(payments_in(lb_history_view(lb_chat_agent_history(agent))) == round.started);
    lb_chat_agent_free(agent);

    // The library's clock may be the last to let go.
    for (int releases = 0; releases != 2; sched_yield()) {
        pthread_mutex_lock(&round.lock);
        releases = round.releases;
        pthread_mutex_unlock(&round.lock);
        CHECK(releases <= 2);
    }
}

int main(void) {
    for (int number = 0; number < ROUNDS; number++) play(number);
    return 0;
}
