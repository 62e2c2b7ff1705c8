//go:build !(amd64 || arm64) || purego

package kernel

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

const best = Portable

var isaNames = []string{"go"}

func addPass[F domain.Float](c *Columns, wet []uint8, s Slab[F]) Peaks {
	return addPortable(c, wet, s, 0)
}

func reduce(_ ISA, hi, lo, area []float64, total *mpp.Exact) {
	reducePortable(hi, lo, area, total)
}

// PlainRead reports false, because it needs vector code.
func PlainRead[F domain.Float](_, _, _ []F) bool { return false }
