// Go's runtime has a monitor thread. It sleeps while the model works, is woken by the next call, and then polls every
// 20 microseconds. On a core that the model fills, that costs about 100 microseconds a step, which is more than the
// sums of a small subdomain. None of its work is urgent here, so Linux may wake it a tenth of a second late.
//
// Linux calls that allowance the timer slack, and a thread inherits it from the one that starts it. The linker sends
// the runtime's own calls of pthread_create here. The first starts its main thread, and the second its monitor.
// TestLibrary fails if the monitor no longer gets the allowance.

#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    static atomic_int started;
    if (atomic_fetch_add(&started, 1) != 1) return __real_pthread_create(thread, attributes, run, argument);
    const unsigned long late_ns = 100000000, usual = 0;
    prctl(PR_SET_TIMERSLACK, late_ns);
    int status = __real_pthread_create(thread, attributes, run, argument);
    prctl(PR_SET_TIMERSLACK, usual);
    return status;
}
