package memory

import (
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// These say by how much the heap may grow between two collections [%].
const (
	// While fields are summed, the heap is mostly large buffers with no pointers, so frequent collections cost little.
	// But each stops all threads, so they should be fewer where the threads are many.
	leastGrowth, growthPerThread = 30, 15
	// While headers are read, it is small and full of pointers, and all threads make garbage.
	growthWithGarbage = 300
)

func usualGrowth() int {
	return min(max(leastGrowth, growthPerThread*parallel.Cores()), growthWithGarbage)
}

var isTuned atomic.Bool

// TuneCollector is for commands. It keeps the heap close to what is in use, unless the user has set GOGC.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(usualGrowth())
		isTuned.Store(true)
	}
}

// ExpectGarbage makes a tuned collector run less often, until the function that it returns is called.
func ExpectGarbage() (done func()) {
	if !isTuned.Load() {
		return func() {}
	}
	debug.SetGCPercent(max(growthWithGarbage, 2*usualGrowth()))
	return func() { debug.SetGCPercent(usualGrowth()) }
}
