// Package memory says how much memory the process may use. Go cannot recover
// from a failed allocation, and a cgroup kills without a word, so large work is
// sized, or refused, beforehand.
package memory

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Units [bytes].
const (
	MiB = 1 << 20
	GiB = 1 << 30
)

// atStart is measured once, so that the process's own growth does not count twice.
var atStart = sync.OnceValue(func() limit { return measure(os.DirFS("/"), ranksOnHost()) })

// reserved is what has been set aside for arrays that stay [bytes].
var reserved atomic.Int64

func current() limit {
	l := atStart()
	l.lower(int(debug.SetMemoryLimit(-1)), "GOMEMLIMIT")
	return l
}

// Restrain is for commands. It makes Go collect garbage before the limit is
// reached, and start no more threads than there is room for.
func Restrain() {
	l := current()
	debug.SetMemoryLimit(int64(l.bytes))
	if runtime.GOMAXPROCS(0) > l.threads {
		runtime.GOMAXPROCS(l.threads)
	}
}

// Threads returns how many of the wanted threads there is room for.
func Threads(wanted int) int { return min(wanted, atStart().threads) }

// Room returns what may be used beside that which is reserved [bytes].
func Room() int { return max(0, current().bytes-int(reserved.Load())) }

// Reserve takes bytes out of the room, or gives them back if it is negative.
func Reserve(bytes int) { reserved.Add(int64(bytes)) }

// Check returns an error if some bytes do not fit the room. Its text goes on from
// the name of what needs them.
func Check(bytes float64) error {
	if room := float64(Room()); bytes > room {
		return fmt.Errorf("needs about %s of memory, but %s leaves %s", size(bytes), current().source, size(room))
	}
	return nil
}

func size(bytes float64) string {
	if bytes < 10*GiB {
		return fmt.Sprintf("%.0f MiB", bytes/MiB)
	}
	return fmt.Sprintf("%.0f GiB", bytes/GiB)
}
