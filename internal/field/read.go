package field

import (
	"context"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Reader is one goroutine's scratch space for reading fields. The zero value works.
type Reader struct {
	Store store.Reader
	// Comm may be nil. If it is set, its ranks all make the same reads, and one reads for all.
	Comm mpp.Comm
	// Threads, if it is above 1, is how many tiles one read may take at a time.
	Threads int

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
	if r.Threads > 1 && f.Var.suitsThreads(box) {
		return readTilesOnThreads(r.Threads, f, box, k0, k1, dst)
	}
	for tile := range f.Var.Within(box) {
		if err := readTile(&r.Store, f, tile, box, k0, k1, dst); err != nil {
			return err
		}
	}
	return nil
}

// suitsThreads reports whether several tiles may be read at once. Their chunks must be small, since each thread holds
// one. They must not overlap in the box, since the last tile then has to win.
func (v *Variable) suitsThreads(box domain.Box) bool {
	const smallChunk = 1 << 18 // [values]
	if len(v.Tiles) < 2 || store.Product(v.Tiles[0].Array.Granule()...) > smallChunk {
		return false
	}
	isTaken := make([]byte, box.Columns())
	for _, part := range v.Within(box) {
		for j := part.J0; j < part.J1; j++ {
			row := isTaken[(j-box.J0)*box.Nx()+part.I0-box.I0:][:part.Nx()]
			if slices.Contains(row, 1) {
				return false
			}
			for i := range row {
				row[i] = 1
			}
		}
	}
	return true
}

func readTilesOnThreads[F domain.Float](threads int, f Field, box domain.Box, k0, k1 int, dst []F) error {
	var tiles []*Tile
	for tile := range f.Var.Within(box) {
		tiles = append(tiles, tile)
	}
	readers := make([]store.Reader, threads)
	return parallel.For(context.Background(), threads, len(tiles), func(thread, n int) error {
		return readTile(&readers[thread], f, tiles[n], box, k0, k1, dst)
	})
}

// readTile fills the part of dst that a tile owns.
func readTile[F domain.Float](r *store.Reader, f Field, tile *Tile, box domain.Box, k0, k1 int, dst []F) error {
	part := tile.Owned.Intersect(box)
	into := dst[(part.J0-box.J0)*box.Nx()+part.I0-box.I0:]
	levelsAtOnce := k1 - k0
	if tile.bottomFirst {
		levelsAtOnce = 1
	}
	for k := k0; k < k1; k += levelsAtOnce {
		selection := tile.Selection(f.Record, part, box, k, k+levelsAtOnce)
		if err := store.Read(r, tile.Array, selection, into[(k-k0)*box.Columns():]); err != nil {
			return err
		}
	}
	if tile.plain() && !f.converts() {
		return nil
	}
	for level := range k1 - k0 {
		for j := range part.Ny() {
			unpack(into[level*box.Columns()+j*box.Nx():][:part.Nx()], &tile.packing, f.Factor, f.Shift)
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
