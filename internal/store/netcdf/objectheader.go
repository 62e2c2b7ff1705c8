package netcdf

import (
	"encoding/binary"
	"io"
)

// This file reads an HDF5 object header, as far as is needed to find a dataset's index of chunks. It follows the HDF5
// file format specification.

// These are the types of header message that matter here.
const (
	messageLayout       = 0x08
	messageContinuation = 0x10
)

// These limits bound the work on a damaged file.
const (
	maxBlockBytes   = 1 << 20
	maxHeaderBlocks = 256
)

var littleEndian = binary.LittleEndian

// readBytes reads a block of HDF5's own structures. It reports false if that is not possible.
func readBytes(r io.ReaderAt, address, size int64) ([]byte, bool) {
	if address < 0 || size < 0 || size > maxBlockBytes {
		return nil, false
	}
	data := make([]byte, size)
	_, err := r.ReadAt(data, address)
	return data, err == nil
}

// findChunkTree returns the root of the version 1 B-tree that indexes a dataset. It also returns the shape of a
// chunk, followed by the size of an element. It reports false for the newer kinds of index. libnetcdf does not write
// those (4.10 on HDF5 2 included), and h5py writes them only when asked to.
//
// The layout message holds:
//
//	version (1 byte), class (1), number of lengths (1), address of the root (8), lengths (4 each)
func findChunkTree(r io.ReaderAt, headerAddress int64) (root int64, chunk []int, ok bool) {
	const version, classChunked, fixedBytes = 3, 2, 11
	message := findMessage(r, headerAddress, messageLayout)
	if len(message) < fixedBytes || message[0] != version || message[1] != classChunked {
		return 0, nil, false
	}
	count := int(message[2])
	if len(message) < fixedBytes+4*count {
		return 0, nil, false
	}
	for d := range count {
		chunk = append(chunk, int(littleEndian.Uint32(message[fixedBytes+4*d:])))
	}
	return int64(littleEndian.Uint64(message[3:])), chunk, true
}

// An objectHeader is a list of messages, which may be spread over several blocks of the file.
type objectHeader struct {
	version     int
	prefixBytes int           // before the body of each message
	blocks      []headerBlock // those that have been found so far
}

type headerBlock struct{ address, bytes int64 }

// findMessage returns the body of the first message of a type in an object header, or nil.
func findMessage(r io.ReaderAt, headerAddress int64, wantedType int) []byte {
	header, ok := readHeaderStart(r, headerAddress)
	if !ok {
		return nil
	}
	for n := 0; n < len(header.blocks); n++ {
		rest, ok := readBytes(r, header.blocks[n].address, header.blocks[n].bytes)
		if !ok {
			continue
		}
		for len(rest) >= header.prefixBytes {
			messageType, size := header.parsePrefix(rest)
			rest = rest[header.prefixBytes:]
			if size > len(rest) {
				return nil
			}
			switch messageType {
			case wantedType:
				return rest[:size]
			case messageContinuation:
				header.addBlock(rest[:size])
			}
			rest = rest[size:]
		}
	}
	return nil
}

// readHeaderStart finds the version and the first block of an object header.
func readHeaderStart(r io.ReaderAt, address int64) (header objectHeader, ok bool) {
	start, ok := readBytes(r, address, 40)
	switch {
	case ok && start[0] == 1:
		first := headerBlock{address: address + 16, bytes: int64(littleEndian.Uint32(start[8:]))}
		return objectHeader{version: 1, prefixBytes: 8, blocks: []headerBlock{first}}, true
	case !ok || string(start[:5]) != "OHDR\x02":
		return header, false
	}

	// In version 2, flags say which fields are there. The lowest two bits give the width of the block's size.
	const hasCreationOrder, hasAttributeLimits, hasTimes = 1 << 2, 1 << 4, 1 << 5
	flags := start[5]
	header = objectHeader{version: 2, prefixBytes: 4}
	if flags&hasCreationOrder != 0 {
		header.prefixBytes += 2
	}
	sizeAt := 6
	if flags&hasTimes != 0 {
		sizeAt += 16
	}
	if flags&hasAttributeLimits != 0 {
		sizeAt += 4
	}
	width := 1 << (flags & 3)
	size := littleEndian.Uint64(start[sizeAt:]) & (1<<(8*width) - 1)
	header.blocks = []headerBlock{{address: address + int64(sizeAt+width), bytes: int64(size)}}
	return header, true
}

// parsePrefix returns the type of a message and the size of its body.
func (h *objectHeader) parsePrefix(prefix []byte) (messageType, size int) {
	if h.version == 1 {
		return int(littleEndian.Uint16(prefix)), int(littleEndian.Uint16(prefix[2:]))
	}
	return int(prefix[0]), int(littleEndian.Uint16(prefix[1:]))
}

// addBlock notes the block that a continuation message points to.
func (h *objectHeader) addBlock(message []byte) {
	if len(message) < 16 || len(h.blocks) >= maxHeaderBlocks {
		return
	}
	block := headerBlock{address: int64(littleEndian.Uint64(message)), bytes: int64(littleEndian.Uint64(message[8:]))}
	if h.version == 2 {
		// The block starts with a signature and ends with a checksum, each of 4 bytes.
		block.address += 4
		block.bytes -= 8
	}
	h.blocks = append(h.blocks, block)
}
