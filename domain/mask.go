package domain

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// A Mask marks the wet cells of a grid (tmask), at one bit a cell. Different
// columns may be changed concurrently.
type Mask struct {
	grid Grid
	bits []uint8 // cell (i, j, k) is bit 7-k%8 of bits[(k/8*Ny+j)*Nx+i]
}

// NewMask returns a mask with every cell dry.
func NewMask(g Grid) *Mask {
	m := &Mask{grid: g}
	m.bits = make([]uint8, m.packedGrid().Cells())
	return m
}

// MaskOf returns the mask that is wet where f is positive.
func MaskOf[F Float](f Field[F]) *Mask {
	return MaskWhere(f.Grid, func(i, j, k int) bool { return f.At(i, j, k) > 0 })
}

// MaskWhere returns the mask that is wet where the function says so.
func MaskWhere(g Grid, wet func(i, j, k int) bool) *Mask {
	m := NewMask(g)
	for k := range g.Nz {
		for j := range g.Ny {
			for i := range g.Nx {
				m.Set(i, j, k, wet(i, j, k))
			}
		}
	}
	return m
}

func (m *Mask) packedGrid() Grid { return Grid{m.grid.Nx, m.grid.Ny, (m.grid.Nz + 7) / 8} }

// Grid returns the size of the mask.
func (m *Mask) Grid() Grid { return m.grid }

// Wet reports whether a cell is wet.
func (m *Mask) Wet(i, j, k int) bool {
	return m.bits[m.grid.Index(i, j, k>>3)]&(0x80>>(k&7)) != 0
}

// Set makes a cell wet or dry.
func (m *Mask) Set(i, j, k int, wet bool) {
	b := &m.bits[m.grid.Index(i, j, k>>3)]
	if *b &^= 0x80 >> (k & 7); wet {
		*b |= 0x80 >> (k & 7)
	}
}

// Packed returns the mask's own storage for the eight levels that include k:
// a byte for each column, with the uppermost level in the highest bit.
func (m *Mask) Packed(k int) []uint8 {
	n := m.grid.Columns()
	return m.bits[k/8*n:][:n]
}

// Span returns the first wet level of a column and the one below its last.
// Under an ice shelf top is not 0; on land both are.
func (m *Mask) Span(i, j int) (top, bottom int) {
	for k := 0; k < m.grid.Nz; k += 8 {
		b := m.bits[m.grid.Index(i, j, k>>3)]
		if b == 0 {
			continue
		}
		if bottom == 0 {
			top = k + bits.LeadingZeros8(b)
		}
		bottom = k + 8 - bits.TrailingZeros8(b)
	}
	return top, bottom
}

// WetColumn reports whether any level of a column is wet.
func (m *Mask) WetColumn(i, j int) bool {
	for n := m.grid.Index(i, j, 0); n < len(m.bits); n += m.grid.Columns() {
		if m.bits[n] != 0 {
			return true
		}
	}
	return false
}

// Depth returns the level below the deepest wet cell in b, or 0 if b is land.
func (m *Mask) Depth(b Box) int {
	b = b.Intersect(m.grid.Box())
	for plane := m.packedGrid().Nz - 1; plane >= 0; plane-- {
		var wet uint8
		for j := b.J0; j < b.J1; j++ {
			wet |= union(m.bits[m.grid.Index(b.I0, j, plane):][:b.Nx()])
		}
		if wet != 0 {
			return plane*8 + 8 - bits.TrailingZeros8(wet)
		}
	}
	return 0
}

// union returns the bits that are set in any byte.
func union(bytes []uint8) (all uint8) {
	var wide uint64
	for ; len(bytes) >= 8; bytes = bytes[8:] {
		wide |= binary.NativeEndian.Uint64(bytes)
	}
	for ; wide != 0; wide >>= 8 {
		all |= uint8(wide)
	}
	for _, b := range bytes {
		all |= b
	}
	return all
}

// Count returns the number of wet cells.
func (m *Mask) Count() int {
	n := 0
	for _, b := range m.bits {
		n += bits.OnesCount8(b)
	}
	return n
}

// Sub returns a copy of the columns in b. Those outside the grid are dry.
func (m *Mask) Sub(b Box) *Mask {
	return &Mask{Grid{b.Nx(), b.Ny(), m.grid.Nz}, cut(m.bits, m.packedGrid(), b)}
}

// Within returns a copy of m that is dry wherever the 2-D mask keep is. It
// panics if the two differ in horizontal size.
func (m *Mask) Within(keep *Mask) *Mask {
	if keep.grid != m.grid.Surface() {
		panic(fmt.Sprintf("domain: a %v mask cannot select columns of a %v mask", keep.grid, m.grid))
	}
	r := NewMask(m.grid)
	for k := 0; k < m.grid.Nz; k += 8 {
		dst, src := r.Packed(k), m.Packed(k)
		c := 0
		for ; c+8 <= len(dst); c += 8 { // a kept byte is 0x80, which this spreads to 0xff
			binary.NativeEndian.PutUint64(dst[c:], binary.NativeEndian.Uint64(src[c:])&(binary.NativeEndian.Uint64(keep.bits[c:])>>7*0xff))
		}
		for ; c < len(dst); c++ {
			dst[c] = src[c] & uint8(int8(keep.bits[c])>>7)
		}
	}
	return r
}

// Columns returns the 2-D mask that is wet where any level of m is.
func (m *Mask) Columns() *Mask {
	columns := NewMask(m.grid.Surface())
	for k := 0; k < m.grid.Nz; k += LevelsPerByte {
		for c, levels := range m.Packed(k) {
			columns.bits[c] |= min(levels, 1) * LevelBit(0)
		}
	}
	return columns
}
