package field

import "github.com/hsbdiag/hsbdiag/domain"

// OnFarFaces takes a variable whose points along X lie on the west faces of the cells, or along Y on their south
// faces. It returns the same on their east or north faces, of which the axis has some number. The variable may have a
// point for the last of those. If it has not, the axis is taken to wrap round.
func (v *Variable) OnFarFaces(axis Axis, cells int) *Variable {
	moved := *v
	moved.Tiles, moved.Tiled = nil, true
	moved.Coordinates = &Coordinates{Z: v.Coordinates.Z, Depth: v.Coordinates.Depth}
	length := &moved.Grid.Nx
	if axis == Y {
		length = &moved.Grid.Ny
	}
	shifts := []int{-1}
	if *length == cells {
		shifts = append(shifts, cells-1)
	}
	*length = cells
	for _, shift := range shifts {
		for _, tile := range v.Tiles {
			tile.move(axis, shift)
			tile.Owned = tile.Owned.Intersect(moved.Grid.Box())
			if !tile.Owned.Empty() {
				moved.Tiles = append(moved.Tiles, tile)
			}
		}
	}
	moved.sortTiles()
	return &moved
}

func (t *Tile) move(axis Axis, by int) {
	di, dj := by, 0
	if axis == Y {
		di, dj = 0, by
	}
	t.I0, t.J0 = t.I0+di, t.J0+dj
	t.Owned = domain.Box{I0: t.Owned.I0 + di, I1: t.Owned.I1 + di, J0: t.Owned.J0 + dj, J1: t.Owned.J1 + dj}
}

// TopLevel returns the variable with only its first level.
func (v *Variable) TopLevel() *Variable {
	top := *v
	top.Grid.Nz, top.Tiles = 1, nil
	for _, tile := range v.Tiles {
		tile.isFlat = true
		top.Tiles = append(top.Tiles, tile)
	}
	return &top
}
