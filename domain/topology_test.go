package domain

import "testing"

func TestPerioNamesNEMOsEightGrids(t *testing.T) {
	for jperio, want := range []string{
		"closed", "cyclic in x", "cyclic in y", "closed, T fold",
		"cyclic in x, T fold", "closed, F fold", "cyclic in x, F fold", "cyclic in x and y",
	} {
		if got, err := Perio(jperio); err != nil || got.String() != want+", with a halo" {
			t.Errorf("Perio(%d) = %v, %v; want %s", jperio, got, err, want)
		}
	}
	for _, jperio := range []int{-1, 8} {
		if _, err := Perio(jperio); err == nil {
			t.Errorf("Perio(%d) gave no error", jperio)
		}
	}
}

// The counts are those of tmask_i in NEMO's BENCH configuration.
func TestInteriorWithARimIsNEMOs(t *testing.T) {
	const nx, ny = 20, 15
	for jperio, count := range []int{234, 234, 234, 225, 225, 234, 234, 234} {
		topology, _ := Perio(jperio)
		interior := topology.Interior(Grid{nx, ny, 5})
		if interior.Count() != count {
			t.Errorf("jperio %d has %d interior columns, want %d", jperio, interior.Count(), count)
		}
		checkMask(t, interior, Grid{nx, ny, 1}, func(i, j, _ int) bool {
			i, j = i+1, j+1
			mirrored := (jperio == 3 || jperio == 4) && j == ny-1 && i > nx/2
			return i >= 2 && i <= nx-1 && j >= 2 && j <= ny-1 && !mirrored
		})
	}
}

func TestInteriorWithoutARimDropsOnlyHalfOfATFold(t *testing.T) {
	const nx, ny = 18, 14
	for _, topology := range []Topology{
		{},
		{CyclicX: true, CyclicY: true},
		{CyclicX: true, Fold: FoldT},
		{CyclicX: true, Fold: FoldF},
	} {
		checkMask(t, topology.Interior(Grid{nx, ny, 5}), Grid{nx, ny, 1}, func(i, j, _ int) bool {
			return topology.Fold != FoldT || j+1 < ny || i+1 <= nx/2+1
		})
	}
}

// Counting from 1, the fold's row maps i to N+2-i, cyclically.
func TestPivotsAreTheirOwnMirrorImages(t *testing.T) {
	if i, j := (Topology{Fold: FoldT, Rim: true}).Pivots(Grid{20, 15, 1}); i != [2]int{1, 10} || j != 13 {
		t.Errorf("with a rim: columns %v of row %d", i, j)
	}
	if i, j := (Topology{Fold: FoldT}).Pivots(Grid{18, 14, 1}); i != [2]int{0, 9} || j != 13 {
		t.Errorf("without a rim: columns %v of row %d", i, j)
	}
}
