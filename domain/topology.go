package domain

import "fmt"

// A Fold is the way a tripolar grid closes at its northern edge.
type Fold int

// A fold is named for the kind of grid point that it pivots on.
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
	t := Topology{
		CyclicX: jperio == 1 || jperio == 4 || jperio == 6 || jperio == 7,
		CyclicY: jperio == 2 || jperio == 7,
		Rim:     true,
	}
	switch jperio {
	case 3, 4:
		t.Fold = FoldT
	case 5, 6:
		t.Fold = FoldF
	}
	return t, nil
}

// Inner returns the grid without its rim.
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
	firstCopy := g.Nx/2 + 1
	if t.Rim {
		firstCopy--
	}
	interior := NewMask(g.Surface())
	for j := inner.J0; j < inner.J1; j++ {
		end := inner.I1
		if t.Fold == FoldT && j == inner.J1-1 {
			end = min(end, firstCopy)
		}
		for i := inner.I0; i < end; i++ {
			interior.bits[g.Index(i, j, 0)] = LevelBit(0)
		}
	}
	return interior
}

// Pivots returns the two points about which a T fold turns, both in row j.
func (t Topology) Pivots(g Grid) (i [2]int, j int) {
	inner := t.Inner(g)
	return [2]int{inner.I0, g.Nx / 2}, inner.J1 - 1
}

func (t Topology) String() string {
	text := "closed"
	switch {
	case t.CyclicX && t.CyclicY:
		text = "cyclic in x and y"
	case t.CyclicX:
		text = "cyclic in x"
	case t.CyclicY:
		text = "cyclic in y"
	}
	switch t.Fold {
	case FoldT:
		text += ", T fold"
	case FoldF:
		text += ", F fold"
	}
	if t.Rim {
		text += ", with a halo"
	}
	return text
}
