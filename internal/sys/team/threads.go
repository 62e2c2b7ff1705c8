package team

import (
	"crypto/sha256"
	"os"
	"regexp"
	"runtime"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Threads returns this rank's share of the cores that it may run on. Ranks on one
// host have the same cores, unless they are bound to different ones.
func Threads(c mpp.Comm) (int, error) {
	most := parallel.Cores()
	// This also covers tasks that are not ranks of c, and a job that is not bound to the cores that it was given.
	if share, limited := launch.Cores(); limited {
		most = min(most, share)
	}
	if c.Size() == 1 {
		return most, nil
	}
	mine := coreSetID()
	all, err := Gather(c, [][sha256.Size]byte{mine})
	if err != nil {
		return 0, err
	}
	sharing := 0
	for _, theirs := range all {
		if theirs[0] == mine {
			sharing++
		}
	}
	return max(1, min(most, runtime.NumCPU()/sharing)), nil
}

// coreSetID returns a digest of the host's name and of the cores that this process may use.
func coreSetID() [sha256.Size]byte {
	// If either call fails, ranks seem to share more cores than they do, and take fewer threads.
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status")
	cores := regexp.MustCompile(`Cpus_allowed:.*`).Find(status)
	return sha256.Sum256(append([]byte(host), cores...))
}
