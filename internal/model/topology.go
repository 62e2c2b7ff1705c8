package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
)

const topologyRemedy = "state it in the settings (topology: {cyclic: x, fold: T, halo: true})"

// findInterior works out which columns are copies of others.
func (o *opener) findInterior(m *Mesh, wet *domain.Mask, src meshSource) error {
	used, usedName, err := o.columnsUsed(m, src)
	if err != nil {
		return err
	}
	e := &evidence{o: o, mesh: m, wet: wet, used: used, state: src.first}
	how, err := o.findTopology(m, src, e)
	if err != nil {
		return err
	}
	m.Interior = m.Topology.Interior(m.Grid)
	if used != nil && o.settings.Topology == nil {
		m.Interior = domain.MaskWhere(m.Grid.Surface(), func(i, j, _ int) bool {
			return m.Interior.Wet(i, j, 0) && (used.Wet(i, j, 0) || !wet.WetColumn(i, j))
		})
		how += "; only the columns of " + usedName + " count"
	} else if m.Topology.Fold == domain.FoldF && !m.Topology.Rim && src.sets[0].xy {
		m.Interior.Set(m.Nx/2, m.Ny-1, 0, false)
		m.Interior.Set(m.Nx-1, m.Ny-1, 0, false)
		how += "; less the two points of the fold that NEMO 4.2 leaves out"
	}
	for i := range m.Nx {
		if m.regular != nil && m.regular.repeats(i) && o.settings.Topology == nil {
			o.warn("%s repeats its first longitudes at the end, and each is counted once", m.Name)
			for j := range m.Ny {
				m.Interior.Set(i, j, 0, false)
			}
		}
	}
	if src.nemo && e.declared && lookUp(src.sets, o.voc.rows[roleMask].names...) == nil {
		o.closeEdges(m, wet)
	}
	m.choose("topology", "%v (%s)", m.Topology, how)
	return nil
}

// hasHalos reports whether the run is known to store halos, as up to NEMO 4.0.
// Any version can read the domain_cfg of a closed basin, which has no copies.
func (m *Mesh) hasHalos() bool {
	return m.Topology.Rim && (m.masked || m.Topology != domain.Topology{Rim: true})
}

// columnsUsed returns the model's own record of the columns that it sums, if any.
func (o *opener) columnsUsed(m *Mesh, src meshSource) (*domain.Mask, string, error) {
	v := lookUp(src.sets, "tmaskutil", "wet")
	for _, d := range o.sets {
		// A restart with a mask of its own has a coast that moves.
		if w := d.vars["surf_ini"]; v == nil && src.nemo && w != nil && d.err == nil && d.vars["tmask"] == nil && w.records > 0 && w.fit(m.Grid) {
			v = w
		}
	}
	if v == nil || !v.fit(m.Grid) {
		return nil, "", nil
	}
	used, err := readMask(o.ctx, o.sweeper, v.field(0), m.Grid.Surface())
	return used, v.name, err
}

