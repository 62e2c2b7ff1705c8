//go:build (amd64 || arm64) && !purego

package kernel

import (
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
)

// A pass is the argument of the vector kernels. The generator in asmgen repeats its layout.
type pass struct {
	rows        *float64
	rowBytes    int
	wet         *uint8
	columns     int // a multiple of the columns in a vector
	thickness   unsafe.Pointer
	temperature unsafe.Pointer
	salinity    unsafe.Pointer
	strideBytes int
	first       int
	levels      int
	bits        uint64 // Every byte holds passBits.
	stretch     unsafe.Pointer
}

func newPass[F domain.Float](c *Columns, wet []uint8, s Slab[F]) pass {
	return pass{
		rows:        &c.rows[0],
		rowBytes:    8 * c.stride,
		wet:         &wet[0],
		columns:     len(wet),
		thickness:   unsafe.Pointer(&s.Thickness[0]),
		temperature: unsafe.Pointer(&s.Temperature[0]),
		salinity:    unsafe.Pointer(&s.Salinity[0]),
		strideBytes: int(unsafe.Sizeof(F(0))) * s.Stride,
		first:       s.First,
		levels:      s.Levels,
		bits:        uint64(passBits(s.First, s.Levels)) * 0x0101010101010101,
		stretch:     unsafe.Pointer(unsafe.SliceData(s.Stretch)),
	}
}

// argument returns the pass in the form that the generated functions take.
func (p *pass) argument() *byte { return (*byte)(unsafe.Pointer(p)) }

func isSingle[F domain.Float]() bool { return unsafe.Sizeof(F(0)) == 4 }

// peaksOf takes what a vector kernel returns. The two thicknesses keep their signs.
func peaksOf(thickest, thinnest, tracers float64) Peaks {
	return Peaks{Thickness: max(thickest, -thinnest, 0), Tracers: tracers, Negative: thinnest < 0}
}
