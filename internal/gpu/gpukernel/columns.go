package gpukernel

import (
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// numRows counts the rows of running sums: there is a hi and a lo for each sum.
const numRows = 2 * int(kernel.NumSums)

// columnSums are the [kernel.DeviceSums] of a GPU. Every method waits for its own work.
type columnSums struct {
	gpu   *gpu
	block *kernel.Block

	mask, surface cuda.Array[uint8] // as [kernel.Block.Planes] returns them
	area          cuda.Array[float64]
	rows          cuda.Array[float64] // the running sums
	slab          cuda.Array[uint8]   // the three arrays of the last slab, in either precision
	chosen        cuda.Array[int32]   // the columns of a part
	result        cuda.Array[int64]   // the peaks of a slab, or the accumulators of a reduction
	resultOnHost  [kernel.PartSums * accumulatorWords]int64

	// The staged form needs these.
	lastSlab    slabArgs
	termsKernel cuda.Kernel // the first stage, in the precision of the last slab
	stages      stages
}

// slabArgs repeats Slab of slab.cu.
type slabArgs struct {
	columns, first, levels, weighted int
	mask                             source
	state                            [3]source
	rows                             source
	peaks                            cuda.Pointer
}

// reductionArgs repeats Reduction of slab.cu.
type reductionArgs struct {
	columns    int
	chosen     cuda.Pointer
	rows       source
	area, sums cuda.Pointer
}

// do makes some driver calls and waits for them. Because it waits, it can use the stream of whichever thread it is on.
func (s *columnSums) do(calls func(*cuda.Calls, cuda.Stream)) {
	_ = s.gpu.do(func(c *cuda.Calls) { // The GPU keeps any error for its Err method.
		calls(c, cuda.ThreadStream)
		c.Drain(cuda.ThreadStream)
	})
}

func (s *columnSums) Start(b *kernel.Block) {
	s.block = b
	planes, surface := b.Planes()
	s.do(func(c *cuda.Calls, stream cuda.Stream) {
		s.mask.Set(c, stream, planes)
		s.surface.Set(c, stream, surface)
		s.area.Set(c, stream, b.Area())
		s.result.Resize(c, len(s.resultOnHost))
		s.rows.Resize(c, numRows*b.Len())
		s.rows.Zero(c, stream)
	})
}

func (s *columnSums) Add32(slab kernel.Slab[float32], surface bool) kernel.Peaks {
	return addSlab(s, slab, surface)
}

func (s *columnSums) Add64(slab kernel.Slab[float64], surface bool) kernel.Peaks {
	return addSlab(s, slab, surface)
}

func addSlab[F domain.Float](s *columnSums, slab kernel.Slab[F], surface bool) kernel.Peaks {
	columns := s.block.Len()
	s.termsKernel = cuda.Precise[F](stagedModule, "stage_terms")
	args := &s.lastSlab
	*args = slabArgs{
		columns:  columns,
		first:    slab.First,
		levels:   min(slab.Levels, s.block.Depth-slab.First),
		weighted: oneIf(slab.Weighted),
		mask:     source{s.mask.Pointer, s.surface.Len},
		rows:     source{s.rows.Pointer, columns},
		peaks:    s.result.Pointer,
	}
	if surface {
		args.mask.values = s.surface.Pointer
		args.levels = 1
	}
	if args.levels <= 0 {
		return kernel.Peaks{}
	}

	arrayValues := (args.levels-1)*slab.Stride + columns
	arrayBytes := arrayValues * cuda.SizeOf[F]()
	peakBits := s.resultOnHost[:3]
	s.do(func(c *cuda.Calls, stream cuda.Stream) {
		s.slab.Resize(c, len(args.state)*arrayBytes)
		for n, array := range [][]F{slab.Thickness, slab.Temperature, slab.Salinity} {
			args.state[n] = source{s.slab.At(n * arrayBytes), slab.Stride}
			cuda.Upload(c, stream, args.state[n].values, array[:arrayValues])
		}
		s.result.Zero(c, stream)
		cuda.Launch(c, stream, cuda.Precise[F](slabModule, "add_slab"), cuda.Threads(columns), *args)
		cuda.Download(c, stream, peakBits, s.result.Pointer)
	})
	peaks := kernel.Peaks{
		Thickness: math.Float64frombits(uint64(peakBits[0])),
		Tracers:   math.Float64frombits(uint64(peakBits[1])),
		Negative:  peakBits[2] != 0,
	}
	if math.IsInf(peaks.Max(), 0) || math.IsNaN(peaks.Max()) {
		peaks.Tracers = math.NaN()
	}
	return peaks
}

func (s *columnSums) Fetch(rows []float64, stride int) {
	columns := s.block.Len()
	s.do(func(c *cuda.Calls, stream cuda.Stream) {
		for row := range numRows {
			cuda.Download(c, stream, rows[row*stride:][:columns], s.rows.At(row*columns))
		}
	})
}

func (s *columnSums) Reduce(chosen []int32, totals *[kernel.PartSums]mpp.Exact) {
	args := reductionArgs{
		columns: s.block.Len(),
		rows:    source{s.rows.Pointer, s.block.Len()},
		area:    s.area.Pointer,
		sums:    s.result.Pointer,
	}
	s.accumulate(totals, func(c *cuda.Calls, stream cuda.Stream) {
		if chosen != nil {
			s.chosen.Set(c, stream, chosen)
			args.columns = len(chosen)
			args.chosen = s.chosen.Pointer
		}
		reduceColumns := cuda.Kernel{Module: slabModule, Name: "reduce_columns"}
		cuda.Launch(c, stream, reduceColumns, cuda.Threads(args.columns), args)
	})
}

func (s *columnSums) StageLastSlab() (sums [kernel.NumSums]mpp.DoubleDouble) {
	accumulator := func(sum kernel.Sum) cuda.Pointer { return s.result.At(int(sum) * accumulatorWords) }
	slab := s.lastSlab
	job := stagedJob{
		termsKernel: s.termsKernel,
		terms: termsArgs{
			columns: slab.columns, weighted: slab.weighted, mask: slab.mask, first: slab.first,
			area: s.area.Pointer, state: slab.state,
		},
		levels:  max(slab.levels, 0),
		counted: s.surface.Pointer,
		accumulators: [...]cuda.Pointer{
			workVolumeChange: accumulator(kernel.NumSums), // This sum is not needed, and takes the spare accumulator.
			workHeatChange:   accumulator(kernel.Heat),
			workSaltChange:   accumulator(kernel.Salt),
			workVolume:       accumulator(kernel.Volume),
		},
	}
	var totals [kernel.PartSums]mpp.Exact
	s.accumulate(&totals, func(c *cuda.Calls, stream cuda.Stream) { s.stages.launch(c, stream, &job) })
	for n := range sums {
		sums[n] = totals[n].DoubleDouble()
	}
	return sums
}

// accumulate zeroes the accumulators, calls launch to fill them, and adds them to totals.
func (s *columnSums) accumulate(totals *[kernel.PartSums]mpp.Exact, launch func(*cuda.Calls, cuda.Stream)) {
	s.do(func(c *cuda.Calls, stream cuda.Stream) {
		s.result.Zero(c, stream)
		launch(c, stream)
		cuda.Download(c, stream, s.resultOnHost[:], s.result.Pointer)
	})
	for n := range totals {
		addAccumulator(&totals[n], s.resultOnHost[n*accumulatorWords:])
	}
}
