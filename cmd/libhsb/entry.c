// The functions of hsb.h. Each shields the Go code from the state of the
// caller's thread, and the caller from the Go code's.

#include <fenv.h>
#include <pthread.h>
#include <signal.h>

#include "_cgo_export.h"

// A library that is opened with dlopen has little room for thread-local variables.
static pthread_key_t message_key;

static report message(void) {
    enum { size = 2048 };
    char *text = pthread_getspecific(message_key);
    if (!text && (text = calloc(size, 1))) pthread_setspecific(message_key, text);
    return (report){text, text ? size : 0};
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
} caller;

static void enter(caller *c) {
    static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGURG};
    sigset_t held;
    sigfillset(&held);
    for (size_t n = 0; n < sizeof needed / sizeof *needed; n++) sigdelset(&held, needed[n]);
    pthread_sigmask(SIG_BLOCK, &held, &c->signals);
#ifdef __x86_64__
    c->arithmetic = __builtin_ia32_stmxcsr(); // fegetenv would also save the slow x87 state
    __builtin_ia32_ldmxcsr(0x1f80);
#else
    fegetenv(&c->arithmetic);
    fesetenv(FE_DFL_ENV);
#endif
}

static int leave(const caller *c, int status) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(c->arithmetic);
#else
    fesetenv(&c->arithmetic);
#endif
    pthread_sigmask(SIG_SETMASK, &c->signals, NULL);
    return status;
}

// Go's runtime starts between these two, as the library is loaded. Its threads
// inherit the state, and so never take the model's signals.
static caller loader;

__attribute__((constructor(101))) static void before_runtime(void) {
    pthread_key_create(&message_key, free);
    enter(&loader);
}

__attribute__((constructor)) static void after_runtime(void) { leave(&loader, HSB_OK); }

#define CALL(function, ...) \
    caller c;               \
    enter(&c);              \
    return leave(&c, function(message(), __VA_ARGS__))

// A handle is a number, so that one which has been destroyed is only an error.
#define ID (uintptr_t)budget

int hsb_create(hsb_budget **budget, int jpi, int jpj, int jpk, int halo, int ranks) {
    CALL(hsbGoCreate, (uintptr_t *)budget, jpi, jpj, jpk, halo, ranks);
}
int hsb_destroy(hsb_budget *budget) { CALL(hsbGoDestroy, ID); }
int hsb_set(hsb_budget *budget, const char *name, double value) { CALL(hsbGoSet, ID, (char *)name, value); }
int hsb_use_gpu(hsb_budget *budget, int ordinal, void *stream) { CALL(hsbGoUseGPU, ID, ordinal, (uintptr_t)stream); }
int hsb_put(hsb_budget *budget, const char *name, const hsb_array *array) { CALL(hsbGoPut, ID, (char *)name, (hsb_array *)array); }
int hsb_start(hsb_budget *budget, const hsb_state *state) { CALL(hsbGoStart, ID, (hsb_state *)state); }
int hsb_step(hsb_budget *budget, double dt, const hsb_state *state) { CALL(hsbGoStep, ID, dt, (hsb_state *)state); }
int hsb_integers(hsb_budget *budget, int64_t **sums, int *count) { CALL(hsbGoIntegers, ID, sums, count); }
int hsb_finish(hsb_budget *budget) { CALL(hsbGoFinish, ID); }
int hsb_get(hsb_budget *budget, const char *name, double *value) { CALL(hsbGoGet, ID, (char *)name, value); }
int hsb_save(hsb_budget *budget, const char *path) { CALL(hsbGoSave, ID, (char *)path); }
int hsb_load(hsb_budget *budget, const char *path) { CALL(hsbGoLoad, ID, (char *)path); }
int hsb_checkpoint(hsb_budget *budget, const void **bytes, size_t *size) { CALL(hsbGoCheckpoint, ID, (void **)bytes, size); }
int hsb_restore(hsb_budget *budget, const void *bytes, size_t size) { CALL(hsbGoRestore, ID, (void *)bytes, size); }

static char version[256];

static void ask_version(void) {
    caller c;
    enter(&c);
    hsbGoVersion((report){version, sizeof version});
    leave(&c, HSB_OK);
}

const char *hsb_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_version);
    return version;
}
