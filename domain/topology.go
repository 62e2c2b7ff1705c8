package domain

import "fmt"

// A Fold is the way a tripolar grid closes at its northern edge.
type Fold int

// The folds, named for the kind of point that they pivot on.
const (
	NoFold Fold = iota
	FoldT
	FoldF
)

// A Topology says how the edges of a global grid join, and so which of its
// points are copies. The zero value is a closed basin with no copies.
type Topology struct {
	CyclicX, CyclicY bool
	Fold             Fold

	// Rim is set if the outermost rows and columns are a halo, as in NEMO 3.6
	// and 4.0. From 4.2 on, files and global indices leave the halo out.
	Rim bool
}

// Perio returns the topology that NEMO calls jperio, with a rim.
func Perio(jperio int) (Topology, error) {
	if jperio < 0 || jperio > 7 {
		return Topology{}, fmt.Errorf("jperio is %d, but must be from 0 to 7", jperio)
	}
	return Topology{
		CyclicX: jperio == 1 || jperio == 4 || jperio == 6 || jperio == 7,
		CyclicY: jperio == 2 || jperio == 7,
		Fold:    [8]Fold{3: FoldT, 4: FoldT, 5: FoldF, 6: FoldF}[jperio],
		Rim:     true,
	}, nil
}

// Inner returns the grid less its rim.
func (t Topology) Inner(g Grid) Box {
	if t.Rim {
		return g.Box().Grow(-1)
	}
	return g.Box()
}

// Interior returns the 2-D mask that holds each point of the ocean once. The
// last inner row of a T fold mirrors itself, so its eastern half is left out.
// The pivots have NEMO's weights: with a rim, the middle one counts as a copy.
func (t Topology) Interior(g Grid) *Mask {
	inner := t.Inner(g)
	kept := g.Nx/2 + 1
	if t.Rim {
		kept--
	}
	return MaskWhere(g.Surface(), func(i, j, _ int) bool {
		return inner.Contains(i, j) && (t.Fold != FoldT || j < inner.J1-1 || i < kept)
	})
}

// Pivots returns the two points about which a T fold turns, both in row j.
func (t Topology) Pivots(g Grid) (i [2]int, j int) {
	inner := t.Inner(g)
	return [2]int{inner.I0, g.Nx / 2}, inner.J1 - 1
}

func (t Topology) String() string {
	s := "closed"
	switch {
	case t.CyclicX && t.CyclicY:
		s = "cyclic in x and y"
	case t.CyclicX:
		s = "cyclic in x"
	case t.CyclicY:
		s = "cyclic in y"
	}
	s += [...]string{FoldT: ", T fold", FoldF: ", F fold"}[t.Fold]
	if t.Rim {
		s += ", with a halo"
	}
	return s
}
