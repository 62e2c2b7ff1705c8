// Package recode holds the simple loops that stand between a file's bytes and
// the kernel. Each lets vector code do what it can, and finishes in plain Go.
package recode

//go:generate go run -C ../asmgen ./recode -out ../recode/vector_amd64.s -stubs ../recode/vector_amd64.go -pkg recode

import "slices"

// Unshuffle undoes HDF5's shuffle filter for the elements that fill dst, each
// of the given size:
//
//	dst[size*i+b] = src[b*stride+i]
func Unshuffle(dst, src []byte, size, stride int) {
	n := len(dst) / size
	if n == 0 {
		return
	}
	src = src[:(size-1)*stride+n]
	first := unshuffleHead(dst, src, size, stride)
	for b := 0; b < size && first < n; b++ {
		for i, v := range src[b*stride:][first:n] {
			dst[size*(first+i)+b] = v
		}
	}
}

// Swap reverses the bytes of each element of x.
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

// MarkPositive sets a bit of flags[i] wherever 0 < x[i] < limit.
func MarkPositive(flags []uint8, x []float32, bit uint8, limit float32) {
	x = x[:len(flags)]
	for i := markPositiveHead(flags, x, bit, limit); i < len(x); i++ {
		if 0 < x[i] && x[i] < limit {
			flags[i] |= bit
		}
	}
}

// Multiply sets x[i] *= by[i].
func Multiply(x, by []float64) {
	by = by[:len(x)]
	for i := multiplyHead(x, by); i < len(x); i++ {
		x[i] *= by[i]
	}
}
