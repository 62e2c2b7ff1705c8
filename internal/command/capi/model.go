// Package capi is the Go side of the C library: a budget that is set up by name, and that reads a model's raw memory.
// It has no C in it. The header cmd/libhsb/hsb.h says what each call does.
package capi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Model is hsb_budget.
//
// A rank that left out a sum would leave the other ranks waiting. So when a call fails, the Model remembers the
// error, and the next sum goes ahead as a failure. If the call was to set something that lasts longer than a step,
// every sum fails until that has been set.
type Model struct {
	subdomain
	ranks int

	settings  settings
	tracers   []string
	inputs    []hsb.NamedInput
	fluxNames []string  // the usual ones, and then those of the inputs
	gpu       *modelGPU // This is nil if the processor does the sums.

	area        domain.Field[float64] // e1e2t [m2]
	mask        *domain.Mask          // tmask
	newInterior *domain.Mask          // This holds tmask_i until the next sum.
	interior    *domain.Mask          // This 2-D mask is off only on the copies of other columns.
	gridChanged bool                  // whether any of those has been given since the budget last took them

	restart        hsb.Restart
	restartNames   []string // the variables of the restart that have been given
	checkpoint     []byte
	checkpointPath string

	budget  budget
	started bool     // whether the first sum has succeeded
	pending bool     // whether a sum is under way
	results []result // Get fills this in after each sum.
	line    []byte

	lostErr    error            // This is from hsb_add_fluxes, and makes every later sum fail.
	createErr  error            // This makes every sum fail.
	setErrs    map[string]error // Each of these makes the sums fail until the thing with its name has been set.
	callErr    error            // This is the first error since the last sum, and makes the next one fail.
	pendingErr error            // This is why the sum that is under way must fail.
}

var (
	errNotStarted = errors.New("hsb: the budget has not started; hsb_start and then hsb_finish must succeed first")
	errStarted    = errors.New("hsb: the budget has started already; call hsb_step")
	errPending    = errors.New("hsb: the last sum is not finished; call hsb_finish")
	errNoSum      = errors.New("hsb: no sum is under way; call hsb_start or hsb_step first")
)

// New is hsb_create. It returns a model even with an error, and the model's first sum then reports that error.
func New(g domain.Grid, halo, ranks int) (*Model, error) {
	defaults := hsb.NEMO()
	m := &Model{
		subdomain: subdomain{g, halo},
		ranks:     ranks,
		fluxNames: allFluxNames(nil),
		settings:  settings{rho0: defaults.Rho0, cp: defaults.Cp, threads: 1},
		setErrs:   map[string]error{},
	}
	shape := Array{Shape: [maxRank]int{g.Nx, g.Ny, g.Nz, 1}}
	switch {
	case ranks < 1 || ranks > mpp.MaxRanks:
		m.createErr = fmt.Errorf("hsb: there are %d ranks, but there must be from 1 to %d", ranks, mpp.MaxRanks)
		m.ranks = 1
	case halo < 0 || m.inner().Empty() || shape.count() == 0:
		m.createErr = fmt.Errorf("hsb: arrays of %v with a halo of %d have no inner cell", g, halo)
	}
	return m, m.createErr
}

// Close frees what the model holds on a GPU.
func (m *Model) Close() error {
	budgetErr := m.closeBudget()
	gpuErr := m.gpu.close()
	return cmp.Or(budgetErr, gpuErr)
}

func (m *Model) closeBudget() error {
	old := m.budget
	if old == nil {
		return nil
	}
	m.budget = nil
	return old.Close()
}

// Threads returns how many threads the model has asked for.
func (m *Model) Threads() int { return int(m.settings.threads) }

// Fail makes the next sum fail with an error, unless that is nil. It returns the error.
func (m *Model) Fail(err error) error {
	m.callErr = cmp.Or(m.callErr, err)
	return err
}

// recordSet records the outcome of setting something that lasts longer than a step. It returns the error.
func (m *Model) recordSet(name string, err error) error {
	if err == nil {
		delete(m.setErrs, name)
	} else {
		m.setErrs[name] = err
	}
	return err
}

// earlierError returns the reason why the next sum must fail, if there is one.
func (m *Model) earlierError() error {
	if len(m.setErrs) > 0 {
		firstName := slices.Min(slices.Collect(maps.Keys(m.setErrs)))
		return m.setErrs[firstName]
	}
	return cmp.Or(m.createErr, m.lostErr, m.callErr)
}

// Start is hsb_start.
func (m *Model) Start(s State) error {
	if m.pending {
		return m.Fail(errPending)
	}
	if m.started {
		_ = m.Fail(errStarted)
		return m.Step(0, s)
	}
	config, configErr := m.config()
	closeErr := m.closeBudget() // An earlier start that failed may have left one.
	if s.E3t.Precision == float32Bytes {
		m.budget = &typedBudget[float32]{subdomain: m.subdomain}
	} else {
		m.budget = &typedBudget[float64]{subdomain: m.subdomain}
	}
	err := m.budget.start(config, s, cmp.Or(m.earlierError(), configErr, closeErr))
	m.markPending(err)
	return err
}

