package hsb

import (
	"math"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// Year is the length of a year in the unit mm/yr. It is 365.25 days, whatever the model's calendar [s].
const Year = 365.25 * 86400

// Rates are gains per unit area and time, or bounds on them.
type Rates struct {
	Heat   float64 // [W m-2]
	Salt   float64 // [g m-2 s-1]
	Volume float64 // as sea level [mm yr-1]
}

// DefaultTolerance is far above the round-off of a float64 model, and far below
// any drift that matters to a climate run.
func DefaultTolerance() Rates { return Rates{Heat: 1e-6, Salt: 1e-9, Volume: 1e-3} }

// Rates spreads amounts of heat [degC m3], salt [psu m3] and volume [m3] over an
// area [m2] and a time [s].
func (c Constants) Rates(heat, salt, volume mpp.DoubleDouble, area, seconds float64) Rates {
	return Rates{
		Heat:   c.Joules(heat.Div(area).Div(seconds)),
		Salt:   salt.Div(area).Div(seconds).Mul(c.Rho0).Hi,
		Volume: volume.Div(area).Div(seconds).Mul(1000 * Year).Hi,
	}
}

// Residual returns the change in content less the inputs, since the start. It
// is zero until time has passed. Volume is judged from the sea level, or from
// the cells if the model gives none.
func (l Ledger) Residual() Rates {
	if l.Elapsed == 0 {
		return Rates{}
	}
	volume, heat, salt := l.Unexplained()
	if l.NoSeaLevel {
		volume = difference(l.Change.Volume, l.Inputs.Volume)
	}
	return l.Rates(heat, salt, volume, l.Now.Area.Hi, l.Elapsed)
}

// A Verdict says whether a quantity is conserved.
type Verdict string

// These are the verdicts.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	Undecided Verdict = "undecided"
)

// Judge gives the verdict on a residual, where the uncertainty is the residual
// that a model which conserves could still show:
//
//	pass       if |residual| + uncertainty <= tolerance
//	fail       if |residual| - uncertainty >  tolerance
//	undecided  otherwise
func Judge(residual, uncertainty, tolerance float64) Verdict {
	size := math.Abs(residual)
	switch {
	case size+uncertainty <= tolerance:
		return Pass
	case size-uncertainty > tolerance:
		return Fail
	}
	return Undecided
}

// Worse returns the worse of two verdicts: fail, then undecided, then pass.
func (v Verdict) Worse(o Verdict) Verdict {
	if v == Fail || o == Pass {
		return v
	}
	return o
}
