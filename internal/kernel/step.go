package kernel

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Term is one of the global sums of a model's step. The GPU's step.cu repeats the numbers.
type Term int

// The first terms are the contents of the ocean, and the next are the fluxes into it.
const (
	TermArea          Term = iota // [m2]
	TermVolume                    // [m3]
	TermHeat                      // [degC m3]
	TermSalt                      // [psu m3]
	TermSurfaceVolume             // between z = 0 and the sea surface [m3]
	TermSurfaceHeat               // [degC m3]
	TermSurfaceSalt               // [psu m3]

	TermWaterOut     // [kg s-1]
	TermWaterIn      // [kg s-1]
	TermHeatFlux     // [W]
	TermDilutionHeat // [kg degC s-1]
	TermSaltFlux     // [g s-1]
	TermUpwelledHeat // [degC m3 s-1]
	TermUpwelledSalt // [psu m3 s-1]

	TermVolumeChange // Only the staged form makes this term [m3].
	NumTerms

	NumContentTerms = TermSurfaceSalt + 1
)

// StepTotals holds one rank's sum for every term.
type StepTotals = [NumTerms]mpp.Exact

// An Input is an array of a step, with what is expected of it.
type Input[F domain.Float] struct {
	Name     string
	Field    domain.Field[F]
	Is3D     bool
	Required bool
	// IsProfile is set if the thickness has only one value for each level. Those must all be usable.
	IsProfile bool
	Term      Term // The area integral of a 2-D field is added to this term.
}

// Present reports whether the model has given the array.
func (in *Input[F]) Present() bool { return in.Field.Data != nil }

// These are places in [Inputs]. The 2-D fields that are summed start at InSSH. The GPU's step.cu repeats the numbers.
const (
	InThickness = iota
	InTemperature
	InSalinity
	InUpwelling
	InTemperatureBefore
	InSalinityBefore
	InStretch // This is 2-D, but is not summed. With it, InThickness is that at rest, as in a [Slab].
	InSSH

	NumInputs = 23
)

// Inputs are all the arrays of a step.
type Inputs[F domain.Float] = [NumInputs]Input[F]

// A Summer computes one rank's sums for each step of a model. It lasts until its [Device] is closed.
//
// In the staged form, TermVolumeChange, TermHeat and TermSalt are changes since the state of the first step.
// In the first step itself, they are the contents.
//
// The fused form also takes a stretch, a profile, or no state at all. It then sums only the other inputs.
//
// An unusable value in a wet cell gives a [*CellError], from Submit or from Collect.
type Summer[F domain.Float] interface {
	// Remask sets the area [m2] and the mask. The mask must be dry outside the rank's interior.
	Remask(area domain.Field[float64], wet *domain.Mask) error
	// Submit starts the sums, and returns once the arrays may be changed.
	Submit(in *Inputs[F]) error
	// Collect returns the sums. They are valid until the next Submit.
	Collect() (*StepTotals, error)
}

// StepOptions say how a [Summer] works.
type StepOptions struct {
	LinearSurface bool // whether the free surface is linear
	Staged        bool // whether to use the staged form, and not the fused one
	Threads       int  // how many threads of the processor to use, at least 1
}

// A CellError reports an unusable value in a wet cell. Package hsb converts it to its public twin.
type CellError struct {
	Field   string // the Name of the input
	I, J, K int    // counted from 0
	Value   float64
}

func (e *CellError) Error() string {
	return fmt.Sprintf("%s is %g in the wet cell i=%d, j=%d, k=%d (counting from 1)",
		e.Field, e.Value, e.I+1, e.J+1, e.K+1)
}

// unusable reports whether v is NaN, an infinity or a fill value.
func unusable(v float64) bool { return !(math.Abs(v) < FillMagnitude) }

// UnusableThickness also reports a value below 0.
func UnusableThickness(v float64) bool { return !(v >= 0 && v < FillMagnitude) }

// findBadCell returns an error for the first unusable value that a step reads, or nil if there is none.
// A step reads the state in every wet cell, and the other 3-D inputs only in each column's first wet cell.
// The thickness is judged once it has been stretched.
func findBadCell[F domain.Float](wet *domain.Mask, inputs *Inputs[F]) error {
	g := wet.Grid()
	for n, in := range inputs {
		isState, values := n <= InSalinity, in.Field.Data
		if n == InThickness && in.Present() {
			values = cellsOf(inputs, g, 0, make([]F, g.Columns())).Filled().Thickness
		}
		for at, v := range values {
			if isNegative := n == InThickness && v < 0; !isNegative && !unusable(float64(v)) {
				continue
			}
			i, j, k := at%g.Nx, at/g.Nx%g.Ny, at/g.Columns()
			top, bottom := wet.Span(i, j)
			atSurface := bottom > 0 && (!in.Is3D || k == top)
			if atSurface || isState && wet.Wet(i, j, k) {
				return &CellError{Field: in.Name, I: i, J: j, K: k, Value: float64(v)}
			}
		}
	}
	return nil
}

// cellsOf returns the state of a step, from a first column on. The zeros stand in for the stretch of a profile.
func cellsOf[F domain.Float](in *Inputs[F], g domain.Grid, first int, zeros []F) Slab[F] {
	s := Slab[F]{
		Thickness:   in[InThickness].Field.Data,
		Temperature: in[InTemperature].Field.Data[first:],
		Salinity:    in[InSalinity].Field.Data[first:],
		Stride:      g.Columns(),
		Levels:      g.Nz,
		IsProfile:   in[InThickness].IsProfile,
	}
	if s.IsProfile {
		s.Stretch = zeros
	} else {
		s.Thickness = s.Thickness[first:]
	}
	if in[InStretch].Present() {
		s.Stretch = in[InStretch].Field.Data[first:]
	}
	return s
}

// EverWet returns the 2-D mask of the columns that are wet, or that are in the 2-D mask before, which may be nil.
// The staged form needs it, because a column that has dried still counts in the changes.
func EverWet(before, wet *domain.Mask) *domain.Mask {
	now := wet.Columns()
	if before == nil {
		return now
	}
	return domain.MaskWhere(now.Grid(), func(i, j, _ int) bool { return before.Wet(i, j, 0) || now.Wet(i, j, 0) })
}
