package sweep

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

// A chunking sums up how the fields of a pass are compressed.
type chunking struct {
	nz int // the most levels of any field, compressed or not

	fields          int // how many are compressed
	bytesPerCell    int // of those fields together
	levels, records int // the most in any chunk
	// oneOfEachBytes is the size of one chunk of each field, which is the least that must be held.
	oneOfEachBytes int

	widest        *field.Variable // has the chunks with most columns; nil if nothing is compressed
	widestColumns int
	largest       *field.Variable // has the chunks with most bytes
	largestBytes  int
}

func chunkingOf(fields []field.Field) chunking {
	c := chunking{nz: 1, levels: 1, records: 1}
	for _, f := range fields {
		if f.Present() {
			c.add(f.Var)
		}
	}
	return c
}

func (c *chunking) add(v *field.Variable) {
	c.nz = max(c.nz, v.Grid.Nz)
	tile := &v.Tiles[0]
	chunk := tile.Array.Granule()
	if chunk == nil {
		return
	}
	c.fields++
	c.bytesPerCell += tile.Array.Type.Size()
	c.levels = max(c.levels, tile.Length(chunk, field.Z))
	c.records = max(c.records, min(v.Records, tile.Length(chunk, field.T)))
	if columns := tile.Length(chunk, field.X) * tile.Length(chunk, field.Y); columns > c.widestColumns {
		c.widest, c.widestColumns = v, columns
	}
	bytes := tile.Array.Type.Size()
	for _, length := range chunk {
		bytes *= length
	}
	c.oneOfEachBytes += bytes
	if bytes > c.largestBytes {
		c.largest, c.largestBytes = v, bytes
	}
}

func (c chunking) compressed() bool { return c.fields > 0 }

// wholeChunks rounds a number of levels up to those of whole chunks.
func (c chunking) wholeChunks(levels int) int { return (levels + c.levels - 1) / c.levels * c.levels }

// checkRoom refuses chunks that cannot be held together while one more is inflated.
func (c chunking) checkRoom(account *memory.Account) error {
	if !c.compressed() {
		return nil
	}
	if err := account.Check(float64(c.oneOfEachBytes + c.largestBytes)); err != nil {
		return c.largest.Errorf("inflating its chunks of %v values %w; give the job more, "+
			"or make smaller chunks with nccopy -c", c.largest.Tiles[0].Array.Granule(), err)
	}
	return nil
}

// UsualBytes returns about how much memory a sweeper with one thread takes for a pass over some fields.
func UsualBytes(fields []field.Field) int {
	return windowBytes + windowBytesPerThread + chunkingOf(fields).oneOfEachBytes
}

// ShareChunks reports whether passes over two lists of fields read the same compressed
// chunks. They then go to the same ranks, each of which may have a part of both.
func ShareChunks(a, b []field.Field) bool {
	return slices.ContainsFunc(a, func(f field.Field) bool {
		return slices.ContainsFunc(b, func(other field.Field) bool { return inSameChunks(f, other) })
	})
}

// inSameChunks reports whether two fields are different records in the same compressed
// chunks. A field that is the same for all time does not count, as every record reads it.
func inSameChunks(a, b field.Field) bool {
	if !a.Present() || a.Var != b.Var || a.Record == b.Record {
		return false
	}
	return slices.ContainsFunc(a.Var.Tiles, func(tile field.Tile) bool {
		chunk := tile.Array.Granule()
		return chunk != nil && a.Record/tile.Length(chunk, field.T) == b.Record/tile.Length(chunk, field.T)
	})
}
