package sweep

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

func TestSharesCoverEachColumnOnceAndEvenly(t *testing.T) {
	box := domain.Box{I1: 5, J1: 400}
	depth := func(b domain.Box) int { return max(0, b.J1-100) / 4 } // There is land, and then a slope.
	for _, records := range []int{1, 5, 200} {
		for _, ranks := range []int{2, 7, 16} {
			passes, visits := make([]Pass, records), make([]int, records*box.Ny())
			for n := range passes {
				passes[n].Depth = depth
			}
			var most, total int
			for rank := range ranks {
				shares, work := sharesOf(box, passes, rank, ranks), 0
				for _, own := range shares {
					for p := own.first; p < own.end; p++ {
						for j := own.box.J0; j < own.box.J1; j++ {
							visits[p*box.Ny()+j] += own.box.Nx()
							work += depth(domain.Box{J1: j + 1})
						}
					}
				}
				most = max(most, work)
				total += work
				if len(shares) > 3 {
					t.Errorf("%d records on %d ranks: rank %d has %v", records, ranks, rank, shares)
				}
			}
			for at, n := range visits {
				if n != box.Nx() {
					t.Fatalf("%d records on %d ranks: row %d has %d visits", records, ranks, at, n)
				}
			}
			if float64(most*ranks) > 1.12*float64(total) {
				t.Errorf("%d records on %d ranks: one has %d of %d", records, ranks, most, total)
			}
		}
	}
}

func TestOnlyOtherRecordsOfACompressedChunkShareIt(t *testing.T) {
	g := domain.Grid{Nx: 2, Ny: 2, Nz: 1}
	inPairs, other := newSource(t, g, 4, []int{2, 1, 2, 2}), newSource(t, g, 4, []int{2, 1, 2, 2})
	plain := newSource(t, g, 4, nil)
	for name, test := range map[string]struct {
		a, b field.Field
		want bool
	}{
		"one chunk":      {inPairs.Field(2), inPairs.Field(3), true},
		"two chunks":     {inPairs.Field(1), inPairs.Field(2), false},
		"one record":     {inPairs.Field(1), inPairs.Field(1), false},
		"two variables":  {inPairs.Field(0), other.Field(1), false},
		"not compressed": {plain.Field(0), plain.Field(1), false},
	} {
		if got := ShareChunks([]field.Field{{}, test.a}, []field.Field{test.b, {}}); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
