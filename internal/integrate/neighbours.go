package integrate

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file says what lies on either side of a face between two columns.

// A farSide is what lies beyond a face.
type farSide int

const (
	land farSide = iota
	water
	unknown // a copy of a column, the far side of a fold, or an edge that may or may not join another
)

// neighbour returns the column that is one step east or north of column c, or -1 if there is none.
func neighbour(m *ocean.Mesh, c int, face ocean.Place, step int) (other int, beyond farSide) {
	t, inner := m.Topology, m.Topology.Inner(m.Grid)
	i, j := c%m.Nx, c/m.Nx
	mayNotJoin := false
	if face == ocean.East {
		i += step
		// Files without a halo may not say that they are cyclic. If they are, the transport across the edge is not 0.
		if t.CyclicX || !t.Rim {
			wrapped := inner.I0 + (i-inner.I0+inner.Nx())%inner.Nx()
			mayNotJoin = !t.CyclicX && wrapped != i
			i = wrapped
		}
	} else {
		j += step
		if t.CyclicY {
			j = inner.J0 + (j-inner.J0+inner.Ny())%inner.Ny()
		}
	}
	switch {
	case !m.Box().Contains(i, j):
		return -1, unknown
	case m.Surface.Wet(i, j, 0) && !mayNotJoin:
		return m.Index(i, j, 0), water
	case m.Interior.Wet(i, j, 0) && !m.Surface.Wet(i, j, 0):
		return m.Index(i, j, 0), land
	}
	return m.Index(i, j, 0), unknown
}

// hasWater reports whether column c is wet at level k of a field or, if the field has only one, at any level.
func hasWater(m *ocean.Mesh, f field.Field, c, k int) bool {
	if f.Var.Grid.Nz == 1 {
		return m.Surface.Packed(0)[c] != 0
	}
	return m.Mask.Packed(k)[c]&domain.LevelBit(k) != 0
}
