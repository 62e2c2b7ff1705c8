package cf

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A CopyPattern is a way in which some columns are copies of others. It calls pair with each
// copy and its original. An offset other than 0 pairs each copy with a neighbour of its original.
type CopyPattern func(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int))

// HaloInX is a first and a last column that repeat the other side.
func HaloInX(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for j := 1; j < g.Ny-2; j++ {
		pair(0, j, g.Nx-2-offset, j)
		pair(g.Nx-1, j, 1+offset, j)
	}
}

// HaloInY is a first and a last row that repeat the other side.
func HaloInY(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := 1; i < g.Nx-1; i++ {
		pair(i, 0, i, g.Ny-2-offset)
		pair(i, g.Ny-1, i, 1+offset)
	}
}

// TFoldWithHalo is a top row that mirrors the row two below it, with a row between them that mirrors itself.
func TFoldWithHalo(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := 2; i < g.Nx-1; i++ {
		pair(i, g.Ny-1, g.Nx-i-offset, g.Ny-3)
		if i > g.Nx/2 {
			pair(i, g.Ny-2, g.Nx-i-offset, g.Ny-2)
		}
	}
}

// FFoldWithHalo is a top row that mirrors the row below it.
func FFoldWithHalo(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := 1; i < g.Nx-1; i++ {
		pair(i, g.Ny-1, g.Nx-1-i-offset, g.Ny-2)
	}
}

// TFoldWithoutHalo is a top row that mirrors itself.
func TFoldWithoutHalo(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for i := g.Nx/2 + 1; i < g.Nx; i++ {
		pair(i, g.Ny-1, g.Nx-i-offset, g.Ny-1)
	}
}

func lastColumnRepeats(g domain.Grid, offset int, pair func(i, j, fromI, fromJ int)) {
	for j := range g.Ny {
		pair(g.Nx-1, j, offset, j)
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

// An EdgeTester tests patterns on the columns that the model says it sums, or else on the mask and the first tracer.
type EdgeTester struct {
	mesh   *assemble.MeshDraft
	summed *domain.Mask // nil if the model does not say
	values []float64    // the tracer on one level, once it has been read
	err    error        // from reading that
}

// NewEdgeTester takes the model's own record of the columns that it sums, which may be nil.
func NewEdgeTester(d *assemble.MeshDraft, summed *domain.Mask) *EdgeTester {
	return &EdgeTester{mesh: d, summed: summed}
}

// Refutes reports whether the supposed copies of a pattern differ from their originals.
func (e *EdgeTester) Refutes(pattern CopyPattern) bool { return e.test(pattern) == noCopies }

// RefutesByMask is Refutes for values that may have been rounded unevenly. Only the wet levels are compared.
func (e *EdgeTester) RefutesByMask(pattern CopyPattern) bool { return e.differ(pattern, 0, false) }

// Err returns any error that reading the tracer has met.
func (e *EdgeTester) Err() error { return e.err }

func (e *EdgeTester) test(pattern CopyPattern) finding {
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
// by hand, and a model mends their halos as it reads them.
func (e *EdgeTester) differ(pattern CopyPattern, offset int, byValue bool) bool {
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
func (e *EdgeTester) readValues() {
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

// Infer sets the topology and the interior of the mesh from the edges that repeat others, and says how it did.
func (e *EdgeTester) Infer() (how string) {
	d := e.mesh
	t := domain.Topology{CyclicX: e.test(HaloInX) == copies, CyclicY: e.test(HaloInY) == copies}
	t.Rim = t.CyclicX || t.CyclicY
	switch {
	case e.test(TFoldWithHalo) == copies:
		t.Fold, t.Rim = domain.FoldT, true
	case e.test(FFoldWithHalo) == copies:
		t.Fold, t.Rim = domain.FoldF, true
	case !t.Rim && e.test(TFoldWithoutHalo) == copies:
		t.Fold = domain.FoldT
	}
	d.Topology, d.Interior = t, t.Interior(d.Grid)
	if t.Rim && !d.Native { // A model's own mesh has a whole rim.
		keepUnrepeatedEdges(d)
	}
	if !t.CyclicX && e.test(lastColumnRepeats) == copies {
		lastColumnRepeats(d.Grid, 0, func(i, j, _, _ int) { d.Interior.Set(i, j, 0, false) })
		t.CyclicX = true
	}
	switch {
	case e.summed != nil: // The model has said which columns count.
	case t != domain.Topology{}:
		d.In.Warn("%s does not say how its edges join, but some repeat others exactly, so it is taken as %v and "+
			"each point is counted once; if that is wrong, %s", d.Name, t, assemble.TopologyRemedy)
	case d.Native && (e.test(HaloInX) == tooEven || e.test(TFoldWithoutHalo) == tooEven):
		d.In.Warn("%s does not say how its edges join, and its values are too even to tell, so every column is "+
			"counted; if it has a halo or a fold, %s", d.Name, assemble.TopologyRemedy)
	}
	return "from which edges repeat others"
}

// keepUnrepeatedEdges puts back the water on those edges of a rim that are no copies, as in a band of
// latitudes that was cut from a larger grid. A mesh that has such water has no rim.
func keepUnrepeatedEdges(d *assemble.MeshDraft) {
	t := d.Topology
	for j := range d.Ny {
		for i := range d.Nx {
			onSide, onEnd := i == 0 || i == d.Nx-1, j == 0 || j == d.Ny-1
			isCopy := onSide && t.CyclicX || onEnd && t.CyclicY || j == d.Ny-1 && t.Fold != domain.NoFold ||
				t.Fold == domain.FoldT && j == d.Ny-2 && i > 0
			if (onSide || onEnd) && !isCopy && d.Wet.WetColumn(i, j) {
				d.Interior.Set(i, j, 0, true)
				d.Topology = domain.Topology{}
			}
		}
	}
}
