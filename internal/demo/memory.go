package demo

import (
	"fmt"
	"math"
	"os"
	"strings"
)

// checkMemory refuses a run that needs more than the free bytes, as Go cannot
// recover from a failed allocation.
func (o *Options) checkMemory(free float64) error {
	const (
		state     = 4 * 8        // three fields and a spare [bytes a cell]
		matrix    = 7 * 8 * 0.72 // seven diagonals in the hacks that have water [bytes a cell]
		deepChunk = 3 * 8        // a whole field, here and twice in libnetcdf [bytes a cell]
		surface   = 40 * 8       // [bytes a column]
		gibibyte  = 1 << 30
	)
	// On a narrow grid, most hacks have water and the two diagonals of the cyclic edge.
	perCell := state + matrix + 4*8*min(1, 64/float64(o.Size.Nx))
	if o.Chunks.deep() {
		perCell += deepChunk
	}
	if need := perCell*float64(o.Size.Cells()) + surface*float64(o.Size.Columns()); need > free {
		return fmt.Errorf("--size %v needs about %.1f GiB of memory, but %.1f GiB is free; give a smaller size", o.Size, need/gibibyte, free/gibibyte)
	}
	return nil
}

// freeMemory returns what Linux says that the process can have, or else infinity [bytes].
func freeMemory() float64 {
	free := math.Inf(1)
	for _, source := range []struct {
		path, label string
		unit        float64
	}{
		{"/proc/meminfo", "MemAvailable:", 1024},
		{"/sys/fs/cgroup/memory.max", "", 1},
		{"/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1},
	} {
		text, _ := os.ReadFile(source.path) // a missing file sets no limit
		_, rest, _ := strings.Cut(string(text), source.label)
		var amount float64
		if _, err := fmt.Sscan(rest, &amount); err == nil {
			free = min(free, amount*source.unit)
		}
	}
	return free
}
