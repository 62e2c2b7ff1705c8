package hsb

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestANegativeThicknessIsAnErrorButZeroIsNot(t *testing.T) {
	const i, j, k = 5, 4, 2
	forBothForms(t, func(t *testing.T, sum Summation) {
		for _, backend := range []Backend{Go, Auto} {
			o := roughOcean[float64](domain.Grid{Nx: 7, Ny: 6, Nz: 12}, false)
			o.Summation, o.Backend, o.Threads = sum, backend, 3
			o.Area.Set(i, j, 0, 1e6)
			for level := range 12 {
				o.Mask.Set(i, j, level, level == k)
			}
			o.eachField(func(_ string, f *domain.Field[float64]) {
				for level := range f.Nz {
					f.Set(i, j, level, 1)
				}
			})
			b := o.budget(t)
			o.end.Thickness.Set(i, j, k, -1e-300)
			want := CellError{Field: "Thickness", I: i, J: j, K: k, Value: -1e-300}
			checkCellError(t, b.Step(dt, o.end, o.forcing), want)

			o.end.Thickness.Set(i, j, k, math.Copysign(0, -1))
			o.end.Thickness.Set(i, j, k+1, -7) // This cell is dry.
			if err := b.Step(dt, o.end, o.forcing); err != nil {
				t.Error(err)
			}

			initial := domain.Field[float64]{Grid: o.start.Thickness.Grid, Data: slices.Clone(o.start.Thickness.Data)}
			initial.Set(i, j, k, -2)
			o.Restart = &Restart{
				Initial: Initial{Thickness: initial, Heat: o.start.Temperature, Salt: o.start.Salinity},
				SSH:     o.start.SSH,
			}
			_, err := New(o.Config, o.start)
			checkCellError(t, err, CellError{Field: "e3t_ini", I: i, J: j, K: k, Value: -2})
		}
	})
}