func (o *opener) findTopology(m *Mesh, src meshSource, e *evidence) (how string, err error) {
	folds := map[string]domain.Fold{"T": domain.FoldT, "F": domain.FoldF}
	e.declared = true
	if t := o.settings.Topology; t != nil {
		m.Topology = domain.Topology{CyclicX: strings.Contains(t.Cyclic, "x"), CyclicY: strings.Contains(t.Cyclic, "y"), Fold: folds[t.Fold], Rim: t.Halo}
		return fromSettings, nil
	}
	attrs := src.sets[0].attrs
	if x, found := attrs.Number("Iperio"); found {
		y, _ := attrs.Number("Jperio")
		m.Topology = domain.Topology{CyclicX: x != 0, CyclicY: y != 0}
		if folded, _ := attrs.Number("NFold"); folded != 0 {
			if m.Topology.Fold = folds[attrs.Text("NFtype")]; m.Topology.Fold == domain.NoFold {
				return "", fmt.Errorf("%s: it has a north fold, but its attribute NFtype is neither T nor F; %s", m.Name, topologyRemedy)
			}
		}
		return "the attributes Iperio, Jperio and NFold", nil
	}

	jperio := fact[int]{}
	if n := lookUpNumbers(src.sets, "jperio"); n != nil {
		jperio.learn(int(n[0]), "jperio")
	} else if src.nemo {
		jperio = o.setup.jperio
	}
	if jperio.known() {
		if m.Topology, err = domain.Perio(jperio.value); err != nil {
			return "", fmt.Errorf("%s: %w; %s", m.Name, err, topologyRemedy)
		}
		// NEMO 4.2 and later read such a file as having no halo.
		t := m.Topology
		refuted := t.CyclicX && e.test(cyclicX) == differ || t.CyclicY && e.test(cyclicY) == differ ||
			t.Fold == domain.FoldT && e.test(foldTRim) == differ || t.Fold == domain.FoldF && e.test(foldFRim) == differ
		if refuted {
			if m.Topology.Rim = false; e.used == nil {
				o.warn("%s has jperio = %d, but its edges are no copies, so it is read as having no halo, as from NEMO 4.2; if that is wrong, %s", m.Name, jperio.value, topologyRemedy)
			}
			return jperio.source + ", but the edges are no copies", e.err
		}
		return jperio.source, e.err
	}

	e.declared = false
	if m.regular != nil {
		return "a regular grid", nil
	}
	t := &m.Topology
	t.CyclicX, t.CyclicY = e.test(cyclicX) == repeat, e.test(cyclicY) == repeat
	switch t.Rim = t.CyclicX || t.CyclicY; {
	case e.test(foldTRim) == repeat:
		t.Fold, t.Rim = domain.FoldT, true
	case e.test(foldFRim) == repeat:
		t.Fold, t.Rim = domain.FoldF, true
	case !t.Rim && e.test(foldT) == repeat:
		t.Fold = domain.FoldT
	}
	switch {
	case *t != domain.Topology{} && e.used == nil:
		o.warn("%s does not say how its edges join, but some repeat others exactly, so it is taken as %v and each point is counted once; if that is wrong, %s", m.Name, *t, topologyRemedy)
	case src.nemo && e.used == nil && (e.test(cyclicX) == unclear || e.test(foldT) == unclear):
		o.warn("%s does not say how its edges join, and its values are too even to tell, so every column is counted; if it has a halo or a fold, %s", m.Name, topologyRemedy)
	}
	return "from which edges repeat others", e.err
}

// A pattern is a way in which some columns copy others. It calls its argument
// with each copy and its original, moved by a number of columns.
type pattern func(g domain.Grid, moved int, pair func(i, j, fromI, fromJ int))

func cyclicX(g domain.Grid, moved int, pair func(i, j, fromI, fromJ int)) {
	for j := 1; j < g.Ny-2; j++ {
		pair(0, j, g.Nx-2-moved, j)
		pair(g.Nx-1, j, 1+moved, j)
	}
}

func cyclicY(g domain.Grid, moved int, pair func(i, j, fromI, fromJ int)) {
	for i := 1; i < g.Nx-1; i++ {
		pair(i, 0, i, g.Ny-2-moved)
		pair(i, g.Ny-1, i, 1+moved)
	}
}

func foldTRim(g domain.Grid, moved int, pair func(i, j, fromI, fromJ int)) {
	for i := 2; i < g.Nx-1; i++ {
		if pair(i, g.Ny-1, g.Nx-i-moved, g.Ny-3); i > g.Nx/2 {
			pair(i, g.Ny-2, g.Nx-i-moved, g.Ny-2)
		}
	}
}

func foldFRim(g domain.Grid, moved int, pair func(i, j, fromI, fromJ int)) {
	for i := 1; i < g.Nx-1; i++ {
		pair(i, g.Ny-1, g.Nx-1-i-moved, g.Ny-2)
	}
}

func foldT(g domain.Grid, moved int, pair func(i, j, fromI, fromJ int)) {
	for i := g.Nx/2 + 1; i < g.Nx; i++ {
		pair(i, g.Ny-1, g.Nx-i-moved, g.Ny-1)
	}
}

// A finding is what the files say of a pattern.
type finding int

