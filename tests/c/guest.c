// The client as a guest in a POSIX process. The argument names the case, since each needs a process of its own.
// The replay server plays the sample at a pace.
#define _GNU_SOURCE

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client_check.h"

static bool gives_no_thread;

// Stands before the C library's, since root is not held to a limit on threads.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    void *found = dlsym(RTLD_NEXT, "pthread_create");
    memcpy(&create, &found, sizeof create);
    return __atomic_load_n(&gives_no_thread, __ATOMIC_SEQ_CST) ? EAGAIN : create(thread, attributes, run, argument);
}

typedef struct {
    int dones;
    pthread_t thread;
} ending_t;

static void note_done(const lb_reply_t *reply, void *user_data) {
    (void)reply;
    ending_t *ending = user_data;
    ending->dones++;
    ending->thread = pthread_self();
}

static void drop_event(lb_conversation_stream_event_t *event, const lb_stream_error_t *bad_frame, const lb_call_t *call,
                       void *user_data) {
    (void)bad_frame, (void)call, (void)user_data;
    lb_conversation_stream_event_free(event);
}

static lb_call_t *ask(const lb_client_t *client, lb_event_callback_t on_event, ending_t *ending) {
    return lb_client_conversation_streamed(client, "a", "q", NULL, NULL, on_event, note_done, ending);
}

