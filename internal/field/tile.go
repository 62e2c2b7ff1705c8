package field

import (
	"cmp"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Tile is one file's part of a variable.
type Tile struct {
	Array  *store.Array
	Owned  domain.Box // the global columns that are read from it, which leaves out its halo
	I0, J0 int        // the global position of its first stored column

	skippedLevels int  // at the top, if the variable has been cut
	isFlat        bool // whether only one level is read, so that the variable counts as having none
	panel         int  // its index along the dimension of panels, if its array has one

	axes
	packing
	bottomFirst bool // whether it stores its deepest level first
}

// Length returns the size along an axis of a shape of the tile's array, such as that of
// a chunk. It is 1 if the tile has no such axis.
func (t *Tile) Length(shape []int, axis Axis) int { return t.length(shape, axis) }

// Packed reports whether the tile's numbers have to be scaled to give its values.
func (t *Tile) Packed() bool { return t.scaled() }

// Selection picks levels k0 to k1 of a part of a box, to be laid out as the whole box is.
func (t *Tile) Selection(record int, part, box domain.Box, k0, k1 int) (s store.Selection) {
	for d := range t.Array.Shape {
		s.Count[d] = 1
	}
	set := func(axis Axis, start, count, stride int) {
		if d := t.dim[axis]; d >= 0 {
			s.Start[d], s.Count[d], s.Stride[d] = start, count, stride
		}
	}
	k0, k1 = k0+t.skippedLevels, k1+t.skippedLevels
	if t.bottomFirst {
		nz := t.length(t.Array.Shape, Z)
		k0, k1 = nz-k1, nz-k0
	}
	if t.hasPanels {
		s.Start[t.panelDim] = t.panel
	}
	set(T, record, 1, 0)
	set(Z, k0, k1-k0, box.Columns())
	set(Y, part.J0-t.J0, part.Ny(), box.Nx())
	set(X, part.I0-t.I0, part.Nx(), 1)
	return s
}

// Place makes a variable that was read from one file a tile of a larger grid of nx by ny
// columns. The tile's first stored column is at (i0, j0), and it owns some of its columns.
func (v *Variable) Place(nx, ny, i0, j0 int, owned domain.Box) error {
	global := domain.Grid{Nx: nx, Ny: ny, Nz: v.Grid.Nz}
	if err := checkLimits(global, 1); err != nil {
		return v.Errorf("%w", err)
	}
	v.Grid = global
	v.Tiled = true
	tile := &v.Tiles[0]
	tile.I0, tile.J0, tile.Owned = i0, j0, owned
	return nil
}

// PlaceAt is Place for a file that has no halo, and does not give the global size.
func (v *Variable) PlaceAt(i0, j0 int) error {
	owned := domain.Box{I0: i0, I1: i0 + v.Grid.Nx, J0: j0, J1: j0 + v.Grid.Ny}
	v.ExtentUnknown = true
	return v.Place(owned.I1, owned.J1, i0, j0, owned)
}

// Join adds the tiles of the same variable in other files. The path is then a pattern for them all.
// Several variables may be joined at the same time.
func (v *Variable) Join(others []*Variable, path string) error {
	v.Tiles = slices.Grow(v.Tiles, len(others))
	for _, other := range others {
		if err := v.add(other); err != nil {
			return err
		}
	}
	v.sortTiles()
	v.Path = path
	return nil
}

func (v *Variable) sortTiles() {
	slices.SortStableFunc(v.Tiles, func(a, b Tile) int { return cmp.Compare(a.Owned.J0, b.Owned.J0) })
}

// stackPanels makes a tile of each panel that the variable's one array holds, and lays them out from south to north.
func (v *Variable) stackPanels() error {
	first := v.Tiles[0]
	panels, rows := first.Array.Shape[first.panelDim], v.Grid.Ny
	v.Grid.Ny, v.Tiles, v.Tiled, v.Shape = panels*rows, nil, true, Panels
	if err := checkLimits(v.Grid, 1); err != nil {
		return v.Errorf("%w", err)
	}
	for panel := range panels {
		tile := first
		tile.panel = panel
		tile.move(Y, panel*rows)
		v.Tiles = append(v.Tiles, tile)
	}
	return nil
}

func (v *Variable) add(other *Variable) error {
	if v.Time != nil && other.Time != nil && other.Time.Err != nil {
		axis := *v.Time // Other variables share the axis, and may be joined at the same time. They get the same error.
		axis.Err = cmp.Or(axis.Err, other.Time.Err)
		v.Time = &axis
	} else if !v.hasRecordsOf(other) {
		return other.Errorf("its %d records do not match the %d in %s; %s",
			other.Records, v.Records, v.Path, WaitForTheModel)
	}
	sameGrid := other.Grid == v.Grid
	if v.ExtentUnknown {
		v.Grid.Nx, v.Grid.Ny = max(v.Grid.Nx, other.Grid.Nx), max(v.Grid.Ny, other.Grid.Ny)
		sameGrid = other.Grid.Nz == v.Grid.Nz
	}
	if !sameGrid || other.Units != v.Units || !other.Tiled {
		return other.Errorf("its grid or units differ from those in %s; restore the file", v.Path)
	}
	v.Tiles = append(v.Tiles, other.Tiles...)
	v.mostRows = max(v.mostRows, other.mostRows)
	return checkLimits(v.Grid, 1)
}

// hasRecordsOf reports whether two tiles hold the same times, as far as those are known.
func (v *Variable) hasRecordsOf(other *Variable) bool {
	if other.Records != v.Records || (other.Time == nil) != (v.Time == nil) {
		return false
	}
	return !v.Time.Sound() || slices.Equal(other.Time.Periods, v.Time.Periods)
}
