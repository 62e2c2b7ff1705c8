package hsb

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Initial is the state that the staged form measures changes from, as NEMO
// keeps it in a restart. The zero value is an empty ocean.
type Initial struct {
	Area      domain.Field[float64] // 2-D (surf_ini) [m2]
	Thickness domain.Field[float64] // 0 where the cell was dry (e3t_ini) [m]
	Heat      domain.Field[float64] // thickness times temperature (hc_loc_ini) [degC m]
	Salt      domain.Field[float64] // thickness times salinity (sc_loc_ini) [psu m]
}

// NewInitial records a state. It panics if the grids differ.
func NewInitial[F domain.Float](area domain.Field[float64], mask *domain.Mask, s State[F]) Initial {
	return Initial(kernel.NewInitial(area, mask, checkedCells(mask.Grid(), area, s)))
}

// Work holds a term for every cell, for each of the four 3-D sums.
type Work struct {
	VolumeChange domain.Field[float64] // [m3]
	HeatChange   domain.Field[float64] // [degC m3]
	SaltChange   domain.Field[float64] // [psu m3]
	Volume       domain.Field[float64] // [m3]
}

// NewWork returns work arrays for a grid.
func NewWork(g domain.Grid) Work { return Work(kernel.NewWork(g)) }

// Terms is the first stage. It fills every level but the last, which NEMO keeps dry. With A the area, and with the
// thickness e3t and the tracers T and S taken as zero in dry cells, the terms are
//
//	VolumeChange = A e3t   - A_ini e3t_ini
//	HeatChange   = A e3t T - A_ini hc_ini
//	SaltChange   = A e3t S - A_ini sc_ini
//	Volume       = A e3t
//
// Products are rounded from left to right. It panics if the grids differ.
func Terms[F domain.Float](w Work, area domain.Field[float64], mask *domain.Mask, s State[F], initial Initial) {
	kernel.FillTerms(kernel.Work(w), area, mask, checkedCells(mask.Grid(), area, s), kernel.Initial(initial))
}

// Filter is the second stage: it zeroes, in every level, the columns that the
// 2-D mask leaves out. It panics if the two differ in horizontal size.
func Filter(f domain.Field[float64], interior *domain.Mask) {
	if interior.Grid() != f.Surface() {
		panic(fmt.Sprintf("hsb: a %v mask cannot filter a %v field", interior.Grid(), f.Grid))
	}
	kernel.Filter(f, interior)
}

// Flatten is the third stage: it appends every level but the last to dst, with
// i fastest, then j, then k.
func Flatten(dst []float64, f domain.Field[float64]) []float64 { return kernel.Flatten(dst, f) }

// Sum is the fourth stage: it adds the terms to sum, in order, with DDPDD.
// [mpp.Comm.SumDoubleDoubles] then joins the subdomains.
func Sum(sum mpp.DoubleDouble, terms []float64) mpp.DoubleDouble {
	return kernel.SumInOrder(sum, terms)
}

// checkedCells returns the 3-D fields of a state. It panics unless they and the area fit a grid.
func checkedCells[F domain.Float](g domain.Grid, area domain.Field[float64], s State[F]) kernel.Cells[F] {
	if area.Grid != g.Surface() || s.Thickness.Grid != g || s.Temperature.Grid != g || s.Salinity.Grid != g {
		panic(fmt.Sprintf("hsb: the area or the state does not fit the %v mask", g))
	}
	return kernel.Cells[F]{Thickness: s.Thickness, Temperature: s.Temperature, Salinity: s.Salinity}
}
