package gpukernel

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// PieceBytes is about how much of the host's arrays a lane holds. Tests lower it.
var PieceBytes = 32 << 20

// A lane takes every other piece of the host's arrays to the device. While one
// lane copies and sums, the processor fills the other.
type lane[F domain.Float] struct {
	stream cuda.Stream
	copied cuda.Event // the pinned buffer may be filled again
	pinned cuda.Pinned[F]
	piece  cuda.Array[F]
	stages stages
}

// levels returns how many levels of an input a span needs.
func (r rowSpan) levels(input int) int {
	switch {
	case input <= terms.InSalinity:
		return r.deep
	case input < terms.InSSH:
		return r.top
	}
	return 1
}

// streamThrough takes a step in pieces, each some whole columns of the inputs that
// are on the host. So the device needs room for only two pieces.
func (s *Summer[F]) streamThrough(c *cuda.Calls, whole step, in *[terms.NumInputs]terms.Input[F], onHost []int) {
	const warp = 32
	all, planes := s.grid.Columns(), 1
	for _, n := range onHost {
		planes += s.span(0, all).levels(n)
	}
	width := min(all, max(warp, PieceBytes/cuda.SizeOf[F]()/planes/warp*warp))
	c.Wait(s.stream) // which may still be writing the host's arrays, as well as the device's
	for n := range s.lanes {
		l := &s.lanes[n]
		l.pinned.Resize(c, planes*width)
		l.piece.Resize(c, planes*width)
	}

	var rows [][]F
	for first := 0; first < all && c.Err() == nil; first += width {
		l, columns, args := &s.lanes[first/width%2], min(width, all-first), whole
		for n := range args.inputs {
			if args.inputs[n].values != 0 {
				args.inputs[n].values += cuda.Pointer(first * cuda.SizeOf[F]())
			}
		}
		rows = rows[:0]
		span := s.span(first, columns)
		for _, n := range onHost {
			args.inputs[n] = source{l.piece.At(len(rows) * columns), columns}
			for k := range span.levels(n) {
				rows = append(rows, in[n].Field.Data[k*all+first:][:columns])
			}
		}
		if c.WaitFor(l.copied); c.Err() != nil {
			return
		}
		c.Fail(parallel.For(context.Background(), s.Threads, len(rows), func(_, n int) error { return copyRow(l.pinned[n*columns:], rows[n]) }))
		cuda.Upload(c, l.stream, l.piece.Pointer, l.pinned[:len(rows)*columns])
		c.Record(l.copied, l.stream)
		s.launch(c, l.stream, &l.stages, args, first, columns)
	}
	for n := range s.lanes {
		c.Record(s.finished, s.lanes[n].stream)
		c.Follow(s.stream, s.finished)
	}
}

// copyRow turns a bad pointer from C into an error, whichever thread meets it.
func copyRow[F domain.Float](to, from []F) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("hsb: an array cannot be read to its end (%v); check its pointer, shape and precision", cause)
		}
	}()
	copy(to, from)
	return nil
}
