package field

import (
	"fmt"
	"iter"
	"sort"

	"github.com/hsbdiag/hsbdiag/domain"
)

// A Variable is a named array on the global grid. It may lie in one file, or in a tile for each rank.
type Variable struct {
	Name string
	Path string // the file, or a pattern for the files of the tiles
	Labels
	Grid        domain.Grid
	Shape       Shape
	Records     int
	Time        *TimeAxis // nil if it has no time coordinate
	Coordinates *Coordinates
	XName       string // the name of its dimension along x

	Tiles []Tile // from south to north
	// Tiled says whether it was written in pieces, which may leave out land.
	Tiled bool
	// ExtentUnknown says whether the pieces do not give the global size. Grid then ends where they do.
	ExtentUnknown bool
	// IsCut says that its file holds more cells than it does; see [Variable.CutTo].
	IsCut bool
	// CutSigns are the signs that a tool has cut it out of a larger file.
	CutSigns CutSigns

	mostRows int // in any one tile
}

// A Shape is the way in which a file arranges the columns.
type Shape int

// The shapes.
const (
	Rectangle    Shape = iota
	Panels             // several rectangles, as on a cube, which are read as if each lay north of the last
	Unstructured       // a list of cells, which is read as one row
)

// HasLevels reports whether the variable has a vertical axis.
func (v *Variable) HasLevels() bool { return v.Tiles[0].has(Z) && !v.Tiles[0].isFlat }

// Static reports whether one record may stand for all time. It may if its time dimension was averaged away.
func (v *Variable) Static() bool { return (v.Time == nil || v.Time.averagedAway) && v.Records == 1 }

// Errorf returns an error that starts by naming the file and the variable.
func (v *Variable) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: variable %s: %w", v.Path, v.Name, fmt.Errorf(format, args...))
}

// Field returns one record of the variable, as it is stored. A nil variable gives an absent field.
func (v *Variable) Field(record int) Field {
	if v == nil {
		return Field{}
	}
	return Field{Var: v, Record: record, Factor: 1}
}

// Within yields the tiles that meet a box, each with the part of the box that it owns.
func (v *Variable) Within(box domain.Box) iter.Seq2[*Tile, domain.Box] {
	return func(yield func(*Tile, domain.Box) bool) {
		first := sort.Search(len(v.Tiles), func(n int) bool { return v.Tiles[n].Owned.J0+v.mostRows > box.J0 })
		for n := first; n < len(v.Tiles) && v.Tiles[n].Owned.J0 < box.J1; n++ {
			if part := v.Tiles[n].Owned.Intersect(box); !part.Empty() && !yield(&v.Tiles[n], part) {
				return
			}
		}
	}
}

// FitTo reports whether the variable lies on a grid. If the file left open which of
// its dimensions is which, the grid settles that.
func (v *Variable) FitTo(g domain.Grid) bool {
	if !v.HasLevels() {
		g = g.Surface()
	}
	if v.ExtentUnknown && v.Grid.Nx <= g.Nx && v.Grid.Ny <= g.Ny && v.Grid.Nz == g.Nz {
		return true // The rest must then be land.
	}
	if v.Grid != g && !v.Tiled {
		tile := &v.Tiles[0]
		if swapped, fits := tile.rearranged(tile.Array.Shape, g); fits {
			tile.axes = swapped
			tile.Owned = g.Box()
			v.Grid = g
			v.mostRows = g.Ny
		}
	}
	return v.Grid == g
}
