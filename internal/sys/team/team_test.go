package team

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"testing"

	"github.com/hsbdiag/hsbdiag/mpp"
)

func onThreeRanks(t *testing.T, body func(c mpp.Comm) error) {
	t.Helper()
	if err := mpp.Run(3, body); err != nil {
		t.Error(err)
	}
}

// checkMerge checks a merge in which every fourth value is set by no rank.
func checkMerge[T Value](c mpp.Comm, length int, blank T, samples ...T) error {
	got, want := make([]T, length), make([]T, length)
	for n := range got {
		got[n], want[n] = blank, blank
		if n%4 < 3 {
			want[n] = samples[n%len(samples)]
		}
		if n%4 == c.Rank() {
			got[n] = want[n]
		}
	}
	err := Merge(c, got, blank)
	for n := range got {
		if math.Float64bits(float64(got[n])) != math.Float64bits(float64(want[n])) {
			return fmt.Errorf("%T %d of %d is %v, want %v", blank, n, length, got[n], want[n])
		}
	}
	return err
}

func TestMergeKeepsEveryBit(t *testing.T) {
	onThreeRanks(t, func(c mpp.Comm) error {
		return errors.Join(
			checkMerge[uint8](c, 0, 0),
			checkMerge[uint8](c, 21, 0, 255, 128, 1),
			checkMerge[int16](c, 7, math.MaxInt16, -1, 0, 75),
			checkMerge[float32](c, 5, 0, -1.5, 1e20),
			checkMerge(c, pieceWords+9, math.NaN(), math.Copysign(0, -1), 0, math.Inf(-1), 5e-324, math.NaN()),
		)
	})
}

func TestGatherListsByRank(t *testing.T) {
	want := [][]int32{{1, -2}, {}, {3}}
	onThreeRanks(t, func(c mpp.Comm) error {
		got, err := Gather(c, want[c.Rank()])
		if !reflect.DeepEqual(got, want) {
			t.Errorf("rank %d got %v", c.Rank(), got)
		}
		return err
	})
}

func TestAllAgreeOnTheLowestRanksError(t *testing.T) {
	known := errors.New("known")
	onThreeRanks(t, func(c mpp.Comm) error {
		err := Agree(c, []error{nil, fmt.Errorf("it is %w", known), context.Canceled}[c.Rank()], known)
		if !errors.Is(err, known) || err.Error() != "it is known" {
			t.Errorf("rank %d got %v", c.Rank(), err)
		}
		err = Agree(c, []error{nil, nil, context.Canceled}[c.Rank()])
		if !errors.Is(err, context.Canceled) {
			t.Errorf("rank %d got %v", c.Rank(), err)
		}
		return Agree(c, nil)
	})
}

func TestRanksOnTheSameCoresShareThem(t *testing.T) {
	onThreeRanks(t, func(c mpp.Comm) error {
		threads, err := Threads(c)
		if threads < 1 || threads > max(1, runtime.NumCPU()/3) {
			t.Errorf("%d threads each on %d cores", threads, runtime.NumCPU())
		}
		return err
	})
}

func TestTasksThatRunAloneShareTheirJobsCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	t.Setenv("SLURM_STEP_NUM_TASKS", "4")
	t.Setenv("SLURM_STEP_TASKS_PER_NODE", "2(x2)")
	for cores, want := range map[string]int{"6": 3, "64": 8} {
		t.Setenv("SLURM_CPUS_ON_NODE", cores)
		if got, err := Threads(mpp.Single{}); got != want || err != nil {
			t.Errorf("with %s cores: got %d threads and %v, want %d", cores, got, err, want)
		}
	}
}
