package demo

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

// checkMemory refuses a run that will not fit.
func (o *Options) checkMemory() error {
	const (
		state     = 4 * 8        // three fields and a spare [bytes a cell]
		matrix    = 7 * 8 * 0.72 // seven diagonals in the hacks that have water [bytes a cell]
		deepChunk = 3 * 8        // a whole field, here and twice in libnetcdf [bytes a cell]
		surface   = 40 * 8       // [bytes a column]
	)
	// On a narrow grid, most hacks have water and the two diagonals of the cyclic edge.
	perCell := state + matrix + 4*8*min(1, 64/float64(o.Size.Nx))
	if o.Chunks.deep() {
		perCell += deepChunk
	}
	if err := memory.Check(perCell*float64(o.Size.Cells()) + surface*float64(o.Size.Columns())); err != nil {
		return fmt.Errorf("--size %v %w; give a smaller size", o.Size, err)
	}
	return nil
}
