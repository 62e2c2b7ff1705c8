package parallel

import (
	"runtime"
	"sync/atomic"
)

var hasSpareSlot atomic.Bool

// Cores returns how many threads the process may keep busy.
func Cores() int {
	if hasSpareSlot.Load() {
		return runtime.GOMAXPROCS(0) - 1
	}
	return runtime.GOMAXPROCS(0)
}

// AddSpareSlot is for commands. It lets Go's scheduler run one thread more than there are [Cores], so that it always
// has an idle slot. Without one, it takes the slot away from any thread that spends 20 µs in C, and looks for such
// threads thousands of times a second. Chunks are inflated in C, and that would make it about 5% slower.
func AddSpareSlot() {
	if !hasSpareSlot.Swap(true) {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}
