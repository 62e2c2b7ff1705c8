package gpukernel

import (
	"cmp"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Summer is a [terms.Summer] on a GPU. Arrays that are there already are read
// in place, in the order of the model's stream. The others stream through it.
type Summer[F domain.Float] struct {
	terms.Options
	device   *cuda.Device
	stream   cuda.Stream // the model's
	finished cuda.Event
	lanes    [2]lane[F]
	broken   error // a driver call has failed, so work may be half done

	grid      domain.Grid
	rows      []rowSpan
	mask      cuda.Array[uint8]
	area      cuda.Array[float64]
	totalArea mpp.Exact

	sums   cuda.Array[int64] // zero between steps
	result cuda.Pinned[int64]
	names  [terms.NumInputs]string
	totals terms.Sums

	// Of the staged form.
	everWet     *domain.Mask
	counted     cuda.Array[uint8]
	initialArea cuda.Array[float64]
	initial     [3]cuda.Array[float64]
	recorded    bool
}

// A rowSpan is the levels that a row of columns needs: of the state, and of the
// arrays that are read only at the first wet level.
type rowSpan struct{ deep, top int }

// As in step.cu.
const (
	badCellWord = int(terms.Count) * accumulatorWords
	copyWords   = badCellWord + 8
	copies      = 32
)

// Summers returns the maker of summers on a GPU, for [terms.NewDevice].
func Summers[F domain.Float](ordinal int, stream cuda.Stream) func(terms.Options) (terms.Summer[F], error) {
	return func(o terms.Options) (terms.Summer[F], error) { return newSummer[F](ordinal, stream, o) }
}

func newSummer[F domain.Float](ordinal int, stream cuda.Stream, o terms.Options) (terms.Summer[F], error) {
	device, err := cuda.Open(ordinal)
	if err != nil {
		return nil, err
	}
	s := &Summer[F]{Options: o, device: device, stream: stream}
	if err := s.do(func(c *cuda.Calls) {
		s.finished = c.NewEvent()
		for n := range s.lanes {
			s.lanes[n].stream, s.lanes[n].copied = c.NewStream(), c.NewEvent()
		}
		s.sums.Resize(c, copies*copyWords)
		s.result.Resize(c, copyWords)
		s.sums.Zero(c, stream)
	}); err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return s, nil
}

func (s *Summer[F]) do(calls func(*cuda.Calls)) error {
	if s.broken == nil {
		s.broken = s.device.Do(calls)
	}
	return s.broken
}

// Close waits for its work, and frees all that it holds.
func (s *Summer[F]) Close() error {
	return cmp.Or(s.device.Do(func(c *cuda.Calls) {
		for n := range s.lanes {
			c.Drain(s.lanes[n].stream)
		}
		if s.finished != 0 { // the model may have destroyed its stream
			c.WaitFor(s.finished)
		}
	}), s.device.Close())
}

// Remask copies the area and the mask to the device.
func (s *Summer[F]) Remask(area domain.Field[float64], wet *domain.Mask) error {
	g := wet.Grid()
	if g.Columns() > maxColumns || g.Nz > maxLevels {
		return fmt.Errorf("%w: a GPU takes up to %d columns and %d levels, not %v; use more ranks", cuda.ErrDevice, maxColumns, maxLevels, g)
	}
	s.grid, s.rows, s.totalArea = g, make([]rowSpan, g.Ny), mpp.Exact{}
	wetArea := make([]float64, g.Columns())
	for j := range g.Ny {
		for i := range g.Nx {
			if top, bottom := wet.Span(i, j); bottom > 0 {
				s.rows[j] = rowSpan{max(s.rows[j].deep, bottom), max(s.rows[j].top, top+1)}
				wetArea[g.Index(i, j, 0)] = area.At(i, j, 0)
				s.totalArea.Add(area.At(i, j, 0))
			}
		}
	}
	return s.do(func(c *cuda.Calls) {
		s.area.Set(c, s.stream, wetArea)
		s.mask.Resize(c, (g.Nz+7)/8*g.Columns())
		for k := 0; k < g.Nz; k += 8 {
			cuda.Upload(c, s.stream, s.mask.At(k/8*g.Columns()), wet.Packed(k))
		}
		if s.Staged {
			s.everWet = terms.EverWet(s.everWet, wet)
			s.counted.Set(c, s.stream, s.everWet.Packed(0))
			s.initialArea.Resize(c, g.Columns())
			for n := range s.initial {
				s.initial[n].Resize(c, g.Cells())
			}
		}
		c.Wait(s.stream)
	})
}

// step is Step in step.cu.
type step struct {
	columns, depth, cells, linear int
	mask                          source
	area, sums                    cuda.Pointer
	bad                           badCell
	inputs                        [terms.NumInputs]source
	numFlat                       int
	flat                          [terms.NumInputs - terms.InSSH]flatInput
}

type flatInput struct{ input, term int32 }

// Submit returns when the host's arrays have been copied. Those on the device may
// then be changed by later work in the model's stream.
func (s *Summer[F]) Submit(in *[terms.NumInputs]terms.Input[F]) error {
	args := step{cells: number(!s.Staged), linear: number(s.Linear), sums: s.sums.Pointer}
	var onHost []int
	// An array that is refused leaves nothing half done.
	if err := cmp.Or(s.broken, s.device.Do(func(c *cuda.Calls) {
		for n := range in {
			if s.names[n] = in[n].Name; !in[n].Present() {
				continue
			}
			if n >= terms.InSSH {
				args.flat[args.numFlat] = flatInput{int32(n), int32(in[n].Term)}
				args.numFlat++
			}
			if args.inputs[n] = (source{cuda.Locate(c, in[n].Name, in[n].Field.Data), s.grid.Columns()}); args.inputs[n].values == 0 {
				onHost = append(onHost, n)
			}
		}
	})); err != nil {
		return err
	}
	return s.do(func(c *cuda.Calls) {
		if onHost == nil {
			s.launch(c, s.stream, &s.lanes[0].stages, args, 0, s.grid.Columns())
		} else {
			s.streamThrough(c, args, in, onHost)
		}
		cuda.Launch(c, s.stream, cuda.Kernel{Module: stepModule, Name: "gather"}, cuda.Threads(copyWords/8*cuda.BlockThreads), [...]cuda.Pointer{s.sums.Pointer, s.result.Pointer()})
		c.Record(s.finished, s.stream)
		s.recorded = true
	})
}

// span returns the levels that some columns need.
func (s *Summer[F]) span(first, columns int) (span rowSpan) {
	for _, row := range s.rows[first/s.grid.Nx : (first+columns-1)/s.grid.Nx+1] {
		span = rowSpan{max(span.deep, row.deep), max(span.top, row.top)}
	}
	return span
}

// launch starts on some columns, at which the inputs of args begin.
func (s *Summer[F]) launch(c *cuda.Calls, stream cuda.Stream, work *stages, args step, first, columns int) {
	args.bad, args.columns, args.depth = badCell{s.sums.At(badCellWord), first}, columns, s.span(first, columns).deep
	args.mask, args.area = source{s.mask.At(first), s.grid.Columns()}, s.area.At(first)
	cuda.Launch(c, stream, cuda.Precise[F](stepModule, "step"), cuda.Threads(columns), args)
	if !s.Staged {
		return
	}
	sum := func(t terms.Term) cuda.Pointer { return s.sums.At(int(t) * accumulatorWords) }
	work.run(c, stream, cuda.Precise[F](stagedModule, "stage_terms"), stageTerms{
		columns: columns, bad: args.bad, record: number(!s.recorded), mask: args.mask, area: args.area, state: [3]source(args.inputs[:3]),
		initialArea: s.initialArea.At(first), initialStride: s.grid.Columns(),
		initial: [...]cuda.Pointer{s.initial[0].At(first), s.initial[1].At(first), s.initial[2].At(first)},
	}, s.grid.Nz-1, s.counted.At(first), [...]cuda.Pointer{sum(terms.VolumeChange), sum(terms.Heat), sum(terms.Salt), sum(terms.Volume)})
}

// Collect waits for the accumulators.
func (s *Summer[F]) Collect() (*terms.Sums, error) {
	if err := s.do(func(c *cuda.Calls) { c.WaitFor(s.finished) }); err != nil {
		return nil, err
	}
	if words := s.result[badCellWord:][:3]; words[0] != 0 {
		const valueBits = 22
		var value uint64
		for n, word := range words {
			value |= uint64(word) & (1<<valueBits - 1) << (valueBits * n)
		}
		place := int(^uint64(words[0]) >> valueBits)
		column, k, input := place%maxColumns, place/maxColumns%maxLevels, place/maxColumns/maxLevels
		return nil, &hsb.CellError{Field: s.names[input], I: column % s.grid.Nx, J: column / s.grid.Nx, K: k, Value: math.Float64frombits(value)}
	}
	s.totals = terms.Sums{terms.Area: s.totalArea}
	for t := range s.totals {
		addAccumulator(&s.totals[t], s.result[t*accumulatorWords:])
	}
	return &s.totals, nil
}

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}
