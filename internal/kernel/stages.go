package kernel

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file has the four stages of the staged form. Package hsb documents them, checks their arguments and makes
// them public. The functions here check nothing.

// Cells is the 3-D state of an ocean.
type Cells[F domain.Float] struct {
	Thickness   domain.Field[F] // [m]
	Temperature domain.Field[F] // [degC]
	Salinity    domain.Field[F] // [psu]
}

// Initial is the state from which the staged form measures changes. The zero value is an empty ocean.
type Initial struct {
	Area      domain.Field[float64] // 2-D [m2]
	Thickness domain.Field[float64] // 0 where the cell was dry [m]
	Heat      domain.Field[float64] // thickness times temperature [degC m]
	Salt      domain.Field[float64] // thickness times salinity [psu m]
}

// NewInitial records a state.
func NewInitial[F domain.Float](area domain.Field[float64], mask *domain.Mask, cells Cells[F]) Initial {
	g := mask.Grid()
	initial := Initial{Area: zeros(g.Surface()), Thickness: zeros(g), Heat: zeros(g), Salt: zeros(g)}
	for k := range g.Nz {
		for j := range g.Ny {
			for i := range g.Nx {
				if !mask.Wet(i, j, k) {
					continue
				}
				n := g.Index(i, j, k)
				thickness := float64(cells.Thickness.Data[n])
				initial.Area.Set(i, j, 0, area.At(i, j, 0))
				initial.Thickness.Data[n] = thickness
				initial.Heat.Data[n] = thickness * float64(cells.Temperature.Data[n])
				initial.Salt.Data[n] = thickness * float64(cells.Salinity.Data[n])
			}
		}
	}
	return initial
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
	return Work{VolumeChange: zeros(g), HeatChange: zeros(g), SaltChange: zeros(g), Volume: zeros(g)}
}

func zeros(g domain.Grid) domain.Field[float64] { return domain.NewField(g, 0.0) }

// FillTerms is the first stage. It fills every level of the work arrays but the last, and reports whether a wet cell
// holds an unusable value.
func FillTerms[F domain.Float](
	work Work, area domain.Field[float64], mask *domain.Mask, cells Cells[F], initial Initial,
) (foundUnusable bool) {
	for k := range mask.Grid().Nz - 1 {
		wet := mask.Packed(k)
		bit := domain.LevelBit(k)
		for c, a := range area.Data {
			n := k*len(wet) + c
			var volume, heat, salt float64
			if wet[c]&bit != 0 {
				thickness := float64(cells.Thickness.Data[n])
				temperature := float64(cells.Temperature.Data[n])
				salinity := float64(cells.Salinity.Data[n])
				if UnusableThickness(thickness) || unusable(temperature) || unusable(salinity) {
					foundUnusable = true
				}
				volume = float64(a * thickness)
				heat = float64(volume * temperature)
				salt = float64(volume * salinity)
			}
			work.Volume.Data[n] = volume
			if initial.Area.Data != nil {
				initialArea := initial.Area.Data[c]
				volume -= float64(initialArea * initial.Thickness.Data[n])
				heat -= float64(initialArea * initial.Heat.Data[n])
				salt -= float64(initialArea * initial.Salt.Data[n])
			}
			work.VolumeChange.Data[n] = volume
			work.HeatChange.Data[n] = heat
			work.SaltChange.Data[n] = salt
		}
	}
	return foundUnusable
}

// Filter is the second stage. In every level, it zeroes the columns that a 2-D mask leaves out.
func Filter(terms domain.Field[float64], keep *domain.Mask) {
	kept := keep.Packed(0)
	for k := range terms.Nz {
		level := terms.Level(k).Data
		for c, wet := range kept {
			if wet == 0 {
				level[c] = 0
			}
		}
	}
}

// Flatten is the third stage. It appends every level but the last to dst.
func Flatten(dst []float64, terms domain.Field[float64]) []float64 {
	return append(dst, terms.Data[:terms.Columns()*(terms.Nz-1)]...)
}

// SumInOrder is the fourth stage. It adds the terms to sum one by one, with DDPDD.
func SumInOrder(sum mpp.DoubleDouble, terms []float64) mpp.DoubleDouble {
	for _, term := range terms {
		sum = sum.Add(mpp.DoubleDouble{Hi: term})
	}
	return sum
}
