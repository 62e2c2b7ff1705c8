package demo

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

// checkMemory refuses a run that will not fit.
func (o *Options) checkMemory() error {
	const (
		stateBytes   = 4 * 8        // A cell has three fields and a spare.
		matrixBytes  = 7 * 8 * 0.72 // A cell has seven diagonals, in the share of the hacks that have water.
		chunkBytes   = 3 * 8        // A chunk of a whole field is held once here, and twice in libnetcdf.
		surfaceBytes = 40 * 8       // A column has about this much in 2-D fields.
	)
	// On a narrow grid, most hacks have water and the two diagonals of the cyclic edge.
	bytesPerCell := stateBytes + matrixBytes + 4*8*min(1, 64/float64(o.Size.Nx))
	if o.Chunks.spanLevels() {
		bytesPerCell += chunkBytes
	}
	needed := bytesPerCell*float64(o.Size.Cells()) + surfaceBytes*float64(o.Size.Columns())
	if err := memory.Check(needed); err != nil {
		return fmt.Errorf("--size %v %w; give a smaller size", o.Size, err)
	}
	return nil
}
