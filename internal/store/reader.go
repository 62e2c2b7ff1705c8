package store

import (
	"fmt"
	"os"
	"slices"
)

// Float is what an array can be read as.
type Float interface {
	float32 | float64
}

// A Reader holds the scratch space for reading arrays on one goroutine. The zero value works.
type Reader struct {
	Cache *Cache // may be nil

	// The reader keeps the last chunk that it needed and the cache lacked.
	lastChunk Chunk
	last      cacheEntry

	encoded []byte // scratch space for a ChunkDecoder
	span    []byte // a part of a file, with the gaps between the wanted values
	row     []byte // consecutive values that wait to be converted
}

// Read copies a selection of the stored values into dst. It applies no scale, and leaves fill values as they are.
// It panics if dst is too short.
func Read[F Float](r *Reader, a *Array, s Selection, dst []F) error {
	var empty, beyondExtent bool
	for d, length := range a.Shape {
		if s.Start[d] < 0 || s.Count[d] < 0 || s.Count[d] > length-s.Start[d] {
			return a.outsideError(s)
		}
		empty = empty || s.Count[d] == 0
		beyondExtent = beyondExtent || s.Start[d]+s.Count[d] > a.layout.Extent[d]
	}
	if empty {
		return nil
	}
	c := copier[F]{reader: r, array: a, dst: slices.Clip(dst)}
	if beyondExtent {
		// All of the selection is filled first. The chunks then overwrite the part that is stored.
		p := a.planCopy(&s, s.Start, s.Count, s.Count)
		c.fill(p.to, p.loops[:p.rank])
	}
	if err := c.readStored(&s); err != nil {
		return a.wrap(err)
	}
	return nil
}

// outsideError takes the selection by value, so that only a failing Read moves a selection to the heap.
//
//go:noinline
func (a *Array) outsideError(s Selection) error {
	rank := len(a.Shape)
	return a.wrap(fmt.Errorf("%v values from %v lie outside its shape %v", s.Count[:rank], s.Start[:rank], a.Shape))
}

// readStored copies the part of a selection that is inside the array's extent.
func (c *copier[F]) readStored(s *Selection) error {
	a := c.array
	switch {
	case a.layout.Decoder != nil:
		return c.readDecodedChunks(s)
	case a.deferred != nil:
		opened, err := a.deferred()
		if err != nil {
			return err
		}
		c.array = opened
		return c.readStored(s)
	case a.layout.Locator != nil:
		return a.file.Use(func(f *os.File) error { return c.readRawChunks(f, s) })
	}
	var origin, shape [MaxRank]int
	copy(shape[:], a.Shape)
	p := a.planCopy(s, origin, shape, shape)
	if a.layout.Source != nil {
		return c.fromFile(a.layout.Source, int64(p.from), p.to, p.loops[:p.rank])
	}
	if a.file == nil {
		c.fromMemory(a.layout.Memory, false, p.from, p.to, p.loops[:p.rank])
		return nil
	}
	return a.file.Use(func(f *os.File) error {
		return c.fromFile(f, a.layout.Address+int64(p.from), p.to, p.loops[:p.rank])
	})
}

// readRawChunks copies a selection from chunks that lie in the file as they are.
func (c *copier[F]) readRawChunks(f *os.File, s *Selection) (err error) {
	c.array.visitChunks(s, 0, 0, func(chunk Chunk) bool {
		err = c.readRawChunk(f, s, chunk)
		return err == nil
	})
	return err
}

func (c *copier[F]) readRawChunk(f *os.File, s *Selection, chunk Chunk) error {
	a := c.array
	address, written, err := a.layout.Locator.Locate(chunk)
	if err != nil {
		return err
	}
	var shape [MaxRank]int
	copy(shape[:], a.layout.Chunk)
	origin, inside := chunk.Box()
	p := a.planCopy(s, origin, inside, shape)
	if !written {
		c.fill(p.to, p.loops[:p.rank])
		return nil
	}
	return c.fromFile(f, address+int64(p.from), p.to, p.loops[:p.rank])
}

// readDecodedChunks copies a selection from chunks that have to be decoded whole.
func (c *copier[F]) readDecodedChunks(s *Selection) (err error) {
	c.array.visitChunks(s, 0, 0, func(chunk Chunk) bool {
		err = c.readDecodedChunk(s, chunk)
		return err == nil
	})
	return err
}

func (c *copier[F]) readDecodedChunk(s *Selection, chunk Chunk) error {
	block, err := c.reader.block(chunk)
	if err != nil {
		return err
	}
	origin, inside := chunk.Box()
	p := c.array.planCopy(s, origin, inside, block.Shape)
	if block.Absent {
		c.fill(p.to, p.loops[:p.rank])
	} else {
		c.fromMemory(block.Data, block.Shuffled, p.from, p.to, p.loops[:p.rank])
	}
	return nil
}
