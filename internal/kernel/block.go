package kernel

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
)

// lanes is the number of columns in the widest vector. A block is padded with land to a multiple of it. Dry cells
// are never loaded, so the vector code needs no scalar loop for the last columns.
const lanes = 8

// padToLanes rounds a number of columns up to whole vectors.
func padToLanes(columns int) int { return (columns + lanes - 1) / lanes * lanes }

// MaskPlanes returns how many planes of [domain.Mask.Packed] hold some levels.
func MaskPlanes(levels int) int { return (levels + domain.LevelsPerByte - 1) / domain.LevelsPerByte }

// A Block is the mask and area of the columns of a box, in the kernel's form.
// Columns are numbered from 0 in the box's own array order.
type Block struct {
	Box   domain.Box
	Depth int // the level below the deepest wet cell

	columns int
	padded  int       // the number of columns, rounded up to whole vectors
	wet     []uint8   // the planes of [domain.Mask.Packed], each of length padded
	surface []uint8   // a plane whose level 0 is wet where the column has any wet cell
	area    []float64 // 0 on land [m2]
}

// Load fills the block from a box of the mask and area. It reuses the block's memory.
func (b *Block) Load(mask *domain.Mask, area domain.Field[float64], box domain.Box) {
	b.Box = box
	b.Depth = mask.Depth(box)
	b.columns = box.Columns()
	b.padded = padToLanes(b.columns)
	b.wet = zeroed(b.wet, MaskPlanes(b.Depth)*b.padded)
	b.surface = zeroed(b.surface, b.padded)
	b.area = zeroed(b.area, b.padded)

	width := box.Nx()
	for j := box.J0; j < box.J1; j++ {
		from := area.Index(box.I0, j, 0)
		to := (j - box.J0) * width
		surface := b.surface[to:][:width]
		for k := 0; k < b.Depth; k += domain.LevelsPerByte {
			row := mask.Packed(k)[from:][:width]
			copy(b.plane(k)[to:], row)
			recode.Or(surface, row)
		}
		wetArea := b.area[to:][:width]
		for i, a := range area.Data[from:][:width] {
			if surface[i] != 0 {
				surface[i] = domain.LevelBit(0)
				wetArea[i] = a
			}
		}
	}
}

// planeStart returns the place in b.wet of the plane that holds level k.
func (b *Block) planeStart(k int) int { return int(uint(k)/domain.LevelsPerByte) * b.padded }

// plane returns the plane of the mask that holds level k.
func (b *Block) plane(k int) []uint8 { return b.wet[b.planeStart(k):][:b.padded] }

// Planes returns the block's mask: the planes of the levels, one after another, and a plane for the surface.
// All planes have the same length.
func (b *Block) Planes() (levels, surface []uint8) { return b.wet, b.surface }

// Len returns the number of columns.
func (b *Block) Len() int { return b.columns }

// Area returns the area of each column, which is 0 on land [m2].
func (b *Block) Area() []float64 { return b.area[:b.columns] }

// Wet reports whether level k of column c is wet.
func (b *Block) Wet(c, k int) bool {
	return k < b.Depth && b.wet[b.planeStart(k)+c]&domain.LevelBit(k) != 0
}

// WetColumn reports whether any level of column c is wet.
func (b *Block) WetColumn(c int) bool { return b.surface[c] != 0 }

// Top returns the first wet level of column c, or -1 on land.
func (b *Block) Top(c int) int {
	for k := 0; k < b.Depth; k += domain.LevelsPerByte {
		if levels := b.wet[b.planeStart(k)+c]; levels != 0 {
			for levels&domain.LevelBit(k) == 0 {
				k++
			}
			return k
		}
	}
	return -1
}

// zeroed returns n zeros, in the memory of s if that is large enough.
func zeroed[T uint8 | float64](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}
