package mpp

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
)

func TestGlobalSumIsExactOnEveryRank(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	for _, n := range []int{1, 2, 3, 16} {
		rounds := make([][]float64, 20)
		for r := range rounds {
			rounds[r] = randomTerms(rng, 40)
		}
		got := make([][20][3]Exact, n)
		err := Run(n, func(c Comm) error {
			for r, terms := range rounds {
				sums := got[c.Rank()][r][:]
				for i := c.Rank(); i < len(terms); i += c.Size() {
					sums[0].Add(terms[i])
				}
				sums[1].Add(float64(c.Rank() + 1))
				if c.Rank() == n-1 {
					sums[2].Add(math.Inf(-1))
				}
				if err := GlobalSum(c, sums); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for rank := range got {
			for r, sums := range got[rank] {
				checkExact(t, &sums[0], bigSum(rounds[r]...))
				checkExact(t, &sums[1], bigSum(float64(n*(n+1)/2)))
				if v := sums[2].Float64(); !math.IsInf(v, -1) {
					t.Fatalf("rank %d of %d has %g, want the last rank's -Inf", rank, n, v)
				}
			}
		}
	}
}

func TestGlobalSumOfUncarriedDigitsDoesNotOverflow(t *testing.T) {
	const x = 1<<53 - 1
	sums := make([]Exact, 16)
	for rank := range sums {
		for i, d := range exactSum(x).words {
			sums[rank].words[i] = d * (maxPending / 2) // The digit is as if x had been added this many times.
		}
	}
	if err := Run(len(sums), func(c Comm) error { return GlobalSum(c, sums[c.Rank():][:1]) }); err != nil {
		t.Fatal(err)
	}
	checkExact(t, &sums[0], bigSum(x*16*maxPending/2))
}

func TestDoubleDoublesAreAddedInRankOrder(t *testing.T) {
	// The first sum keeps its 1 only if the large terms cancel before the 1 is added.
	parts := [][]DoubleDouble{
		{{0x1p200, 0x1p100}, {1, 0}},
		{{-0x1p200, -0x1p100}, {0x1p-80, 0}},
		{{1, 0}, {2, 0}},
	}
	if err := Run(3, func(c Comm) error { return c.SumDoubleDoubles(parts[c.Rank()]) }); err != nil {
		t.Fatal(err)
	}
	for rank, got := range parts {
		if want := [2]DoubleDouble{{1, 0}, {3, 0x1p-80}}; [2]DoubleDouble(got) != want {
			t.Errorf("rank %d has %x, want %x", rank, got, want)
		}
	}
}

func TestSingleIsOneRankThatChangesNothing(t *testing.T) {
	var c Single
	pair := DoubleDouble{1, 0x1p-60}
	integers, pairs := []int64{5}, []DoubleDouble{pair}
	err := errors.Join(c.SumIntegers(integers), c.SumDoubleDoubles(pairs))
	if err != nil || c.Rank() != 0 || c.Size() != 1 || integers[0] != 5 || pairs[0] != pair {
		t.Errorf("rank %d of %d gave %v, %v and the error %v", c.Rank(), c.Size(), integers, pairs, err)
	}
}

// synctest turns a hang into a failure, and decides whether a rank stops before or after the other waits.
func TestAStoppedRankNeverHangsTheOthers(t *testing.T) {
	broken := errors.New("broken")
	for _, c := range []struct {
		returned, want error
		othersFirst    bool
	}{
		{returned: broken, want: broken, othersFirst: true},
		{returned: broken, want: broken},
		{want: ErrAborted, othersFirst: true},
		{want: ErrAborted},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := Run(2, func(comm Comm) error {
				sums := make([]Exact, 1)
				if err := GlobalSum(comm, sums); err != nil {
					t.Errorf("a sum that every rank made failed: %v", err)
				}
				stops := comm.Rank() == 1
				if stops == c.othersFirst {
					synctest.Wait()
				}
				if stops {
					return c.returned
				}
				err := GlobalSum(comm, sums)
				if !errors.Is(err, ErrAborted) {
					t.Errorf("%+v: the sum returned %v", c, err)
				}
				return fmt.Errorf("summing: %w", err)
			})
			if !errors.Is(err, c.want) {
				t.Errorf("%+v: Run returned %v", c, err)
			}
		})
	}
}

func TestRunReportsTheLowestRankThatFailed(t *testing.T) {
	errs := []error{nil, ErrAborted, errors.New("two"), errors.New("three")}
	if err := Run(4, func(c Comm) error { return errs[c.Rank()] }); !errors.Is(err, errs[2]) {
		t.Errorf("got %v, want %v", err, errs[2])
	}
}

func TestRunNeedsARank(t *testing.T) {
	if Run(0, func(Comm) error { return nil }) == nil {
		t.Error("no error for 0 ranks")
	}
}

func TestMismatchedSumsFailOnEveryRank(t *testing.T) {
	for name, mismatched := range map[string]func(Comm) error{
		"length": func(c Comm) error { return c.SumIntegers(make([]int64, 3)) },
		"kind":   func(c Comm) error { return c.SumDoubleDoubles(make([]DoubleDouble, 2)) },
	} {
		err := Run(3, func(c Comm) error {
			sum := func(c Comm) error { return c.SumIntegers(make([]int64, 2)) }
			if c.Rank() == 2 {
				sum = mismatched
			}
			if err := sum(c); err == nil || !strings.Contains(err.Error(), "ranks 0 and 2") {
				return fmt.Errorf("rank %d got %q", c.Rank(), fmt.Sprint(err))
			}
			return nil
		})
		if err != nil {
			t.Errorf("another %s: %v", name, err)
		}
	}
}
