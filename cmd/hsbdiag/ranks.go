package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// aloneVariable names an environment variable. If it is 1, each task of a launcher has its own work.
const aloneVariable = "HSBDIAG_ALONE"

// errTaskZeroExplains stands for a refusal that another task prints.
var errTaskZeroExplains = errors.New("task 0 says why")

// A startFunc calls body as this process's rank, and returns the exit code that
// conclude gives for the outcome.
type startFunc func(ctx context.Context, body func(mpp.Comm) error, conclude func(error) int) int

func startAlone(_ context.Context, body func(mpp.Comm) error, conclude func(error) int) int {
	return conclude(body(mpp.Single{}))
}

func toldToRunAlone() bool { return os.Getenv(aloneVariable) == "1" }

// chooseStart leaves MPI out where it is not wanted, and where it would wait for tasks that never come.
func chooseStart() startFunc {
	if toldToRunAlone() || launch.Find().InJobShell {
		return startAlone
	}
	return startRanks
}

// refuseUnjoinedTasks refuses to be one of several tasks that MPI has not joined,
// because each would do all the work and write the same files.
func (s *session) refuseUnjoinedTasks() error {
	task := launch.Find()
	if toldToRunAlone() || task.Size == 1 || s.comm.Size() > 1 {
		return nil
	}
	if task.Rank > 0 {
		// If task 0 calls the command too, it prints the refusal first, and the launcher ends the rest.
		select {
		case <-s.ctx.Done():
			return errTaskZeroExplains
		case <-time.After(2 * time.Second):
		}
	}
	return fmt.Errorf("started as %d tasks, but %s, or set %s=1 if each task has its own work",
		task.Size, whyUnjoined(), aloneVariable)
}
