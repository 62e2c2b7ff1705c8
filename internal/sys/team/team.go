// Package team lets ranks that run the same program pool what each has found.
// Everything is a sum of integers over an [mpp.Comm], in which a rank leaves at 0
// what is not its own. Every rank must make the same calls in the same order.
package team

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Value is what [Merge] can pool.
type Value interface {
	~uint8 | ~int16 | ~float32 | ~float64
}

// pieceWords bounds the memory that a merge takes.
const pieceWords = 1 << 19

// Merge gives every rank the values that the others have set, to the bit. Each
// value must be blank on all ranks but one at most.
func Merge[T Value](c mpp.Comm, values []T, blank T) error {
	if c.Size() == 1 {
		return nil
	}
	perWord := 8 / int(unsafe.Sizeof(blank))
	wordsFor := func(n int) int { return (n + perWord - 1) / perWord }
	buffer := make([]int64, max(1, min(wordsFor(len(values)), pieceWords)))
	view := unsafe.Slice((*T)(unsafe.Pointer(&buffer[0])), len(buffer)*perWord)
	for n := range perWord {
		view[n] = blank
	}
	background := buffer[0]
	for piece := range slices.Chunk(values, len(view)) {
		words := buffer[:wordsFor(len(piece))]
		words[len(words)-1] = background
		copy(view, piece)
		flip(words, background)
		if err := c.SumIntegers(words); err != nil {
			return err
		}
		flip(words, background)
		copy(piece, view)
	}
	return nil
}

func flip(words []int64, bits int64) {
	for n := 0; n < len(words) && bits != 0; n++ {
		words[n] ^= bits
	}
}

// Gather returns every rank's list, by rank. T must be of a fixed size, as
// [encoding/binary] has it.
func Gather[T any](c mpp.Comm, mine []T) ([][]T, error) {
	if c.Size() == 1 {
		return [][]T{mine}, nil
	}
	counts := make([]int64, c.Size())
	counts[c.Rank()] = int64(len(mine))
	if err := c.SumIntegers(counts); err != nil {
		return nil, err
	}
	size, starts := binary.Size(*new(T)), make([]int, c.Size()+1)
	for r, n := range counts {
		starts[r+1] = starts[r] + int(n)*size
	}
	bytes := make([]byte, starts[c.Size()])
	if _, err := binary.Encode(bytes[starts[c.Rank()]:], binary.LittleEndian, mine); err != nil {
		return nil, err
	}
	if err := Merge(c, bytes, 0); err != nil {
		return nil, err
	}
	lists := make([][]T, c.Size())
	for r, n := range counts {
		lists[r] = make([]T, n)
		if _, err := binary.Decode(bytes[starts[r]:], binary.LittleEndian, lists[r]); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// Any reports whether something holds on any rank.
func Any(c mpp.Comm, holds bool) (bool, error) {
	count := []int64{0}
	if holds {
		count[0] = 1
	}
	err := c.SumIntegers(count)
	return count[0] > 0, err
}
