package hsb

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Initial is the state that the staged form measures changes from, as NEMO
// keeps it in a restart. The zero value is an empty ocean.
type Initial struct {
	Area      domain.Field[float64] // surf_ini, 2-D [m2]
	Thickness domain.Field[float64] // e3t_ini, 0 where the cell was dry [m]
	Heat      domain.Field[float64] // hc_loc_ini, e3t T [degC m]
	Salt      domain.Field[float64] // sc_loc_ini, e3t S [psu m]
}

// NewInitial records a state. It panics if the grids differ.
func NewInitial[F domain.Float](area domain.Field[float64], mask *domain.Mask, s State[F]) Initial {
	g := mask.Grid()
	mustFit(g, area, s)
	zero := func() domain.Field[float64] { return domain.NewField(g, 0.0) }
	ini := Initial{domain.NewField(g.Surface(), 0.0), zero(), zero(), zero()}
	for k := range g.Nz {
		for j := range g.Ny {
			for i := range g.Nx {
				if mask.Wet(i, j, k) {
					n := g.Index(i, j, k)
					e := float64(s.Thickness.Data[n])
					ini.Area.Set(i, j, 0, area.At(i, j, 0))
					ini.Thickness.Data[n] = e
					ini.Heat.Data[n] = e * float64(s.Temperature.Data[n])
					ini.Salt.Data[n] = e * float64(s.Salinity.Data[n])
				}
			}
		}
	}
	return ini
}

// Work holds a term for every cell, for each of the four 3-D sums.
type Work struct {
	VolumeChange domain.Field[float64] // [m3]
	HeatChange   domain.Field[float64] // [degC m3]
	SaltChange   domain.Field[float64] // [psu m3]
	Volume       domain.Field[float64] // [m3]
}

// NewWork returns work arrays for a grid.
func NewWork(g domain.Grid) Work {
	return Work{domain.NewField(g, 0.0), domain.NewField(g, 0.0), domain.NewField(g, 0.0), domain.NewField(g, 0.0)}
}

// Terms is the first stage. For every level but the last, which NEMO keeps
// dry, and with e3t, T and S taken as zero in dry cells:
//
//	VolumeChange = A e3t   - A_ini e3t_ini
//	HeatChange   = A e3t T - A_ini hc_ini
//	SaltChange   = A e3t S - A_ini sc_ini
//	Volume       = A e3t
//
// Products are rounded from left to right. It panics if the grids differ.
func Terms[F domain.Float](w Work, area domain.Field[float64], mask *domain.Mask, s State[F], ini Initial) {
	fillTerms(w, area, mask, s, ini)
}

// fillTerms is [Terms]. It also reports whether a wet cell is unusable.
func fillTerms[F domain.Float](w Work, area domain.Field[float64], mask *domain.Mask, s State[F], ini Initial) (bad bool) {
	g := mask.Grid()
	mustFit(g, area, s)
	for k := range g.Nz - 1 {
		wet, bit := mask.Packed(k), uint8(0x80)>>(k%8)
		for c, a := range area.Data {
			n := k*len(wet) + c
			var volume, heat, salt float64
			if wet[c]&bit != 0 {
				e, t, sal := float64(s.Thickness.Data[n]), float64(s.Temperature.Data[n]), float64(s.Salinity.Data[n])
				bad = bad || unusable(e) || unusable(t) || unusable(sal)
				volume = float64(a * e)
				heat, salt = float64(volume*t), float64(volume*sal)
			}
			w.Volume.Data[n] = volume
			if ini.Area.Data != nil {
				a0 := ini.Area.Data[c]
				volume -= float64(a0 * ini.Thickness.Data[n])
				heat -= float64(a0 * ini.Heat.Data[n])
				salt -= float64(a0 * ini.Salt.Data[n])
			}
			w.VolumeChange.Data[n], w.HeatChange.Data[n], w.SaltChange.Data[n] = volume, heat, salt
		}
	}
	return bad
}

// Filter is the second stage: it zeroes, in every level, the columns that the
// 2-D mask leaves out. It panics if the two differ in horizontal size.
func Filter(f domain.Field[float64], interior *domain.Mask) {
	if interior.Grid() != f.Surface() {
		panic(fmt.Sprintf("hsb: a %v mask cannot filter a %v field", interior.Grid(), f.Grid))
	}
	keep := interior.Packed(0)
	for k := range f.Nz {
		level := f.Level(k).Data
		for c, b := range keep {
			if b == 0 {
				level[c] = 0
			}
		}
	}
}

// Flatten is the third stage: it appends every level but the last to dst, with
// i fastest, then j, then k.
func Flatten(dst []float64, f domain.Field[float64]) []float64 {
	return append(dst, f.Data[:f.Columns()*(f.Nz-1)]...)
}

// Sum is the fourth stage: it adds the terms to sum, in order, with DDPDD.
// [mpp.Comm.SumDoubleDoubles] then joins the subdomains.
func Sum(sum mpp.DoubleDouble, terms []float64) mpp.DoubleDouble {
	for _, t := range terms {
		sum = sum.Add(mpp.DoubleDouble{Hi: t})
	}
	return sum
}

func mustFit[F domain.Float](g domain.Grid, area domain.Field[float64], s State[F]) {
	if area.Grid != g.Surface() || s.Thickness.Grid != g || s.Temperature.Grid != g || s.Salinity.Grid != g {
		panic(fmt.Sprintf("hsb: the area or the state does not fit the %v mask", g))
	}
}
