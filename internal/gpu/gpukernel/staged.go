package gpukernel

import "github.com/hsbdiag/hsbdiag/internal/gpu/cuda"

// The staged form has these work arrays, in this order.
const (
	workVolumeChange = iota
	workHeatChange
	workSaltChange
	workVolume
	numWorkArrays
)

// termsArgs repeats Terms of staged.cu.
type termsArgs struct {
	columns, weighted, record int
	mask                      source
	first                     int
	area                      cuda.Pointer
	state                     [3]source
	initialArea               cuda.Pointer
	initial                   [3]cuda.Pointer
	initialStride             int
	work                      [numWorkArrays]cuda.Pointer
	bad                       badCell
}

// stageArgs repeats Stage of staged.cu.
type stageArgs struct {
	columns             int
	work, flat, counted cuda.Pointer
}

// sumArgs repeats Sum of staged.cu.
type sumArgs struct {
	count     int
	flat, sum cuda.Pointer
}

// A stagedJob is some levels of some columns that go through the four stages.
type stagedJob struct {
	termsKernel  cuda.Kernel // the first stage, in the precision of the state
	terms        termsArgs   // Its work arrays are filled in by launch.
	levels       int
	counted      cuda.Pointer                // a byte for each column, which is 0 if the filter drops the column
	accumulators [numWorkArrays]cuda.Pointer // The sum of each work array is added to one of these.
}

// stages holds the arrays that the staged form works in.
type stages struct {
	work [numWorkArrays]cuda.Array[float64]
	flat cuda.Array[float64]
}

// launch starts the four stages.
func (s *stages) launch(c *cuda.Calls, stream cuda.Stream, job *stagedJob) {
	const termsPerThread = 64
	columns := job.terms.columns
	cells := columns * job.levels
	if cells == 0 {
		return
	}
	if cells > s.flat.Len {
		c.Wait(stream) // Earlier work may still use the arrays that Resize frees.
		for n := range s.work {
			s.work[n].Resize(c, cells)
		}
		s.flat.Resize(c, cells)
	}
	for n := range s.work {
		job.terms.work[n] = s.work[n].Pointer
	}

	threadPerCell := cuda.Threads(columns)
	threadPerCell.Grid[1] = job.levels
	stage := func(name string) cuda.Kernel { return cuda.Kernel{Module: stagedModule, Name: name} }
	cuda.Launch(c, stream, job.termsKernel, threadPerCell, job.terms)
	for n, work := range job.terms.work {
		args := stageArgs{columns: columns, work: work, flat: s.flat.Pointer, counted: job.counted}
		cuda.Launch(c, stream, stage("stage_filter"), threadPerCell, args)
		cuda.Launch(c, stream, stage("stage_flatten"), threadPerCell, args)
		sum := sumArgs{count: cells, flat: s.flat.Pointer, sum: job.accumulators[n]}
		cuda.Launch(c, stream, stage("stage_sum"), cuda.Threads(cells/termsPerThread), sum)
	}
}
