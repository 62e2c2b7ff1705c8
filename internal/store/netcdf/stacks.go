package netcdf

import (
	"bytes"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
)

// The file of one rank often has a chunk for each level, of only a few hundred values. To find, read and keep such
// a chunk costs more than to inflate it. So the store is told of larger chunks, each of which is a stack of the
// stored ones, level upon level. Those usually lie end to end in the file, and are then read in one call.

const (
	smallChunkBytes = 16 << 10  // Chunks below this size are stacked.
	stackBytes      = 128 << 10 // A stack has at most this size.
	largestGapBytes = 8 << 10   // A gap between chunks of up to this size is read with them.
)

// chunkStacks is the [store.ChunkDecoder] of a variable whose chunks are stacked.
type chunkStacks struct {
	chunks *indexedChunks
	shape  []int // of the variable
	stack  []int // the shape of a stack

	valueType store.Type
	fill      float64
	swapped   bool // whether the bytes of a value are not in this processor's order
}

// stackChunks returns nil unless a variable has records and levels, and is in small chunks of one record each.
// It takes the variable's layout for single chunks.
func stackChunks(chunks *indexedChunks, v *store.Var, layout store.Layout) *chunkStacks {
	const levels = 1 // the dimension
	chunk, shape := layout.Chunk, v.Shape()
	if len(chunk) != 4 || chunk[0] != 1 || chunk[levels] >= shape[levels] || chunks.chunkBytes >= smallChunkBytes {
		return nil
	}
	s := &chunkStacks{
		chunks: chunks, shape: shape, stack: slices.Clone(chunk),
		valueType: v.Type, fill: layout.Fill, swapped: layout.Swapped,
	}
	inColumn := piecesOf(shape[levels], chunk[levels])
	s.stack[levels] *= piecesOf(inColumn, piecesOf(inColumn, stackBytes/chunks.chunkBytes))
	return s
}

// piecesOf returns how many pieces of some size cover a length.
func piecesOf(length, size int) int { return (length + size - 1) / size }

// stackBuffers hold one stored chunk on its way into a stack.
type stackBuffers struct {
	places  []hdf5.ChunkPlace
	chunk   store.Block
	scratch []byte
}

var spareStackBuffers = sync.Pool{New: func() any { return new(stackBuffers) }}

// Decode implements [store.ChunkDecoder]. It undoes the shuffle too, as each stored chunk has its own.
func (s *chunkStacks) Decode(c store.Chunk, block *store.Block, scratch *[]byte) (err error) {
	work := spareStackBuffers.Get().(*stackBuffers)
	defer spareStackBuffers.Put(work)
	work.places, err = s.appendPlaces(work.places[:0], c)
	if err != nil {
		return err
	}
	copy(block.Shape[:], s.stack)
	block.Data = resized(block.Data, c.Bytes())

	size := s.chunks.chunkBytes
	var span, previous []byte // the bytes of the file that have been read, and those of the chunk before
	var spanAddress int64
	for n, place := range work.places {
		values := block.Data[n*size:][:size]
		if place.Bytes == 0 {
			s.valueType.PutAll(values, s.fill)
			if s.swapped {
				recode.Swap(values, s.valueType.Size())
			}
			previous = nil
			continue
		}
		if place.Address < spanAddress || endOf(place) > spanAddress+int64(len(span)) {
			*scratch = resized(*scratch, spanLength(work.places[n:]))
			span, spanAddress, previous = *scratch, place.Address, nil
			if err := s.chunks.file.ReadData(span, spanAddress); err != nil {
				return err
			}
		}
		stored := span[place.Address-spanAddress:][:place.Bytes]
		// The levels below the sea floor are all alike.
		if previous != nil && place.Skipped == work.places[n-1].Skipped && bytes.Equal(stored, previous) {
			copy(values, block.Data[(n-1)*size:])
		} else if err := s.decodeInto(values, stored, place, work); err != nil {
			return err
		}
		previous = stored
	}
	return nil
}

func (s *chunkStacks) decodeInto(values, stored []byte, place hdf5.ChunkPlace, work *stackBuffers) error {
	fetch := func(dst []byte, _ int64) error {
		copy(dst, stored)
		return nil
	}
	if err := s.chunks.decode(place, fetch, &work.chunk, &work.scratch); err != nil {
		return err
	}
	if work.chunk.Shuffled {
		unshuffle(values, work.chunk.Data, s.valueType.Size())
	} else {
		copy(values, work.chunk.Data)
	}
	return nil
}

// appendPlaces appends the places of the chunks of a stack, from the top down. One that was never written has no bytes.
func (s *chunkStacks) appendPlaces(places []hdf5.ChunkPlace, stack store.Chunk) ([]hdf5.ChunkPlace, error) {
	chunk := s.chunks.chunkShape
	start, count := stack.Box()
	var number int64
	for d, length := range chunk {
		number = number*int64(piecesOf(s.shape[d], length)) + int64(start[d]/length)
	}
	inLevel := int64(piecesOf(s.shape[2], chunk[2])) * int64(piecesOf(s.shape[3], chunk[3]))
	for n := range piecesOf(count[1], chunk[1]) {
		place, _, err := s.chunks.lookUp(number + int64(n)*inLevel)
		if err != nil {
			return places, err
		}
		places = append(places, place)
	}
	return places, nil
}

// spanLength returns how much of the file to read for the first of some chunks, and for those that follow it closely.
func spanLength(places []hdf5.ChunkPlace) int {
	end := endOf(places[0])
	for _, next := range places[1:] {
		if gap := next.Address - end; gap < 0 || gap > largestGapBytes {
			break
		}
		end = endOf(next)
	}
	return int(end - places[0].Address)
}

func endOf(place hdf5.ChunkPlace) int64 { return place.Address + int64(place.Bytes) }
