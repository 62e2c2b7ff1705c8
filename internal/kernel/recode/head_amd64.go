//go:build !purego

package recode

import "golang.org/x/sys/cpu"

// Each function in this file does the head of a loop, which is as much as whole vectors cover. It returns the index
// at which the plain Go loop must go on.

// headLength rounds a count down to a multiple of the vector's width. It returns 0 on a processor without AVX2.
func headLength(count, width int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return count / width * width
}

func unshuffleHead(dst, src []byte, size, stride int) int {
	const width = 32 // [elements]
	count := len(dst) / size
	n := headLength(count, width)
	if n == 0 || size != 4 && size != 8 {
		return 0
	}
	unshuffle := unshuffle4
	if size == 8 {
		unshuffle = unshuffle8
	}
	unshuffle(&dst[0], &src[0], stride, n)
	// One last vector does the rest. It overlaps the vector before it.
	last := count - width
	unshuffle(&dst[size*last], &src[last], stride, width)
	return count
}

func swapHead(x []byte, size int) int {
	n := headLength(len(x), 32)
	if n > 0 {
		// The size is a power of 2, so flipping the low bits of an index reverses the bytes of each element.
		var order [16]byte
		for i := range order {
			order[i] = byte(i ^ (size - 1))
		}
		permute(&x[0], &order[0], n)
	}
	return n
}

func widenHead(dst []float64, src []float32) int {
	n := headLength(len(src), 4)
	if n > 0 {
		widen(&dst[0], &src[0], n)
	}
	return n
}

func fromBytesHead(dst []float32, src []int8) int {
	n := headLength(len(src), 8)
	if n > 0 {
		fromBytes(&dst[0], &src[0], n)
	}
	return n
}

func markPositiveHead(flags []uint8, x []float32, bit uint8, limit float32) int {
	n := headLength(len(x), 8)
	if n > 0 {
		bitInEveryByte := uint64(bit) * 0x0101010101010101
		markPositive(&flags[0], &x[0], n, bitInEveryByte, limit)
	}
	return n
}

func multiplyHead(x, factors []float64) int {
	n := headLength(len(x), 4)
	if n > 0 {
		multiply(&x[0], &factors[0], n)
	}
	return n
}
