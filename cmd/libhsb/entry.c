// This file has the functions of hsb.h. Each saves the state of the caller's thread,
// sets the state that Go needs, calls the Go code, and restores the caller's state.

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "_cgo_export.h"

// Each thread's message is kept under this key, because a library that is opened with
// dlopen has little room for thread-local variables.
static pthread_key_t message_key;

static atomic_int callers; // how many threads have such a message

static void forget_caller(void *text) {
    free(text);
    callers--;
}

static text_buffer message(void) {
    enum { size = 2048 };
    char *text = pthread_getspecific(message_key);
    if (!text) {
        text = calloc(size, 1);
        if (text && pthread_setspecific(message_key, text) == 0) callers++;
    }
    return (text_buffer){text, text ? size : 0, callers};
}

const char *hsb_message(void) {
    const char *text = message().text;
    return text ? text : "hsb: out of memory";
}

// A model may trap NaN or flush tiny numbers to zero, and either would change
// a result. A signal handler that it has set would run on a small Go stack.
typedef struct {
#ifdef __x86_64__
    unsigned arithmetic;
#else
    fenv_t arithmetic;
#endif
    sigset_t signals;
} thread_state;

// enter saves a thread's state. It then sets the default arithmetic, and blocks the signals that Go does not need.
static void enter(thread_state *saved) {
    static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGURG};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t n = 0; n < sizeof needed / sizeof *needed; n++) sigdelset(&blocked, needed[n]);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved->signals);
#ifdef __x86_64__
    saved->arithmetic = __builtin_ia32_stmxcsr(); // fegetenv would also save the x87 state, which is slow.
    __builtin_ia32_ldmxcsr(0x1f80); // This rounds to nearest, traps nothing and keeps subnormal numbers.
#else
    fegetenv(&saved->arithmetic);
    fesetenv(FE_DFL_ENV);
#endif
}

// leave restores a thread's state, and returns the status that it is given.
static int leave(const thread_state *saved, int status) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(saved->arithmetic);
#else
    fesetenv(&saved->arithmetic);
#endif
    pthread_sigmask(SIG_SETMASK, &saved->signals, NULL);
    return status;
}

// Go's runtime starts between the two constructors below, as the library is loaded. Its threads
// inherit the state, and so never take the model's signals.
static thread_state loader;

__attribute__((constructor(101))) static void before_runtime(void) {
    pthread_key_create(&message_key, forget_caller);
    enter(&loader);
}

__attribute__((constructor)) static void after_runtime(void) { leave(&loader, HSB_OK); }

#define CALL(function, ...) \
    thread_state saved;     \
    enter(&saved);          \
    return leave(&saved, function(message(), __VA_ARGS__))

// A budget's pointer is really a number. So to use a budget that has been destroyed is an error, and not a crash.
#define ID (uintptr_t)budget

int hsb_create(hsb_budget **budget, int jpi, int jpj, int jpk, int halo, int ranks) {
    CALL(hsbGoCreate, (uintptr_t *)budget, jpi, jpj, jpk, halo, ranks);
}
int hsb_destroy(hsb_budget *budget) { CALL(hsbGoDestroy, ID); }
int hsb_set(hsb_budget *budget, const char *name, double value) { CALL(hsbGoSet, ID, (char *)name, value); }
int hsb_use_gpu(hsb_budget *budget, int ordinal, void *stream) { CALL(hsbGoUseGPU, ID, ordinal, (uintptr_t)stream); }
int hsb_put(hsb_budget *budget, const char *name, const hsb_array *array) {
    CALL(hsbGoPut, ID, (char *)name, (hsb_array *)array);
}
int hsb_add_tracer(hsb_budget *budget, const char *name) { CALL(hsbGoAddTracer, ID, (char *)name); }
int hsb_add_input(hsb_budget *budget, const char *name, const char *quantity, int is_transport) {
    CALL(hsbGoAddInput, ID, (char *)name, (char *)quantity, is_transport);
}
int hsb_start(hsb_budget *budget, const hsb_state *state) { return hsb_start_with(budget, state, NULL); }
int hsb_step(hsb_budget *budget, double dt, const hsb_state *state) { return hsb_step_with(budget, dt, state, NULL); }
int hsb_start_with(hsb_budget *budget, const hsb_state *state, const hsb_more *more) {
    CALL(hsbGoStart, ID, (hsb_state *)state, (hsb_more *)more);
}
int hsb_step_with(hsb_budget *budget, double dt, const hsb_state *state, const hsb_more *more) {
    CALL(hsbGoStep, ID, dt, (hsb_state *)state, (hsb_more *)more);
}
int hsb_add_fluxes(hsb_budget *budget, double dt, const hsb_state *state) {
    CALL(hsbGoAddFluxes, ID, dt, (hsb_state *)state);
}
int hsb_mark_tendency(hsb_budget *budget, const char *name, const hsb_state *tendency, const hsb_more *more) {
    CALL(hsbGoMark, ID, (char *)name, (hsb_state *)tendency, (hsb_more *)more, 0);
}
int hsb_mark_state(hsb_budget *budget, const char *name, const hsb_state *state, const hsb_more *more) {
    CALL(hsbGoMark, ID, (char *)name, (hsb_state *)state, (hsb_more *)more, 1);
}
int hsb_operators(hsb_budget *budget, const char **text) { CALL(hsbGoOperators, ID, (char **)text); }
int hsb_line(hsb_budget *budget, const char **text) { CALL(hsbGoLine, ID, (char **)text); }
int hsb_get_many(hsb_budget *budget, const char *names, double *values, int count) {
    CALL(hsbGoGetMany, ID, (char *)names, values, count);
}
int hsb_integers(hsb_budget *budget, int64_t **sums, int *count) { CALL(hsbGoIntegers, ID, sums, count); }
int hsb_finish(hsb_budget *budget) { CALL(hsbGoFinish, ID); }
int hsb_get(hsb_budget *budget, const char *name, double *value) { CALL(hsbGoGet, ID, (char *)name, value); }
int hsb_save(hsb_budget *budget, const char *path) { CALL(hsbGoSave, ID, (char *)path); }
int hsb_load(hsb_budget *budget, const char *path) { CALL(hsbGoLoad, ID, (char *)path); }
int hsb_checkpoint(hsb_budget *budget, const void **bytes, size_t *size) {
    CALL(hsbGoCheckpoint, ID, (void **)bytes, size);
}
int hsb_restore(hsb_budget *budget, const void *bytes, size_t size) { CALL(hsbGoRestore, ID, (void *)bytes, size); }

static char version[256];

static void ask_version(void) {
    thread_state saved;
    enter(&saved);
    hsbGoVersion((text_buffer){version, sizeof version});
    leave(&saved, HSB_OK);
}

const char *hsb_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_version);
    return version;
}
