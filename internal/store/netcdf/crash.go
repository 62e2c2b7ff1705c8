package netcdf

/*
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
enum { num_faults = sizeof faults / sizeof *faults };
static struct sigaction previous[num_faults];
static unsigned wait_seconds;
// The message is empty unless this thread is in a call that reads a file.
static __thread char crash_message[4400];

static void on_fault(int signal, siginfo_t *info, void *context) {
	if (crash_message[0]) {
		sleep(wait_seconds);
		ssize_t ignored = write(STDERR_FILENO, crash_message, strlen(crash_message));
		(void)ignored;
		_exit(2);
	}
	for (int i = 0; i < num_faults; i++)
		if (faults[i] == signal) previous[i].sa_sigaction(signal, info, context);
}

// catch_faults puts on_fault before Go's own handlers, which still get every other fault.
static void catch_faults(unsigned seconds) {
	wait_seconds = seconds;
	for (int i = 0; i < num_faults; i++) {
		if (sigaction(faults[i], NULL, &previous[i]) != 0 || !(previous[i].sa_flags & SA_SIGINFO)) continue;
		struct sigaction ours = previous[i];
		ours.sa_sigaction = on_fault;
		sigaction(faults[i], &ours, NULL);
	}
}

static void set_crash_message(const char *text) {
	snprintf(crash_message, sizeof crash_message, "%s", text);
}
*/
import "C"

import (
	"fmt"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// crashPrefix is set once crashes are being explained.
var crashPrefix atomic.Pointer[string]

// ExplainCrashes is meant for commands. A filter of HDF5 may trust the chunk that it decodes, so it can crash on a
// damaged file, and no program survives that. After this call, such a crash prints the prefix and the name of the
// file in place of a stack dump, and the program exits with status 2.
//
// The program first waits for the given number of seconds. When many processes crash on one file, the caller can
// thus let one of them report it before the others do.
func ExplainCrashes(prefix string, seconds uint) {
	isFirstCall := crashPrefix.CompareAndSwap(nil, &prefix)
	if isFirstCall {
		C.catch_faults(C.unsigned(seconds))
	}
}

// callOn runs a function that reads a file on the library's thread. If it crashes, the message names that file.
func callOn(path string, f func() error) error {
	prefix := crashPrefix.Load()
	if prefix == nil {
		return call(f)
	}
	return call(func() error {
		message := fmt.Sprintf("%s%s: the NetCDF library crashed on it: %v\n", *prefix, path, store.ErrCorrupt)
		C.set_crash_message(cText(message))
		defer C.set_crash_message(cText(""))
		return f()
	})
}
