package hdf5

import (
	"encoding/binary"
	"math/bits"
)

// lookup3 is Bob Jenkins's hash of that name, with a seed of 0. HDF5 uses it as the checksum of its structures.
func lookup3(data []byte) uint32 {
	a := 0xdeadbeef + uint32(len(data))
	b, c := a, a
	if len(data) == 0 {
		return c
	}
	word := binary.LittleEndian.Uint32
	for ; len(data) > 12; data = data[12:] {
		a += word(data)
		b += word(data[4:])
		c += word(data[8:])
		for _, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			a, b, c = b, c+b, (a-c)^bits.RotateLeft32(c, turn)
		}
	}
	var last [12]byte
	copy(last[:], data)
	a += word(last[:])
	b += word(last[4:])
	c += word(last[8:])
	for _, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		a, b, c = b, (c^b)-bits.RotateLeft32(b, turn), a
	}
	return b
}

// Fletcher32 returns the checksum that HDF5's filter of that name puts after a chunk. It is made of two running sums
// of big-endian 16-bit words, each modulo 65535.
func Fletcher32(data []byte) uint32 {
	// A sum that is not 0 is reduced to the range 1 to 65535.
	reduce := func(sum uint64) uint64 { return min(sum, (sum-1)%0xffff+1) }
	const bytesBeforeReducing = 1 << 16
	var low, high uint64
	for len(data) > 0 {
		piece := data[:min(len(data), bytesBeforeReducing)]
		data = data[len(piece):]
		for ; len(piece) >= 2; piece = piece[2:] {
			low += uint64(binary.BigEndian.Uint16(piece))
			high += low
		}
		if len(piece) == 1 {
			low += uint64(piece[0]) << 8
			high += low
		}
		low, high = reduce(low), reduce(high)
	}
	return uint32(high<<16 | low)
}
