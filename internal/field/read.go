package field

import (
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Reader is one goroutine's scratch space for reading fields. The zero value works.
type Reader struct {
	Store store.Reader
	// Comm may be nil. If it is set, its ranks all make the same reads, and one reads for all.
	Comm mpp.Comm

	buffers [][]float64
}

// A Slot numbers one of a Reader's buffers. Slots from NumScratchSlots on are kept
// for the fields of a slab.
type Slot int

// The slots that any code may use for a moment.
const (
	Scratch Slot = iota
	SecondScratch
	NumScratchSlots
)

// Buffer returns n values of scratch space, which are good until the slot is next used.
func Buffer[F domain.Float](r *Reader, slot Slot, n int) []F {
	for int(slot) >= len(r.buffers) {
		r.buffers = append(r.buffers, nil)
	}
	if len(r.buffers[slot]) < n {
		r.buffers[slot] = make([]float64, n)
	}
	// A buffer of float64 has the room and the alignment for either type.
	return unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(r.buffers[slot]))), n)
}

// Read fills dst with levels k0 to k1 of a box, one level after the other. A fill value
// becomes NaN, unless it is as large as [ObviousFill]. Columns that no tile holds become 0.
func Read[F domain.Float](r *Reader, f Field, box domain.Box, k0, k1 int, dst []F) error {
	dst = dst[:box.Columns()*(k1-k0)]
	if r.Comm == nil || r.Comm.Size() == 1 {
		return readTiles(r, f, box, k0, k1, dst)
	}
	clear(dst)
	var err error
	if r.Comm.Rank() == 0 {
		err = readTiles(r, f, box, k0, k1, dst)
	}
	if err := team.Agree(r.Comm, err, store.ErrCorrupt); err != nil {
		return err
	}
	return team.Merge(r.Comm, dst, 0)
}

func readTiles[F domain.Float](r *Reader, f Field, box domain.Box, k0, k1 int, dst []F) error {
	if f.Var.Tiled {
		clear(dst)
	}
	for tile, part := range f.Var.Within(box) {
		into := dst[(part.J0-box.J0)*box.Nx()+part.I0-box.I0:]
		levelsAtOnce := k1 - k0
		if tile.bottomFirst {
			levelsAtOnce = 1
		}
		for k := k0; k < k1; k += levelsAtOnce {
			selection := tile.Selection(f.Record, part, box, k, k+levelsAtOnce)
			if err := store.Read(&r.Store, tile.Array, selection, into[(k-k0)*box.Columns():]); err != nil {
				return err
			}
		}
		if tile.plain() && !f.converts() {
			continue
		}
		for level := range k1 - k0 {
			for j := range part.Ny() {
				unpack(into[level*box.Columns()+j*box.Nx():][:part.Nx()], &tile.packing, f.Factor, f.Shift)
			}
		}
	}
	return nil
}

// ReadPlane returns the first level of a field over a whole grid.
func ReadPlane(r *Reader, f Field, g domain.Grid) (domain.Field[float64], error) {
	plane := domain.NewField(g.Surface(), 0.0)
	return plane, Read(r, f, g.Box(), 0, 1, plane.Data)
}

// ReadRow returns row j of level k of a field on a grid.
func ReadRow(r *Reader, f Field, g domain.Grid, j, k int) ([]float64, error) {
	row := make([]float64, g.Nx)
	return row, Read(r, f, domain.Box{I1: g.Nx, J0: j, J1: j + 1}, k, k+1, row)
}

// ReadCell returns one value of a field.
func ReadCell(r *Reader, f Field, i, j, k int) (float64, error) {
	var value [1]float64
	err := Read(r, f, ColumnAt(i, j), k, k+1, value[:])
	return value[0], err
}
