package capi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
)

func (m *Model) beforeStart(what string) error {
	if m.started || m.pending {
		return fmt.Errorf("hsb: %s comes too late; give it before hsb_start", what)
	}
	return m.broken
}

// Set is hsb_set.
func (m *Model) Set(name string, x float64) error {
	n, err := find("setting", name, m.numbers())
	if late := m.beforeStart(name); late != nil {
		return m.Fail(cmp.Or(err, late))
	}
	if err == nil {
		if err = n.set(x); n.restart {
			m.restartNames = append(m.restartNames, n.name)
		}
	}
	return m.note(name, err)
}

// Put is hsb_put.
func (m *Model) Put(name string, a Array) error {
	if flux := slices.Index(fluxNames[:], name); flux >= 0 {
		if !m.started {
			return m.Fail(fmt.Errorf("hsb: %s comes too early; give a flux after the start, before its step", fluxNames[flux]))
		}
		return m.Fail(m.engine.put(flux, a, m.card))
	}
	f, err := find("array", name, m.fixtures(), fluxNames[:]...)
	if f.restart {
		err, m.restartNames = m.beforeStart(name), append(m.restartNames, f.name)
	}
	if err = cmp.Or(err, m.broken); err != nil && (m.started || m.pending) {
		return m.Fail(err)
	} else if err != nil {
		return m.note(strings.Clone(name), err)
	}
	if a, err = m.card.fetch(f.name, a); err != nil {
		return m.note(f.name, err)
	}
	levels := 1
	if f.deep {
		levels = m.Nz
	}
	if m.remasked = true; f.field != nil {
		return m.note(f.name, copyField(m.subdomain, f.name, a, levels, f.field))
	}
	mask, err := m.maskOf(f.name, a, levels)
	if err == nil {
		*f.mask = mask
	}
	return m.note(f.name, err)
}

// Restore is hsb_restore.
func (m *Model) Restore(data []byte) error {
	return m.restore(data, "", nil)
}

func (m *Model) restore(data []byte, path string, err error) error {
	if late := m.beforeStart("a checkpoint"); late != nil {
		return m.Fail(late)
	}
	m.checkpoint, m.checkpointPath = append([]byte{}, data...), path
	return m.note("checkpoint", err)
}

// Load is hsb_load.
func (m *Model) Load(path string) error {
	const most = 1 << 20 // bytes that tell a checkpoint from a large file of another kind
	var data []byte
	f, err := os.Open(path)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, most))
		err = cmp.Or(err, f.Close())
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", hsb.ErrCheckpoint, err)
	}
	return m.restore(data, path, err)
}

// within leaves out of a mask the columns that are copies. tmask_i is 0 on land
// too, but land may have been sea at the start, or become it.
func (m *Model) within(mask *domain.Mask) *domain.Mask {
	if given := m.tmaskI; given != nil && m.tmask != nil {
		m.tmaskI, m.interior = nil, domain.MaskWhere(m.Surface(), func(i, j, _ int) bool { return given.Wet(i, j, 0) || !m.tmask.WetColumn(i, j) })
	}
	if mask == nil || m.interior == nil {
		return mask
	}
	return mask.Within(m.interior)
}

func (m *Model) config() (hsb.Config, error) {
	s := m.settings
	c := hsb.Config{
		Area: m.area, Mask: m.within(m.tmask), Ranks: m.ranks, Threads: m.Threads(),
		Constants: hsb.Constants{Rho0: s.rho0, Cp: s.cp}, LinearSurface: s.linear != 0,
		Checkpoint: m.checkpoint, StateMayDiffer: s.stateMayDiffer != 0,
	}
	if m.card != nil {
		c.Device = cuda.GPU(m.card.device.Ordinal, uintptr(m.card.stream))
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
	needed := []string{"frc_v", "frc_t", "frc_s", "elapsed_s", "frc_wn_t", "frc_wn_s"}
	for _, name := range needed[:4+2*int(s.linear)] {
		if !slices.Contains(m.restartNames, name) {
			return c, fmt.Errorf("hsb: the restart lacks %s; give it with hsb_set", name)
		}
	}
	c.Restart = new(m.restart)
	c.Restart.Mask = m.within(m.restart.Mask)
	return c, nil
}
