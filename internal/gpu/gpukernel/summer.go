package gpukernel

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A summer is the [kernel.Summer] of a GPU. It reads arrays that are on the GPU in place, in the order of the model's
// stream. It sends the other arrays there in pieces.
type summer[F domain.Float] struct {
	gpu      *gpu
	options  kernel.StepOptions
	stream   cuda.Stream // the model's stream
	finished cuda.Event  // the end of the last step's work
	buffers  [2]pieceBuffer[F]

	grid      domain.Grid
	rowLevels []levelCounts // what each row of the grid needs
	mask      cuda.Array[uint8]
	area      cuda.Array[float64] // 0 on land [m2]
	totalArea mpp.Exact           // [m2]

	sums        cuda.Array[int64]  // All the copies of the accumulators, which are zero between steps.
	result      cuda.Pinned[int64] // the total of those copies
	profile     cuda.Array[F]      // the copy of a profile of thickness
	sentProfile []F
	stepKernel  cuda.Kernel // the one for the present step's form of thickness
	inputNames  [kernel.NumInputs]string
	totals      kernel.StepTotals

	// The staged form needs these.
	everWet      *domain.Mask
	everWetOnGPU cuda.Array[uint8]
	initialArea  cuda.Array[float64]
	initial      [3]cuda.Array[float64] // the thickness, and its products with the two tracers
	hasInitial   bool
}

// levelCounts say how many levels some columns need, counted from the top of the grid.
type levelCounts struct {
	state int // down to the deepest wet cell
	top   int // down to the deepest cell that is the first wet one of its column
}

func (l levelCounts) union(other levelCounts) levelCounts {
	return levelCounts{state: max(l.state, other.state), top: max(l.top, other.top)}
}

// of returns how many levels of an input are read.
func (l levelCounts) of(input int) int {
	switch {
	case input <= kernel.InSalinity:
		return l.state
	case input < kernel.InStretch:
		return l.top
	}
	return 1
}

// These constants repeat step.cu. There are several copies of the sums. A copy holds an accumulator for each term,
// and then the words that report a bad cell.
const (
	copies      = 32
	badCellWord = int(kernel.NumTerms) * accumulatorWords
	copyWords   = badCellWord + 8

	gatherWordsPerBlock = 8
)

// stepArgs repeats Step of step.cu.
type stepArgs struct {
	columns, depth          int
	sumCells, linearSurface int
	mask                    source
	area, sums              cuda.Pointer
	bad                     badCell
	inputs                  [kernel.NumInputs]source
	num2D                   int
	inputs2D                [kernel.NumInputs - kernel.InSSH]input2D
}

// An input2D says which term a 2-D input is added to.
type input2D struct{ input, term int32 }

