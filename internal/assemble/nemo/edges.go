package nemo

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A copyPattern is a way in which some columns are copies of others. It calls pair with each
// copy and its original. An offset other than 0 pairs each copy with a neighbour of its original.
type copyPattern func(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int))

func haloInX(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for j := 1; j < g.Ny-2; j++ {
		pair(0, j, g.Nx-2-offset, j)
		pair(g.Nx-1, j, 1+offset, j)
	}
}

func haloInY(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := 1; i < g.Nx-1; i++ {
		pair(i, 0, i, g.Ny-2-offset)
		pair(i, g.Ny-1, i, 1+offset)
	}
}

func tFoldWithHalo(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := 2; i < g.Nx-1; i++ {
		pair(i, g.Ny-1, g.Nx-i-offset, g.Ny-3)
		if i > g.Nx/2 {
			pair(i, g.Ny-2, g.Nx-i-offset, g.Ny-2)
		}
	}
}

func fFoldWithHalo(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := 1; i < g.Nx-1; i++ {
		pair(i, g.Ny-1, g.Nx-1-i-offset, g.Ny-2)
	}
}

func tFoldWithoutHalo(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := g.Nx/2 + 1; i < g.Nx; i++ {
		pair(i, g.Ny-1, g.Nx-i-offset, g.Ny-1)
	}
}

// A finding is what the files say of a pattern.
type finding int

const (
	allLand  finding = iota // There is no water where the copies would be.
	noCopies                // The columns differ from their supposed originals.
	tooEven                 // They are equal, but so are columns that are no copies.
	copies
)

// An edgeTester tests patterns on the columns that NEMO says it sums, or else on the mask and the first tracer.
type edgeTester struct {
	mesh   *assemble.MeshDraft
	summed *domain.Mask // nil if NEMO does not say
	values []float64    // the tracer on one level, once it has been read
	err    error        // from reading that
}

func (e *edgeTester) test(pattern copyPattern) finding {
	g := e.mesh.Grid
	if g.Nx < 6 || g.Ny < 4 {
		return allLand
	}
	var wet, summed int // among the supposed copies
	pattern(g, 0, func(i, j, _, _ int) {
		if !e.mesh.Wet.WetColumn(i, j) {
			return
		}
		wet++
		if e.summed == nil || e.summed.Wet(i, j, 0) {
			summed++
		}
	})
	switch {
	case wet == 0:
		return allLand
	case e.differ(pattern, 0, summed > 0):
		return noCopies
	case summed == 0:
		return copies
	case e.summed != nil && e.mesh.Sample == nil:
		return noCopies
	case e.differ(pattern, 1, true):
		return copies
	}
	return tooEven
}

// differ reports whether the wet columns of a pattern differ from their originals, in their
// levels or, if asked, in their values. A tenth of them may, since bathymetries are edited
// by hand, and NEMO mends their halos as it reads them.
func (e *edgeTester) differ(pattern copyPattern, offset int, byValue bool) bool {
	g, mask := e.mesh.Grid, e.mesh.Wet
	if byValue {
		e.readValues()
	}
	saysNothing := func(x float64) bool { return x == 0 || field.IsFill(x) }
	var wet, differing int
	pattern(g, offset, func(i, j, fromI, fromJ int) {
		top, bottom := mask.Span(i, j)
		if bottom == 0 {
			return
		}
		wet++
		fromTop, fromBottom := mask.Span(fromI, fromJ)
		differs := top != fromTop || bottom != fromBottom
		if byValue && e.values != nil {
			x, original := e.values[g.Index(i, j, 0)], e.values[g.Index(fromI, fromJ, 0)]
			differs = differs || x != original && !saysNothing(x) && !saysNothing(original)
		}
		if differs {
			differing++
		}
	})
	return differing > wet/10
}

// readValues reads the highest level that has water, unless it has been read or there is no tracer.
func (e *edgeTester) readValues() {
	g, sample := e.mesh.Grid, e.mesh.Sample
	if e.values != nil || sample == nil || !sample.Variable().FitTo(g) {
		return
	}
	level := g.Nz - 1
	for c := range g.Columns() {
		if top, bottom := e.mesh.Wet.Span(c%g.Nx, c/g.Nx); bottom > 0 {
			level = min(level, top)
		}
	}
	e.values = make([]float64, g.Columns())
	e.err = field.Read(e.mesh.In.Reader, sample.First.FirstTracer().Unconverted(), g.Box(), level, level+1, e.values)
}
