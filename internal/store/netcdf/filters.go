package netcdf

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
	"github.com/hsbdiag/hsbdiag/internal/store/inflate"
)

// These are HDF5's numbers for the filters that are undone without HDF5.
const (
	filterDeflate  = 1
	filterShuffle  = 2
	filterChecksum = 3
	filterBzip2    = 307
	filterZstd     = 32015
)

var ownFilters = []int{filterDeflate, filterShuffle, filterChecksum, filterBzip2, filterZstd}

// filterNames has the usual names of filters, as a file need not give them.
var filterNames = map[int]string{
	filterDeflate: "deflate", filterShuffle: "shuffle", filterChecksum: "fletcher32", filterBzip2: "bzip2",
	filterSzip: "szip", filterNbit: "nbit", filterScaleOffset: "scaleoffset",
	32000: "lzf", 32001: "blosc", 32004: "lz4", 32008: "bitshuffle",
	32013: "zfp", filterZstd: "zstd", 32017: "sz", 32022: "bitgroom", 32023: "granular bitround", 32024: "sz3",
	32026: "blosc2",
}

// describeFilter names a filter for a message.
func describeFilter(f hdf5.Filter) string {
	if name := cmp.Or(filterNames[f.ID], f.Name); name != "" {
		return fmt.Sprintf("the %s filter (number %d)", name, f.ID)
	}
	return fmt.Sprintf("the filter of number %d", f.ID)
}

// checksumBytes is the size of what filterChecksum adds.
const checksumBytes = 4

// errUndecodable is the error of a filter for data that it cannot have made.
var errUndecodable = errors.New("undecodable")

// canUndo reports whether all the filters of a dataset can be undone here.
func canUndo(stored *hdf5.Dataset) bool {
	return !slices.ContainsFunc(stored.Filters, func(f hdf5.Filter) bool {
		if f.ID == filterShuffle {
			return !slices.Equal(f.Parameters, []int{stored.Type.Size})
		}
		return !slices.Contains(ownFilters, f.ID)
	})
}

// sizeAfter returns the size that a chunk has after some filters [bytes]. If one of them compresses, the size is not
// exact, but is more than any compressor needs.
func sizeAfter(filters []hdf5.Filter, chunkBytes int) (size int, exact bool) {
	size, exact = chunkBytes, true
	for _, f := range filters {
		switch f.ID {
		case filterShuffle:
		case filterChecksum:
			size += checksumBytes
		default:
			size, exact = size+size/16+1024, false
		}
	}
	return size, exact
}

// isPossibleSize reports whether filters can have turned a chunk into so many bytes.
func isPossibleSize(storedBytes int, filters []hdf5.Filter, chunkBytes int) bool {
	const maxDeflateRatio = 1032
	if size, exact := sizeAfter(filters, chunkBytes); exact {
		return storedBytes == size
	}
	last := len(filters) - 1
	if _, onlyCompressor := sizeAfter(filters[:last], chunkBytes); onlyCompressor && filters[last].ID == filterDeflate {
		return storedBytes >= chunkBytes/maxDeflateRatio
	}
	return true
}

// removeChecksum checks the checksum that ends the data, and returns the rest.
func removeChecksum(data []byte) ([]byte, error) {
	end := len(data) - checksumBytes
	if end < 0 {
		return data, errUndecodable
	}
	stored, sum := binary.LittleEndian.Uint32(data[end:]), hdf5.Fletcher32(data[:end])
	// Like HDF5, this also accepts the order of bytes of its early versions.
	if stored != sum && stored != bits.RotateLeft32(bits.ReverseBytes32(sum), 16) {
		return data, errUndecodable
	}
	return data[:end], nil
}

// zstdDecoder decodes as many chunks at a time as there are threads. It never writes past the capacity of its output.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// undo undoes the shuffle or a compressor. It returns the result in the buffer, or in a larger one. The result has
// the given size, or at most that size if it is not exact.
func undo(f hdf5.Filter, buffer, src []byte, size int, exact bool) ([]byte, error) {
	dst := resized(buffer, size)
	switch {
	case f.ID == filterShuffle:
		dst = resized(dst, len(src))
		unshuffle(dst, src, f.Parameters[0])
		return dst, nil
	case f.ID == filterZstd:
		decoder, err := zstdDecoder()
		if err != nil {
			return dst, err
		}
		decoded, err := decoder.DecodeAll(src, dst[:0])
		if err != nil {
			return dst, errUndecodable
		}
		return decoded, nil
	case f.ID == filterBzip2:
		return readToEnd(dst, bzip2.NewReader(bytes.NewReader(src)))
	case exact:
		err := inflate.Zlib(dst, src)
		if errors.Is(err, inflate.ErrCorrupt) {
			return dst, errUndecodable
		}
		return dst, err
	default:
		stream, err := zlib.NewReader(bytes.NewReader(src))
		if err != nil {
			return dst, errUndecodable
		}
		return readToEnd(dst, stream)
	}
}

// readToEnd reads a whole stream, which must fit in dst. The slice has room after its end.
func readToEnd(dst []byte, stream io.Reader) ([]byte, error) {
	room := dst[:len(dst)+1] // The extra byte shows a stream that is too long.
	for size := 0; size < len(room); {
		n, err := stream.Read(room[size:])
		size += n
		if errors.Is(err, io.EOF) && size < len(room) {
			return dst[:size], nil
		}
		if err != nil {
			break
		}
	}
	return dst, errUndecodable
}

// unshuffle puts the bytes of each value together again. Bytes that make no whole value were not moved.
func unshuffle(dst, src []byte, valueBytes int) {
	count := len(src) / valueBytes
	whole := count * valueBytes
	recode.Unshuffle(dst[:whole], src, valueBytes, count)
	copy(dst[whole:], src[whole:])
}
