package domain

import (
	"cmp"
	"slices"
	"testing"
)

func decompose(t *testing.T, g Grid, topology Topology, l Layout, wet *Mask) []Subdomain {
	t.Helper()
	subs, err := Decompose(g, topology, l, wet)
	if err != nil {
		t.Fatal(err)
	}
	return subs
}

func TestDecomposeMatchesRealRuns(t *testing.T) {
	// A tile is DOMAIN_position_first and _last of one rank's file, without
	// DOMAIN_halo_size_start and _end. The order is i, j, i, j, and the ranges include
	// their ends and count from 1.
	type tile [4]int
	gyre := []tile{{1, 1, 16, 11}, {17, 1, 32, 11}, {1, 12, 16, 22}, {17, 12, 32, 22}}
	bench := []tile{{1, 1, 6, 7}, {7, 1, 12, 7}, {13, 1, 18, 7}, {1, 8, 6, 14}, {7, 8, 12, 14}, {13, 8, 18, 14}}
	for name, c := range map[string]struct {
		grid     Grid
		topology Topology
		layout   Layout
		land     Box
		tiles    []tile
	}{
		"3.6 GYRE": {
			grid: Grid{12, 12, 1}, topology: Topology{Rim: true}, layout: Layout{2, 2, 1},
			tiles: []tile{{1, 1, 6, 6}, {7, 1, 12, 6}, {1, 7, 6, 12}, {7, 7, 12, 12}},
		},
		"4.0 GYRE": {grid: Grid{32, 22, 1}, topology: Topology{Rim: true}, layout: Layout{2, 2, 1}, tiles: gyre},
		// Ranks 0 and 2 declare no halo towards the missing subdomain, so their
		// files start one cell sooner than is listed here: at i = 11 and j = 8.
		"4.0 GYRE with land": {
			grid: Grid{32, 22, 1}, topology: Topology{Rim: true}, layout: Layout{3, 3, 1}, land: Box{0, 12, 0, 9},
			tiles: []tile{
				{12, 1, 21, 8}, {22, 1, 32, 8},
				{1, 9, 11, 15}, {12, 9, 21, 15}, {22, 9, 32, 15},
				{1, 16, 11, 22}, {12, 16, 21, 22}, {22, 16, 32, 22},
			},
		},
		"4.0 BENCH, T fold": {
			grid: Grid{20, 15, 1}, topology: Topology{CyclicX: true, Fold: FoldT, Rim: true}, layout: Layout{3, 2, 1},
			tiles: []tile{{2, 1, 7, 8}, {8, 1, 13, 8}, {14, 1, 19, 8}, {2, 9, 7, 15}, {8, 9, 13, 15}, {14, 9, 19, 15}},
		},
		"4.2 BENCH, T fold": {
			grid: Grid{18, 14, 1}, topology: Topology{CyclicX: true, Fold: FoldT}, layout: Layout{3, 2, 1},
			tiles: bench,
		},
		"5.0 BENCH, F fold": {
			grid: Grid{18, 14, 1}, topology: Topology{CyclicX: true, Fold: FoldF}, layout: Layout{3, 2, 2},
			tiles: bench,
		},
		"5.0 GYRE": {grid: Grid{32, 22, 1}, layout: Layout{2, 2, 2}, tiles: gyre},
		"5.0 T fold with land": {
			grid: Grid{24, 16, 1}, topology: Topology{CyclicX: true, Fold: FoldT}, layout: Layout{3, 2, 2},
			land:  Box{6, 18, 0, 11},
			tiles: []tile{{1, 1, 8, 8}, {17, 1, 24, 8}, {1, 9, 8, 16}, {9, 9, 16, 16}, {17, 9, 24, 16}},
		},
	} {
		owned := c.grid.Box()
		if c.topology.Rim { // The files of edge ranks also hold the rim, which no rank owns.
			owned = Box{1, c.grid.Nx - 1, 1, c.grid.Ny - 1}
		}
		var want []Subdomain
		halo := c.layout.Halo
		for _, corners := range c.tiles {
			inner := Box{I0: corners[0] - 1, I1: corners[2], J0: corners[1] - 1, J1: corners[3]}.Intersect(owned)
			outer := Box{I0: inner.I0 - halo, I1: inner.I1 + halo, J0: inner.J0 - halo, J1: inner.J1 + halo}
			want = append(want, Subdomain{inner, outer})
		}
		wet := MaskWhere(c.grid, func(i, j, _ int) bool { return !c.land.Contains(i, j) })
		if got := decompose(t, c.grid, c.topology, c.layout, wet); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}

// nemoFoldRows is the number of rows that NEMO gives a fold, beyond the halo.
var nemoFoldRows = map[Fold]int{FoldT: 2, FoldF: 1}

// nemoSizes follows NEMO's arithmetic for cutting n points into parts. It returns nil
// where that gives no valid cut.
func nemoSizes(n, parts int, fold Fold, halo int) []int {
	large := (n + parts - 1) / parts
	numLarge := 1 + (n-1)%parts
	repeat := func(count, size int) []int { return slices.Repeat([]int{size}, count) }
	if fold == NoFold || parts == 1 {
		return slices.Concat(repeat(numLarge, large), repeat(parts-numLarge, large-1))
	}
	last := max(nemoFoldRows[fold]+halo, large-(parts-numLarge))
	numSmall := (parts - numLarge) - (large - last)
	if numSmall > parts-1 || numSmall > 0 && large == 1 {
		return nil
	}
	return slices.Concat(repeat(parts-1-numSmall, large), repeat(numSmall, large-1), repeat(1, last))
}

// sizes returns the widths of a row of subdomains, and the heights of a column of them.
func sizes(t *testing.T, n, parts int, fold Fold, halo int) (widths, heights []int) {
	t.Helper()
	for _, s := range decompose(t, Grid{n, n, 1}, Topology{Fold: fold}, Layout{parts, 1, halo}, nil) {
		widths = append(widths, s.Inner.Nx())
	}
	for _, s := range decompose(t, Grid{n, n, 1}, Topology{Fold: fold}, Layout{1, parts, halo}, nil) {
		heights = append(heights, s.Inner.Ny())
	}
	return widths, heights
}

func TestRanksOnAFoldGetFewerRows(t *testing.T) {
	if _, got := sizes(t, 13, 4, FoldF, 1); !slices.Equal(got, []int{4, 4, 3, 2}) {
		t.Errorf("13 rows under an F fold: %v", got)
	}
	if _, got := sizes(t, 17, 4, FoldT, 2); !slices.Equal(got, []int{5, 4, 4, 4}) {
		t.Errorf("17 rows under a T fold: %v", got)
	}
}

func TestSizesFollowNEMOsArithmetic(t *testing.T) {
	for n := 1; n <= 40; n++ {
		for parts := 1; parts <= n; parts++ {
			for _, c := range []struct {
				fold Fold
				halo int
			}{{NoFold, 1}, {FoldT, 1}, {FoldF, 1}, {NoFold, 2}, {FoldT, 2}, {FoldF, 2}} {
				fold, halo := c.fold, c.halo
				widths, heights := sizes(t, n, parts, fold, halo)
				if want := nemoSizes(n, parts, NoFold, halo); !slices.Equal(widths, want) {
					t.Fatalf("%d columns in %d: got %v, want %v", n, parts, widths, want)
				}
				if want := nemoSizes(n, parts, fold, halo); want != nil && !slices.Equal(heights, want) {
					t.Fatalf("%d rows in %d, fold %d, halo %d: got %v, want %v", n, parts, fold, halo, heights, want)
				}
			}
		}
	}
}

// This includes layouts too thin for NEMO.
func TestEveryInteriorColumnHasOneOwner(t *testing.T) {
	for _, fold := range []Fold{NoFold, FoldT, FoldF} {
		for _, rim := range []bool{false, true} {
			for ni := 1; ni <= 6; ni++ {
				for nj := 1; nj <= 9; nj++ {
					checkOneOwner(t, Grid{8, 11, 1}, Topology{Fold: fold, Rim: rim}, Layout{ni, nj, 2})
				}
			}
		}
	}
}

func checkOneOwner(t *testing.T, g Grid, topology Topology, layout Layout) {
	t.Helper()
	global := topology.Interior(g)
	owned := cellSet{}
	for _, s := range decompose(t, g, topology, layout, nil) {
		if s.Inner.Empty() {
			t.Fatalf("%v, %v: a subdomain is empty", topology, layout)
		}
		local := s.Interior(global)
		for n := range s.Outer.Columns() {
			i, j := n%s.Outer.Nx(), n/s.Outer.Nx()
			if !local.Wet(i, j, 0) {
				continue
			}
			cell := [3]int{s.Outer.I0 + i, s.Outer.J0 + j}
			if owned[cell] {
				t.Fatalf("%v, %v: %v has two owners", topology, layout, cell)
			}
			owned[cell] = true
		}
	}
	checkMask(t, global, g, owned.wet)
}

func TestLandNextToWaterIsKept(t *testing.T) {
	g := Grid{9, 9, 12}
	for water, want := range map[[2]int]int{{4, 4}: 1, {3, 4}: 2, {4, 5}: 2, {5, 5}: 4, {0, 0}: 1} {
		wet := NewMask(g)
		wet.Set(water[0], water[1], 10, true) // The cell is under an ice shelf.
		if got := decompose(t, g, Topology{}, Layout{3, 3, 2}, wet); len(got) != want {
			t.Errorf("water at %v keeps %v, want %d subdomains", water, got, want)
		}
	}
}

func TestImpossibleLayoutsAreRefused(t *testing.T) {
	for _, l := range []Layout{{0, 1, 1}, {1, 0, 1}, {1, 1, -1}, {5, 1, 1}, {1, 4, 1}} {
		if _, err := Decompose(Grid{6, 5, 1}, Topology{Rim: true}, l, nil); err == nil {
			t.Errorf("%+v was accepted for 4x3 columns", l)
		}
	}
}

// nemoLayout lists the useful counts on each axis, as NEMO does, and ranks
// every pair of them.
func nemoLayout(nx, ny int, topology Topology, halo, ranks int) Layout {
	type option struct{ count, size int }
	axis := func(n, least int) []option {
		kept := []option{{1, n + 2*halo}}
		for parts := 2; parts <= n; parts++ {
			if size := (n+parts-1)/parts + 2*halo; size < kept[len(kept)-1].size && (topology.Rim || size >= least) {
				kept = append(kept, option{parts, size})
			}
		}
		return kept
	}
	type candidate struct{ size, ni, nj int }
	var candidates []candidate
	for _, x := range axis(nx, 3*halo) {
		for _, y := range axis(ny, 3*halo+nemoFoldRows[topology.Fold]) {
			if x.count*y.count <= ranks {
				candidates = append(candidates, candidate{x.size * y.size, x.count, y.count})
			}
		}
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.size-b.size, a.ni*a.nj-b.ni*b.nj, a.nj-b.nj)
	})
	return Layout{best.ni, best.nj, halo}
}

func TestChooseLayoutMakesNEMOsChoice(t *testing.T) {
	for _, inner := range []Grid{{30, 20, 1}, {18, 13, 1}, {12, 12, 1}, {3, 17, 1}, {180, 148, 1}} {
		for c := range 9 {
			// Each fold is tried with a rim, and without one for halos of 1 and 2.
			topology := Topology{Fold: Fold(c % 3), Rim: c < 3}
			halo := max(1, c/3)
			g := inner
			if topology.Rim {
				g = Grid{g.Nx + 2, g.Ny + 2, 1}
			}
			for ranks := 1; ranks <= 150; ranks++ {
				got := ChooseLayout(g, topology, halo, ranks)
				if want := nemoLayout(inner.Nx, inner.Ny, topology, halo, ranks); got != want {
					t.Fatalf("%v, %v, %d ranks: got %+v, want %+v", g, topology, ranks, got, want)
				}
			}
		}
	}
}
