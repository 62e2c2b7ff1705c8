package gpukernel

import "github.com/hsbdiag/hsbdiag/internal/gpu/cuda"

// stageTerms is Terms in staged.cu.
type stageTerms struct {
	columns, weighted, record int
	mask                      source
	first                     int
	area                      cuda.Pointer
	state                     [3]source
	initialArea               cuda.Pointer
	initial                   [3]cuda.Pointer
	initialStride             int
	work                      [4]cuda.Pointer
	bad                       badCell
}

// stages is the work arrays of the staged form.
type stages struct {
	work [4]cuda.Array[float64]
	flat cuda.Array[float64]
}

// run starts the four stages on some levels. They add to an accumulator for each work array.
func (s *stages) run(c *cuda.Calls, stream cuda.Stream, terms cuda.Kernel, args stageTerms, levels int, counted cuda.Pointer, sums [4]cuda.Pointer) {
	type stage struct {
		columns             int
		work, flat, counted cuda.Pointer
	}
	type sum struct {
		count     int
		flat, sum cuda.Pointer
	}
	const termsPerThread = 64
	cells, shape := args.columns*levels, cuda.Threads(args.columns)
	if shape.Grid[1] = levels; cells == 0 {
		return
	}
	if cells > s.flat.Len {
		c.Wait(stream)
		for n := range s.work {
			s.work[n].Resize(c, cells)
		}
		s.flat.Resize(c, cells)
	}
	for n := range s.work {
		args.work[n] = s.work[n].Pointer
	}
	cuda.Launch(c, stream, terms, shape, args)
	for n, work := range args.work {
		for _, name := range []string{"stage_filter", "stage_flatten"} {
			cuda.Launch(c, stream, cuda.Kernel{Module: stagedModule, Name: name}, shape, stage{args.columns, work, s.flat.Pointer, counted})
		}
		cuda.Launch(c, stream, cuda.Kernel{Module: stagedModule, Name: "stage_sum"}, cuda.Threads(cells/termsPerThread), sum{cells, s.flat.Pointer, sums[n]})
	}
}