func newSummer[F domain.Float](g *gpu, options kernel.StepOptions) (kernel.Summer[F], error) {
	s := &summer[F]{gpu: g, options: options, stream: g.modelStream}
	g.waitOnClose(s.waitForWork)
	err := g.do(func(c *cuda.Calls) {
		s.finished = c.NewEvent()
		for n := range s.buffers {
			s.buffers[n].stream = c.NewStream()
			s.buffers[n].copied = c.NewEvent()
		}
		s.sums.Resize(c, copies*copyWords)
		s.result.Resize(c, copyWords)
		s.sums.Zero(c, s.stream)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// waitForWork waits for an event and not for the model's stream, because the model may have destroyed that.
func (s *summer[F]) waitForWork(c *cuda.Calls) {
	for n := range s.buffers {
		c.Drain(s.buffers[n].stream)
	}
	if s.finished != 0 {
		c.WaitFor(s.finished)
	}
}

// Remask copies the area and the mask to the GPU.
func (s *summer[F]) Remask(area domain.Field[float64], wet *domain.Mask) error {
	g := wet.Grid()
	if g.Columns() > maxColumns || g.Nz > maxLevels {
		return fmt.Errorf("%w: a GPU takes up to %d columns and %d levels, not %v; use more ranks",
			cuda.ErrDevice, maxColumns, maxLevels, g)
	}
	s.grid = g
	s.rowLevels = make([]levelCounts, g.Ny)
	s.totalArea = mpp.Exact{}
	wetArea := make([]float64, g.Columns())
	for j := range g.Ny {
		for i := range g.Nx {
			if top, bottom := wet.Span(i, j); bottom > 0 {
				s.rowLevels[j] = s.rowLevels[j].union(levelCounts{state: bottom, top: top + 1})
				wetArea[g.Index(i, j, 0)] = area.At(i, j, 0)
				s.totalArea.Add(area.At(i, j, 0))
			}
		}
	}
	return s.gpu.do(func(c *cuda.Calls) {
		s.area.Set(c, s.stream, wetArea)
		planes := kernel.MaskPlanes(g.Nz)
		s.mask.Resize(c, planes*g.Columns())
		for plane := range planes {
			cuda.Upload(c, s.stream, s.mask.At(plane*g.Columns()), wet.Packed(plane*domain.LevelsPerByte))
		}
		if s.options.Staged {
			s.everWet = kernel.EverWet(s.everWet, wet)
			s.everWetOnGPU.Set(c, s.stream, s.everWet.Packed(0))
			s.initialArea.Resize(c, g.Columns())
			for n := range s.initial {
				s.initial[n].Resize(c, g.Cells())
			}
		}
		c.Wait(s.stream)
	})
}

// Submit returns when the host's arrays have been copied. Those on the GPU may
// then be changed by later work in the model's stream.
func (s *summer[F]) Submit(in *kernel.Inputs[F]) error {
	args, onHost, err := s.locateInputs(in)
	if err != nil {
		return err
	}
	return s.gpu.do(func(c *cuda.Calls) {
		s.chooseKernel(c, in, &args)
		if onHost == nil {
			s.launch(c, s.stream, &s.buffers[0].stages, args, 0, s.grid.Columns())
		} else {
			s.launchInPieces(c, args, in, onHost)
		}
		gather := cuda.Kernel{Module: stepModule, Name: "gather"}
		shape := cuda.Threads(copyWords / gatherWordsPerBlock * cuda.BlockThreads)
		cuda.Launch(c, s.stream, gather, shape, [...]cuda.Pointer{s.sums.Pointer, s.result.Pointer()})
		c.Record(s.finished, s.stream)
		s.hasInitial = true
	})
}

// chooseKernel goes by the form of the thickness. It sends a profile, which is always on the host.
func (s *summer[F]) chooseKernel(c *cuda.Calls, in *kernel.Inputs[F], args *stepArgs) {
	switch thickness := &in[kernel.InThickness]; {
	case thickness.IsProfile:
		if !slices.Equal(s.sentProfile, thickness.Field.Data) {
			s.sentProfile = slices.Clone(thickness.Field.Data)
			s.profile.Set(c, s.stream, s.sentProfile)
			c.Wait(s.stream)
		}
		args.inputs[kernel.InThickness] = source{s.profile.Pointer, 1}
		s.stepKernel = cuda.Precise[F](stepModule, "step_profile")
	case in[kernel.InStretch].Present():
		s.stepKernel = cuda.Precise[F](stepModule, "step_stretched")
	default:
		s.stepKernel = cuda.Precise[F](stepModule, "step")
	}
}

// locateInputs returns the arguments of a step, and lists the inputs that are on the host.
// An array that it refuses leaves no work half done, so that error does not count as a failure of the GPU.
func (s *summer[F]) locateInputs(in *kernel.Inputs[F]) (args stepArgs, onHost []int, err error) {
	if err := s.gpu.Err(); err != nil {
		return args, nil, err
	}
	args.sumCells = oneIf(!s.options.Staged && in[kernel.InThickness].Present())
	args.linearSurface = oneIf(s.options.LinearSurface)
	args.sums = s.sums.Pointer
	err = s.gpu.device.Do(func(c *cuda.Calls) {
		for n := range in {
			input := &in[n]
			s.inputNames[n] = input.Name
			if !input.Present() || input.IsProfile {
				continue
			}
			if n >= kernel.InSSH {
				args.inputs2D[args.num2D] = input2D{input: int32(n), term: int32(input.Term)}
				args.num2D++
			}
			address := cuda.Locate(c, input.Name, input.Field.Data)
			args.inputs[n] = source{address, s.grid.Columns()}
			if address == 0 {
				onHost = append(onHost, n)
			}
		}
	})
	return args, onHost, err
}

// levelsNeeded returns the levels that some consecutive columns need.
func (s *summer[F]) levelsNeeded(first, columns int) (levels levelCounts) {
	firstRow, lastRow := first/s.grid.Nx, (first+columns-1)/s.grid.Nx
	for _, row := range s.rowLevels[firstRow : lastRow+1] {
		levels = levels.union(row)
	}
	return levels
}

// launch starts the sums of some consecutive columns. The inputs in args begin at the first of those columns.
func (s *summer[F]) launch(c *cuda.Calls, stream cuda.Stream, work *stages, args stepArgs, first, columns int) {
	args.columns = columns
	args.depth = s.levelsNeeded(first, columns).state
	args.mask = source{s.mask.At(first), s.grid.Columns()}
	args.area = s.area.At(first)
	args.bad = badCell{words: s.sums.At(badCellWord), firstColumn: first}
	cuda.Launch(c, stream, s.stepKernel, cuda.Threads(columns), args)
	if !s.options.Staged {
		return
	}
	accumulator := func(t kernel.Term) cuda.Pointer { return s.sums.At(int(t) * accumulatorWords) }
	work.launch(c, stream, &stagedJob{
		termsKernel: cuda.Precise[F](stagedModule, "stage_terms"),
		terms: termsArgs{
			columns:       columns,
			record:        oneIf(!s.hasInitial),
			mask:          args.mask,
			area:          args.area,
			state:         [3]source(args.inputs[:kernel.InSalinity+1]),
			initialArea:   s.initialArea.At(first),
			initial:       [...]cuda.Pointer{s.initial[0].At(first), s.initial[1].At(first), s.initial[2].At(first)},
			initialStride: s.grid.Columns(),
			bad:           args.bad,
		},
		levels:  s.grid.Nz - 1,
		counted: s.everWetOnGPU.At(first),
		accumulators: [...]cuda.Pointer{
			workVolumeChange: accumulator(kernel.TermVolumeChange),
			workHeatChange:   accumulator(kernel.TermHeat),
			workSaltChange:   accumulator(kernel.TermSalt),
			workVolume:       accumulator(kernel.TermVolume),
		},
	})
}

// Collect waits for the accumulators.
func (s *summer[F]) Collect() (*kernel.StepTotals, error) {
	if err := s.gpu.do(func(c *cuda.Calls) { c.WaitFor(s.finished) }); err != nil {
		return nil, err
	}
	if words := s.result[badCellWord:][:3]; words[0] != 0 {
		return nil, s.decodeBadCell(words)
	}
	s.totals = kernel.StepTotals{kernel.TermArea: s.totalArea}
	for t := range s.totals {
		addAccumulator(&s.totals[t], s.result[t*accumulatorWords:])
	}
	return &s.totals, nil
}

// decodeBadCell reads the words that the function check of columns.cuh has written. The high bits of each word are
// the complement of the cell's place, and the low bits are a third of its value.
func (s *summer[F]) decodeBadCell(words []int64) error {
	const valueBits = 22
	var value uint64
	for n, word := range words {
		third := uint64(word) & (1<<valueBits - 1)
		value |= third << (valueBits * n)
	}
	place := int(^uint64(words[0]) >> valueBits)
	column := place % maxColumns
	level := place / maxColumns % maxLevels
	input := place / maxColumns / maxLevels
	return &kernel.CellError{
		Field: s.inputNames[input],
		I:     column % s.grid.Nx, J: column / s.grid.Nx, K: level,
		Value: math.Float64frombits(value),
	}
}
