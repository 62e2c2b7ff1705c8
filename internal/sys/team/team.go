// Package team lets ranks that run the same program share what each has found.
// Every exchange is a sum of integers over an [mpp.Comm], in which a rank gives 0 for
// the values of other ranks. Every rank must make the same calls in the same order.
package team

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Value is a type that [Merge] can exchange.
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
	// An exclusive or with a word of blanks makes every blank 0, so that it adds nothing to the sum.
	blankWord := buffer[0]
	for piece := range slices.Chunk(values, len(view)) {
		words := buffer[:wordsFor(len(piece))]
		words[len(words)-1] = blankWord // The piece may not fill its last word.
		copy(view, piece)
		xorAll(words, blankWord)
		if err := c.SumIntegers(words); err != nil {
			return err
		}
		xorAll(words, blankWord)
		copy(piece, view)
	}
	return nil
}

// xorAll flips the given bits in every word.
func xorAll(words []int64, bits int64) {
	if bits == 0 {
		return
	}
	for n := range words {
		words[n] ^= bits
	}
}

// Gather returns every rank's list, by rank. T must be of a fixed size, as
// [encoding/binary] defines that.
func Gather[T any](c mpp.Comm, mine []T) ([][]T, error) {
	if c.Size() == 1 {
		return [][]T{mine}, nil
	}
	counts := make([]int64, c.Size())
	counts[c.Rank()] = int64(len(mine))
	if err := c.SumIntegers(counts); err != nil {
		return nil, err
	}
	var item T
	size := binary.Size(item)
	starts := make([]int, c.Size()+1) // the offset of each rank's list [bytes]
	for rank, n := range counts {
		starts[rank+1] = starts[rank] + int(n)*size
	}
	bytes := make([]byte, starts[c.Size()])
	if _, err := binary.Encode(bytes[starts[c.Rank()]:], binary.LittleEndian, mine); err != nil {
		return nil, err
	}
	if err := Merge(c, bytes, 0); err != nil {
		return nil, err
	}
	lists := make([][]T, c.Size())
	for rank, n := range counts {
		lists[rank] = make([]T, n)
		if _, err := binary.Decode(bytes[starts[rank]:], binary.LittleEndian, lists[rank]); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// Any reports whether something holds on any rank.
func Any(c mpp.Comm, holds bool) (bool, error) {
	count, err := Count(c, holds)
	return count > 0, err
}

// Count returns the number of ranks on which something holds.
func Count(c mpp.Comm, holds bool) (int, error) {
	count := []int64{0}
	if holds {
		count[0] = 1
	}
	err := c.SumIntegers(count)
	return int(count[0]), err
}
