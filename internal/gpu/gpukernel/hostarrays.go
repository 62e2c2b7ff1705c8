package gpukernel

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// PieceBytes is about how much of the host's arrays is sent to the GPU at a time. Tests lower it.
var PieceBytes = 32 << 20

// A pieceBuffer carries pieces of the host's arrays to the GPU. A summer has two, which take turns: while one is
// copied and summed, the processor fills the other.
type pieceBuffer[F domain.Float] struct {
	stream   cuda.Stream
	copied   cuda.Event // After this event, onHost may be filled again.
	onHost   cuda.Pinned[F]
	onDevice cuda.Array[F]
	stages   stages
}

// launchInPieces starts a step whose inputs are partly or wholly on the host. A piece is some whole columns of those
// inputs, so the GPU needs room for only two pieces.
func (s *summer[F]) launchInPieces(c *cuda.Calls, whole stepArgs, in *kernel.Inputs[F], onHost []int) {
	const warpThreads = 32
	allColumns := s.grid.Columns()
	valuesPerColumn := 1 // This starts above 0 because an ocean may have no wet level.
	for _, input := range onHost {
		valuesPerColumn += s.levelsNeeded(0, allColumns).of(input)
	}
	wholeWarps := PieceBytes / cuda.SizeOf[F]() / valuesPerColumn / warpThreads
	pieceColumns := min(allColumns, max(1, wholeWarps)*warpThreads)

	c.Wait(s.stream) // The model's stream may still be writing arrays on the host, as well as those on the GPU.
	for n := range s.buffers {
		s.buffers[n].onHost.Resize(c, valuesPerColumn*pieceColumns)
		s.buffers[n].onDevice.Resize(c, valuesPerColumn*pieceColumns)
	}

	var rows [][]F // A row is one level of one input, within the piece.
	for first := 0; first < allColumns; first += pieceColumns {
		buffer := &s.buffers[first/pieceColumns%len(s.buffers)]
		columns := min(pieceColumns, allColumns-first)
		args := whole
		args.skipBytes(first * cuda.SizeOf[F]())
		if in[kernel.InThickness].IsProfile {
			args.inputs[kernel.InThickness] = whole.inputs[kernel.InThickness]
		}
		rows = rows[:0]
		levels := s.levelsNeeded(first, columns)
		for _, input := range onHost {
			args.inputs[input] = source{buffer.onDevice.At(len(rows) * columns), columns}
			for k := range levels.of(input) {
				rows = append(rows, in[input].Field.Data[k*allColumns+first:][:columns])
			}
		}
		buffer.send(c, rows, columns, s.options.Threads)
		if c.Err() != nil {
			return
		}
		s.launch(c, buffer.stream, &buffer.stages, args, first, columns)
	}
	for n := range s.buffers {
		c.Record(s.finished, s.buffers[n].stream)
		c.Follow(s.stream, s.finished)
	}
}

// skipBytes moves on the start of each input that is on the GPU.
func (a *stepArgs) skipBytes(bytes int) {
	for n := range a.inputs {
		if a.inputs[n].values != 0 {
			a.inputs[n].values += cuda.Pointer(bytes)
		}
	}
}

// send waits until the buffer is free, fills it with rows of one length, and starts their copy to the GPU.
func (b *pieceBuffer[F]) send(c *cuda.Calls, rows [][]F, rowLength, threads int) {
	c.WaitFor(b.copied)
	if c.Err() != nil {
		return
	}
	err := parallel.For(context.Background(), threads, len(rows), func(_, n int) error {
		return copyRow(b.onHost[n*rowLength:], rows[n])
	})
	c.Fail(err)
	cuda.Upload(c, b.stream, b.onDevice.Pointer, b.onHost[:len(rows)*rowLength])
	c.Record(b.copied, b.stream)
}

// copyRow copies some values. It turns a bad pointer from C into an error, on whichever thread it runs.
func copyRow[F domain.Float](to, from []F) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("hsb: an array cannot be read to its end (%v); check its pointer, shape and precision",
				cause)
		}
	}()
	copy(to, from)
	return nil
}
