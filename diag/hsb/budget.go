package hsb

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Budget follows one model run. With several ranks, each has its own, and
// all must call New and Step together. It is not safe for concurrent use.
type Budget[F domain.Float] struct {
	grid     domain.Grid
	interior *domain.Mask
	summer   terms.Summer[F]
	staged   bool
	inputs   [terms.NumInputs]terms.Input[F]
	global   globalSum

	// The sum that is under way, if there is one.
	pending  bool
	dt       float64
	upwelled bool
	refusal  error // this rank's
	packed   bool

	origin  *origin // until the first sum is done
	started bool
	initial Contents
	first   Contents // at New
	ledger  Ledger
	steps   uint64 // since New
}

type sums [terms.Count]mpp.DoubleDouble

// In the first sum, which has no forcing, its terms hold a restart's initial contents.
const restartSums = terms.NumContents

type contentSums [terms.NumContents]mpp.DoubleDouble

func (s *sums) contents() Contents { return (*contentSums)(s[:]).contents() }

func (s *contentSums) contents() Contents {
	return Contents{s[terms.Area], s[terms.Volume], s[terms.Heat], s[terms.Salt],
		s[terms.SurfaceVolume], s[terms.SurfaceHeat], s[terms.SurfaceSalt]}
}

// New starts a budget from the model's present state, or resumes one if the
// Config has a Checkpoint or a Restart.
//
// If [Config.Ranks] is set, it only does this rank's part, as [Budget.Submit]
// does, and [Budget.Collect] reports any error.
func New[F domain.Float](c Config, now State[F]) (*Budget[F], error) {
	b := &Budget[F]{global: newGlobalSum(c)}
	b.ledger = Ledger{Constants: cmp.Or(c.Constants, NEMO()), LinearSurface: c.LinearSurface, NoSeaLevel: now.SSH.Data == nil}
	b.submit(&now, &Forcing[F]{}, b.open(c))
	if c.Ranks == 0 {
		if err := b.Collect(); err != nil {
			return nil, cmp.Or(err, b.Close())
		}
	}
	return b, nil
}

func (b *Budget[F]) open(c Config) error {
	isa, err := kernel.Choose(string(c.Backend))
	if err = cmp.Or(c.validate(), err, b.ledger.validate()); err != nil {
		return fmt.Errorf("hsb: %w", err)
	}
	b.grid = c.Mask.Grid()
	if c.Interior != nil {
		b.interior = c.Interior.Sub(b.grid.Box())
	} else {
		b.interior = domain.Topology{}.Interior(b.grid)
	}
	if b.origin, err = newOrigin(c, &b.ledger, b.interior, isa); err != nil {
		return err
	}
	switch b.staged = c.Summation == DDPDD; {
	case c.Device != nil:
		if b.summer, err = terms.On[F](c.Device, terms.Options{Linear: c.LinearSurface, Staged: b.staged, Threads: max(c.Threads, 1)}); err != nil {
			return err
		}
	case b.staged:
		b.summer = &staged[F]{linear: c.LinearSurface}
	default:
		b.summer = newFused[F](isa, max(c.Threads, 1), c.LinearSurface)
	}
	return b.Remask(c.Area, c.Mask)
}

// Close frees what the budget holds on a device. Its Ledger and Checkpoint remain.
func (b *Budget[F]) Close() error {
	summer := b.summer
	if b.Integers(); summer == nil {
		return nil
	}
	b.summer = nil
	return summer.Close()
}

// start books the first sum.
func (b *Budget[F]) start(s *sums) error {
	if s[terms.Area].Hi == 0 {
		return errors.New("hsb: no rank has a wet interior cell")
	}
	o, now := b.origin, s.contents()
	initial, err := o.initial(now, (*contentSums)(s[restartSums:]).contents())
	if err != nil {
		return err
	}
	l := &b.ledger
	b.started, b.origin, b.initial, b.first, l.Inputs, l.Elapsed = true, nil, initial, now, o.Inputs, o.Elapsed
	l.Now, l.Change, l.NoUpwelling = now, now.Sub(initial), o.NoUpwelling
	return nil
}

var errNotStarted = errors.New("hsb: the budget has been closed, or its first sum failed")

// Remask changes the area and mask for the steps to come, as when an ice shelf
// moves. What the ocean gains or loses by it shows as drift.
func (b *Budget[F]) Remask(area domain.Field[float64], mask *domain.Mask) error {
	if b.summer == nil {
		return errNotStarted
	}
	wet, err := wetInterior(area, mask, b.interior, b.grid)
	if err != nil {
		return err
	}
	if b.staged && wet.Depth(b.grid.Box()) == b.grid.Nz {
		return errors.New("hsb: the staged form leaves out the last level, so it must be dry; add a dry level")
	}
	b.Integers() // a sum that is under way needs the old mask
	return b.summer.Remask(area, wet)
}

// wetInterior checks an area and a mask, and returns the cells that count.
func wetInterior(area domain.Field[float64], mask, interior *domain.Mask, g domain.Grid) (*domain.Mask, error) {
	if mask == nil || mask.Grid() != g {
		return nil, fmt.Errorf("hsb: the new mask must be %v", g)
	}
	if err := checkShape("Area", area, g.Surface()); err != nil {
		return nil, err
	}
	wet := mask.Within(interior)
	for n, a := range area.Data {
		if i, j := n%area.Nx, n/area.Nx; !(a >= 0 && a < kernel.FillMagnitude) && wet.WetColumn(i, j) {
			return nil, &CellError{Field: "Area", I: i, J: j, Value: a}
		}
	}
	return wet, nil
}

