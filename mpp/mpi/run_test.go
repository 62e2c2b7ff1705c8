//go:build mpi

package mpi

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// isRank names an environment variable that is set where a test runs as one of several ranks.
const isRank = "HSBDIAG_TEST_IS_RANK"

// onThreeRanks runs the calling test again under mpirun, with body on three ranks. Rank 0
// must conclude with an error that holds the text want, and every rank must get its exit code.
func onThreeRanks(t *testing.T, want string, body func(mpp.Comm) error) {
	if os.Getenv(isRank) == "" {
		command := testfiles.MPIRun(t, 3, "env", isRank+"=1", os.Args[0], "-test.run=^"+t.Name()+"$")
		output, err := command.CombinedOutput()
		if err != nil || strings.Count(string(output), "PASS") != 3 {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	conclude := func(err error) int {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		return 7 + launch.Find().Rank
	}
	if code := Run(t.Context(), body, conclude); code != 7 {
		t.Errorf("the exit code is %d, want rank 0's", code)
	}
}

func TestSumsKeepWhatPlainAdditionLoses(t *testing.T) {
	onThreeRanks(t, "<nil>", func(c mpp.Comm) error {
		pairs := []mpp.DoubleDouble{{Hi: []float64{0x1p70, 1, -0x1p70}[c.Rank()]}, {Hi: 1, Lo: 0x1p-80}}
		integers := []int64{int64(c.Rank()) << 60, -1}
		err := errors.Join(c.SumDoubleDoubles(pairs), c.SumIntegers(integers), c.SumIntegers(nil))
		wantPairs := []mpp.DoubleDouble{{Hi: 1}, {Hi: 3, Lo: 0x3p-80}}
		if !slices.Equal(pairs, wantPairs) || !slices.Equal(integers, []int64{3 << 60, -3}) {
			t.Errorf("rank %d has %v and %v", c.Rank(), pairs, integers)
		}
		return err
	})
}

func TestALongSumOfIntegersIsWhole(t *testing.T) {
	onThreeRanks(t, "<nil>", func(c mpp.Comm) error {
		got, want := make([]int64, 5000), make([]int64, 5000)
		for i := range got {
			got[i], want[i] = int64(i*c.Rank()), int64(3*i)
		}
		err := c.SumIntegers(got)
		if !slices.Equal(got, want) {
			t.Errorf("rank %d has a wrong sum", c.Rank())
		}
		return err
	})
}

// Adding double-doubles is not associative, and MPI may group a reduction as it likes.
func TestDoubleDoublesHaveTheBitsOfRanksThatAreGoroutines(t *testing.T) {
	terms := func(rank int) []mpp.DoubleDouble {
		rng := rand.New(rand.NewPCG(1, uint64(rank)))
		v := make([]mpp.DoubleDouble, maxGathered/3+5)
		for i := range v {
			v[i] = mpp.DoubleDouble{Hi: rng.NormFloat64()}.Div(3)
		}
		return v
	}
	onThreeRanks(t, "<nil>", func(c mpp.Comm) error {
		got := terms(c.Rank())
		want, second, third := terms(0), terms(1), terms(2)
		for i := range want {
			want[i] = want[i].Add(second[i]).Add(third[i])
		}
		err := c.SumDoubleDoubles(got)
		if !slices.Equal(got, want) {
			t.Errorf("rank %d has not added in rank order", c.Rank())
		}
		return err
	})
}

func TestModelMayCallMPIItself(t *testing.T) {
	model := testfiles.BuildWithMPI(t, "./testdata/model", "model")
	output, err := testfiles.MPIRun(t, 3, model).CombinedOutput()
	if err != nil || string(output) != "[2 0 1]\n" {
		t.Errorf("%v\n%s", err, output)
	}
	output, err = testfiles.MPIRun(t, 1, model, "start").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "started already") {
		t.Errorf("with MPI started by the model: %v\n%s", err, output)
	}
}

func TestTheLaunchersVariablesAgreeWithMPI(t *testing.T) {
	onThreeRanks(t, "<nil>", func(c mpp.Comm) error {
		want := launch.Task{Rank: c.Rank(), Size: c.Size(), OnNode: c.Size()}
		if got := launch.Find(); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		return nil
	})
}

func TestLibraryIsOneLineWithAVersion(t *testing.T) {
	if name := Library(); !regexp.MustCompile(`^[ -~]*MPI[ -~]*\d\.\d[ -~]*$`).MatchString(name) {
		t.Errorf("the library is %q", name)
	}
}

func TestOneRanksErrorEndsAll(t *testing.T) {
	host, _ := os.Hostname()
	onThreeRanks(t, "rank 2 on "+host+": no such ocean", func(c mpp.Comm) error {
		if c.Rank() == 2 {
			return errors.New("no such ocean")
		}
		first := c.SumIntegers([]int64{1})
		second := c.SumDoubleDoubles(nil)
		if !errors.Is(first, mpp.ErrAborted) || !errors.Is(second, mpp.ErrAborted) {
			t.Errorf("the sums gave %v and %v", first, second)
		}
		return first
	})
}

func TestUnlikeSumsAreRefused(t *testing.T) {
	onThreeRanks(t, "not making the same sum", func(c mpp.Comm) error {
		return c.SumIntegers(make([]int64, 1+c.Rank()/2))
	})
}

// Rank 1 says that it is leaving but never says why, as when an interrupted rank has stopped waiting for a slow one.
func TestAnInterruptIsReportedThoughAnotherRankHasLeftFirst(t *testing.T) {
	if os.Getenv(isRank) == "" {
		command := testfiles.MPIRun(t, 2, "env", isRank+"=1", os.Args[0], "-test.run=^"+t.Name()+"$")
		if output, _ := command.CombinedOutput(); !strings.Contains(string(output), context.Canceled.Error()) {
			t.Errorf("rank 0 says %q", output)
		}
		return
	}
	ctx, interrupt := context.WithCancel(t.Context())
	body := func(c mpp.Comm) error {
		defer interrupt()
		if c.Rank() == 1 {
			_ = c.(*world).announce(leaving, 0) // It always returns an error.
			time.Sleep(time.Hour)               // The launcher ends it once rank 0 has failed.
		}
		return c.SumIntegers([]int64{1})
	}
	os.Exit(Run(ctx, body, func(err error) int {
		fmt.Println(err)
		return 1
	}))
}

func TestAnInterruptedRankKeepsHalfOfItsLastSecondToCleanUp(t *testing.T) {
	if interruptWait > time.Second/2 {
		t.Errorf("it waits for %v, and mpirun kills it after one second", interruptWait)
	}
}
