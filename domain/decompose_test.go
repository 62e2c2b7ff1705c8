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
	// A tile is DOMAIN_position_first and _last of one rank's file, less
	// DOMAIN_halo_size_start and _end: i, j, i, j, inclusive and from 1.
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
		"3.6 GYRE": {Grid{12, 12, 1}, Topology{Rim: true}, Layout{2, 2, 1}, Box{},
			[]tile{{1, 1, 6, 6}, {7, 1, 12, 6}, {1, 7, 6, 12}, {7, 7, 12, 12}}},
		"4.0 GYRE": {Grid{32, 22, 1}, Topology{Rim: true}, Layout{2, 2, 1}, Box{}, gyre},
		// Ranks 0 and 2 declare no halo towards the missing subdomain, so their
		// files start one cell sooner than is listed here: at i = 11 and j = 8.
		"4.0 GYRE with land": {Grid{32, 22, 1}, Topology{Rim: true}, Layout{3, 3, 1}, Box{0, 12, 0, 9},
			[]tile{{12, 1, 21, 8}, {22, 1, 32, 8}, {1, 9, 11, 15}, {12, 9, 21, 15}, {22, 9, 32, 15},
				{1, 16, 11, 22}, {12, 16, 21, 22}, {22, 16, 32, 22}}},
		"4.0 BENCH, T fold": {Grid{20, 15, 1}, Topology{CyclicX: true, Fold: FoldT, Rim: true}, Layout{3, 2, 1}, Box{},
			[]tile{{2, 1, 7, 8}, {8, 1, 13, 8}, {14, 1, 19, 8}, {2, 9, 7, 15}, {8, 9, 13, 15}, {14, 9, 19, 15}}},
		"4.2 BENCH, T fold": {Grid{18, 14, 1}, Topology{CyclicX: true, Fold: FoldT}, Layout{3, 2, 1}, Box{}, bench},
		"5.0 BENCH, F fold": {Grid{18, 14, 1}, Topology{CyclicX: true, Fold: FoldF}, Layout{3, 2, 2}, Box{}, bench},
		"5.0 GYRE":          {Grid{32, 22, 1}, Topology{}, Layout{2, 2, 2}, Box{}, gyre},
		"5.0 T fold with land": {Grid{24, 16, 1}, Topology{CyclicX: true, Fold: FoldT}, Layout{3, 2, 2}, Box{6, 18, 0, 11},
			[]tile{{1, 1, 8, 8}, {17, 1, 24, 8}, {1, 9, 8, 16}, {9, 9, 16, 16}, {17, 9, 24, 16}}},
	} {
		owned := c.grid.Box()
		if c.topology.Rim { // the files of edge ranks also hold the rim, which no rank owns
			owned = Box{1, c.grid.Nx - 1, 1, c.grid.Ny - 1}
		}
		var want []Subdomain
		for _, p := range c.tiles {
			b, h := Box{p[0] - 1, p[2], p[1] - 1, p[3]}.Intersect(owned), c.layout.Halo
			want = append(want, Subdomain{b, Box{b.I0 - h, b.I1 + h, b.J0 - h, b.J1 + h}})
		}
		wet := MaskWhere(c.grid, func(i, j, _ int) bool { return !c.land.Contains(i, j) })
		if got := decompose(t, c.grid, c.topology, c.layout, wet); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}

// nemoSizes follows NEMO's arithmetic for p parts of n points. It returns nil
// where that gives no valid cut.
func nemoSizes(n, p int, fold Fold, h int) []int {
	m, r := (n+p-1)/p, 1+(n-1)%p
	run := func(count, size int) []int { return slices.Repeat([]int{size}, count) }
	if fold == NoFold || p == 1 {
		return slices.Concat(run(r, m), run(p-r, m-1))
	}
	last := max(map[Fold]int{FoldT: 2 + h, FoldF: 1 + h}[fold], m-(p-r))
	k := (p - r) - (m - last)
	if k > p-1 || k > 0 && m == 1 {
		return nil
	}
	return slices.Concat(run(p-1-k, m), run(k, m-1), run(1, last))
}

