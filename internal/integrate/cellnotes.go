package integrate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A noteKind is a way in which a cell can be odd.
type noteKind int32

const (
	extremeValue   noteKind = iota // A wet cell holds a value that no ocean has.
	fillValue                      // A wet column of a term holds no value.
	zeroInWater                    // A wet cell holds 0 in two tracers, as land does.
	seaWaterOnLand                 // A dry cell holds sea water.
	blankLand                      // A dry cell does not, so the land has not been flooded with the sea's values.
	numNoteKinds
)

// isOfMask reports whether a kind of note is only made when the mask is checked.
func (k noteKind) isOfMask() bool { return k == zeroInWater || k == seaWaterOnLand || k == blankLand }

// A note is an odd cell of the global grid. Its fields are exported so that it can be sent between ranks.
type note struct {
	Kind     noteKind
	I, J, K  int32
	Quantity int32 // the index of the quantity whose tracer is odd
	Value    float64
}

func newNote(kind noteKind, i, j, k int, q *ocean.Quantity, value float64) *note {
	return &note{Kind: kind, I: int32(i), J: int32(j), K: int32(k), Quantity: int32(q.Index), Value: value}
}

// cellNotes holds oddities that can only be judged once the totals are known. It keeps the first
// cell of each kind in array order, so that messages do not depend on the layout.
type cellNotes struct {
	mu    sync.Mutex
	first [numNoteKinds]*note
}

// add keeps a note if it comes before any of its kind. The note may be nil.
func (n *cellNotes) add(c *note) {
	if c == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	kept := n.first[c.Kind]
	if kept == nil || cmp.Or(cmp.Compare(c.K, kept.K), cmp.Compare(c.J, kept.J), cmp.Compare(c.I, kept.I)) < 0 {
		n.first[c.Kind] = c
	}
}

// list returns the notes that have been kept.
func (n *cellNotes) list() (notes []note) {
	for _, c := range n.first {
		if c != nil {
			notes = append(notes, *c)
		}
	}
	return notes
}

// shareNotes gives every MPI rank what all have noted.
func shareNotes(comm mpp.Comm, lists []*cellNotes) error {
	type message struct {
		List int32
		Note note
	}
	var own []message
	for n, list := range lists {
		for _, c := range list.list() {
			own = append(own, message{int32(n), c})
		}
	}
	all, err := team.Gather(comm, own)
	for _, m := range slices.Concat(all...) {
		lists[m.List].add(&m.Note)
	}
	return err
}
