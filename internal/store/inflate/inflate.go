// Package inflate decompresses zlib streams whose decompressed size is known.
//
// On x86-64 with AVX2 or AVX-512 it first tries a decoder made for shuffled
// floats, which fast_amd64.c explains. That result stands only if its size and
// checksum are right. In every other case libdeflate decodes the stream, and it
// alone may call one corrupt.
package inflate

/*
#cgo CFLAGS: -O2
#cgo pkg-config: libdeflate
#include <libdeflate.h>
#include "fast.h"

// inflate_library returns 0 if a zlib stream is sound and just fills dst, and
// -1 if memory is lacking.
static int inflate_library(uint8_t *dst, size_t dst_size, const uint8_t *src, size_t src_size) {
	struct libdeflate_decompressor *d = libdeflate_alloc_decompressor();
	if (!d) return -1;
	int result = libdeflate_zlib_decompress(d, src, src_size, dst, dst_size, NULL);
	libdeflate_free_decompressor(d);
	return result;
}
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Slack is the capacity beyond its length that each of Zlib's slices needs for
// the fast decoder to be used [bytes].
const Slack = C.INFLATE_SLACK

// LibraryVersion is that of the libdeflate that was compiled against. It has no
// call that tells.
const LibraryVersion = C.LIBDEFLATE_VERSION_STRING

// minFast is the size of stream below which building the tables dominates, and
// libdeflate is as quick [bytes].
const minFast = 4096

// ErrCorrupt is the error of Zlib, unless memory is lacking.
var ErrCorrupt = errors.New("not a sound zlib stream of the expected size")

// An instructionSet selects a version of the fast decoder. Each implies those
// before it.
type instructionSet int

const (
	none   instructionSet = C.INFLATE_NONE
	avx2   instructionSet = C.INFLATE_AVX2
	avx512 instructionSet = C.INFLATE_AVX512
)

var best = detect()

func init() { C.inflate_init() }

func detect() instructionSet {
	switch x := &cpu.X86; {
	case runtime.GOARCH != "amd64" || !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2:
		return none
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512VBMI && x.HasAVX512VBMI2 && x.HasAVX512GFNI:
		return avx512
	}
	return avx2
}

// Zlib decompresses src, which must exactly fill dst. After an error the
// contents of dst are undefined. Like HDF5, it ignores what follows the end of
// the stream. It is safe to call concurrently.
//
// If both slices have at least [Slack] bytes of capacity beyond their lengths,
// Zlib may overwrite that many after dst and read that many after src, whose
// values do not matter. So pass dst[:n:n] if other data follow it. If either has
// less, Zlib stays within both lengths and runs at the speed of libdeflate. The
// slices must not overlap, slack included.
func Zlib(dst, src []byte) error {
	if len(src) >= minFast && fast(best, dst, src) {
		return nil
	}
	return library(dst, src)
}

// fast reports whether the fast decoder filled dst and vouches for it.
func fast(set instructionSet, dst, src []byte) bool {
	if set == none || cap(dst)-len(dst) < Slack || cap(src)-len(src) < Slack {
		return false
	}
	return bool(C.inflate_fast(C.int(set), pointer(dst), C.size_t(len(dst)), pointer(src), C.size_t(len(src))))
}

func library(dst, src []byte) error {
	switch result := C.inflate_library(pointer(dst), C.size_t(len(dst)), pointer(src), C.size_t(len(src))); {
	case result < 0:
		return errors.New("out of memory")
	case result > 0:
		return ErrCorrupt
	}
	return nil
}

func pointer(b []byte) *C.uint8_t { return (*C.uint8_t)(unsafe.SliceData(b)) }
