package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// NoAddress stands for a part of a file that was never written.
const NoAddress = -1

// maxBlockBytes is the size of the largest structure that is read. It bounds the memory that a damaged size can claim.
const maxBlockBytes = 1 << 28

// maxNumber is the largest size or address that a file may hold. A few such numbers can be added without overflow.
const maxNumber = 1 << 60

// A geometry says how a file writes its addresses and lengths.
type geometry struct {
	size         int64 // of the file [bytes]
	base         int64 // the offset in the file from which its addresses count [bytes]
	addressBytes int
	lengthBytes  int
}

// A reader reads the structures of one file. It keeps its first error. After that, every block is empty and every
// number is 0, so that its callers' loops end, and they need not check each step.
type reader struct {
	geometry
	input   io.ReaderAt
	err     error
	scratch *scratch // nil until something is read

	globalHeaps map[int64]globalHeap
	sharedHeaps map[int]*fractalHeap // by the type of message
}

// fail notes the first error.
func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// A block is the part of a structure that is still to be parsed.
type block struct {
	reader *reader
	what   string // the name of the structure, for messages
	start  int64  // the offset of the structure in the file [bytes]
	data   []byte
	used   int // [bytes]
}

// read reads a structure. Like every address in this package, its address is an offset from the file's first byte.
func (r *reader) read(what string, address, size int64) *block {
	b := &block{reader: r, what: what, start: address}
	b.require(address >= 0 && size >= 0 && size <= maxBlockBytes && size <= r.size-address)
	if r.err != nil {
		return b
	}
	b.data = r.buffer(int(size))
	if n, err := r.input.ReadAt(b.data, address); n < len(b.data) {
		clear(b.data) // The old bytes are not of this file.
		b.require(!errors.Is(err, io.EOF))
		r.fail(err)
	}
	return b
}

// readUpTo reads a structure whose size is not known yet, and which may lie at the end of the file.
func (r *reader) readUpTo(what string, address, size int64) *block {
	return r.read(what, address, min(size, r.size-address))
}

// require marks the structure as damaged unless a condition holds.
func (b *block) require(condition bool) {
	if !condition && b.ok() {
		b.reader.fail(store.Corruptf("its %s at byte %d is damaged", b.what, b.start))
	}
}

// unsupported notes a feature that a sound file may have, but that this package does not read.
func (b *block) unsupported(feature string) {
	const message = "it uses %s, which hsbdiag does not read; copy it with nccopy -k nc4 where it was written"
	b.reader.fail(fmt.Errorf(message, feature))
}

// ok reports whether the reader has met no error.
func (b *block) ok() bool { return b.reader.err == nil }

// left returns how many bytes are still to be parsed.
func (b *block) left() int {
	if !b.ok() {
		return 0
	}
	return len(b.data) - b.used
}

// bytes returns the next bytes, or nil if there are too few.
func (b *block) bytes(count int) []byte {
	b.require(count >= 0 && count <= b.left())
	if !b.ok() {
		return nil
	}
	b.used += count
	return b.data[b.used-count : b.used]
}

func (b *block) skip(count int) { b.bytes(count) }

// part returns the next bytes as a structure of their own.
func (b *block) part(what string, count int) *block {
	start := b.start + int64(b.used)
	return &block{reader: b.reader, what: what, start: start, data: b.bytes(count)}
}

// A span is the place of some bytes in a block [bytes]. It takes far less memory than a block of its own would.
type span struct{ offset, size int32 }

// span skips the next bytes, and returns their place.
func (b *block) span(count int) span {
	offset := b.used
	return span{int32(offset), int32(len(b.bytes(count)))}
}

// at returns the bytes of a span as a structure of their own.
func (b *block) at(s span) block {
	rest := *b
	rest.used = int(s.offset)
	return *rest.part(b.what, int(s.size))
}

// unsigned reads a little-endian number of up to 8 bytes.
func (b *block) unsigned(width int) uint64 {
	if b.left() >= 8 && uint(width) <= 8 { // This way is quicker.
		b.used += width
		return binary.LittleEndian.Uint64(b.data[b.used-width:]) & allOnes(width)
	}
	var buffer [8]byte
	copy(buffer[:], b.bytes(width))
	return binary.LittleEndian.Uint64(buffer[:])
}

// number reads a count, a size or a set of flags.
func (b *block) number(width int) int {
	value := b.unsigned(width)
	b.require(value <= maxNumber)
	if !b.ok() {
		return 0
	}
	return int(value)
}

// length reads a size of the width that the file has chosen.
func (b *block) length() int { return b.number(b.reader.lengthBytes) }

// address reads an address, and returns it as an offset in the file, or as NoAddress.
func (b *block) address() int64 {
	value := b.unsigned(b.reader.addressBytes)
	if value == allOnes(b.reader.addressBytes) {
		return NoAddress
	}
	b.require(value <= maxNumber)
	if !b.ok() {
		return NoAddress
	}
	return b.reader.base + int64(value)
}

// expect reads bytes that must be as given, such as a signature and a version.
func (b *block) expect(text string) { b.require(string(b.bytes(len(text))) == text) }

// checkSum reads a checksum, which must be that of all the bytes before it.
func (b *block) checkSum() {
	want := lookup3(b.data[:b.used])
	b.require(uint32(b.unsigned(4)) == want)
}

// checkLastSum checks the checksum that ends the structure, and removes it.
func (b *block) checkLastSum() {
	b.require(b.left() >= 4)
	if b.ok() {
		end := len(b.data) - 4
		b.require(binary.LittleEndian.Uint32(b.data[end:]) == lookup3(b.data[:end]))
		b.data = b.data[:end]
	}
}

// visited holds the addresses that a walk has seen.
type visited map[int64]bool

// add marks a structure as damaged if the walk has seen it before.
func (v visited) add(b *block) {
	b.require(!v[b.start])
	v[b.start] = true
}

// untilZero returns the text before the first zero byte.
func untilZero(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

func allOnes(width int) uint64 { return 1<<(8*width) - 1 }

// padded rounds a size up to a multiple of 8.
func padded(size int) int { return (size + 7) &^ 7 }

// widthOf returns the number of bytes in which HDF5 stores numbers up to a limit.
func widthOf(limit int) int { return max(0, log2(limit))/8 + 1 }

func log2(n int) int { return bits.Len(uint(n)) - 1 }
