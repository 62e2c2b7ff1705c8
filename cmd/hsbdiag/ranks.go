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

// aloneVariable, if 1, says that each task of a launcher has its own work.
const aloneVariable = "HSBDIAG_ALONE"

// errNotFirst stands for a refusal that another task explains.
var errNotFirst = errors.New("task 0 says why")

// A start calls body as this process's rank, and returns the exit code that
// conclude gives for the outcome.
type start func(ctx context.Context, body func(mpp.Comm) error, conclude func(error) int) int

func startAlone(_ context.Context, body func(mpp.Comm) error, conclude func(error) int) int {
	return conclude(body(mpp.Single{}))
}

func toldAlone() bool { return os.Getenv(aloneVariable) == "1" }

// starter leaves MPI out where it is not wanted, or would abort.
func starter() start {
	if toldAlone() || launch.BareStep() {
		return startAlone
	}
	return startRanks
}

// refuseIfApart refuses to be one of several tasks that cannot meet, as each
// would do all the work and write the same files.
func (s *session) refuseIfApart() error {
	task := launch.Find()
	if toldAlone() || task.Size == 1 || s.comm.Size() > 1 {
		return nil
	}
	if task.Rank > 0 {
		// If task 0 calls the command too, it speaks first and the launcher ends the rest.
		select {
		case <-s.ctx.Done():
			return errNotFirst
		case <-time.After(2 * time.Second):
		}
	}
	return fmt.Errorf("started as %d tasks, but %s, or set %s=1 if each task has its own work", task.Size, whyApart, aloneVariable)
}