static bool is_blocked(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static void check_mask(void *user_data) {
    (void)user_data;
    CHECK(is_blocked(SIGPIPE) && is_blocked(SIGINT) && is_blocked(SIGCHLD) && !is_blocked(SIGSEGV));
}

static void check_mask_when_done(const lb_reply_t *reply, void *user_data) {
    CHECK(reply->workspaces);
    check_mask(user_data);
}

static void signals(void) {
    sigset_t wanted;
    sigemptyset(&wanted);
    pthread_sigmask(SIG_SETMASK, &wanted, NULL);

    // By name, so that a thread for look-ups starts too.
    char url[64];
    snprintf(url, sizeof url, "http://localhost%s", strrchr(getenv("LONGBRIDGE_HTTP_URL"), ':'));
    lb_client_t *client = client_of(url);
    reply_of(lb_client_workspaces(client, check_mask_when_done, NULL));
    lb_event_stream_t *stream = lb_client_conversation_events(client, "a", "q", NULL, NULL);
    lb_event_stream_set_waker(stream, check_mask, NULL);
    lb_conversation_stream_event_t *event;
    CHECK(lb_event_stream_next(stream, PATIENCE_MS, &event) == LB_STREAM_OK);
    lb_conversation_stream_event_free(event);
    CHECK(!is_blocked(SIGPIPE) && !is_blocked(SIGINT));

    // Blocked only now. If a thread of the library took it, the process would die.
    int taken;
    sigaddset(&wanted, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGTERM);
    usleep(100000);
    CHECK(sigwait(&wanted, &taken) == 0 && taken == SIGTERM);
    lb_event_stream_free(stream);
    lb_client_free(client);
}

static void hang_up(void) {
    signal(SIGPIPE, SIG_DFL);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 8) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%d", ntohs(address.sin_port));
    lb_client_t *client = client_of(url);

    static char query[1 << 20];
    memset(query, 'x', sizeof query - 1);
    for (int round = 0; round < 10; round++) {
        lb_call_t *call = lb_client_conversation(client, "a", query, NULL, NULL, NULL, NULL);
        close(accept(listener, NULL, NULL));
        CHECK(lb_stream_error_kind(reply_of(call)->error) == LB_STREAM_ERROR_NETWORK);
    }
    CHECK(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    lb_client_free(client);
}

static void in_the_child(lb_client_t *client, lb_call_t *call, lb_event_stream_t *stream) {
    ending_t ending = {0};
    lb_call_t *refused = ask(client, drop_event, &ending);
    CHECK(ending.dones == 1 && says(reply_of(refused)->error, "fork") && says(reply_of(call)->error, "fork"));
    CHECK(says(lb_client_error(client_of(NULL)), "fork"));

    lb_conversation_stream_event_t *event;
    CHECK(lb_event_stream_next(stream, -1, &event) == LB_STREAM_TRUNCATED &&
          says(lb_event_stream_error(stream), "fork"));
    lb_event_stream_free(stream);
    lb_client_free(client);
    CHECK(lb_client_shutdown(-1) == LB_STREAM_OK);
    // Not by `exit`: a leak checker would count all that the parent's threads hold.
    raise(SIGKILL);
}

static void forks(void) {
    lb_client_t *client = client_of(NULL);
    ending_t ending = {0};
    lb_call_t *call = ask(client, drop_event, &ending);
    lb_event_stream_t *stream = lb_client_conversation_events(client, "a", "q", NULL, NULL);
    const pid_t child = fork();
    if (child == 0) in_the_child(client, call, stream);
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    CHECK(reply_of(call)->conversation && ending.dones == 1);
    lb_event_stream_free(stream);
    lb_client_free(client);
}

static bool is_destroyed;
static int events;
static lb_call_t *left_running;

// Registered before the client's first use, as the destructor of a global object is.
static void destroy_globals(void) {
    __atomic_store_n(&is_destroyed, true, __ATOMIC_SEQ_CST);
    CHECK(says(reply_of(left_running)->error, "exiting"));
    reply_of(NULL);
}

static void use_globals(lb_conversation_stream_event_t *event, const lb_stream_error_t *bad_frame,
                        const lb_call_t *call, void *user_data) {
    __atomic_add_fetch(&events, 1, __ATOMIC_SEQ_CST);
    usleep(50000);
    CHECK(!__atomic_load_n(&is_destroyed, __ATOMIC_SEQ_CST));
    drop_event(event, bad_frame, call, user_data);
}

static void never_done(const lb_reply_t *reply, void *user_data) {
    (void)reply, (void)user_data;
    abort();
}

static void exits(void) {
    atexit(destroy_globals);
    lb_client_t *client = client_of(NULL);
    left_running = lb_client_conversation_streamed(client, "a", "q", NULL, NULL, use_globals, never_done, NULL);
    lb_client_free(client);
    while (__atomic_load_n(&events, __ATOMIC_SEQ_CST) < 2) usleep(1000);
}

static void no_threads(void) {
    __atomic_store_n(&gives_no_thread, true, __ATOMIC_SEQ_CST);
    lb_client_t *client = client_of(NULL);
    ending_t refused = {0};
    lb_call_t *call = ask(client, drop_event, &refused);
    CHECK(refused.dones == 1 && pthread_equal(refused.thread, pthread_self()) &&
          says(reply_of(call)->error, "threads"));
    lb_client_free(client);

    // The next client tries again, and then makes do with the threads that it got.
    __atomic_store_n(&gives_no_thread, false, __ATOMIC_SEQ_CST);
    client = client_of(NULL);
    __atomic_store_n(&gives_no_thread, true, __ATOMIC_SEQ_CST);
    enum { CALLS = 4 };
    ending_t endings[CALLS] = {{0}};
    lb_call_t *calls[CALLS];
    for (int i = 0; i < CALLS; i++) calls[i] = ask(client, drop_event, &endings[i]);
    for (int i = 0; i < CALLS; i++) {
        CHECK(reply_of(calls[i])->conversation && endings[i].dones == 1);
        CHECK(!pthread_equal(endings[i].thread, pthread_self()));
    }
    lb_client_free(client);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"signals", signals}, {"hang_up", hang_up}, {"fork", forks}, {"exit", exits}, {"no_threads", no_threads}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc != 2 || !same_text(argv[1], cases[i].name)) continue;
        cases[i].run();
        reply_of(NULL);
        return 0;
    }
    return 2;
}
