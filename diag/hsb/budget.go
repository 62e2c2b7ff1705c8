package hsb

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Budget follows one model run. With several ranks, each has its own, and
// all must call New and Step together. It is not safe for concurrent use.
type Budget[F domain.Float] struct {
	grid     domain.Grid
	interior *domain.Mask
	staged   bool
	device   kernel.Device
	summer   kernel.Summer[F] // This is nil if the budget is closed, or could not be set up.
	inputs   kernel.Inputs[F]
	global   globalSum

	// transportSummer has an area of 1 in every column. It is nil unless a named input is a transport.
	transportSummer kernel.Summer[F]
	named           namedSums
	operators       operatorSums
	held            heldSteps
	earlierErr      error // This is from a mark, and makes the next sum fail.
	lostErr         error // This is from AddFluxes, and makes every later sum fail.

	// These describe the sum that is under way, if there is one.
	pending      bool    // whether there is one
	packed       bool    // whether this rank's share of it has been turned into integers
	dt           float64 // the length of its step [s]
	hasUpwelling bool
	inputErr     error // why this rank refused its input, if it did

	origin  *origin  // This is kept until the first sum is done.
	started bool     // whether the first sum is done
	initial Contents // when the budget began, which for a resumed budget is in an earlier run
	atNew   Contents // when New was called
	ledger  Ledger
	steps   uint64 // since New
}

var (
	errNotStarted  = errors.New("hsb: the budget has been closed, or its first sum failed")
	errUncollected = errors.New("hsb: the last sum has not been collected")
)

// New starts a budget from the model's present state, or resumes one if the
// Config has a Checkpoint or a Restart.
//
// If [Config.Ranks] is set, it only does this rank's part, as [Budget.Submit]
// does, and [Budget.Collect] reports any error.
func New[F domain.Float](c Config, now State[F]) (*Budget[F], error) {
	b := &Budget[F]{
		named:     newNamedSums(&c),
		operators: newOperatorSums(c.operatorSlots()),
		ledger: Ledger{
			Constants:     cmp.Or(c.Constants, NEMO()),
			LinearSurface: c.LinearSurface,
			NoSeaLevel:    now.SSH.Data == nil,
		},
	}
	b.held.named = make([]mpp.Exact, len(c.Inputs))
	b.global = newGlobalSum(c, int(kernel.NumTerms)+len(b.named.local)+len(b.operators.local))
	setUpErr := b.setUp(c)
	b.submit(&now, &Forcing[F]{}, setUpErr)
	if c.Ranks != 0 {
		return b, nil
	}
	if err := b.Collect(); err != nil {
		_ = b.Close() // The first error says more.
		return nil, err
	}
	return b, nil
}

// setUp checks a configuration, and makes the budget ready for its first sum.
func (b *Budget[F]) setUp(c Config) error {
	isa, backendErr := kernel.Choose(string(c.Backend))
	if err := cmp.Or(c.validate(), backendErr, b.ledger.validate()); err != nil {
		return fmt.Errorf("hsb: %w", err)
	}
	processor := kernel.Processor{ISA: isa}
	b.grid = c.Mask.Grid()
	if c.Interior != nil {
		b.interior = c.Interior.Sub(b.grid.Box())
	} else {
		b.interior = domain.Topology{}.Interior(b.grid)
	}
	origin, err := newOrigin(c, &b.ledger, b.interior, processor)
	if err != nil {
		return err
	}
	b.origin = origin
	b.staged = c.Summation == DDPDD
	if err := b.openDevice(c, processor); err != nil {
		return err
	}
	return b.Remask(c.Area, c.Mask)
}

// openDevice opens the configuration's device, or else takes the processor, and makes a summer on it.
func (b *Budget[F]) openDevice(c Config, processor kernel.Processor) (err error) {
	var device kernel.Device = processor
	if c.Device != nil {
		device, err = kernel.Open(c.Device)
		if err != nil {
			return err
		}
	}
	options := kernel.StepOptions{LinearSurface: c.LinearSurface, Staged: b.staged, Threads: c.threads()}
	summer, err := kernel.NewSummer[F](device, options)
	if err == nil && slices.ContainsFunc(c.Inputs, func(in NamedInput) bool { return in.IsTransport }) {
		b.transportSummer, err = kernel.NewSummer[F](device, options)
	}
	if err != nil {
		_ = device.Close() // The first error says more.
		return err
	}
	b.device = device
	b.summer = summer
	return nil
}

