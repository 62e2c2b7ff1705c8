// Package inflate decompresses zlib streams whose decompressed size is known.
//
// On x86-64 with AVX2 or AVX-512, it first tries a fast decoder that is made for shuffled floats. The file
// fast_amd64.c explains that decoder. Its result is accepted only if the size and the checksum are right. In every
// other case libdeflate decodes the stream, and only libdeflate may call a stream corrupt.
//
// The environment variable HSBDIAG_INFLATE=libdeflate turns the fast decoder off.
package inflate

/*
#cgo CFLAGS: -O2
#cgo pkg-config: libdeflate
#include <libdeflate.h>
#include "fast.h"

// inflate_library returns 0 if a zlib stream is sound and just fills dst. It returns -1 if memory is lacking, and
// a positive number for any other stream.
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
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Slack is the capacity beyond its length that each of Zlib's slices needs for the fast decoder to be used [bytes].
const Slack = C.INFLATE_SLACK

// LibraryVersion is the version of libdeflate that this package was compiled against. That library has no call that
// gives its version at run time.
const LibraryVersion = C.LIBDEFLATE_VERSION_STRING

// switchVariable names the environment variable that turns the fast decoder off.
const switchVariable = "HSBDIAG_INFLATE"

// ErrCorrupt is the error of Zlib for a stream that is damaged or has the wrong size.
var ErrCorrupt = errors.New("not a sound zlib stream of the expected size")

// An instructionSet selects a version of the fast decoder. A processor that has one set also has those before it.
type instructionSet int

const (
	none   instructionSet = C.INFLATE_NONE
	avx2   instructionSet = C.INFLATE_AVX2
	avx512 instructionSet = C.INFLATE_AVX512
)

var (
	// bestSet is the best instruction set that this processor has.
	bestSet = detectSet()
	// chosenSet is the one that Zlib uses.
	chosenSet, errSwitch = chooseSet(os.Getenv(switchVariable))
)

func init() { C.inflate_init() }

func detectSet() instructionSet {
	x86 := &cpu.X86
	switch {
	case runtime.GOARCH != "amd64" || !x86.HasAVX2 || !x86.HasBMI1 || !x86.HasBMI2:
		return none
	case x86.HasAVX512F && x86.HasAVX512BW && x86.HasAVX512VBMI && x86.HasAVX512VBMI2 && x86.HasAVX512GFNI:
		return avx512
	}
	return avx2
}

// chooseSet applies the value of the switch. An unknown value is an error, so that a typing mistake cannot leave the
// fast decoder on.
func chooseSet(value string) (instructionSet, error) {
	switch value {
	case "":
		return bestSet, nil
	case "libdeflate":
		return none, nil
	}
	return none, fmt.Errorf("%s is %q; set it to libdeflate, or unset it", switchVariable, value)
}

// Zlib decompresses src, which must exactly fill dst. After an error the contents of dst are undefined. Like HDF5,
// it ignores what follows the end of the stream. It is safe to call concurrently.
//
// If both slices have at least [Slack] bytes of capacity beyond their lengths, Zlib may overwrite that many bytes
// after dst. So pass dst[:n:n] if other data follow it. Zlib may then also read that many bytes after src, but their
// values do not matter. If either slice has less capacity, Zlib stays within both lengths and runs at the speed of
// libdeflate. The slices must not overlap, slack included.
func Zlib(dst, src []byte) error {
	if errSwitch != nil {
		return errSwitch
	}
	if done := decodeFast(chosenSet, dst, src); done {
		return nil
	}
	return decodeWithLibrary(dst, src)
}

// decodeFast reports whether the fast decoder filled dst, and found the size and the checksum right.
func decodeFast(set instructionSet, dst, src []byte) bool {
	if set == none || cap(dst)-len(dst) < Slack || cap(src)-len(src) < Slack {
		return false
	}
	return bool(C.inflate_fast(C.int(set), pointer(dst), C.size_t(len(dst)), pointer(src), C.size_t(len(src))))
}

func decodeWithLibrary(dst, src []byte) error {
	result := C.inflate_library(pointer(dst), C.size_t(len(dst)), pointer(src), C.size_t(len(src)))
	switch {
	case result < 0:
		return errors.New("out of memory")
	case result > 0:
		return ErrCorrupt
	}
	return nil
}

func pointer(b []byte) *C.uint8_t { return (*C.uint8_t)(unsafe.SliceData(b)) }
