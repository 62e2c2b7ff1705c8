package netcdf

import (
	"encoding/binary"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
)

// The filters that are built into HDF5 trust their parameters and the start of each chunk, and run past their buffers
// if those are damaged. This file checks both before HDF5 is called.

// These are HDF5's numbers for those filters.
const (
	filterSzip        = 4
	filterNbit        = 5
	filterScaleOffset = 6
)

// A filterInput is what a filter is about to be given.
type filterInput struct {
	parameters []int
	values     int // in a chunk
	valueBytes int
	// The rest is known only for the last filter.
	storedBytes int
	firstWord   int // the number in the first four bytes of the chunk
}

// A filterCheck reports whether a filter can have written its parameters, and a chunk.
type filterCheck struct{ parameters, chunk func(filterInput) bool }

var filterChecks = map[int]filterCheck{
	// The parameters are options, values in a block, bits in a value, and values in a line. A chunk starts with its
	// decoded size.
	filterSzip: {
		parameters: func(in filterInput) bool {
			p := in.parameters
			return len(p) == 4 && p[1] >= 2 && p[1] <= 32 && p[1]%2 == 0 && p[3] >= 1 && p[3] <= 4096 &&
				p[2] >= 1 && p[2] <= 8*in.valueBytes
		},
		chunk: func(in filterInput) bool {
			decodedBytes := in.values * in.valueBytes
			return in.storedBytes > 4 && (in.firstWord == decodedBytes || in.firstWord == decodedBytes+checksumBytes)
		},
	},
	// The parameters are their own count, a switch, the values in a chunk, and their class, size, order, precision
	// and offset.
	filterNbit: {
		parameters: func(in filterInput) bool {
			p := in.parameters
			return len(p) == 8 && p[0] == 8 && p[2] == in.values && p[3] == 1 && p[4] == in.valueBytes &&
				p[6] > 0 && p[6]+p[7] <= 8*in.valueBytes && (p[1] == 0 || p[6] == 8*in.valueBytes)
		},
		chunk: func(in filterInput) bool { return 8*in.storedBytes >= in.values*in.parameters[6] },
	},
	// The third parameter is the values in a chunk, and the fifth is their size. A chunk starts with the bits that
	// each value takes, unless the first two parameters say that integers keep all their bits.
	filterScaleOffset: {
		parameters: func(in filterInput) bool {
			p := in.parameters
			return len(p) == 20 && p[2] == in.values && p[4] == in.valueBytes
		},
		chunk: func(in filterInput) bool {
			const ofIntegers, startBytes = 2, 21
			if bits := 8 * in.valueBytes; in.parameters[0] == ofIntegers && in.parameters[1] == bits {
				return 8*in.storedBytes >= in.values*bits
			}
			return in.firstWord <= 8*in.valueBytes && 8*(in.storedBytes-startBytes) >= in.values*in.firstWord
		},
	},
}

// checkForLibrary returns an error for a chunk that HDF5's own filters cannot have written.
func (x *indexedChunks) checkForLibrary(place hdf5.ChunkPlace) error {
	var start [4]byte
	if err := x.file.ReadData(start[:min(4, place.Bytes)], place.Address); err != nil {
		return err
	}
	in := filterInput{
		values: int(store.Product(x.chunkShape...)), valueBytes: x.stored.Type.Size,
		storedBytes: int(place.Bytes), firstWord: int(binary.LittleEndian.Uint32(start[:])),
	}
	isLast := true
	for _, f := range slices.Backward(x.applied(place)) {
		in.parameters = f.Parameters
		check, known := filterChecks[f.ID]
		if known && (!check.parameters(in) || isLast && x.isOnlyCompressor(f) && !check.chunk(in)) {
			return store.Corruptf("the chunk at byte %d does not suit %s", place.Address, describeFilter(f))
		}
		isLast = isLast && f.ID == filterChecksum
	}
	return nil
}

func (x *indexedChunks) isOnlyCompressor(f hdf5.Filter) bool {
	return !slices.ContainsFunc(x.stored.Filters, func(other hdf5.Filter) bool {
		return other.ID != f.ID && other.ID != filterShuffle && other.ID != filterChecksum
	})
}
