package main

/*
#include <fcntl.h>

static int closed;
__attribute__((constructor)) static void look(void) { closed = fcntl(1, F_GETFD) < 0; }
static int was_closed(void) { return closed; }
*/
import "C"

// startedWithoutOutput reports whether standard output was closed. Only C can tell,
// as Go's runtime opens /dev/null in its place.
func startedWithoutOutput() bool { return C.was_closed() != 0 }
