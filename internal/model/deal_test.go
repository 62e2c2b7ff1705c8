package model

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestDealCoversEachColumnOnceAndEvenly(t *testing.T) {
	box := domain.Box{I1: 5, J1: 400}
	depth := func(b domain.Box) int { return max(0, b.J1-100) / 4 } // land, and then a slope
	for _, records := range []int{1, 5, 200} {
		for _, ranks := range []int{2, 7, 16} {
			passes, visits := make([]Pass, records), make([]int, records*box.Ny())
			for n := range passes {
				passes[n].Depth = depth
			}
			var most, total int
			for rank := range ranks {
				hands, work := deal(box, passes, rank, ranks), 0
				for _, h := range hands {
					for p := h.first; p < h.end; p++ {
						for j := h.box.J0; j < h.box.J1; j++ {
							visits[p*box.Ny()+j] += h.box.Nx()
							work += depth(domain.Box{J1: j + 1})
						}
					}
				}
				if most, total = max(most, work), total+work; len(hands) > 3 {
					t.Errorf("%d records on %d ranks: rank %d has %v", records, ranks, rank, hands)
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
