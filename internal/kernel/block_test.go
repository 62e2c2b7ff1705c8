package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestBlockDescribesItsBoxWhateverItHeldBefore(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	var b Block
	for range 200 {
		s := newSample[float32](rng, 0, 1)
		g := s.mask.Grid()
		box := domain.Box{I0: rng.IntN(1 + g.Nx/3), I1: g.Nx - rng.IntN(1+g.Nx/3), J0: rng.IntN(g.Ny), J1: g.Ny}
		b.Load(s.mask, s.area, box)
		columns, depth := 0, 0
		for j := box.J0; j < box.J1; j++ {
			for i := box.I0; i < box.I1; i++ {
				depth = max(depth, checkColumn(t, &b, columns, s, i, j))
				columns++
			}
		}
		if b.Len() != columns || b.Depth != depth {
			t.Fatalf("%d columns of depth %d, want %d of depth %d", b.Len(), b.Depth, columns, depth)
		}
	}
}

// checkColumn checks that column c of a block is column (i, j) of a sample. It returns the column's depth in levels.
func checkColumn(t *testing.T, b *Block, c int, s *sample[float32], i, j int) (depth int) {
	t.Helper()
	top, area := -1, 0.0
	for k := s.mask.Grid().Nz - 1; k >= 0; k-- {
		if b.Wet(c, k) != s.mask.Wet(i, j, k) {
			t.Fatalf("Wet(%d, %d) is %t", c, k, b.Wet(c, k))
		}
		if s.mask.Wet(i, j, k) {
			top = k
			area = s.area.At(i, j, 0)
			depth = max(depth, k+1)
		}
	}
	if b.Top(c) != top || b.WetColumn(c) != (top >= 0) || b.Area()[c] != area {
		t.Fatalf("column (%d, %d) has top %d and area %g, want %d and %g", i, j, b.Top(c), b.Area()[c], top, area)
	}
	return depth
}
