package domain

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
)

// A Mask marks the wet cells of a grid (tmask), at one bit a cell. Different
// columns may be changed concurrently.
type Mask struct {
	grid Grid
	// bits is an array on packedGrid. Cell (i, j, k) is LevelBit(k) of byte (i, j, planeOf(k)).
	bits []uint8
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

// planeOf returns the plane of bytes that holds level k. The division is unsigned,
// which makes it a single shift.
func planeOf(k int) int { return int(uint(k) / LevelsPerByte) }

// packedGrid returns the shape of m.bits.
func (m *Mask) packedGrid() Grid {
	return Grid{m.grid.Nx, m.grid.Ny, (m.grid.Nz + LevelsPerByte - 1) / LevelsPerByte}
}

// Grid returns the size of the mask.
func (m *Mask) Grid() Grid { return m.grid }

// Wet reports whether a cell is wet.
func (m *Mask) Wet(i, j, k int) bool {
	return m.bits[m.grid.Index(i, j, planeOf(k))]&LevelBit(k) != 0
}

// Set makes a cell wet or dry.
func (m *Mask) Set(i, j, k int, wet bool) {
	levels := &m.bits[m.grid.Index(i, j, planeOf(k))]
	*levels &^= LevelBit(k)
	if wet {
		*levels |= LevelBit(k)
	}
}

// Packed returns the mask's own storage for the [LevelsPerByte] levels that include k.
// It has a byte for each column, in which level k is [LevelBit](k).
func (m *Mask) Packed(k int) []uint8 {
	n := m.grid.Columns()
	return m.bits[planeOf(k)*n:][:n]
}

// Span returns the first wet level of a column and the one below its last.
// Under an ice shelf, top is greater than 0. On land, both are 0.
func (m *Mask) Span(i, j int) (top, bottom int) {
	for plane := 0; plane*LevelsPerByte < m.grid.Nz; plane++ {
		levels := m.bits[m.grid.Index(i, j, plane)]
		if levels == 0 {
			continue
		}
		// In the order of LevelBit, leading zeros are dry levels above and trailing zeros are dry levels below.
		if bottom == 0 {
			top = plane*LevelsPerByte + bits.LeadingZeros8(levels)
		}
		bottom = (plane+1)*LevelsPerByte - bits.TrailingZeros8(levels)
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
			return (plane+1)*LevelsPerByte - bits.TrailingZeros8(wet)
		}
	}
	return 0
}

// wordBytes is the size of a uint64. Loops over many columns take that many at a time.
const wordBytes = 8

// union returns the bits that are set in any byte.
func union(bytes []uint8) (all uint8) {
	var wide uint64
	for ; len(bytes) >= wordBytes; bytes = bytes[wordBytes:] {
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
	return &Mask{grid: Grid{b.Nx(), b.Ny(), m.grid.Nz}, bits: copyBox(m.bits, m.packedGrid(), b)}
}

// Within returns a copy of m that is dry wherever the 2-D mask keep is. It
// panics if the two differ in horizontal size.
func (m *Mask) Within(keep *Mask) *Mask {
	if keep.grid != m.grid.Surface() {
		panic(fmt.Sprintf("domain: a %v mask cannot select columns of a %v mask", keep.grid, m.grid))
	}
	result := NewMask(m.grid)
	for k := 0; k < m.grid.Nz; k += LevelsPerByte {
		keepColumns(result.Packed(k), m.Packed(k), keep.bits)
	}
	return result
}

// keepColumns sets dst[c] to src[c] where keep[c] is LevelBit(0), and to 0 where keep[c] is 0.
func keepColumns(dst, src, keep []uint8) {
	// The division makes each byte of keep 1 or 0, and the product makes that 0xff or 0.
	c := 0
	for ; c+wordBytes <= len(dst); c += wordBytes {
		kept := binary.NativeEndian.Uint64(keep[c:]) / uint64(LevelBit(0)) * 0xff
		binary.NativeEndian.PutUint64(dst[c:], binary.NativeEndian.Uint64(src[c:])&kept)
	}
	for ; c < len(dst); c++ {
		dst[c] = src[c] & (keep[c] / LevelBit(0) * 0xff)
	}
}

// Columns returns the 2-D mask that is wet where any level of m is.
func (m *Mask) Columns() *Mask {
	columns := NewMask(m.grid.Surface())
	for k := 0; k < m.grid.Nz; k += LevelsPerByte {
		recode.Or(columns.bits, m.Packed(k))
	}
	for c, levels := range columns.bits {
		columns.bits[c] = min(levels, 1) * LevelBit(0)
	}
	return columns
}