// sizes returns the widths of p subdomains side by side, and the heights of p
// one above another.
func sizes(t *testing.T, n, p int, fold Fold, h int) (widths, heights []int) {
	t.Helper()
	for _, s := range decompose(t, Grid{n, n, 1}, Topology{Fold: fold}, Layout{p, 1, h}, nil) {
		widths = append(widths, s.Inner.Nx())
	}
	for _, s := range decompose(t, Grid{n, n, 1}, Topology{Fold: fold}, Layout{1, p, h}, nil) {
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
		for p := 1; p <= n; p++ {
			for c := range 6 {
				fold, h := Fold(c%3), 1+c/3
				widths, heights := sizes(t, n, p, fold, h)
				if want := nemoSizes(n, p, NoFold, h); !slices.Equal(widths, want) {
					t.Fatalf("%d columns in %d: got %v, want %v", n, p, widths, want)
				}
				if want := nemoSizes(n, p, fold, h); want != nil && !slices.Equal(heights, want) {
					t.Fatalf("%d rows in %d, fold %d, halo %d: got %v, want %v", n, p, fold, h, heights, want)
				}
			}
		}
	}
}

// This includes layouts too thin for NEMO.
func TestEveryInteriorColumnHasOneOwner(t *testing.T) {
	g := Grid{8, 11, 1}
	for c := range 6 * 6 * 9 {
		topology, l := Topology{Fold: Fold(c % 3), Rim: c%6 >= 3}, Layout{1 + c/6%6, 1 + c/36, 2}
		global, owned := topology.Interior(g), cellSet{}
		for _, s := range decompose(t, g, topology, l, nil) {
			if s.Inner.Empty() {
				t.Fatalf("%v, %v: a subdomain is empty", topology, l)
			}
			local := s.Interior(global)
			for n := range s.Outer.Columns() {
				i, j := n%s.Outer.Nx(), n/s.Outer.Nx()
				if at := [3]int{s.Outer.I0 + i, s.Outer.J0 + j}; local.Wet(i, j, 0) {
					if owned[at] {
						t.Fatalf("%v, %v: %v has two owners", topology, l, at)
					}
					owned[at] = true
				}
			}
		}
		checkMask(t, global, g, owned.wet)
	}
}

func TestLandNextToWaterIsKept(t *testing.T) {
	g := Grid{9, 9, 12}
	for p, want := range map[[2]int]int{{4, 4}: 1, {3, 4}: 2, {4, 5}: 2, {5, 5}: 4, {0, 0}: 1} {
		wet := NewMask(g)
		wet.Set(p[0], p[1], 10, true) // under an ice shelf
		if got := decompose(t, g, Topology{}, Layout{3, 3, 2}, wet); len(got) != want {
			t.Errorf("water at %v keeps %v, want %d subdomains", p, got, want)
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
func nemoLayout(nx, ny int, topology Topology, h, ranks int) Layout {
	type option struct{ count, size int }
	axis := func(n, least int) []option {
		kept := []option{{1, n + 2*h}}
		for p := 2; p <= n; p++ {
			if size := (n+p-1)/p + 2*h; size < kept[len(kept)-1].size && (topology.Rim || size >= least) {
				kept = append(kept, option{p, size})
			}
		}
		return kept
	}
	var keys [][3]int
	for _, x := range axis(nx, 3*h) {
		for _, y := range axis(ny, 3*h+map[Fold]int{FoldT: 2, FoldF: 1}[topology.Fold]) {
			if x.count*y.count <= ranks {
				keys = append(keys, [3]int{x.size * y.size, x.count * y.count, y.count})
			}
		}
	}
	best := slices.MinFunc(keys, func(a, b [3]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1], a[2]-b[2]) })
	return Layout{best[1] / best[2], best[2], h}
}

func TestChooseLayoutMakesNEMOsChoice(t *testing.T) {
	for _, inner := range []Grid{{30, 20, 1}, {18, 13, 1}, {12, 12, 1}, {3, 17, 1}, {180, 148, 1}} {
		for c := range 9 {
			g, topology, h := inner, Topology{Fold: Fold(c % 3), Rim: c < 3}, max(1, c/3)
			if topology.Rim {
				g = Grid{g.Nx + 2, g.Ny + 2, 1}
			}
			for ranks := 1; ranks <= 150; ranks++ {
				if got, want := ChooseLayout(g, topology, h, ranks), nemoLayout(inner.Nx, inner.Ny, topology, h, ranks); got != want {
					t.Fatalf("%v, %v, %d ranks: got %+v, want %+v", g, topology, ranks, got, want)
				}
			}
		}
	}
}
