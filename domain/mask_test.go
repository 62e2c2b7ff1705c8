package domain

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A cellSet is the slow model of a Mask.
type cellSet map[[3]int]bool

func (s cellSet) wet(i, j, k int) bool { return s[[3]int{i, j, k}] }

// forRandomMasks calls check with masks of up to 26 levels, from nearly empty to dense,
// so that columns have cavities and holes. The box b may reach outside the grid.
func forRandomMasks(check func(m *Mask, cells cellSet, b Box)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		g := Grid{1 + rng.IntN(6), 1 + rng.IntN(5), 1 + rng.IntN(26)}
		cells := cellSet{}
		for range rng.IntN(1 + 2*g.Cells()>>rng.IntN(7)) {
			cells[[3]int{rng.IntN(g.Nx), rng.IntN(g.Ny), rng.IntN(g.Nz)}] = true
		}
		i, j := rng.IntN(7)-2, rng.IntN(6)-2
		check(MaskWhere(g, cells.wet), cells, Box{i, i + 1 + rng.IntN(6), j, j + 1 + rng.IntN(6)})
	}
}

func checkMask(t *testing.T, m *Mask, g Grid, wet func(i, j, k int) bool) {
	t.Helper()
	if m.Grid() != g {
		t.Fatalf("the mask is %v, want %v", m.Grid(), g)
	}
	count := 0
	for n := range g.Cells() {
		i, j, k := n%g.Nx, n/g.Nx%g.Ny, n/g.Columns()
		want := wet(i, j, k)
		got := m.Wet(i, j, k)
		packed := m.Packed(k)[j*g.Nx+i]>>(7-k%8)&1 == 1
		if got != want || packed != want {
			t.Fatalf("cell (%d, %d, %d) of %v: Wet is %t and Packed %t, want %t", i, j, k, g, got, packed, want)
		}
		if want {
			count++
		}
	}
	if m.Count() != count {
		t.Fatalf("Count = %d, want %d", m.Count(), count)
	}
}

func TestSetChangesOneCell(t *testing.T) {
	forRandomMasks(func(m *Mask, cells cellSet, _ Box) {
		for k := 0; k < m.Grid().Nz; k += 3 {
			cells[[3]int{0, 0, k}] = k%2 == 0
			m.Set(0, 0, k, k%2 == 0)
		}
		checkMask(t, m, m.Grid(), cells.wet)
	})
}

func TestSpanBracketsTheWetLevels(t *testing.T) {
	forRandomMasks(func(m *Mask, cells cellSet, _ Box) {
		g := m.Grid()
		for c := range g.Columns() {
			i, j := c%g.Nx, c/g.Nx
			var levels []int
			for k := range g.Nz {
				if cells.wet(i, j, k) {
					levels = append(levels, k)
				}
			}
			var want [2]int
			if levels != nil {
				want = [2]int{slices.Min(levels), slices.Max(levels) + 1}
			}
			if top, bottom := m.Span(i, j); [2]int{top, bottom} != want || m.WetColumn(i, j) != (levels != nil) {
				t.Fatalf("wet levels %v: Span is %d to %d, WetColumn %t", levels, top, bottom, m.WetColumn(i, j))
			}
		}
	})
}

func TestDepthIsBelowTheDeepestCellInTheBox(t *testing.T) {
	forRandomMasks(func(m *Mask, cells cellSet, b Box) {
		want := 0
		for c := range cells {
			if b.Contains(c[0], c[1]) {
				want = max(want, c[2]+1)
			}
		}
		if got := m.Depth(b); got != want {
			t.Fatalf("Depth(%v) of %v = %d, want %d", b, m.Grid(), got, want)
		}
	})
}

func TestSubAndWithinSelectColumns(t *testing.T) {
	forRandomMasks(func(m *Mask, cells cellSet, b Box) {
		g := m.Grid()
		keep := MaskWhere(g.Surface(), func(i, j, _ int) bool { return b.Contains(i, j) })
		checkMask(t, m.Within(keep), g, func(i, j, k int) bool { return b.Contains(i, j) && cells.wet(i, j, k) })
		shifted := func(i, j, k int) bool { return cells.wet(b.I0+i, b.J0+j, k) }
		checkMask(t, m.Sub(b), Grid{b.Nx(), b.Ny(), g.Nz}, shifted)
		checkMask(t, m, g, cells.wet)
	})
	if !panics(func() { NewMask(Grid{3, 2, 4}).Within(NewMask(Grid{2, 3, 1})) }) {
		t.Error("Within accepted a mask of another shape")
	}
}

func TestMaskOfIsWetWherePositive(t *testing.T) {
	f := Field[float64]{Grid{5, 1, 1}, []float64{1, 0.5, 0, -1, math.NaN()}}
	checkMask(t, MaskOf(f), f.Grid, func(i, _, _ int) bool { return i < 2 })
}

func TestColumnsAreWetWhereAnyLevelIs(t *testing.T) {
	g := Grid{Nx: 3, Ny: 1, Nz: 20}
	m := MaskWhere(g, func(i, _, k int) bool { return i == 0 && k == 0 || i == 2 && k == 19 })
	columns := m.Columns()
	for i, want := range []bool{true, false, true} {
		if columns.Wet(i, 0, 0) != want {
			t.Errorf("column %d: got wet = %v", i, !want)
		}
	}
	if m.Packed(19)[2] != LevelBit(19) || columns.Count() != 2 {
		t.Errorf("level 19 is stored as %#x, and %d columns are wet", m.Packed(19)[2], columns.Count())
	}
}
