package netcdf

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file finds where a dataset's chunks lie, by the HDF5 file format
// specification. HDF5 1.10 can tell too, but walks the whole index for each
// chunk, and would fetch every chunk on its one thread.

const (
	messageLayout       = 0x08
	messageContinuation = 0x10

	maxHeaderBlock  = 1 << 20
	maxHeaderBlocks = 256
	noAddress       = -1
)

var le = binary.LittleEndian

// A chunkLocation is an entry of the index.
type chunkLocation struct {
	number  int64 // in row-major order
	address int64
	bytes   uint32
	skipped uint32 // bit n is set if filter n was not applied
}

func readBytes(r io.ReaderAt, address, n int64) ([]byte, bool) {
	if address < 0 || n < 0 || n > maxHeaderBlock {
		return nil, false
	}
	b := make([]byte, n)
	_, err := r.ReadAt(b, address)
	return b, err == nil
}

// findChunkTree returns the root of the version 1 B-tree that indexes a
// dataset, and the shape of a chunk followed by the size of an element. It
// reports false for the newer kinds of index, which libnetcdf does not write
// (4.10 on HDF5 2 included), and nor does h5py unless asked.
func findChunkTree(r io.ReaderAt, header int64) (root int64, chunk []int, ok bool) {
	m := findMessage(r, header, messageLayout)
	const version, classChunked = 3, 2
	if len(m) < 11 || m[0] != version || m[1] != classChunked || len(m) < 11+4*int(m[2]) {
		return 0, nil, false
	}
	for d := range int(m[2]) {
		chunk = append(chunk, int(le.Uint32(m[11+4*d:])))
	}
	return int64(le.Uint64(m[3:])), chunk, true
}

// findMessage returns the first message of a kind in an object header, or nil.
func findMessage(r io.ReaderAt, header int64, kind int) []byte {
	prefix, ok := readBytes(r, header, 40)
	if !ok {
		return nil
	}
	type block struct{ address, bytes int64 }
	blocks, headBytes := []block{{header + 16, int64(le.Uint32(prefix[8:]))}}, 8
	modern := string(prefix[:5]) == "OHDR\x02"
	if modern {
		// Flags announce four time stamps, two limits and a creation order.
		flags := int(prefix[5])
		at, width := 6+16*(flags>>5&1)+4*(flags>>4&1), 1<<(flags&3)
		size := le.Uint64(prefix[at:]) & (1<<(8*width) - 1)
		blocks[0], headBytes = block{header + int64(at+width), int64(size)}, 4+2*(flags>>2&1)
	} else if prefix[0] != 1 {
		return nil
	}

	for n := 0; n < len(blocks); n++ {
		b, ok := readBytes(r, blocks[n].address, blocks[n].bytes)
		for ok && len(b) >= headBytes {
			found, size := int(le.Uint16(b)), int(le.Uint16(b[2:]))
			if modern {
				found, size = int(b[0]), int(le.Uint16(b[1:]))
			}
			if b = b[headBytes:]; size > len(b) {
				return nil
			}
			if found == kind {
				return b[:size]
			}
			if found == messageContinuation && size >= 16 && len(blocks) < maxHeaderBlocks {
				next := block{int64(le.Uint64(b)), int64(le.Uint64(b[8:]))}
				if modern { // less its signature and checksum
					next = block{next.address + 4, next.bytes - 8}
				}
				blocks = append(blocks, next)
			}
			b = b[size:]
		}
	}
	return nil
}

// A chunkIndex lists the chunks that have been written, in order.
type chunkIndex []chunkLocation

func (x chunkIndex) find(number int64) (chunkLocation, bool) {
	at, found := slices.BinarySearchFunc(x, number, func(c chunkLocation, n int64) int { return cmp.Compare(c.number, n) })
	if !found {
		return chunkLocation{}, false
	}
	return x[at], true
}

// readChunkIndex walks a B-tree. The tree has no checksums, so it checks all it
// can; that levels fall and keys rise also bounds the walk.
func readChunkIndex(r io.ReaderAt, fileSize, root int64, shape, chunk []int) (chunkIndex, error) {
	var index chunkIndex
	var previous [store.MaxRank]uint64
	first := true
	keyBytes := 8 + 8*(len(shape)+1)

	addLeaf := func(key []byte, address int64) bool {
		c := chunkLocation{address: address, bytes: le.Uint32(key), skipped: le.Uint32(key[4:])}
		var origin [store.MaxRank]uint64
		inside := true
		for d, n := range chunk {
			if origin[d] = le.Uint64(key[8+8*d:]); origin[d]%uint64(n) != 0 {
				return false
			}
			inside = inside && origin[d] < uint64(shape[d])
			c.number = c.number*int64(ceilDiv(shape[d], n)) + int64(origin[d]/uint64(n))
		}
		if !first && slices.Compare(origin[:], previous[:]) <= 0 || address < 0 || address > fileSize-int64(c.bytes) {
			return false
		}
		if previous, first = origin, false; inside {
			index = append(index, c)
		}
		return true
	}

	var walk func(address int64, level int) bool
	walk = func(address int64, level int) bool {
		head, ok := readBytes(r, address, 24)
		if !ok || string(head[:5]) != "TREE\x01" {
			return false
		}
		entries := int(le.Uint16(head[6:]))
		if level >= 0 && (int(head[5]) != level || entries == 0) {
			return false
		}
		body, ok := readBytes(r, address+24, int64(entries*(keyBytes+8)))
		for ; ok && len(body) > 0; body = body[keyBytes+8:] {
			if child := int64(le.Uint64(body[keyBytes:])); head[5] == 0 {
				ok = addLeaf(body, child)
			} else {
				ok = walk(child, int(head[5])-1)
			}
		}
		return ok
	}
	if root != noAddress && !walk(root, -1) {
		return nil, store.Corruptf("its index of chunks makes no sense")
	}
	return slices.Clone(index), nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
