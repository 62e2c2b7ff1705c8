package main

/*
#include <fcntl.h>
#include <unistd.h>

// Linux gives a process room for 64 open files, and makes more as it is needed. Once the process has several threads,
// that holds up every thread that opens a file, for some 20 ms. So the room is made here, before Go's runtime starts.
// If this fails, only that time is lost.
__attribute__((constructor)) static void make_room_for_files(void) {
	const int highest_descriptor = 255;
	int copy = fcntl(STDERR_FILENO, F_DUPFD, highest_descriptor);
	if (copy >= 0) {
		close(copy);
	}
}
*/
import "C"
