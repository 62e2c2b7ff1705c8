// Package capi is the C library less the C: a budget that is set up by name, and
// fed from raw memory. cmd/libhsb/hsb.h says what each call does.
package capi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Model is hsb_budget.
//
// A rank that left out a sum would leave the others waiting. So a call that fails
// to set something is remembered, and the next sum goes ahead as a failure. If what
// it sets outlasts a step, so do all sums until it has been set.
type Model struct {
	subdomain
	ranks  int
	broken error // by its very shape

	settings       settings
	area           domain.Field[float64]
	tmask          *domain.Mask
	tmaskI         *domain.Mask // until the next sum
	interior       *domain.Mask // 2-D: off only on copies
	remasked       bool
	restart        hsb.Restart
	restartNames   []string // that have been given
	checkpoint     []byte
	checkpointPath string

	card             *card // nil for the processor
	engine           engine
	started, pending bool
	failure          error            // since the last sum
	unset            map[string]error // by name
	summed           error            // what the pending sum began with
	results          []result
}

// ErrUnsaved is wrapped by the errors of writing a checkpoint.
var ErrUnsaved = errors.New("hsb: the checkpoint was not saved")

var (
	errNotStarted = errors.New("hsb: the budget has not started; call hsb_start, and hsb_finish with success")
	errPending    = errors.New("hsb: the last sum is not finished; call hsb_finish")
	errNoSum      = errors.New("hsb: no sum is under way; call hsb_start or hsb_step first")
)

// New returns a model even with an error, which its first sum then reports.
func New(g domain.Grid, halo, ranks int) (*Model, error) {
	c := hsb.NEMO()
	m := &Model{subdomain: subdomain{g, halo}, ranks: ranks, unset: map[string]error{}, settings: settings{rho0: c.Rho0, cp: c.Cp, threads: 1}}
	if ranks < 1 || ranks > mpp.MaxRanks {
		m.broken, m.ranks = fmt.Errorf("hsb: there are %d ranks, but there must be from 1 to %d", ranks, mpp.MaxRanks), 1
	} else if shape := (Array{Shape: [5]int{g.Nx, g.Ny, g.Nz, 1}}); halo < 0 || m.inner().Empty() || shape.length(0, 3) == 0 {
		m.broken = fmt.Errorf("hsb: arrays of %v with a halo of %d have no inner cell", g, halo)
	}
	return m, m.broken
}

// Close frees what the model holds on a GPU.
func (m *Model) Close() error { return cmp.Or(m.closeEngine(), m.card.close()) }

func (m *Model) closeEngine() error {
	engine := m.engine
	if m.engine = nil; engine == nil {
		return nil
	}
	return engine.Close()
}

// Threads returns how many threads the model has asked for.
func (m *Model) Threads() int { return int(m.settings.threads) }

// Fail remembers an error for the next sum, and returns it.
func (m *Model) Fail(err error) error {
	m.failure = cmp.Or(m.failure, err)
	return err
}

// note records how the setting of something that outlasts a step has gone.
func (m *Model) note(name string, err error) error {
	if delete(m.unset, name); err != nil {
		m.unset[name] = err
	}
	return err
}

// refusal returns why the next sum must fail, if it must.
func (m *Model) refusal() error {
	if len(m.unset) > 0 {
		return m.unset[slices.Min(slices.Collect(maps.Keys(m.unset)))]
	}
	return cmp.Or(m.broken, m.failure)
}

// Start is hsb_start.
func (m *Model) Start(s State) error {
	if m.pending {
		return m.Fail(errPending)
	}
	if m.started {
		_ = m.Fail(errors.New("hsb: the budget has started already; call hsb_step"))
		return m.Step(0, s)
	}
	c, err := m.config()
	err = cmp.Or(err, m.closeEngine()) // of a start that failed
	if m.engine = (&typedEngine[float64]{subdomain: m.subdomain}); s.E3t.Precision == 4 {
		m.engine = &typedEngine[float32]{subdomain: m.subdomain}
	}
	return m.begun(m.engine.start(c, s, cmp.Or(m.refusal(), err)))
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
	if m.remasked && m.Fail(m.engine.Remask(m.area, m.within(m.tmask))) == nil {
		m.remasked = false
	}
	return m.begun(m.engine.step(dt, s, m.refusal()))
}

func (m *Model) begun(refusal error) error {
	m.pending, m.summed, m.failure = true, refusal, nil
	return refusal
}

// Abandon ends a Start or Step that has panicked, as a failed sum.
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
	return m.engine.Integers(), nil
}

// Finish is hsb_finish.
func (m *Model) Finish() error {
	if !m.pending {
		return errNoSum
	}
	m.pending, m.results = false, m.results[:0]
	err := cmp.Or(m.summed, m.engine.Collect())
	if errors.Is(err, hsb.ErrCheckpoint) && m.checkpointPath != "" && m.summed == nil {
		return fmt.Errorf("%w (%s)", err, m.checkpointPath)
	}
	if err == nil && !m.started {
		m.started, m.remasked, m.restart = true, false, hsb.Restart{}
	}
	return err
}

func (m *Model) settled() error {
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
	if err := m.settled(); err != nil {
		return 0, err
	}
	if len(m.results) == 0 {
		m.results = appendResults(m.results, m.engine.Ledger())
	}
	r, err := find("result", name, m.results)
	return r.value, err
}

// Checkpoint is hsb_checkpoint.
func (m *Model) Checkpoint() ([]byte, error) {
	if err := m.settled(); err != nil {
		return nil, err
	}
	return m.engine.Checkpoint()
}

// Save is hsb_save.
func (m *Model) Save(path string) error {
	data, err := m.Checkpoint()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(path, data); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	return nil
}
