package store

import "iter"

// A Chunk names one chunk of an array.
type Chunk struct {
	array  *Array
	number int64
}

// Number returns the place of the chunk among all the chunks of its array, in row-major order.
func (c Chunk) Number() int64 { return c.number }

// Bytes returns the size of the chunk once it is decoded.
func (c Chunk) Bytes() int { return int(Product(c.array.layout.Chunk...)) * c.array.Type.Size() }

// Box returns where the chunk starts, and how much of it is inside the stored extent of the array.
func (c Chunk) Box() (start, count [MaxRank]int) {
	layout := &c.array.layout
	number := c.number
	for d := len(layout.Chunk) - 1; d >= 0; d-- {
		across := c.array.chunksAlong(d)
		start[d] = int(number%across) * layout.Chunk[d]
		count[d] = min(layout.Chunk[d], layout.Extent[d]-start[d])
		number /= across
	}
	return start, count
}

// Granules yields the chunks that must be decoded to read a selection.
func (a *Array) Granules(s Selection) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		if a.Granule() != nil {
			a.visitChunks(&s, 0, 0, yield)
		}
	}
}

// visitChunks yields the stored chunks that a selection touches. The dimensions before d are already fixed, and
// number is the chunk's number in those dimensions alone. It returns false if yield did.
func (a *Array) visitChunks(s *Selection, d int, number int64, yield func(Chunk) bool) bool {
	if d == len(a.layout.Chunk) {
		return yield(Chunk{a, number})
	}
	length := a.layout.Chunk[d]
	end := min(s.Start[d]+s.Count[d], a.layout.Extent[d])
	for n := s.Start[d] / length; max(n*length, s.Start[d]) < end; n++ {
		if !a.visitChunks(s, d+1, number*a.chunksAlong(d)+int64(n), yield) {
			return false
		}
	}
	return true
}

// chunksAlong returns the number of chunks that cover dimension d.
func (a *Array) chunksAlong(d int) int64 {
	length := a.layout.Chunk[d]
	return int64((a.Shape[d] + length - 1) / length)
}
