package hsb

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// checkBound holds the unrounded contents to nz^2 2^-104 sum(abs(terms)), so
// that once rounded they are within that and one unit in the last place.
func checkBound[F domain.Float](t *testing.T, o ocean[F]) {
	t.Helper()
	g := o.Mask.Grid()
	want := o.trueContents(o.end)
	for n, got := range list(o.ledger(t, 1).Now) {
		bound := float64(g.Nz*g.Nz) * 0x1p-104 * want[n].size
		if miss := want[n].errorOf(got); miss > bound {
			t.Errorf("%v: content %d is %g, off by %g where %g is allowed", g, n, got.Hi, miss, bound)
		}
	}
}

func TestContentsMeetTheErrorBound(t *testing.T) {
	const blockColumns = 4096 // The kernel sums about so many columns together.
	for n, g := range []domain.Grid{
		{Nx: 1, Ny: 1, Nz: 2},
		{Nx: 7, Ny: 5, Nz: 9},
		{Nx: 13, Ny: 3, Nz: 75},
		{Nx: 67, Ny: 65, Nz: 3},              // This is cut into several blocks.
		{Nx: blockColumns + 3, Ny: 2, Nz: 2}, // This is cut into blocks of one long row.
	} {
		checkBound(t, roughOcean[float64](g, n%2 == 1))
		if g.Columns() < blockColumns {
			checkBound(t, roughOcean[float32](g, n%2 == 0))
		}
	}
}

func TestContentsSurviveCancellation(t *testing.T) {
	o := roughOcean[float64](domain.Grid{Nx: 9, Ny: 7, Nz: 12}, false)
	// Four times, the next wet cell takes away the heat that is left.
	for n, left := 0, 4; left > 0; n++ {
		if i, j, k := n%9, n/9%7, n/63; o.Mask.Wet(i, j, k) {
			o.end.Temperature.Data[n] = 0
			heat, _ := o.trueContents(o.end)[kernel.TermHeat].sum.Float64()
			o.end.Temperature.Data[n] = -heat / (o.Area.At(i, j, 0) * o.end.Thickness.Data[n])
			left--
		}
	}
	want := &o.trueContents(o.end)[kernel.TermHeat]
	if heat, _ := want.sum.Float64(); math.Abs(heat) > 0x1p-53*want.size {
		t.Fatalf("the terms do not cancel: %g of %g is left", heat, want.size)
	}
	checkBound(t, o)
}

func TestOneBitOfChangeShowsInAWholeOcean(t *testing.T) {
	o := pond(Exact, false)
	o.Area = row(0x1p60, 0, 0x1p20)
	o.end.Temperature.Set(2, 0, 1, 5+0x1p-50)
	if got, want := o.ledger(t, 1).Change.Heat.Hi, 0x1p20*10*0x1p-50; got != want {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestSubnormalValuesAreSummed(t *testing.T) {
	o := pond(Exact, false)
	o.Area = row(2, 4, 8)
	o.end.SSH = row(0x1p-1074, 0, 0x1p-1074)
	if got, want := o.ledger(t, 1).Now.SurfaceVolume.Hi, 10*0x1p-1074; got != want {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestLedgerIgnoresLayoutThreadsAndBackend(t *testing.T) {
	t.Run("float64", testLayouts[float64])
	t.Run("float32", testLayouts[float32])
}

func testLayouts[F domain.Float](t *testing.T) {
	backends := []Backend{Go, Auto}
	if kernel.Best() != kernel.Portable {
		backends[1] = SIMD
	}
	g := domain.Grid{Nx: 22, Ny: 17, Nz: 11}
	for n, topology := range []domain.Topology{
		{},
		{CyclicX: true, Fold: domain.FoldT},
		{CyclicX: true, Fold: domain.FoldT, Rim: true},
	} {
		o := roughOcean[F](g, n > 0)
		o.Interior = topology.Interior(g)
		o.Backend = Go
		checkBound(t, o)
		want := o.ledger(t, 1)
		for _, c := range []struct {
			layout  domain.Layout
			threads int
			wet     *domain.Mask // If this is nil, ranks with no water take part.
		}{
			{layout: domain.Layout{Ni: 1, Nj: 1, Halo: 0}, threads: 3},
			{layout: domain.Layout{Ni: 1, Nj: 1, Halo: 1}, threads: 40},
			{layout: domain.Layout{Ni: 3, Nj: 2, Halo: 1}, threads: 1},
			{layout: domain.Layout{Ni: 4, Nj: 5, Halo: 2}, threads: 2},
			{layout: domain.Layout{Ni: 4, Nj: 5, Halo: 1}, threads: 1, wet: o.Mask},
			{layout: domain.Layout{Ni: 1, Nj: 15, Halo: 1}, threads: 1},
		} {
			for _, backend := range backends {
				o.Backend = backend
				o.Threads = c.threads
				for rank, got := range o.ledgers(t, topology, c.layout, c.wet) {
					if got != want {
						t.Fatalf("%v, %+v, %s, rank %d:\n got %+v\nwant %+v", topology, c, backend, rank, got, want)
					}
				}
			}
		}
	}
}
