package kernel

import (
	"encoding/binary"
	"math/bits"

	"github.com/hsbdiag/hsbdiag/domain"
)

// lanes is the widest vector. A block is padded with land to a multiple of it,
// and dry cells are never loaded, so vector code needs no scalar tail.
const lanes = 8

// A Block is the mask and area of the columns of a box, in the kernel's form.
// Columns are numbered from 0 in the box's own array order.
type Block struct {
	Box   domain.Box
	Depth int // the level below the deepest wet cell

	n, padded int
	wet       []uint8   // planes of [domain.Mask.Packed], each of length padded
	surface   []uint8   // such a plane for one level, wet if the column is
	area      []float64 // [m2], 0 on land
}

// Load fills the block from a box of the mask and area, reusing its memory.
func (b *Block) Load(mask *domain.Mask, area domain.Field[float64], box domain.Box) {
	b.Box, b.Depth = box, mask.Depth(box)
	b.n = box.Columns()
	b.padded = (b.n + lanes - 1) / lanes * lanes
	b.wet = zeroed(b.wet, (b.Depth+7)/8*b.padded)
	b.surface = zeroed(b.surface, b.padded)
	b.area = zeroed(b.area, b.padded)

	width := box.Nx()
	for j := box.J0; j < box.J1; j++ {
		from, to := area.Index(box.I0, j, 0), (j-box.J0)*width
		surface := b.surface[to:][:width]
		for k := 0; k < b.Depth; k += 8 {
			row := mask.Packed(k)[from:][:width]
			copy(b.plane(k)[to:], row)
			orBytes(surface, row)
		}
		dst := b.area[to:][:width]
		for i, a := range area.Data[from:][:width] {
			if surface[i] != 0 {
				surface[i], dst[i] = 0x80, a
			}
		}
	}
}

func (b *Block) plane(k int) []uint8 { return b.wet[k/8*b.padded:][:b.padded] }

// Planes returns the block's mask: a plane for each eight levels, and one for the
// surface, all of one length.
func (b *Block) Planes() (levels, surface []uint8) { return b.wet, b.surface }

// Len returns the number of columns.
func (b *Block) Len() int { return b.n }

// Area returns the area of each column, which is 0 on land.
func (b *Block) Area() []float64 { return b.area[:b.n] }

// Position returns the place of column c in the mask that was loaded.
func (b *Block) Position(c int) (i, j int) {
	return b.Box.I0 + c%b.Box.Nx(), b.Box.J0 + c/b.Box.Nx()
}

// Wet reports whether level k of column c is wet.
func (b *Block) Wet(c, k int) bool {
	return k < b.Depth && b.wet[k>>3*b.padded+c]&(0x80>>(k&7)) != 0
}

// WetColumn reports whether any level of column c is wet.
func (b *Block) WetColumn(c int) bool { return b.surface[c] != 0 }

// Top returns the first wet level of column c, or -1 on land.
func (b *Block) Top(c int) int {
	for k := 0; k < b.Depth; k += 8 {
		if v := b.wet[k>>3*b.padded+c]; v != 0 {
			return k + bits.LeadingZeros8(v)
		}
	}
	return -1
}

func orBytes(dst, src []uint8) {
	for ; len(src) >= 8; dst, src = dst[8:], src[8:] {
		binary.NativeEndian.PutUint64(dst, binary.NativeEndian.Uint64(dst)|binary.NativeEndian.Uint64(src))
	}
	for i, v := range src {
		dst[i] |= v
	}
}

func zeroed[T uint8 | float64](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}
