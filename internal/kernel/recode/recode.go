// Package recode holds the simple loops that turn a file's bytes into the kernel's input. Most of them first
// let vector code do as much as it can, and then finish in plain Go.
package recode

//go:generate go run -C ../asmgen ./recode -out ../recode/vector_amd64.s -stubs ../recode/vector_amd64.go -pkg recode

import (
	"encoding/binary"
	"slices"
)

// Unshuffle undoes HDF5's shuffle filter for the elements that fill dst. Each element has size bytes, and stride is
// the number of elements that were shuffled together:
//
//	dst[size*i+b] = src[b*stride+i]
func Unshuffle(dst, src []byte, size, stride int) {
	count := len(dst) / size
	if count == 0 {
		return
	}
	src = src[:(size-1)*stride+count]
	first := unshuffleHead(dst, src, size, stride)
	for b := 0; b < size && first < count; b++ {
		for i, value := range src[b*stride:][first:count] {
			dst[size*(first+i)+b] = value
		}
	}
}

// Swap reverses the bytes of each element of x. Each element has size bytes.
func Swap(x []byte, size int) {
	if size == 1 {
		return
	}
	for i := swapHead(x, size); i < len(x); i += size {
		slices.Reverse(x[i : i+size])
	}
}

// Widen sets dst[i] = float64(src[i]).
func Widen(dst []float64, src []float32) {
	dst = dst[:len(src)]
	for i := widenHead(dst, src); i < len(src); i++ {
		dst[i] = float64(src[i])
	}
}

// FromBytes sets dst[i] = float32(src[i]).
func FromBytes(dst []float32, src []int8) {
	dst = dst[:len(src)]
	for i := fromBytesHead(dst, src); i < len(src); i++ {
		dst[i] = float32(src[i])
	}
}

// MarkPositive sets the given bit of flags[i] wherever 0 < x[i] < limit.
func MarkPositive(flags []uint8, x []float32, bit uint8, limit float32) {
	x = x[:len(flags)]
	for i := markPositiveHead(flags, x, bit, limit); i < len(x); i++ {
		if 0 < x[i] && x[i] < limit {
			flags[i] |= bit
		}
	}
}

// Multiply sets x[i] *= factors[i].
func Multiply(x, factors []float64) {
	factors = factors[:len(x)]
	for i := multiplyHead(x, factors); i < len(x); i++ {
		x[i] *= factors[i]
	}
}

// Or sets dst[i] |= src[i] for every byte of src, eight bytes at a time where it can.
func Or(dst, src []uint8) {
	for ; len(src) >= 8; dst, src = dst[8:], src[8:] {
		binary.NativeEndian.PutUint64(dst, binary.NativeEndian.Uint64(dst)|binary.NativeEndian.Uint64(src))
	}
	for i, v := range src {
		dst[i] |= v
	}
}
