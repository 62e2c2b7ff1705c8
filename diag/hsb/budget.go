package hsb

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Config describes one rank's part of a model. Only Area and Mask are needed.
// A Budget keeps its own copy of the arrays.
type Config struct {
	Area     domain.Field[float64] // e1t e2t, 2-D [m2]
	Mask     *domain.Mask          // tmask
	Interior *domain.Mask          // 2-D, off on halos and copies; nil counts every column

	LinearSurface bool      // the cells do not follow the sea level
	Constants     Constants // NEMO's if zero

	Comm      mpp.Comm // nil for one rank
	Threads   int      // for the fused form; 0 means 1
	Backend   Backend
	Summation Summation
}

// ErrOtherRank is returned on the ranks whose input was good when another's
// was not. The ranks stay in step, and the budget is unchanged on all of them.
var ErrOtherRank = errors.New("hsb: another rank has bad input")

// A Budget follows one model run. With several ranks, each has its own, and
// all must call New and Step together. It is not safe for concurrent use.
type Budget[F domain.Float] struct {
	comm     mpp.Comm
	grid     domain.Grid
	interior *domain.Mask
	form     form[F]
	inputs   [numInputs]input[F]

	initial Contents
	ledger  Ledger
}

// A form computes the global sums of a step.
type form[F domain.Float] interface {
	// remask takes the area, and a mask that is dry outside the interior.
	remask(area domain.Field[float64], wet *domain.Mask)
	// sum returns every term. If refused is set, it only tells the other ranks.
	sum(comm mpp.Comm, in *[numInputs]input[F], refused bool) (*sums, error)
	// change returns the change since the start, given a step's sums.
	change(s *sums, initial Contents) (now, change Contents)
}

type sums [numTerms]mpp.DoubleDouble

func (s *sums) contents() Contents {
	return Contents{s[termArea], s[termVolume], s[termHeat], s[termSalt],
		s[termSurfaceVolume], s[termSurfaceHeat], s[termSurfaceSalt]}
}

// New starts a budget from the model's initial state.
func New[F domain.Float](c Config, initial State[F]) (*Budget[F], error) {
	b := &Budget[F]{comm: c.Comm}
	if b.comm == nil {
		b.comm = mpp.Single{}
	}
	b.ledger = Ledger{Constants: cmp.Or(c.Constants, NEMO()), LinearSurface: c.LinearSurface}
	isa, err := kernel.Choose(string(c.Backend))
	refusal := cmp.Or(err, b.ledger.validate(), c.Summation.validate())
	if refusal != nil {
		refusal = fmt.Errorf("hsb: %w", refusal)
	}
	b.form = newFused[F](isa, max(c.Threads, 1), c.LinearSurface)
	if c.Summation == DDPDD {
		b.form = &staged[F]{linear: c.LinearSurface}
	}

	s, err := b.sum(&initial, &Forcing[F]{}, cmp.Or(refusal, b.setGrid(c)))
	if err != nil {
		return nil, err
	}
	if s[termArea].Hi == 0 {
		return nil, errors.New("hsb: no rank has a wet interior cell")
	}
	b.initial = s.contents()
	b.ledger.Now = b.initial
	return b, nil
}

func (b *Budget[F]) setGrid(c Config) error {
	if c.Mask == nil {
		return errors.New("hsb: Mask is missing")
	}
	b.grid = c.Mask.Grid()
	switch {
	case c.Interior == nil:
		b.interior = domain.Topology{}.Interior(b.grid)
	case c.Interior.Grid() != b.grid.Surface():
		return fmt.Errorf("hsb: Interior is %v, but the mask calls for %v", c.Interior.Grid(), b.grid.Surface())
	default:
		b.interior = c.Interior.Sub(b.grid.Box())
	}
	return b.Remask(c.Area, c.Mask)
}

// Remask changes the area and mask for the steps to come, as when an ice shelf
// moves. What the ocean gains or loses by it shows as drift.
func (b *Budget[F]) Remask(area domain.Field[float64], mask *domain.Mask) error {
	if mask == nil || mask.Grid() != b.grid {
		return fmt.Errorf("hsb: the new mask must be %v", b.grid)
	}
	if err := checkShape("Area", area, b.grid.Surface()); err != nil {
		return err
	}
	wet := mask.Within(b.interior)
	for n, a := range area.Data {
		if i, j := n%area.Nx, n/area.Nx; !(a >= 0 && a < kernel.FillMagnitude) && wet.WetColumn(i, j) {
			return &CellError{Field: "Area", I: i, J: j, Value: a}
		}
	}
	b.form.remask(area, wet)
	return nil
}

// Step takes the state at the end of a step of dt seconds, and the forcing
// during it. It makes one global reduction and allocates nothing. After an
// error the budget is as it was.
func (b *Budget[F]) Step(dt float64, state State[F], forcing Forcing[F]) error {
	var refusal error
	if !(dt > 0) || math.IsInf(dt, 0) {
		refusal = fmt.Errorf("hsb: the time step is %g s, but must be positive", dt)
	}
	s, err := b.sum(&state, &forcing, refusal)
	if err != nil {
		return err
	}
	l := &b.ledger
	l.Now, l.Change = b.form.change(s, b.initial)
	l.Inputs = l.Inputs.Add(Inputs{
		Volume:       less(s[termWaterIn], s[termWaterOut]).Div(l.Rho0).Mul(dt),
		Heat:         mpp.Total(s[termHeatFlux].Div(l.Cp), s[termDilutionHeat]).Div(l.Rho0).Mul(dt),
		Salt:         s[termSaltFlux].Div(l.Rho0).Mul(dt),
		AdvectedHeat: s[termUpwelledHeat].Mul(-dt),
		AdvectedSalt: s[termUpwelledSalt].Mul(-dt),
	})
	l.Elapsed += dt
	return nil
}

// Ledger returns the budget from the start to the last step. It is the same on
// every rank.
func (b *Budget[F]) Ledger() Ledger { return b.ledger }

// sum joins the global reduction even when this rank has refused its input, so
// that the others do not wait for ever.
func (b *Budget[F]) sum(state *State[F], forcing *Forcing[F], refusal error) (*sums, error) {
	b.inputs = inputs(state, forcing, b.ledger.LinearSurface)
	defer clear(b.inputs[:]) // the arrays stay the model's
	for i := 0; i < numInputs && refusal == nil; i++ {
		refusal = b.inputs[i].checkShape(b.grid)
	}
	s, err := b.form.sum(b.comm, &b.inputs, refusal != nil)
	if err = cmp.Or(refusal, err); err != nil {
		return nil, err
	}
	if s[termFailures].Hi != 0 {
		return nil, ErrOtherRank
	}
	return s, nil
}
