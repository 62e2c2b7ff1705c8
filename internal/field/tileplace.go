package field

import (
	"reflect"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A TilePlace is all that sets the variable of one tile apart from that of another. MPI ranks tell each other of it.
type TilePlace struct {
	Grid       domain.Grid
	Owned      domain.Box
	I0, J0     int
	StoredRows int
	Shapes     store.Shapes
}

// PlaceBeside returns the place of a tile that has not been joined. It reports false unless the tile is like a first
// one in all else that [Variable.Join] looks at or keeps.
func (v *Variable) PlaceBeside(first *Variable) (TilePlace, bool) {
	if len(v.Tiles) != 1 || len(first.Tiles) != 1 || !first.hasRecordsOf(v) || v.Time.Sound() != first.Time.Sound() ||
		v.Time != nil && v.Time.Err != nil {
		return TilePlace{}, false
	}
	tile := v.Tiles[0]
	shapes, isAlike := tile.Array.ShapesBeside(first.Tiles[0].Array)
	place := TilePlace{v.Grid, tile.Owned, tile.I0, tile.J0, v.mostRows, shapes}
	twin := first.MovedTo(place, tile.Array)
	twin.Time, twin.Coordinates, twin.CutSigns = v.Time, v.Coordinates, v.CutSigns
	return place, isAlike && reflect.DeepEqual(twin, v)
}

// MovedTo returns the variable of a further tile, given that of a first one. It is fit only to be joined to that.
func (v *Variable) MovedTo(place TilePlace, array *store.Array) *Variable {
	moved, tile := *v, v.Tiles[0]
	tile.Array, tile.Owned, tile.I0, tile.J0 = array, place.Owned, place.I0, place.J0
	moved.Path, moved.Grid, moved.mostRows, moved.Tiles = array.Path, place.Grid, place.StoredRows, []Tile{tile}
	return &moved
}