// Close frees what the budget holds on a device. Its Ledger and Checkpoint remain.
func (b *Budget[F]) Close() error {
	b.finishLocalSum() // A sum that is under way can then still be collected.
	if b.summer == nil {
		return nil
	}
	b.summer = nil
	return b.device.Close()
}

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
	b.finishLocalSum() // A sum that is under way needs the old mask.
	if b.transportSummer != nil {
		if err := b.transportSummer.Remask(domain.NewField(area.Grid, 1.0), wet); err != nil {
			return err
		}
	}
	return b.summer.Remask(area, wet)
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

// Submit is the first half of [Budget.Step], and involves no other rank. It returns as soon as the arrays may be
// changed. Arrays on a GPU may then be changed only by later work in the model's stream.
//
// Its one error is that the last sum has not been collected. [Budget.Collect] reports bad input.
func (b *Budget[F]) Submit(dt float64, state State[F], forcing Forcing[F]) error {
	if b.pending {
		return errUncollected
	}
	b.dt = dt
	b.hasUpwelling = forcing.Upwelling.Data != nil
	inputErr := cmp.Or(b.lostErr, b.earlierErr, b.checkStep(dt, &forcing))
	if inputErr == nil && b.ledger.NoSeaLevel != (state.SSH.Data == nil) {
		inputErr = errors.New("hsb: SSH must be given at the start and at every step, or never")
	}
	b.earlierErr = nil
	b.submit(&state, &forcing, inputErr)
	return nil
}

// checkStep returns the reason why the budget cannot take a step, if there is one.
func (b *Budget[F]) checkStep(dt float64, forcing *Forcing[F]) error {
	switch {
	case !b.started || b.summer == nil:
		return errNotStarted
	case !(dt > 0) || math.IsInf(dt, 0):
		return fmt.Errorf("hsb: the time step is %g s, but must be positive", dt)
	case b.held.count > 0 && dt != b.held.dt:
		return fmt.Errorf("hsb: the time step has gone from %g s to %g s since the state was last summed; "+
			"sum the state before the step changes", b.held.dt, dt)
	}
	return checkForcing(forcing, b.ledger.LinearSurface)
}

// submit starts a sum. It does so even if this rank has refused its input, so that the other ranks do not wait for
// ever. Such a sum fails on every rank.
func (b *Budget[F]) submit(state *State[F], forcing *Forcing[F], inputErr error) {
	if inputErr == nil {
		inputErr = b.sumNamed(state, forcing)
	}
	if inputErr == nil {
		b.inputs = listInputs(state, forcing, b.ledger.LinearSurface)
		inputErr = b.submitInputs(b.summer)
	}
	b.pending = true
	b.packed = false
	b.inputErr = inputErr
}

// submitInputs checks b.inputs, and gives them to a summer.
func (b *Budget[F]) submitInputs(summer kernel.Summer[F]) error {
	defer clear(b.inputs[:]) // The budget keeps no reference to the model's arrays.
	if b.staged && (b.inputs[kernel.InThickness].IsProfile || b.inputs[kernel.InStretch].Present()) {
		return fmt.Errorf("hsb: %w", errNotStaged)
	}
	if err := checkShapes(&b.inputs, b.grid); err != nil {
		return err
	}
	return publicError(summer.Submit(&b.inputs))
}

// sumInputs returns this rank's sums of b.inputs. They are valid until the summer is next used.
func (b *Budget[F]) sumInputs(summer kernel.Summer[F]) (*kernel.StepTotals, error) {
	if err := b.submitInputs(summer); err != nil {
		return nil, err
	}
	totals, err := summer.Collect()
	return totals, publicError(err)
}

// Integers is for a model that sets [Config.Ranks]. It returns this rank's share
// of the sum that is under way, or nil if there is none. The model replaces the
// integers by their total over the ranks, and then calls [Budget.Collect]. They
// hold every quantity and a count of errors, with room for [mpp.MaxRanks] ranks.
func (b *Budget[F]) Integers() []int64 {
	if !b.pending {
		return nil
	}
	b.finishLocalSum()
	return b.global.words
}

// finishLocalSum waits for this rank's share of any sum that is under way, and turns it into integers.
func (b *Budget[F]) finishLocalSum() {
	if !b.pending || b.packed {
		return
	}
	b.packed = true
	var local *kernel.StepTotals
	if b.inputErr == nil {
		totals, err := b.summer.Collect()
		local = totals
		b.inputErr = publicError(err)
	}
	if b.inputErr != nil {
		b.global.pack(b.fingerprint(), true)
		return
	}
	if !b.started {
		copy(local[firstRestartTerm:], b.origin.restartContents[:])
	}
	b.held.addTo(local, b.named.ofInputs())
	b.named.addInputsTo(local)
	b.operators.noteState(local)
	b.global.pack(b.fingerprint(), false, local[:], b.named.local, b.operators.local)
}

