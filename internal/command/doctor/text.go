package doctor

import (
	"fmt"
	"io"
	"strings"
)

// Write shows a report as text.
func Write(w io.Writer, r *Report) error {
	var b strings.Builder
	writeLine(&b, "program", "%s", r.Program)
	writeLine(&b, "libraries", "%s", r.Libraries)
	writeLine(&b, "processor", "%s, %d threads", r.Processor, r.Threads)
	writeLine(&b, "MPI", "%s", r.MPI)
	b.WriteString("back ends\n")
	for _, backend := range r.Backends {
		writeLine(&b, "  "+backend.Name, "%-6s  %s", backend.Status, backend.Detail)
	}
	if r.GPU != nil {
		writeGPU(&b, r.GPU)
	}
	if r.Healthy {
		b.WriteString("PASS\n")
	} else {
		b.WriteString("FAIL: do not use what has failed\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeGPU(b *strings.Builder, g *GPU) {
	const gib = 1 << 30
	writeLine(b, "GPU", "%s, compute capability %s, %d multiprocessors, %.1f of %.1f GiB free, driver for CUDA %s",
		g.Name, g.Capability, g.Processors, float64(g.FreeBytes)/gib, float64(g.Bytes)/gib, g.Driver)
	if geometry := g.Geometry; geometry != nil {
		writeLine(b, "  geometry", "%d threads in %v blocks of %v, with index sums from %d to %d",
			geometry.Threads, geometry.Grid, geometry.Block, geometry.LowestSum, geometry.HighestSum)
	}
	if bandwidth := g.Bandwidth; bandwidth != nil {
		writeLine(b, "  bandwidth", "%.0f GB/s with 3-D indices and %.0f with flat ones, for the midpoint of %s",
			bandwidth.ThreeD, bandwidth.Flat, bandwidth.State)
	}
	if arithmetic := g.Arithmetic; arithmetic != nil {
		writeLine(b, "  arithmetic", "%.0f GFLOP/s, or %.0f with the transfers, for a float64 product of %s",
			arithmetic.Kernel, arithmetic.WithTransfers, arithmetic.Size)
	}
	if g.Problem != "" {
		writeLine(b, "  fail", "%s", g.Problem)
	}
}

// writeLine writes a label in a column of its own, and then the formatted text.
func writeLine(b *strings.Builder, label, format string, args ...any) {
	fmt.Fprintf(b, "%-12s %s\n", label, fmt.Sprintf(format, args...))
}
