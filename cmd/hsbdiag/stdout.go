package main

/*
#include <fcntl.h>

// This is set before Go's runtime starts.
static int closed;
__attribute__((constructor)) static void check_stdout(void) { closed = fcntl(1, F_GETFD) < 0; }
static int was_closed(void) { return closed; }
*/
import "C"

// startedWithoutOutput reports whether standard output was closed. Only C can tell,
// as Go's runtime opens /dev/null in its place.
func startedWithoutOutput() bool { return C.was_closed() != 0 }
