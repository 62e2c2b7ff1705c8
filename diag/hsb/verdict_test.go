package hsb_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

func TestAVerdictNeedsTheWholeUncertaintyOnOneSide(t *testing.T) {
	for _, c := range []struct {
		residual, uncertainty float64
		want                  hsb.Verdict
	}{
		{-1, 0, hsb.Pass}, {0.5, 0.5, hsb.Pass}, {0.5, 0.75, hsb.Undecided}, {0, 2, hsb.Undecided},
		{-2, 1, hsb.Undecided}, {-2, 0.75, hsb.Fail}, {math.NaN(), 0, hsb.Undecided},
	} {
		if got := hsb.Judge(c.residual, c.uncertainty, 1); got != c.want {
			t.Errorf("%g +/- %g against 1 is %s, want %s", c.residual, c.uncertainty, got, c.want)
		}
	}
	order := []hsb.Verdict{hsb.Pass, hsb.Undecided, hsb.Fail}
	for a := range order {
		for b := range order {
			if got := order[a].Worse(order[b]); got != order[max(a, b)] {
				t.Errorf("the worse of %s and %s is %s", order[a], order[b], got)
			}
		}
	}
}
