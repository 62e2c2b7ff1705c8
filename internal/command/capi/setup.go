package capi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
)

// checkBeforeStart returns an error if it is too late to give something.
func (m *Model) checkBeforeStart(what string) error {
	if m.started || m.pending {
		return fmt.Errorf("hsb: %s comes too late; give it before hsb_start", what)
	}
	return nil
}

// Set is hsb_set.
func (m *Model) Set(name string, x float64) error {
	s, nameErr := find("setting", name, m.scalars())
	if err := m.checkBeforeStart(name); err != nil {
		return m.Fail(cmp.Or(nameErr, err))
	}
	if nameErr != nil {
		return m.recordSet(name, nameErr)
	}
	if s.ofRestart {
		m.restartNames = append(m.restartNames, s.name)
	}
	// A model that could not be created keeps its settings too, so that every rank has as many integers.
	return cmp.Or(m.recordSet(name, s.set(x)), m.createErr)
}

// AddTracer is hsb_add_tracer. Package hsb checks the names at the start.
func (m *Model) AddTracer(name string) error {
	if err := m.checkBeforeStart("a tracer"); err != nil {
		return m.Fail(err)
	}
	m.tracers = append(m.tracers, name)
	return m.createErr
}

// AddInput is hsb_add_input.
func (m *Model) AddInput(in hsb.NamedInput) error {
	if err := m.checkBeforeStart("an input"); err != nil {
		return m.Fail(err)
	}
	m.inputs = append(m.inputs, in) // Even a bad one counts, so that every rank has as many integers.
	m.fluxNames = allFluxNames(m.inputs)
	if slices.Contains(ArrayNames(), in.Name) {
		return m.recordSet("input "+in.Name, fmt.Errorf("hsb: the name %q is taken; give the input another", in.Name))
	}
	return m.createErr
}

// Put is hsb_put. The name may lie in the caller's memory, so Put does not keep it.
func (m *Model) Put(name string, a Array) error {
	if flux := slices.Index(m.fluxNames, name); flux >= 0 {
		return m.Fail(m.putFlux(flux, a))
	}
	kept, err := find("array", name, m.keptArrays(), m.fluxNames...)
	if kept.ofRestart {
		m.restartNames = append(m.restartNames, kept.name)
		err = m.checkBeforeStart(name)
	}
	err = cmp.Or(err, m.createErr)
	switch {
	case err == nil:
		return m.recordSet(kept.name, m.putKept(kept, a))
	case m.started || m.pending:
		return m.Fail(err)
	}
	return m.recordSet(strings.Clone(name), err)
}

func (m *Model) putFlux(flux int, a Array) error {
	if !m.started {
		return fmt.Errorf("hsb: %s comes too early; give a flux after the start, before its step", m.fluxNames[flux])
	}
	return m.budget.putFlux(flux, a, m.gpu)
}

// putKept copies an array of the grid or of a restart.
func (m *Model) putKept(kept keptArray, a Array) error {
	a, err := m.gpu.toHost(kept.name, a)
	if err != nil {
		return err
	}
	levels := 1
	if kept.is3D {
		levels = m.Nz
	}
	m.gridChanged = true
	if kept.field != nil {
		return copyField(m.subdomain, kept.name, a, levels, kept.field)
	}
	mask, err := m.maskOf(kept.name, a, levels)
	if err != nil {
		return err
	}
	*kept.mask = mask
	return nil
}

// updateInterior finds the columns that are copies, if tmask_i has been given since the last sum. They are those where
// tmask_i is 0 over sea. It is 0 on land too, but land must count: it may have been sea at the start, or become sea.
func (m *Model) updateInterior() {
	if m.newInterior == nil || m.mask == nil {
		return
	}
	m.interior = domain.MaskWhere(m.Surface(), func(i, j, _ int) bool {
		return m.newInterior.Wet(i, j, 0) || !m.mask.WetColumn(i, j)
	})
	m.newInterior = nil
}

// withoutCopies returns a mask that is dry in the columns that are copies. The mask may be nil.
func (m *Model) withoutCopies(mask *domain.Mask) *domain.Mask {
	if mask == nil || m.interior == nil {
		return mask
	}
	return mask.Within(m.interior)
}

// config returns all that has been given, as package hsb takes it.
// Even with an error, it sets the size of the global sum.
func (m *Model) config() (hsb.Config, error) {
	m.updateInterior()
	s := m.settings
	c := hsb.Config{
		Area:           m.area,
		Mask:           m.withoutCopies(m.mask),
		LinearSurface:  s.linearSurface != 0,
		Constants:      hsb.Constants{Rho0: s.rho0, Cp: s.cp},
		Ranks:          m.ranks,
		Threads:        m.Threads(),
		Tracers:        m.tracers,
		Inputs:         m.inputs,
		MaxOperators:   int(s.maxOperators),
		Checkpoint:     m.checkpoint,
		StateMayDiffer: s.stateMayDiffer != 0,
	}
	if m.gpu != nil {
		c.Device = cuda.GPU(m.gpu.device.Ordinal, uintptr(m.gpu.stream))
	}
	if c.Mask == nil || c.Area.Data == nil {
		return c, errors.New("hsb: the grid is missing; give tmask and e1e2t with hsb_put")
	}
	if s.rho0 == 0 || s.cp == 0 {
		return c, errors.New("hsb: rho0 and cp must be positive")
	}
	if m.restartNames == nil {
		return c, nil
	}
	if err := m.checkRestartScalars(c.LinearSurface); err != nil {
		return c, err
	}
	c.Restart = new(m.restart)
	c.Restart.Mask = m.withoutCopies(m.restart.Mask)
	return c, nil
}

// checkRestartScalars checks that all the numbers of a restart have been given. Package hsb checks its arrays.
func (m *Model) checkRestartScalars(linearSurface bool) error {
	needed := []string{"frc_v", "frc_t", "frc_s", "elapsed_s"}
	if linearSurface {
		needed = append(needed, "frc_wn_t", "frc_wn_s")
	}
	for _, name := range needed {
		if !slices.Contains(m.restartNames, name) {
			return fmt.Errorf("hsb: the restart lacks %s; give it with hsb_set", name)
		}
	}
	return nil
}
