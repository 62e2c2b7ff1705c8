package netcdf

/*
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
enum { num_faults = sizeof faults / sizeof *faults };
static struct sigaction previous[num_faults];
static unsigned patience; // [s]
static __thread char last_words[4400];

static void on_fault(int signal, siginfo_t *info, void *context) {
	if (last_words[0]) {
		sleep(patience);
		ssize_t ignored = write(STDERR_FILENO, last_words, strlen(last_words));
		(void)ignored;
		_exit(2);
	}
	for (int i = 0; i < num_faults; i++)
		if (faults[i] == signal) previous[i].sa_sigaction(signal, info, context);
}

// catch_faults goes before Go's own handlers, which get every other fault.
static void catch_faults(unsigned seconds) {
	patience = seconds;
	for (int i = 0; i < num_faults; i++) {
		if (sigaction(faults[i], NULL, &previous[i]) != 0 || !(previous[i].sa_flags & SA_SIGINFO)) continue;
		struct sigaction ours = previous[i];
		ours.sa_sigaction = on_fault;
		sigaction(faults[i], &ours, NULL);
	}
}

static void set_last_words(const char *text) { snprintf(last_words, sizeof last_words, "%s", text); }
*/
import "C"

import (
	"fmt"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// crashPrefix is set once crashes are being explained.
var crashPrefix atomic.Pointer[string]

// ExplainCrashes is for commands. HDF5 trusts parts of a file that have no
// checksum, and can crash on a damaged one, which no program survives. After
// this call, such a crash prints the prefix and the name of the file, in place
// of a stack dump, and exits with status 2. It waits some seconds first, so that
// of many processes that crash on one file, one can be left to speak.
func ExplainCrashes(prefix string, seconds uint) {
	if crashPrefix.CompareAndSwap(nil, &prefix) {
		C.catch_faults(C.unsigned(seconds))
	}
}

// callOn is call for a function that reads a file.
func callOn(path string, f func() error) error {
	prefix := crashPrefix.Load()
	if prefix == nil {
		return call(f)
	}
	return call(func() error {
		C.set_last_words(cText(fmt.Sprintf("%s%s: the NetCDF library crashed on it: %v\n", *prefix, path, store.ErrCorrupt)))
		defer C.set_last_words(cText(""))
		return f()
	})
}
