package netcdf

import "iter"

// A Chunk names one granule of an array.
type Chunk struct {
	array  *Array
	number int64
}

// Bytes returns the size of the chunk once decoded.
func (c Chunk) Bytes() int { return int(product(c.array.chunk...)) * c.array.Type.Size() }

// box returns where the chunk starts, and how much of it is inside the extent.
func (c Chunk) box() (start, count [MaxRank]int) {
	a, n := c.array, c.number
	for d := len(a.chunk) - 1; d >= 0; d-- {
		across := int64(ceilDiv(a.Shape[d], a.chunk[d]))
		start[d], n = int(n%across)*a.chunk[d], n/across
		count[d] = min(a.chunk[d], a.extent[d]-start[d])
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

func (a *Array) visitChunks(s *Selection, d int, number int64, yield func(Chunk) bool) bool {
	if d == len(a.chunk) {
		return yield(Chunk{a, number})
	}
	n := a.chunk[d]
	for c := s.Start[d] / n; max(c*n, s.Start[d]) < min(s.Start[d]+s.Count[d], a.extent[d]); c++ {
		if !a.visitChunks(s, d+1, number*int64(ceilDiv(a.Shape[d], n))+int64(c), yield) {
			return false
		}
	}
	return true
}
