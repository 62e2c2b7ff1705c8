package team

import (
	"crypto/sha256"
	"os"
	"regexp"
	"runtime"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// Threads returns this rank's share of the cores that it may run on, which ranks
// on one host have in common unless they are bound apart.
func Threads(c mpp.Comm) (int, error) {
	if c.Size() == 1 {
		return runtime.GOMAXPROCS(0), nil
	}
	// Without these, ranks seem to share more than they do, and take fewer threads.
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status")
	place := sha256.Sum256(append([]byte(host), regexp.MustCompile(`Cpus_allowed:.*`).Find(status)...))
	places, err := Gather(c, [][sha256.Size]byte{place})
	if err != nil {
		return 0, err
	}
	sharing := 0
	for _, p := range places {
		if p[0] == place {
			sharing++
		}
	}
	return max(1, min(runtime.GOMAXPROCS(0), runtime.NumCPU()/sharing)), nil
}