// Step takes the state at the end of a step of dt seconds, and the forcing
// during it. It makes one global reduction and allocates nothing. After an
// error the budget is as it was.
func (b *Budget[F]) Step(dt float64, state State[F], forcing Forcing[F]) error {
	if err := b.Submit(dt, state, forcing); err != nil {
		return err
	}
	return b.Collect()
}

// Submit is the first half of [Budget.Step], which involves no other rank. It
// returns as soon as the arrays may be changed, which for those on a GPU means by later
// work in the model's stream. Its one error is that the last sum has not been collected:
// bad input is reported by [Budget.Collect].
func (b *Budget[F]) Submit(dt float64, state State[F], forcing Forcing[F]) error {
	if b.pending {
		return errUncollected
	}
	var refusal error
	switch b.dt, b.upwelled = dt, forcing.Upwelling.Data != nil; {
	case !b.started || b.summer == nil:
		refusal = errNotStarted
	case b.ledger.NoSeaLevel != (state.SSH.Data == nil):
		refusal = errors.New("hsb: SSH must be given at the start and at every step, or never")
	case !(dt > 0) || math.IsInf(dt, 0):
		refusal = fmt.Errorf("hsb: the time step is %g s, but must be positive", dt)
	}
	b.submit(&state, &forcing, refusal)
	return nil
}

var errUncollected = errors.New("hsb: the last sum has not been collected")

// submit leaves a sum under way even when this rank has refused its input, so
// that the others do not wait for ever.
func (b *Budget[F]) submit(state *State[F], forcing *Forcing[F], refusal error) {
	b.inputs = inputs(state, forcing, b.ledger.LinearSurface)
	defer clear(b.inputs[:]) // the arrays stay the model's
	if refusal == nil {
		refusal = checkShapes(&b.inputs, b.grid)
	}
	if refusal == nil {
		refusal = b.summer.Submit(&b.inputs)
	}
	b.pending, b.refusal, b.packed = true, refusal, false
}

// Integers is for a model that sets [Config.Ranks]. It returns this rank's share
// of the sum that is under way, or nil if there is none. The model replaces the
// integers by their total over the ranks, and then calls [Budget.Collect]. They
// hold every quantity and a count of errors, with room for [mpp.MaxRanks] ranks.
func (b *Budget[F]) Integers() []int64 {
	if !b.pending {
		return nil
	}
	if !b.packed {
		var local *terms.Sums
		if b.refusal == nil {
			local, b.refusal = b.summer.Collect()
		}
		if b.refusal == nil && !b.started {
			copy(local[restartSums:], b.origin.local[:])
		}
		b.global.pack(local, b.fingerprint(), b.refusal != nil)
		b.packed = true
	}
	return b.global.words[:]
}

// fingerprint stands for all that the ranks must agree on.
func (b *Budget[F]) fingerprint() uint64 {
	l := &b.ledger
	h := hashOf(b.steps, b.dt, l.Rho0, l.Cp, asNumber(l.LinearSurface), asNumber(l.NoSeaLevel), asNumber(b.upwelled))
	if b.origin != nil {
		h = b.origin.hash(h)
	}
	return h
}

// Collect is the second half of [Budget.Step]. It waits for this rank's sums,
// joins the global reduction and enters the result.
func (b *Budget[F]) Collect() error {
	if b.Integers() == nil {
		return errors.New("hsb: there is no sum to collect")
	}
	b.pending = false
	s, err := b.global.total()
	if err = cmp.Or(b.refusal, err); err != nil {
		return err
	}
	if !b.started {
		return b.start(s)
	}
	b.advance(s)
	return nil
}

// contents returns those of a step, and their change since the budget began.
func (b *Budget[F]) contents(s *sums) (now, change Contents) {
	now = s.contents()
	if change = now.Sub(b.initial); !b.staged {
		return now, change
	}
	since := func(t terms.Term, first, initial mpp.DoubleDouble) mpp.DoubleDouble {
		return mpp.Total(s[t], first, initial.Neg())
	}
	change.Volume = since(terms.VolumeChange, b.first.Volume, b.initial.Volume)
	change.Heat, change.Salt = since(terms.Heat, b.first.Heat, b.initial.Heat), since(terms.Salt, b.first.Salt, b.initial.Salt)
	now.Heat, now.Salt = mpp.Total(b.first.Heat, s[terms.Heat]), mpp.Total(b.first.Salt, s[terms.Salt])
	return now, change
}

// advance books a step.
func (b *Budget[F]) advance(s *sums) {
	l, dt := &b.ledger, b.dt
	l.Now, l.Change = b.contents(s)
	l.Inputs = l.Inputs.Add(Inputs{
		Volume:       less(s[terms.WaterIn], s[terms.WaterOut]).Div(l.Rho0).Mul(dt),
		Heat:         mpp.Total(s[terms.HeatFlux].Div(l.Cp), s[terms.DilutionHeat]).Div(l.Rho0).Mul(dt),
		Salt:         s[terms.SaltFlux].Div(l.Rho0).Mul(dt),
		AdvectedHeat: s[terms.UpwelledHeat].Mul(-dt),
		AdvectedSalt: s[terms.UpwelledSalt].Mul(-dt),
	})
	l.Elapsed += dt
	l.NoUpwelling = l.NoUpwelling || !b.upwelled
	b.steps++
}

// Ledger returns the budget from the start to the last step that was collected.
// It is the same on every rank.
func (b *Budget[F]) Ledger() Ledger { return b.ledger }
