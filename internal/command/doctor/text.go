package doctor

import (
	"fmt"
	"io"
	"strings"
)

// Write shows a report as text.
func Write(w io.Writer, r *Report) error {
	var b strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&b, "%-12s %s\n", label, fmt.Sprintf(format, args...))
	}
	line("program", "%s", r.Program)
	line("libraries", "%s", r.Libraries)
	line("processor", "%s, %d threads", r.Processor, r.Threads)
	line("MPI", "%s", r.MPI)
	b.WriteString("back ends\n")
	for _, e := range r.Backends {
		line("  "+e.Name, "%-6s  %s", e.Status, e.Detail)
	}
	if g := r.GPU; g != nil {
		line("GPU", "%s, compute capability %s, %d multiprocessors, %.1f of %.1f GiB free, driver for CUDA %s",
			g.Name, g.Capability, g.Processors, float64(g.FreeBytes)/(1<<30), float64(g.Bytes)/(1<<30), g.Driver)
		if p := g.Geometry; p != nil {
			line("  geometry", "%d threads in %v blocks of %v, with index sums from %d to %d", p.Threads, p.Grid, p.Block, p.LowestSum, p.HighestSum)
		}
		if p := g.Bandwidth; p != nil {
			line("  bandwidth", "%.0f GB/s with 3-D indices and %.0f with flat ones, for the midpoint of %s", p.ThreeD, p.Flat, p.State)
		}
		if p := g.Arithmetic; p != nil {
			line("  arithmetic", "%.0f GFLOP/s, or %.0f with the transfers, for a float64 product of %s", p.Kernel, p.WithTransfers, p.Size)
		}
		if g.Problem != "" {
			line("  fail", "%s", g.Problem)
		}
	}
	b.WriteString(map[bool]string{true: "PASS\n", false: "FAIL: do not use what has failed\n"}[r.Healthy])
	_, err := io.WriteString(w, b.String())
	return err
}
