package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/launch"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// aloneVariable, if 1, says that each task of a launcher has its own work.
const aloneVariable = "HSBDIAG_ALONE"

// errNotFirst stands for a refusal that another task explains.
var errNotFirst = errors.New("task 0 says why")

// onRanks calls body as this process's rank. It refuses to be one of several
// tasks that cannot meet, as each would do all the work and write the same files.
func onRanks(ctx context.Context, body func(mpp.Comm) error) error {
	if os.Getenv(aloneVariable) == "1" {
		return body(mpp.Single{})
	}
	task, apart := launch.Find(), false
	err := startRanks(ctx, func(comm mpp.Comm) error {
		if apart = task.Size > 1 && comm.Size() == 1; apart {
			return nil
		}
		return body(comm)
	})
	switch {
	case !apart:
		return err
	case task.Rank > 0:
		time.Sleep(500 * time.Millisecond) // or the launcher may end task 0 before it has spoken
		return errNotFirst
	}
	return fmt.Errorf("started as %d tasks, but %s, or set %s=1 if each task has its own work", task.Size, whyApart, aloneVariable)
}
