//go:build mpi

package mpi

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// onThree runs the calling test again as three ranks, of which the first must be
// told of an error with the text that is wanted, and all get its exit code.
func onThree(t *testing.T, want string, body func(mpp.Comm) error) {
	if os.Getenv("OMPI_COMM_WORLD_SIZE") == "" {
		if output, err := testfiles.MPIRun(t, 3, os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil || strings.Count(string(output), "PASS") != 3 {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	if code := Run(t.Context(), body, func(err error) int {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		return 7 + launch.Find().Rank
	}); code != 7 {
		t.Errorf("the exit code is %d, want rank 0's", code)
	}
}

func TestSumsKeepWhatPlainAdditionLoses(t *testing.T) {
	onThree(t, "<nil>", func(c mpp.Comm) error {
		pairs := []mpp.DoubleDouble{{Hi: []float64{0x1p70, 1, -0x1p70}[c.Rank()]}, {Hi: 1, Lo: 0x1p-80}}
		integers := []int64{int64(c.Rank()) << 60, -1}
		err := errors.Join(c.SumDoubleDoubles(pairs), c.SumIntegers(integers), c.SumIntegers(nil))
		if pairs[0] != (mpp.DoubleDouble{Hi: 1}) || pairs[1] != (mpp.DoubleDouble{Hi: 3, Lo: 0x3p-80}) || integers[0] != 3<<60 || integers[1] != -3 {
			t.Errorf("rank %d has %v and %v", c.Rank(), pairs, integers)
		}
		return err
	})
}

// Adding double-doubles is not associative, and MPI may group a reduction as it likes.
func TestDoubleDoublesHaveTheBitsOfRanksThatAreGoroutines(t *testing.T) {
	terms := func(rank int) []mpp.DoubleDouble {
		rng, v := rand.New(rand.NewPCG(1, uint64(rank))), make([]mpp.DoubleDouble, mostGathered/3+5)
		for i := range v {
			v[i] = mpp.DoubleDouble{Hi: rng.NormFloat64()}.Div(3)
		}
		return v
	}
	onThree(t, "<nil>", func(c mpp.Comm) error {
		got, want, second, third := terms(c.Rank()), terms(0), terms(1), terms(2)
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
	model := filepath.Join(t.TempDir(), "model")
	if output, err := exec.Command("go", "build", "-tags", "mpi", "-o", model, "./testdata/model").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if output, err := testfiles.MPIRun(t, 3, model).CombinedOutput(); err != nil || string(output) != "[2 0 1]\n" {
		t.Errorf("%v\n%s", err, output)
	}
	if output, err := testfiles.MPIRun(t, 1, model, "start").CombinedOutput(); err == nil || !strings.Contains(string(output), "started already") {
		t.Errorf("with MPI started by the model: %v\n%s", err, output)
	}
}

func TestOneRanksErrorEndsAll(t *testing.T) {
	host, _ := os.Hostname()
	onThree(t, "rank 2 on "+host+": no such ocean", func(c mpp.Comm) error {
		if c.Rank() == 2 {
			return errors.New("no such ocean")
		}
		first, second := c.SumIntegers([]int64{1}), c.SumDoubleDoubles(nil)
		if !errors.Is(first, mpp.ErrAborted) || !errors.Is(second, mpp.ErrAborted) {
			t.Errorf("the sums gave %v and %v", first, second)
		}
		return first
	})
}

func TestUnlikeSumsAreRefused(t *testing.T) {
	onThree(t, "not making the same sum", func(c mpp.Comm) error { return c.SumIntegers(make([]int64, 1+c.Rank()/2)) })
}
