package audit

import (
	"context"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A type or an attribute settles that a field was rounded. Round values do not, since a model's own numbers may be
// round: it may have started from a float32 file, or have cells of 10 m. So they only put a field in doubt, and
// every bound on rounding has a certain part and a doubtful one.

// An allowance is how far storage can have moved an amount.
type allowance struct {
	certain  float64
	doubtful float64 // what comes on top, if the fields that are in doubt were indeed rounded
}

func (a allowance) plus(b allowance) allowance {
	return allowance{a.certain + b.certain, a.doubtful + b.doubtful}
}

func (a allowance) times(factor float64) allowance {
	return allowance{float64(a.certain * factor), float64(a.doubtful * factor)}
}

func (a allowance) whole() float64 { return a.certain + a.doubtful }

// given returns the allowance for a budget that has some residual. Rounding would have left a residual, so one
// that is near 0 shows that the round values were the model's own. The doubt therefore counts only up to
// a few times the residual. It prevents a failure, but not the pass of a budget that closes.
func (a allowance) given(run *ocean.Run, residual float64) float64 {
	if run.RoundValuesAreExact {
		return a.certain
	}
	return a.certain + min(a.doubtful, float64(4*math.Abs(residual)))
}

// allowanceFor takes a bound that holds at the precision which some evidence gives.
func allowanceFor(e field.Evidence, bound float64) allowance {
	if e.Declared.Rounded() {
		return allowance{certain: bound}
	}
	return allowance{doubtful: bound}
}

func (s *summedSeries) examineAreas(ctx context.Context, summer *integrate.Summer) (err error) {
	s.areas, err = summer.AreaEvidence(ctx, s.Mesh)
	return err
}

// areaError returns the relative error that one of the mesh's AreaFactors gives to an area.
func (s *summedSeries) areaError(n int) allowance {
	e := s.areas[n]
	if e.Largest == 0 {
		return allowance{}
	}
	typical := e.Largest / 4
	return allowanceFor(e, e.Precision().Worst(1, typical)/typical)
}

// wholeAreaError returns that of all the factors together.
func (s *summedSeries) wholeAreaError() (relative allowance) {
	for n := range s.areas {
		relative = relative.plus(s.areaError(n))
	}
	return relative
}

// unshownAreaError returns the relative error of an area, if every factor that has short values was rounded.
func (s *summedSeries) unshownAreaError() (relative float64) {
	for _, e := range s.areas {
		if e.Largest > 0 {
			relative += e.Found.Worst(1, e.Largest) / e.Largest
		}
	}
	return relative
}
