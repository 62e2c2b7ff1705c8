package domain_test

import (
	"fmt"
	"log"

	"github.com/hsbdiag/hsbdiag/domain"
)

// A tripolar grid is shared among four ranks. The one in the north-east counts
// fewer columns than it owns, since its last row repeats its neighbour's.
func Example() {
	grid := domain.Grid{Nx: 18, Ny: 14, Nz: 5}
	topology := domain.Topology{CyclicX: true, Fold: domain.FoldT}
	subs, err := domain.Decompose(grid, topology, domain.ChooseLayout(grid, topology, 1, 4), nil)
	if err != nil {
		log.Fatal(err)
	}
	interior := topology.Interior(grid)
	for rank, s := range subs {
		fmt.Printf("rank %d owns %+v and counts %d\n", rank, s.Inner, s.Interior(interior).Count())
	}
	// Output:
	// rank 0 owns {I0:0 I1:9 J0:0 J1:7} and counts 63
	// rank 1 owns {I0:9 I1:18 J0:0 J1:7} and counts 63
	// rank 2 owns {I0:0 I1:9 J0:7 J1:14} and counts 63
	// rank 3 owns {I0:9 I1:18 J0:7 J1:14} and counts 55
}
