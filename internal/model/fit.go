package model

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
)

// fit reports whether the variable lies on a grid. It settles what the file
// left open: the order of nameless dimensions, and the extent of XIOS tiles.
func (v *variable) fit(g domain.Grid) bool {
	if !v.deep() {
		g = g.Surface()
	}
	if v.unbounded && v.grid.Nx <= g.Nx && v.grid.Ny <= g.Ny && v.grid.Nz == g.Nz {
		return true // the rest must then be land
	}
	if t := &v.tiles[0]; v.grid != g && !v.tiled {
		a, found := t.rearranged(t.array.Shape, [numAxes]int{axisZ: g.Nz, axisY: g.Ny, axisX: g.Nx})
		shape := t.array.Shape
		if found && g == (domain.Grid{Nx: a.length(shape, axisX), Ny: a.length(shape, axisY), Nz: a.length(shape, axisZ)}) {
			v.grid, v.tallest, t.axes, t.box = g, g.Ny, a, g.Box()
		}
	}
	return v.grid == g
}

// A fitter checks variables against a mesh.
type fitter struct {
	mesh    *Mesh
	seen    map[*variable]bool
	covered []domain.Box // the last tiling that was found whole
}

func (f *fitter) check(fields ...Field) error {
	m := f.mesh
	for _, field := range fields {
		v := field.v
		if v == nil || f.seen[v] {
			continue
		}
		if f.seen[v] = true; !v.fit(m.Grid) {
			size := v.grid.String()
			if !v.deep() {
				size = size[:len(size)-len("x1")]
			}
			return v.errorf("its size, %s, does not fit the %v of the mesh %s%s; give this run's mesh with --mesh, or leave the series out with --from", size, m.Grid, m.Name, m.haloHint(v))
		}
		if err := f.checkCover(v); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mesh) haloHint(v *variable) string {
	if d := m.Nx - v.grid.Nx; d == 2 || d == -2 {
		return " (NEMO's files have a halo up to 4.0, and none from 4.2)"
	}
	return ""
}

// checkCover makes sure that per-rank files leave out nothing but land.
func (f *fitter) checkCover(v *variable) error {
	if !v.tiled || slices.EqualFunc(v.tiles, f.covered, func(t tile, b domain.Box) bool { return t.box == b }) {
		return nil
	}
	m := f.mesh
	uncovered := slices.Clone(m.Surface.Packed(0))
	f.covered = nil
	for _, t := range v.tiles {
		f.covered = append(f.covered, t.box)
		for j := t.box.J0; j < t.box.J1; j++ {
			clear(uncovered[m.Index(t.box.I0, j, 0):][:t.box.Nx()])
		}
	}
	if c := slices.IndexFunc(uncovered, func(b uint8) bool { return b != 0 }); c >= 0 {
		return v.errorf("no file holds the wet column i=%d, j=%d, so the file of a rank is missing or the mesh %s is not this run's; "+
			"restore the file, or give the mesh with --mesh", c%m.Nx+1, c/m.Nx+1, m.Name)
	}
	// XIOS bands of whole rows leave nothing out, not even land.
	if banded := !slices.ContainsFunc(v.tiles, func(t tile) bool { return t.box.Nx() != m.Nx }); v.unbounded && banded && v.grid.Ny < m.Ny {
		return v.errorf("no file holds the rows from j=%d, so the file of the last rank is missing; restore it", v.grid.Ny+1)
	}
	return nil
}

// sampleRow returns a row that holds one of the deepest wet cells, and the level
// of that cell.
func (m *Mesh) sampleRow() (row domain.Box, deepest int) {
	depth := m.Mask.Depth(m.Box())
	c := slices.IndexFunc(m.Mask.Packed(depth-1), func(b uint8) bool { return b&(0x80>>((depth-1)%8)) != 0 })
	return domain.Box{I1: m.Nx, J0: c / m.Nx, J1: c/m.Nx + 1}, depth - 1
}

// typical returns the median of a field's stored values in one row at a level,
// or NaN if that has none.
func (o *opener) typical(m *Mesh, f Field) (float64, error) {
	row, k := m.sampleRow()
	values := make([]float64, m.Nx)
	if err := Read(&o.reader, f.stored(), row, k, k+1, values); err != nil {
		return 0, err
	}
	var wet []float64
	for i, x := range values {
		if m.Mask.Wet(i, row.J0, k) && !IsFill(x) {
			wet = append(wet, x)
		}
	}
	if slices.Sort(wet); len(wet) == 0 {
		return math.NaN(), nil
	}
	return wet[len(wet)/2], nil
}

// checkSameOcean compares what a dataset and the mesh both say of the grid, to
// catch a mesh of the right size from another configuration.
func (o *opener) checkSameOcean(m *Mesh, d *dataset) error {
	if !m.nemo {
		return nil
	}
	compare := func(v *variable, want func(r *Reader, row domain.Box, dst []float64) error, agree func(a, b float64) bool) error {
		if v == nil || v.records == 0 || !v.fit(m.Grid) {
			return nil
		}
		var same, different int
		var example [2]float64
		var first, varies = math.NaN(), false
		ours, theirs := make([]float64, m.Nx), make([]float64, m.Nx)
		meshReader := m.newReader()
		for j := m.Ny / 16; j < m.Ny; j += max(1, m.Ny/8) {
			row := domain.Box{I1: m.Nx, J0: j, J1: j + 1}
			if err := Read(&o.reader, v.field(0), row, 0, 1, theirs); err != nil {
				return err
			}
			if err := want(meshReader, row, ours); err != nil {
				return err
			}
			for i, x := range theirs {
				switch {
				case !m.Surface.Wet(i, j, 0) || x == 0 || IsFill(x) && v.name != "surf_ini":
				case agree(x, ours[i]):
					same++
				default:
					different, example = different+1, [2]float64{x, ours[i]}
					varies, first = varies || x != first && !math.IsNaN(first), x
				}
			}
		}
		if different > same && (varies || v.name == "surf_ini") {
			return v.errorf("it disagrees with the mesh %s in most columns (%.7g against %.7g), so that mesh is not this run's; give the right one with --mesh",
				m.Name, example[0], example[1])
		}
		return nil
	}
	if err := compare(d.vars["surf_ini"], func(_ *Reader, row domain.Box, dst []float64) error {
		copy(dst, m.Area.Data[row.J0*m.Nx:])
		return nil
	}, func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*b }); err != nil || !m.lat.Present() {
		return err
	}
	return compare(lookUp([]*dataset{d}, latNames...), func(r *Reader, row domain.Box, dst []float64) error {
		return Read(r, m.lat, row, 0, 1, dst)
	}, func(a, b float64) bool { return math.Abs(a-b) <= 0.01+float64(1e-5*math.Abs(b)) })
}
