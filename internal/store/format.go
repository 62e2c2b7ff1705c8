package store

import "io"

// This file holds all that a format has to provide.

// A Format is a kind of file that holds arrays.
type Format struct {
	Name    string // such as "NetCDF"
	Pattern string // such as "*.nc"; it is only shown in messages

	// Match reports whether a file's name is one of this format's. It does not look at the file.
	Match func(path string) bool
	// Stem returns a name without the extension that Match looks for.
	Stem func(name string) string
	// Main may be nil. For a format whose datasets are several files, it returns the one that stands for them all.
	Main func(path string) string

	// Recognise reports whether a file's first bytes are this format's. It may be nil.
	Recognise func(path string) bool
	// Open reads a file's header. The dataset's arrays keep their files open in the pool.
	Open func(path string, pool *Pool) (*Dataset, error)
}

// A Driver is the part of an open [Dataset] that depends on the format. Its errors need not name the file or the
// variable, because the dataset adds those.
type Driver interface {
	// Attrs reads the attributes of a variable.
	Attrs(v *Var) (Attrs, error)
	// Layout says where the values of a variable lie. The layout must stay valid after Close.
	Layout(v *Var) (Layout, error)
	// Close frees what the driver needed to read the header.
	Close() error
}

// A WholeReader is a [Driver] that has a way of its own to read all of a small variable. [Var.Floats] and
// [Var.Strings] use that way where they can, and the variable's [Layout] otherwise.
type WholeReader interface {
	// CanReadWhole reports whether ReadWhole gives the right values for a variable.
	CanReadWhole(v *Var) bool
	// ReadWhole fills dst with the stored values, in row-major order and in this processor's byte order.
	// The slice is not empty.
	ReadWhole(v *Var, dst []byte) error
}

// A Layout says where the values of an array lie. They are in row-major order, within the array or within each chunk.
// There are five kinds of layout:
//
//	flat, in the dataset's file    set Address, and perhaps RecordBytes
//	flat, in memory                set Memory
//	flat, behind a reader          set Source
//	raw chunks, in the file        set Chunk and Locator
//	chunks that must be decoded    set Chunk and Decoder
//
// Any part of the first four kinds can be read alone. A chunk of the last kind is fetched whole, and can be cached.
type Layout struct {
	// Swapped is true if the bytes of a value are not in this processor's order.
	Swapped bool
	// Extent is the shape of the part that is stored, and nil means the whole array. Only an array in chunks may
	// store less than its shape, as it does if it lags behind an unlimited dimension.
	Extent []int
	// Fill is the value of all that lies beyond the extent or in a chunk that was never written.
	Fill float64

	// Elsewhere is true if the values may lie in other files, and so may change while the dataset's file does not.
	Elsewhere bool
	// Share is nil unless several processes sum the array between them.
	Share *Share

	// Address is the offset of the first value in the file [bytes].
	Address int64
	// RecordBytes is the distance from one index of the first dimension to the next. It is 0 if there are no gaps.
	RecordBytes int64
	// Memory holds the values of a dataset that has no file.
	Memory []byte
	// Source gives the values, from its offset 0, in place of the dataset's file.
	Source io.ReaderAt

	// Chunk is the shape of a chunk.
	Chunk   []int
	Locator ChunkLocator
	Decoder ChunkDecoder
}

// A Share says what one process does with a dataset that several sum between them, by way of a cache.
type Share struct {
	// Token stands for the dataset's values, and is the same in all those processes.
	Token string
	// The process sums only one part of the records, counted from 0. With no parts, it gives the whole result.
	Part, Parts int
}

// A ChunkLocator finds raw chunks in the dataset's file. It must be safe for concurrent use.
type ChunkLocator interface {
	// Locate returns the offset of a chunk [bytes]. A chunk at the edge of the array is stored at its full size.
	Locate(c Chunk) (address int64, written bool, err error)
}

// A ChunkDecoder fetches whole chunks. It must be safe for concurrent use.
type ChunkDecoder interface {
	// Decode puts a chunk into block. On entry, block.Data is a buffer to reuse or replace, and the other fields
	// are zero. The scratch buffer belongs to the calling Reader, and Decode may also reuse or replace that.
	Decode(c Chunk, block *Block, scratch *[]byte) error
}

// A Block is a decoded chunk.
type Block struct {
	// Data holds the values. The memory is reused for other chunks later, so the decoder must not keep it.
	Data []byte
	// Shape is the shape of Data. At the edge of the array, it may be the whole chunk or only the part inside.
	Shape [MaxRank]int
	// Absent is true if the chunk was never written. The other fields are then ignored.
	Absent bool
	// Shuffled is true if Data holds the first byte of every value, then the second byte of every value, and so on.
	// A block is cached in that form, because it is cheaper to unshuffle only the rows that are wanted.
	Shuffled bool
}
