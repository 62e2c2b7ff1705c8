//go:build !purego

package recode

import "golang.org/x/sys/cpu"

// Each head function does as much of its loop as whole vectors cover, and
// returns the index to go on from.

func whole(n, step int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n / step * step
}

func unshuffleHead(dst, src []byte, size, stride int) int {
	total := len(dst) / size
	n := whole(total, 32)
	if n == 0 || size != 4 && size != 8 {
		return 0
	}
	run := unshuffle4
	if size == 8 {
		run = unshuffle8
	}
	run(&dst[0], &src[0], stride, n)
	// The rest is a last vector that overlaps the one before.
	run(&dst[size*(total-32)], &src[total-32], stride, 32)
	return total
}

func swapHead(x []byte, size int) int {
	n := whole(len(x), 32)
	if n > 0 {
		var order [16]byte
		for i := range order {
			order[i] = byte(i ^ (size - 1))
		}
		permute(&x[0], &order[0], n)
	}
	return n
}

func widenHead(dst []float64, src []float32) int {
	n := whole(len(src), 4)
	if n > 0 {
		widen(&dst[0], &src[0], n)
	}
	return n
}

func fromBytesHead(dst []float32, src []int8) int {
	n := whole(len(src), 8)
	if n > 0 {
		fromBytes(&dst[0], &src[0], n)
	}
	return n
}

func markPositiveHead(flags []uint8, x []float32, bit uint8, limit float32) int {
	n := whole(len(x), 8)
	if n > 0 {
		markPositive(&flags[0], &x[0], n, uint64(bit)*0x0101010101010101, limit)
	}
	return n
}

func multiplyHead(x, by []float64) int {
	n := whole(len(x), 4)
	if n > 0 {
		multiply(&x[0], &by[0], n)
	}
	return n
}
