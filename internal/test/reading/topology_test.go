package reading_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// These are the values of NEMO's jperio. All of them are cyclic from east to west.
const (
	cyclicX  = 1
	foldT    = 4
	foldF    = 6
	cyclicXY = 7
)

// A joinedGrid has edges that are joined by the rules of NEMO's lateral boundary conditions.
// Its methods count i and j from 1.
type joinedGrid struct {
	domain.Grid
	jperio  int
	hasHalo bool
}

// original returns the column that a column is a copy of. That is the column itself if it is no copy.
func (g joinedGrid) original(i, j int) (int, int) {
	nx, ny := g.Nx, g.Ny
	switch {
	case g.jperio == foldT && g.hasHalo && j == ny:
		i, j = nx+2-i, ny-2
	case g.jperio == foldT && j == g.lastRow() && i > nx/2+1:
		i = nx + 2 - i
	case g.jperio == foldF && g.hasHalo && j == ny:
		i, j = nx+1-i, ny-1
	case g.jperio == cyclicXY && g.hasHalo:
		j = (j+ny-4)%(ny-2) + 2
	}
	if g.hasHalo {
		i = (i+nx-4)%(nx-2) + 2
	}
	return i, j
}

// lastRow returns the northmost row that is not in the halo.
func (g joinedGrid) lastRow() int {
	if g.hasHalo {
		return g.Ny - 1
	}
	return g.Ny
}

func (g joinedGrid) isPivot(i, j int) bool {
	firstColumn := 1
	if g.hasHalo {
		firstColumn = 2
	}
	return g.jperio == foldT && j == g.lastRow() && (i == firstColumn || i == g.Nx/2+1)
}

// waterFor returns the column from which a joined edge takes its water. That column lies far
// inside, so that the edge repeats nothing near it. Any other column keeps its own values.
func (g joinedGrid) waterFor(i, j int) (int, int) {
	switch {
	case j == g.Ny && g.jperio != cyclicX:
		return 8 + i%5, 4 + i/5
	case j == 1 && g.jperio == cyclicXY:
		return 8 + i%5, 5 + i/5
	case j > 1 && j < g.Ny && (i == 1 || i == g.Nx):
		return 8 + i%3, j
	}
	return i, j
}

// copyColumns gives each column of the mesh and of the output the values of another. It counts from 1.
func (fx *fixture) copyColumns(source func(i, j int) (int, int)) {
	for _, v := range slices.Concat(fx.Mesh.Vars, fx.Output.Vars) {
		if len(v.Dims) < 2 {
			continue
		}
		for plane := range slices.Chunk(v.Values, fx.Columns()) {
			for column := range plane {
				i, j := source(column%fx.Nx+1, column/fx.Nx+1)
				plane[column] = plane[(j-1)*fx.Nx+i-1]
			}
		}
	}
}

// joinEdges puts water on the edges of the basin, and makes some of their columns copies.
// A copy is not part of the right answer. The files do not say how the edges are joined.
func joinEdges(jperio int, hasHalo bool) change {
	return func(fx *fixture) {
		g := joinedGrid{Grid: fx.Grid, jperio: jperio, hasHalo: hasHalo}
		fx.copyColumns(g.waterFor)
		mask := fx.Mesh.Var("tmask").Values
		for n := range mask {
			i, j := n%fx.Nx+1, n%fx.Columns()/fx.Nx+1
			if fromI, fromJ := g.original(i, j); fromI != i || fromJ != j || g.isPivot(i, j) {
				mask[n] = 0
			}
		}
		fx.SetLand(0, "thetao", "so")
		fx.recomputeWant()
		fx.copyColumns(g.original)
		fx.copyColumns(g.original) // The corners are copies of copies.
		fx.Mesh.Attrs = store.Attrs{}
	}
}

// joinedCases returns the ways in which a run may show, or fail to show, how its edges are joined.
func joinedCases(jperio int) []readingCase {
	const repeats = "some repeat others exactly"
	withHalo, withoutHalo := joinEdges(jperio, true), joinEdges(jperio, false)
	addJperio := func(fx *fixture) { fx.Mesh.Add("jperio", nil, float64(jperio)) }
	addAttributes := func(fx *fixture) {
		fold := map[int]string{foldT: "T", foldF: "F"}[jperio]
		fx.Mesh.Set("Iperio", 1).Set("Jperio", jperio/cyclicXY).Set("NFold", len(fold)).Set("NFtype", fold)
	}
	deepenHalo := func(fx *fixture) { *fx.Mesh.Var("bottom_level").At(wetJ, 0)++ }
	var withoutHaloWarnings []string
	if jperio == foldT { // Only a T fold has copies where there is no halo.
		withoutHaloWarnings = []string{repeats}
	}
	return []readingCase{
		{name: "4.0 mesh_mask", change: inOrder(withHalo, addJperio)},
		{name: "4.0 domain_cfg", change: inOrder(withHalo, addJperio, asDomainCfg)},
		{name: "4.0 domain_cfg with a slip in its halo", change: inOrder(withHalo, addJperio, asDomainCfg, deepenHalo)},
		{
			name:     "4.0 domain_cfg cut for 4.2",
			change:   inOrder(withoutHalo, addJperio, asDomainCfg),
			warnings: []string{"its edges are no copies"},
		},
		{name: "4.2 domain_cfg", change: inOrder(withoutHalo, addAttributes, asDomainCfg)},
		{
			name:   "3.6 namelist",
			change: inOrder(withHalo, addText("namelist_cfg", fmt.Sprintf("&namcfg jperio = %d /", jperio))),
		},
		{name: "halo by repeats", change: withHalo, warnings: []string{repeats}},
		{
			name:     "halo by repeats with no mesh",
			change:   inOrder(withHalo, dropMesh),
			warnings: []string{noMask, repeats},
		},
		{name: "no halo and no word", change: withoutHalo, warnings: withoutHaloWarnings},
	}
}

func TestEachPointOfAJoinedGridCountsOnce(t *testing.T) {
	for _, jperio := range []int{cyclicX, foldT, foldF, cyclicXY} {
		t.Run(fmt.Sprint("jperio ", jperio), func(t *testing.T) { runCases(t, joinedCases(jperio)) })
	}
	runCases(t, []readingCase{
		{
			name:     "settings beat the mesh",
			change:   inOrder(joinEdges(foldF, true), func(fx *fixture) { fx.Mesh.Set("Iperio", 0) }),
			settings: "topology: {cyclic: x, fold: F, halo: true}",
		},
		{
			name:    "a fold of no kind",
			change:  func(fx *fixture) { fx.Mesh.Set("NFold", 1) },
			refusal: "NFtype .*topology:",
		},
	})
}
