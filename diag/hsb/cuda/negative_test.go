package cuda_test

import (
	"errors"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

func TestANegativeThicknessIsNamed(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		testNegativeThickness[float32](t)
		testNegativeThickness[float64](t)
	})
}

func testNegativeThickness[F domain.Float](t *testing.T) {
	const i, j = 0, 0 // This column is always wet.
	for _, sum := range []hsb.Summation{hsb.Exact, hsb.DDPDD} {
		o := roughOcean[F](domain.Grid{Nx: 9, Ny: 8, Nz: 11}, false, 4)
		o.Summation = sum
		k, _ := o.Mask.Span(i, j)
		for _, thickness := range []float64{math.Copysign(0, -1), -0x1p-60} {
			o.end.Thickness.Set(i, j, k, F(thickness))
			want := hsb.CellError{Field: "Thickness", I: i, J: j, K: k, Value: thickness}
			for place, chosen := range places {
				_, err := o.onGPU(t, chosen).run()
				cell, isOfCell := errors.AsType[*hsb.CellError](err)
				if thickness == 0 && err != nil || thickness < 0 && (!isOfCell || *cell != want) {
					t.Errorf("%s, %s: a thickness of %g gives %v", sum, place, thickness, err)
				}
			}
		}
	}
}