const (
	allLand finding = iota // where the copies would be
	differ
	unclear // they are equal, but so are columns that are no copies
	repeat
)

// evidence is what patterns are tested on: the columns that NEMO says it sums
// or, failing that, the mask and the temperature.
type evidence struct {
	o        *opener
	mesh     *Mesh
	wet      *domain.Mask
	used     *domain.Mask
	state    *State
	values   []float64 // one level, once read
	declared bool      // the topology did not have to be inferred
	err      error
}

func (e *evidence) test(p pattern) finding {
	g := e.mesh.Grid
	if g.Nx < 6 || g.Ny < 4 {
		return allLand
	}
	var copies, counted int
	p(g, 0, func(i, j, _, _ int) {
		if e.wet.WetColumn(i, j) {
			if copies++; e.used == nil || e.used.Wet(i, j, 0) {
				counted++
			}
		}
	})
	switch {
	case copies == 0:
		return allLand
	case e.unequal(p, 0, counted > 0):
		return differ
	case counted == 0:
		return repeat
	case e.used != nil && e.state == nil:
		return differ
	case e.unequal(p, 1, true):
		return repeat
	}
	return unclear
}

// unequal reports whether wet copies differ from their originals, in their levels
// or, if asked, in their values. A few may: bathymetries are edited by hand, and
// NEMO mends their halos as it reads them.
func (e *evidence) unequal(p pattern, moved int, byValue bool) bool {
	g := e.mesh.Grid
	if byValue && e.values == nil && e.state != nil && e.state.lead().v.fit(g) {
		level := g.Nz - 1
		for c := range g.Columns() {
			if top, bottom := e.wet.Span(c%g.Nx, c/g.Nx); bottom > 0 {
				level = min(level, top)
			}
		}
		e.values = make([]float64, g.Columns())
		e.err = Read(&e.o.reader, e.state.lead().stored(), g.Box(), level, level+1, e.values)
	}
	var copies, different int
	p(g, moved, func(i, j, fromI, fromJ int) {
		top, bottom := e.wet.Span(i, j)
		if bottom == 0 {
			return
		}
		fromTop, fromBottom := e.wet.Span(fromI, fromJ)
		differs := top != fromTop || bottom != fromBottom
		if byValue && e.values != nil {
			pair := []float64{e.values[g.Index(i, j, 0)], e.values[g.Index(fromI, fromJ, 0)]}
			differs = differs || pair[0] != pair[1] && !slices.ContainsFunc(pair, func(x float64) bool { return x == 0 || IsFill(x) })
		}
		if copies++; differs {
			different++
		}
	})
	return different > copies/10
}

// closeEdges does to a domain_cfg what NEMO does on reading it.
func (o *opener) closeEdges(m *Mesh, wet *domain.Mask) {
	t, closed := m.Topology, 0
	for j := range m.Ny {
		for i := range m.Nx {
			onEdge := !t.CyclicX && (i == 0 || i == m.Nx-1) || !t.CyclicY && (j == 0 || j == m.Ny-1 && t.Fold == domain.NoFold)
			if onEdge && m.Interior.Wet(i, j, 0) && wet.WetColumn(i, j) {
				m.Interior.Set(i, j, 0, false)
				closed++
			}
		}
	}
	if closed > 0 {
		o.warn("%s has %d wet columns on closed edges, which NEMO turns to land, so they are left out; a mesh_mask has the mask that the run used", m.Name, closed)
	}
}

func (o *opener) warnOfPivots(m *Mesh, wet *domain.Mask) {
	if m.Topology.Fold != domain.FoldT || !m.nemo {
		return
	}
	columns, j := m.Topology.Pivots(m.Grid)
	for _, i := range columns {
		if wet.WetColumn(i, j) {
			m.WetPivots++
		}
	}
	if m.WetPivots > 0 {
		o.warn("%s has water at a pivot of its T fold (i=%d or %d, j=%d). A pivot is half a cell, but NEMO's weights, which are kept here, "+
			"count it whole or not at all, so the budget will not close; put land on the pivots", m.Name, columns[0]+1, columns[1]+1, j+1)
	}
}
