package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A columnFluxes reads what enters each column of a mesh: through its surface
// and floor, and through its four sides.
type columnFluxes struct {
	mesh     *model.Mesh
	terms    []*inflow // of one quantity; only their periods are used
	sweepers chan *model.Sweeper
	values   []float64 // of the record in hand
}

func (a *Audit) newColumnFluxes(m *model.Mesh, q model.Quantity, fluxes []*inflow) *columnFluxes {
	return &columnFluxes{
		mesh: m, sweepers: a.sweepers,
		terms: slices.DeleteFunc(slices.Clone(fluxes), func(f *inflow) bool { return f.Quantity != q }),
	}
}

// unsummed wraps a transport, each period once.
func unsummed(f *model.Flux) *inflow {
	in := &inflow{Flux: f}
	for _, r := range f.Records {
		if n := len(in.records); n == 0 || in.records[n-1].Period != r.Period {
			in.records = append(in.records, inflowRecord{FluxRecord: r})
		}
	}
	return in
}

// over returns what each column gains during a period, per unit area, and the
// most that storage can have moved that. It marks the records that turn out never
// to have been written.
func (cf *columnFluxes) over(ctx context.Context, p model.Period) (gain, rounding []float64, err error) {
	type term struct {
		*inflow
		record *inflowRecord
	}
	var terms []term
	var fields []model.Field
	for _, f := range cf.terms {
		records := f.during(p)
		for n, r := range records {
			if terms = append(terms, term{f, &records[n]}); r.Present() {
				fields = append(fields, r.Field)
			}
		}
	}
	gain, rounding = make([]float64, cf.mesh.Columns()), make([]float64, cf.mesh.Columns())
	// Terms are added in their order, whether they are read or uniform.
	addUniform := func() {
		for ; len(terms) > 0 && !terms[0].record.Present(); terms = terms[1:] {
			amount := float64(terms[0].Uniform * terms[0].seconds(*terms[0].record, p))
			for c := range gain {
				gain[c] += amount
			}
		}
	}
	sweeper := <-cf.sweepers
	defer func() { cf.sweepers <- sweeper }()
	err = sweeper.Planes(ctx, cf.mesh.Grid, fields, func(values []float64) error {
		addUniform()
		f, r := terms[0].inflow, terms[0].record
		if terms, cf.values = terms[1:], values; f.Face != 0 {
			r.unwritten = cf.allFill()
		}
		if r.unwritten {
			return nil
		}
		return cf.add(f.Face, r, r.Factor*f.seconds(*r, p), gain, rounding)
	})
	addUniform()
	return gain, rounding, err
}

func (cf *columnFluxes) allFill() bool {
	for c, wet := range cf.mesh.Surface.Packed(0) {
		if wet != 0 && !noTransport(cf.values[c]) {
			return false
		}
	}
	return true
}

// noTransport reports a fill value. A real transport may be as large as 1e17 W.
func noTransport(x float64) bool { return !(math.Abs(x) < kernel.FillMagnitude) }

func (cf *columnFluxes) add(face model.Face, r *inflowRecord, factor float64, gain, rounding []float64) error {
	m, precision := cf.mesh, r.Precision()
	relative := 0x1p-52
	if precision.Single {
		relative = 0x1p-24
	}
	enter := func(c int, x, scale float64) {
		gain[c] += float64(x * scale)
		rounding[c] += float64((float64(math.Abs(x)*relative) + float64(precision.Step/2)) * math.Abs(scale))
	}
	for c, wet := range m.Surface.Packed(0) {
		if wet == 0 {
			continue
		}
		if face == 0 {
			enter(c, cf.values[c], factor)
			continue
		}
		// A column loses through its own face, and gains through that of the one before.
		for _, step := range []int{1, -1} {
			other, state := cf.neighbour(c, face, step)
			at := c
			if step < 0 {
				at = other
			}
			switch {
			case state == land || state == unknown && (at < 0 || noTransport(cf.values[at])):
			case noTransport(cf.values[at]):
				return fmt.Errorf("%s has no transport through its face, though there is water on both sides; check that the mesh is this run's",
					r.Locate(at%m.Nx, at/m.Nx, 0))
			default:
				enter(c, cf.values[at], -float64(step)*factor/m.Area.Data[c])
			}
		}
	}
	return nil
}

// What lies beyond a face.
const (
	land = iota
	water
	unknown // a copy, or the far side of a fold
)

// neighbour returns the column one step east or north of c, or -1.
func (cf *columnFluxes) neighbour(c int, face model.Face, step int) (other, state int) {
	m := cf.mesh
	t, inner := m.Topology, m.Topology.Inner(m.Grid)
	i, j := c%m.Nx, c/m.Nx
	if face == model.East {
		// Files without a halo may not say that they are cyclic, but then the
		// transport across the edge is not 0.
		if i += step; t.CyclicX || !t.Rim {
			i = inner.I0 + (i-inner.I0+inner.Nx())%inner.Nx()
		}
	} else if j += step; t.CyclicY {
		j = inner.J0 + (j-inner.J0+inner.Ny())%inner.Ny()
	}
	switch {
	case !m.Box().Contains(i, j):
		return -1, unknown
	case m.Surface.Wet(i, j, 0) && (t.CyclicX || face == model.North || i == c%m.Nx+step):
		return m.Index(i, j, 0), water
	case m.Interior.Wet(i, j, 0) && !m.Surface.Wet(i, j, 0):
		return m.Index(i, j, 0), land
	}
	return m.Index(i, j, 0), unknown
}
