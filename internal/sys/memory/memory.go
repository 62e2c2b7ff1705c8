// Package memory says how much memory the process may use. Go cannot recover
// from a failed allocation, and a cgroup kills without a word, so large work is
// sized, or refused, beforehand.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// The units of memory [bytes].
const (
	MiB = 1 << 20
	GiB = 1 << 30
)

// atStart is measured once, so that the process's own growth does not count twice.
var atStart = sync.OnceValue(func() limit { return measure(os.DirFS("/"), launch.Find().OnNode) })

func current() limit {
	l := atStart()
	l.lower(int(debug.SetMemoryLimit(-1)), "GOMEMLIMIT")
	return l
}

// Restrain is for commands. It makes Go collect garbage before the limit is
// reached, and start no more threads than there is room for. If there is room, it calls [parallel.AddSpareSlot].
func Restrain() {
	l := current()
	debug.SetMemoryLimit(int64(l.bytes))
	if parallel.Cores() < l.threads {
		parallel.AddSpareSlot()
	} else {
		runtime.GOMAXPROCS(l.threads)
	}
}

// Threads returns how many of the wanted threads there is room for.
func Threads(wanted int) int { return min(wanted, atStart().threads) }

// Check is [Account.Check] for work that belongs to no run.
func Check(bytes float64) error { return new(Account).Check(bytes) }