// Step is hsb_step.
func (m *Model) Step(dt float64, s State) error {
	if m.pending {
		return m.Fail(errPending)
	}
	if !m.started {
		_ = m.Fail(errNotStarted)
		return m.Start(s)
	}
	_ = m.Fail(m.passOnGrid())
	err := m.budget.step(dt, s, m.earlierError())
	m.markPending(err)
	return err
}

// passOnGrid gives the budget any area or mask that it does not have yet.
func (m *Model) passOnGrid() error {
	if !m.gridChanged {
		return nil
	}
	m.updateInterior()
	err := m.budget.Remask(m.area, m.withoutCopies(m.mask))
	m.gridChanged = err != nil
	return err
}

// AddFluxes is hsb_add_fluxes.
func (m *Model) AddFluxes(dt float64, s State) error {
	err := m.prepareLocalSum()
	if err == nil {
		err = m.budget.addFluxes(dt, s)
	}
	if lost := cmp.Or(m.callErr, err); lost != nil && m.started && m.lostErr == nil {
		m.lostErr = fmt.Errorf("%w; that step's fluxes are lost, so make a new budget", lost)
	}
	return m.Fail(err)
}

// Mark is hsb_mark_state or hsb_mark_tendency.
func (m *Model) Mark(operator string, s State, isState bool) error {
	if err := m.prepareLocalSum(); err != nil {
		return m.Fail(err)
	}
	return m.Fail(m.budget.mark(operator, s, isState))
}

// prepareLocalSum comes before a call that sums on this rank alone. It checks that the call is in order.
func (m *Model) prepareLocalSum() error {
	if err := m.checkHasResults(); err != nil {
		return err
	}
	return m.passOnGrid()
}

// markPending records that a sum is under way. If err is not nil, that sum will fail.
func (m *Model) markPending(err error) {
	m.pending = true
	m.pendingErr = err
	m.callErr = nil
}

// Abandon ends a Start or Step that has panicked. It leaves a sum under way, which will fail.
func (m *Model) Abandon() {
	if !m.pending {
		_ = m.Step(0, State{})
	}
}

// Integers is hsb_integers.
func (m *Model) Integers() ([]int64, error) {
	if !m.pending {
		return nil, errNoSum
	}
	return m.budget.Integers(), nil
}

// Finish is hsb_finish.
func (m *Model) Finish() error {
	if !m.pending {
		return errNoSum
	}
	m.pending = false
	m.results = m.results[:0]
	err := m.budget.Collect()
	switch {
	case m.pendingErr != nil:
		return m.pendingErr
	case errors.Is(err, hsb.ErrCheckpoint) && m.checkpointPath != "":
		return fmt.Errorf("%w (%s)", err, m.checkpointPath)
	case err != nil:
		return err
	}
	if !m.started {
		m.started = true
		m.gridChanged = false
		m.restart = hsb.Restart{} // Its arrays are large, and are needed no more.
	}
	return nil
}

// checkHasResults returns an error unless the budget has started and its last sum is finished.
func (m *Model) checkHasResults() error {
	switch {
	case m.pending:
		return errPending
	case !m.started:
		return errNotStarted
	}
	return nil
}

// Get is hsb_get.
func (m *Model) Get(name string) (float64, error) {
	if err := m.checkHasResults(); err != nil {
		return 0, err
	}
	if len(m.results) == 0 {
		m.results = appendNamedResults(appendResults(m.results, m.budget.Ledger()), m.budget)
	}
	r, err := find("result", name, m.results)
	return r.value, err
}

// GetMany is hsb_get_many. It leaves the values after an error as they are.
func (m *Model) GetMany(names string, values []float64) error {
	count := 0
	for name := range strings.FieldsSeq(names) {
		x, err := m.Get(name)
		if err != nil {
			return err
		}
		if count < len(values) {
			values[count] = x
		}
		count++
	}
	if count != len(values) {
		return fmt.Errorf("hsb: there are %d names for %d values; put spaces between the names", count, len(values))
	}
	return nil
}

// Line is hsb_line. Its result is valid until the next call.
func (m *Model) Line() ([]byte, error) {
	if err := m.checkHasResults(); err != nil {
		return nil, err
	}
	m.line = m.budget.Ledger().AppendLine(m.line[:0])
	return m.line, nil
}

// OperatorTable is hsb_operators.
func (m *Model) OperatorTable() ([]byte, error) {
	if err := m.checkHasResults(); err != nil {
		return nil, err
	}
	return []byte(m.budget.Operators().String()), nil
}
