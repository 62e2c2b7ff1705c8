package store

import "slices"

// MaxRank is the most dimensions that an Array may have.
const MaxRank = 6

// maxArrayValues is a bound on the size of an array. It keeps offsets in bytes from overflowing.
const maxArrayValues = 1 << 56

// An Array is the bulk data of a numeric variable. It outlives the Dataset that it came from, holds no descriptor,
// and is safe for concurrent use.
type Array struct {
	Path, Name string
	Type       Type
	Shape      []int

	file     *File // nil if the array is in memory
	layout   Layout
	deferred deferredArray // nil unless its header is still to be read
}

// A Selection is a box of an array, and the way to lay that box out in memory. The value at Start + (n0, n1, ...)
// goes to the index
//
//	n0*Stride[0] + n1*Stride[1] + ...
type Selection struct {
	Start, Count, Stride [MaxRank]int
}

// File returns the file that holds the array, or nil if the array is in memory. All the arrays of one dataset return
// the same pointer.
func (a *Array) File() *File { return a.file }

// Layout returns what the format said of the array. Its slices must not be changed.
func (a *Array) Layout() Layout { return a.layout }

// Chunking returns the shape of a chunk, or nil if the array has no chunks. Like [Array.Shape] and the result of
// [Array.Granule], the slice must not be changed.
func (a *Array) Chunking() []int { return a.layout.Chunk }

// Granule returns the shape of the least part that can be read. That is a chunk if chunks have to be decoded whole.
// Otherwise any part can be read alone, and Granule returns nil.
func (a *Array) Granule() []int {
	if a.layout.Decoder == nil {
		return nil
	}
	return a.layout.Chunk
}

// All selects all the values of the array, in row-major order.
func (a *Array) All() Selection {
	var s Selection
	stride := 1
	for d, length := range slices.Backward(a.Shape) {
		s.Count[d] = length
		s.Stride[d] = stride
		stride *= length
	}
	return s
}

func (a *Array) wrap(err error) error { return variableError(a.Path, a.Name, err) }