// fingerprint returns a hash of all that the ranks must agree on.
func (b *Budget[F]) fingerprint() uint64 {
	l := &b.ledger
	hash := hashOf(b.steps, b.dt, l.Rho0, l.Cp, oneIf(l.LinearSurface), oneIf(l.NoSeaLevel), oneIf(b.hasUpwelling))
	hash = hashOf(hash+b.operators.marksHash, float64(b.held.count))
	if b.origin != nil {
		hash = b.origin.addToHash(b.named.addToHash(hash))
	}
	return hash
}

// Collect is the second half of [Budget.Step]. It waits for this rank's sums,
// joins the global reduction and enters the result in the ledger.
func (b *Budget[F]) Collect() error {
	if !b.pending {
		return errors.New("hsb: there is no sum to collect")
	}
	b.finishLocalSum()
	b.pending = false
	defer b.operators.forgetMarks()
	all, err := b.global.total()
	if b.inputErr != nil {
		return b.inputErr
	}
	if err != nil {
		return err
	}
	sums, further := (*stepSums)(all), all[kernel.NumTerms:]
	named, ofOperators := further[:len(b.named.local)], further[len(b.named.local):]
	if !b.started {
		return b.enterFirstSum(sums, named)
	}
	before := b.ledger
	b.named.enterSteps(named, b.ledger.Constants, b.dt, b.held.count+1)
	b.enterStep(sums)
	b.operators.enterStep(ofOperators, &before, &b.ledger, b.dt)
	return nil
}

// enterFirstSum starts the ledger.
func (b *Budget[F]) enterFirstSum(sums *stepSums, named []mpp.DoubleDouble) error {
	if sums[kernel.TermArea].Hi == 0 {
		return errors.New("hsb: no rank has a wet interior cell")
	}
	now := contentsOf(sums[:])
	initial, err := b.origin.initialContents(now, contentsOf(sums[firstRestartTerm:]))
	if err != nil {
		return err
	}
	if err := b.named.start(named, b.origin); err != nil {
		return err
	}
	b.operators.keepState()
	l := &b.ledger
	l.Now = now
	l.Change = now.Sub(initial)
	l.Inputs = b.origin.past.Inputs
	l.Elapsed = b.origin.past.Elapsed
	l.NoUpwelling = b.origin.past.NoUpwelling

	b.initial = initial
	b.atNew = now
	b.origin = nil
	b.started = true
	return nil
}

// enterStep brings the ledger to the end of a step. Its fluxes hold those of any steps that were held.
func (b *Budget[F]) enterStep(sums *stepSums) {
	l := &b.ledger
	l.Now, l.Change = b.contentsAndChange(sums)

	water := difference(sums[kernel.TermWaterIn], sums[kernel.TermWaterOut])              // [kg s-1]
	heat := mpp.Total(sums[kernel.TermHeatFlux].Div(l.Cp), sums[kernel.TermDilutionHeat]) // [kg degC s-1]
	l.Inputs = l.Inputs.Add(Inputs{
		Volume:       water.Div(l.Rho0).Mul(b.dt),
		Heat:         heat.Div(l.Rho0).Mul(b.dt),
		Salt:         sums[kernel.TermSaltFlux].Div(l.Rho0).Mul(b.dt),
		AdvectedHeat: sums[kernel.TermUpwelledHeat].Mul(-b.dt),
		AdvectedSalt: sums[kernel.TermUpwelledSalt].Mul(-b.dt),
	})
	for range b.held.count + 1 {
		l.Elapsed += b.dt
		b.steps++
	}
	l.NoUpwelling = l.NoUpwelling || !b.hasUpwelling || b.held.noUpwelling
	b.held.reset()
}

// contentsAndChange returns the contents at the end of a step, and their change since the budget began.
func (b *Budget[F]) contentsAndChange(sums *stepSums) (now, change Contents) {
	now = contentsOf(sums[:])
	change = now.Sub(b.initial)
	if !b.staged {
		return now, change
	}
	// In the staged form, these three sums are changes since New.
	volume, heat, salt := sums[kernel.TermVolumeChange], sums[kernel.TermHeat], sums[kernel.TermSalt]
	change.Volume = mpp.Total(volume, b.atNew.Volume, b.initial.Volume.Neg())
	change.Heat = mpp.Total(heat, b.atNew.Heat, b.initial.Heat.Neg())
	change.Salt = mpp.Total(salt, b.atNew.Salt, b.initial.Salt.Neg())
	now.Heat = mpp.Total(b.atNew.Heat, heat)
	now.Salt = mpp.Total(b.atNew.Salt, salt)
	return now, change
}

// Ledger returns the budget from the start to the last step that was collected.
// It is the same on every rank.
func (b *Budget[F]) Ledger() Ledger { return b.ledger }
