package store

import (
	"math"
	"path/filepath"
	"slices"
	"sync"
)

// Under MPI, one rank reads the header of a tile and tells the others its shapes. They use a deferred array in place
// of each of its arrays, and read that header themselves only if they come to need the values.

// Shapes are all that may differ between the arrays of two tiles, as far as can be seen without reading them.
type Shapes struct{ Array, Chunk []int }

// ShapesBeside returns the shapes of an array. It reports false unless it is like another in all else.
func (a *Array) ShapesBeside(other *Array) (Shapes, bool) {
	own, theirs := a.layout, other.layout
	isPlain := a.file != nil && filepath.Base(a.file.path) == filepath.Base(a.Path) &&
		!own.Elsewhere && !theirs.Elsewhere && own.Share == nil && slices.Equal(own.Extent, a.Shape)
	isAlike := a.Name == other.Name && a.Type == other.Type && own.Swapped == theirs.Swapped &&
		math.Float64bits(own.Fill) == math.Float64bits(theirs.Fill) && (own.Decoder == nil) == (theirs.Decoder == nil)
	return Shapes{a.Shape, own.Chunk}, isPlain && isAlike
}

// Deferred returns an array that is like a, but lies in another file and has other shapes. The first read of it
// calls open, which must return the true array.
func (a *Array) Deferred(path string, file *File, shapes Shapes, open func() (*Array, error)) *Array {
	d := &Array{Path: path, Name: a.Name, Type: a.Type, Shape: shapes.Array, file: file}
	d.layout = Layout{Swapped: a.layout.Swapped, Extent: shapes.Array, Fill: a.layout.Fill, Chunk: shapes.Chunk}
	d.deferred = sync.OnceValues(func() (*Array, error) {
		opened, err := open()
		if err != nil {
			return nil, err
		}
		found, isAlike := opened.ShapesBeside(d)
		if !isAlike || !slices.Equal(found.Array, shapes.Array) || !slices.Equal(found.Chunk, shapes.Chunk) {
			return nil, ErrChanged
		}
		return opened, file.CheckSame()
	})
	if a.layout.Decoder != nil {
		d.layout.Decoder = d.deferred
	}
	return d
}

// A deferredArray returns the true array.
type deferredArray func() (*Array, error)

// Decode implements [ChunkDecoder].
func (open deferredArray) Decode(c Chunk, block *Block, scratch *[]byte) error {
	opened, err := open()
	if err != nil {
		return err
	}
	return opened.layout.Decoder.Decode(Chunk{opened, c.number}, block, scratch)
}
