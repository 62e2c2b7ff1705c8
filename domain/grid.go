package domain

import "fmt"

// A Grid is the size of an array of cells. A 2-D array has Nz = 1.
type Grid struct {
	Nx, Ny, Nz int // the numbers of cells along i, j and k (jpi, jpj, jpk)
}

// Columns returns the number of cells in a level.
func (g Grid) Columns() int { return g.Nx * g.Ny }

// Cells returns the number of cells.
func (g Grid) Cells() int { return g.Nx * g.Ny * g.Nz }

// Index returns the position of a cell in a flat array.
func (g Grid) Index(i, j, k int) int { return (k*g.Ny+j)*g.Nx + i }

// Surface returns the grid of one level.
func (g Grid) Surface() Grid { return Grid{g.Nx, g.Ny, 1} }

// Box returns the box that holds every column.
func (g Grid) Box() Box { return Box{I1: g.Nx, J1: g.Ny} }

func (g Grid) String() string { return fmt.Sprintf("%dx%dx%d", g.Nx, g.Ny, g.Nz) }

// A Box is the columns with I0 <= i < I1 and J0 <= j < J1.
type Box struct {
	I0, I1, J0, J1 int
}

// Nx returns the width of the box.
func (b Box) Nx() int { return b.I1 - b.I0 }

// Ny returns the height of the box.
func (b Box) Ny() int { return b.J1 - b.J0 }

// Columns returns the number of columns in the box.
func (b Box) Columns() int { return b.Nx() * b.Ny() }

// Empty reports whether the box holds no column.
func (b Box) Empty() bool { return b.I0 >= b.I1 || b.J0 >= b.J1 }

// Contains reports whether the box holds column (i, j).
func (b Box) Contains(i, j int) bool { return b.I0 <= i && i < b.I1 && b.J0 <= j && j < b.J1 }

// Intersect returns the columns in both boxes, or the zero Box.
func (b Box) Intersect(o Box) Box {
	both := Box{I0: max(b.I0, o.I0), I1: min(b.I1, o.I1), J0: max(b.J0, o.J0), J1: min(b.J1, o.J1)}
	if both.Empty() {
		return Box{}
	}
	return both
}

// Grow returns the box widened by n columns on every side.
func (b Box) Grow(n int) Box { return Box{I0: b.I0 - n, I1: b.I1 + n, J0: b.J0 - n, J1: b.J1 + n} }

// copyBox copies the columns of src that lie in b into a new array. The grid of src
// is g, and columns outside it are zero.
func copyBox[T Float | uint8](src []T, g Grid, b Box) []T {
	sub := Grid{b.Nx(), b.Ny(), g.Nz}
	dst := make([]T, sub.Cells())
	inside := b.Intersect(g.Box())
	for k := range g.Nz {
		for j := inside.J0; j < inside.J1; j++ {
			row := src[g.Index(inside.I0, j, k):][:inside.Nx()]
			copy(dst[sub.Index(inside.I0-b.I0, j-b.J0, k):], row)
		}
	}
	return dst
}
