package reading_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// scaled multiplies a variable by a factor, and labels it.
func scaled(f *file, name string, factor float64, units string) *file {
	f.Var(name).Set("units", units).Map(func(x float64) float64 { return factor * x })
	return f
}

func TestALabelIsBelievedOnlyIfTheValuesFitIt(t *testing.T) {
	depths := func(axisFactor float64, axisUnits string, boundsFactor float64, boundsUnits string) func(*archive) {
		return func(a *archive) {
			scaled(scaled(a.thetao, "lev", axisFactor, axisUnits), "lev_bnds", boundsFactor, boundsUnits)
		}
	}
	bounds := func(values ...float64) func(*archive) {
		return func(a *archive) { a.thetao.Var("lev_bnds").Values = values }
	}
	areas := func(factor float64, units string) func(*archive) {
		return func(a *archive) { scaled(a.areas, "areacello", factor, units) }
	}
	thickness := func(factor float64, units string) func(*archive) {
		return func(a *archive) { a.files["thkcello.nc"] = scaled(a.thicknesses(1), "thkcello", factor, units) }
	}
	runArchiveCases(t, []archiveCase{
		{name: "bounds in their own units", change: depths(100, "cm", 1, "m")},
		{name: "bounds in the units that fit", change: depths(100, "cm", 1, "")},
		{name: "bounds in the axis' units", change: depths(100, "cm", 100, "")},
		{name: "an axis that kept its old label", change: depths(1, "cm", 1, "m"), refusal: "do not enclose"},
		{name: "deeper than any sea", change: depths(1000, "m", 1000, "m"), refusal: "reaches 70000 m"},
		{name: "pressure", change: depths(1, "dbar", 1, "dbar"), refusal: "axis lev is in dbar"},
		{name: "overlapping bounds", change: bounds(0, 10, 0, 40, 0, 100), refusal: "cells 1 and 2 overlap"},
		{name: "bounds that are fill", change: bounds(0, 10, 10, 40, 40, 1e20), refusal: "do not enclose"},
		{name: "bounds that are not needed", change: func(a *archive) {
			thickness(1, "m")(a)
			bounds(0, 0, 0, 0, 0, 0)(a)
		}},
		{name: "transposed bounds", change: func(a *archive) {
			a.thetao.Add("lev_bnds", dims{{Name: "bnds", Len: 2}, archiveCells[0]}, 0, 10, 40, 10, 40, 100)
		}},
		{name: "bounds that move", refusal: "bounds change from one record", change: func(a *archive) {
			shape := slices.Concat(archiveDims[:1], a.thetao.Var("lev_bnds").Dims)
			a.thetao.Add("lev_bnds", shape, 0, 10, 10, 40, 40, 100, 0, 10, 10, 40, 40, 120)
		}},
		{name: "areas in km2", change: areas(1e-6, "km2")},
		{name: "km2 labelled m2", change: areas(1e-6, "m2"), refusal: "areas .* are .*e-0[67] times"},
		{name: "cm2 labelled m2", change: areas(1e4, "m2"), refusal: "areas .* times"},
		{name: "larger than the Earth", change: areas(2, "m2"), refusal: "more than the Earth has"},
		{name: "every other column", warning: "areas .* are 0.5\\d* times", change: func(a *archive) {
			for i := 1; i < 12; i += 2 {
				for j := range 8 {
					a.setColumn(i, j, 0, 1e20)
				}
			}
			a.take("i", 0, 2, 4, 6, 8, 10)
		}},
		{name: "stated units", change: areas(1e4, "m2"), settings: "variables: {area: {units: cm2}}"},
		{name: "thickness in cm", change: thickness(100, "cm")},
		{name: "cm labelled m", change: thickness(100, "m"), refusal: "first level 1000 m thick"},
		{name: "m labelled cm", change: thickness(1, "cm"), refusal: "first level 0.1 m thick"},
		{name: "too deep with no axis", refusal: "100000 m deep on average", change: func(a *archive) {
			thickness(1000, "m")(a)
			a.thetao.Drop("lev")
		}},
		{name: "a lost scale_factor", refusal: "lost its scale_factor", change: func(a *archive) {
			a.thetao.Var("thetao").Map(func(x float64) float64 { return 500 + x })
		}},
		{name: "integers with no scale_factor", refusal: "has no scale_factor", change: func(a *archive) {
			scaled(a.thetao, "thetao", 1000, "degC").Var("thetao").Retype(store.Int16)
		}},
		{name: "a later salinity as a fraction", refusal: "averages 0.035 psu", change: func(a *archive) {
			a.files[laterThetaoName] = later(a.thetao)
			a.files[soName] = a.another("so", archiveDims, 35)
			a.files[strings.Replace(soName, "01-200002", "03-200004", 1)] = later(a.another("so", archiveDims, 0.035))
		}},
	})
}

func TestLandIsFoundWhateverStandsForIt(t *testing.T) {
	// withLand has a row of land, and a row whose floor is below the first level.
	withLand := func(columns, floors float64) func(*archive) {
		return func(a *archive) {
			for i := range 12 {
				a.setColumn(i, 1, 0, columns)
				a.setColumn(i, 2, 1, floors)
			}
		}
	}
	freeze := func(record, k int) func(*archive) {
		return func(a *archive) {
			withLand(0, 0)(a)
			a.heat -= 100 * *a.areas.Var("areacello").At(5, 5) * *a.thetao.Var("thetao").At(0, 0, 5, 5)
			for k := range 3 {
				*a.thetao.Var("thetao").At(0, k, 5, 5) = 1e-30
				*a.thetao.Var("thetao").At(1, k, 5, 5) = 1e-30
			}
			*a.thetao.Var("thetao").At(record, k, 5, 5) = 0
		}
	}
	runArchiveCases(t, []archiveCase{
		{name: "zeros", change: withLand(0, 0)},
		{name: "-9.99", change: withLand(-9.99, -9.99), warning: "holds -9.99 in many cells"},
		{name: "99", change: withLand(99, 99), warning: "holds 99 in many cells"},
		{name: "zeros below the floor", change: withLand(1e20, 0), warning: "also exactly 0"},
		{name: "zeros where no rank wrote", change: withLand(0, 1e20), warning: "also exactly 0"},
		{name: "zeros that packing has moved", change: func(a *archive) {
			a.thetao.Var("thetao").Map(func(x float64) float64 { return math.Floor(x) + 0.25 })
			a.heat = 0
			for c, area := range a.areas.Var("areacello").Values {
				a.heat += 100 * area * a.thetao.Var("thetao").Values[c]
			}
			withLand(0.25, 0.25)(a)
			a.thetao.Var("thetao").Map(math.Floor).Retype(store.Int16).Set("scale_factor", 1.0).Set("add_offset", 0.25)
		}},
		{name: "flooded beside sftof", change: func(a *archive) {
			a.setColumn(3, 1, 0, 12)
			*a.areas.Add("sftof", archivePlane, 100).At(1, 3) = 0
		}},
		{name: "sftof over an ice shelf", change: func(a *archive) {
			withLand(1e20, 1e20)(a)
			*a.areas.Add("sftof", archivePlane, 100).At(5, 3) = 0
		}},
		{name: "flooded beside a mask that is named", settings: "variables: {mask: sea}", change: func(a *archive) {
			a.setColumn(3, 1, 0, 12)
			*a.areas.Add("sea", archivePlane, 1).At(1, 3) = 0
		}},
		{name: "a value that a sea may have", warning: "exactly 10 at the top of 12 columns", change: func(a *archive) {
			for i := range 12 {
				a.setColumn(i, 1, 0, 10)
				a.volume += 100 * *a.areas.Var("areacello").At(1, i)
				a.heat += 1000 * *a.areas.Var("areacello").At(1, i)
			}
		}},
		{name: "0 degC at the top", change: freeze(0, 0)},
		{name: "0 degC in between", change: freeze(0, 1)},
		{name: "0 degC at the bottom", change: freeze(0, 2)},
		{name: "0 degC later", change: freeze(1, 2)},
	})
}

func TestAreasComeFromCornersOrVolumes(t *testing.T) {
	dropAreas := func(a *archive) { delete(a.files, areasName) }
	reorderCorners := func(order ...int) func(*archive) {
		return func(a *archive) {
			dropAreas(a)
			a.take("vertices", order...)
		}
	}
	onlyVolumes := func(a *archive) {
		volumes := a.thicknesses(1).Rename("thkcello", "volcello")
		for n := range volumes.Var("volcello").Set("units", "m3").Values {
			volumes.Var("volcello").Values[n] *= a.areas.Var("areacello").Values[n%96]
		}
		a.thetao.Drop("vertices_latitude")
		a.files = map[string]*file{thetaoName: a.thetao, "volcello.nc": volumes.Drop("vertices_latitude")}
	}
	const corners = "derived from the corners"
	runArchiveCases(t, []archiveCase{
		{name: "corners", change: dropAreas, warning: corners},
		{name: "clockwise", change: reorderCorners(3, 2, 1, 0), warning: corners},
		{name: "crosswise", change: reorderCorners(0, 1, 3, 2), warning: corners},
		{name: "across the seam", warning: corners, change: func(a *archive) {
			dropAreas(a)
			a.thetao.Var("vertices_longitude").Map(func(lon float64) float64 { return math.Remainder(lon, 360) })
		}},
		{name: "corners of other cells", refusal: "do not surround its centre", change: func(a *archive) {
			dropAreas(a)
			a.thetao.Var("vertices_longitude").Map(func(lon float64) float64 { return lon + 60 })
		}},
		{name: "volumes", change: onlyVolumes, warning: "from volcello alone.* the depth axis"},
		{name: "volumes on unknown levels", warning: "from volcello alone.* the distances", change: func(a *archive) {
			onlyVolumes(a)
			a.thetao.Drop("lev")
			a.files["thkcello.nc"] = a.thicknesses(1)
		}},
	})
}

func TestAPartOfARegularGridHasOnlyItsOwnCells(t *testing.T) {
	const tenDegrees = 4 * math.Pi * 6371e3 * 6371e3 / 36 // from pole to pole [m2]
	for name, c := range map[string]struct {
		lon   []float64
		cells float64
	}{
		"sorted across Greenwich":     {[]float64{5, 15, 335, 345, 355}, 5},
		"one column east of it":       {[]float64{5, 335, 345, 355}, 4},
		"sorted across the date line": {[]float64{-175, -165, -155, 165, 175}, 5},
		"two boxes":                   {[]float64{5, 15, 25, 105, 115, 125}, 6},
		"from east to west":           {[]float64{355, 345, 335, 15, 5}, 5},
	} {
		sea := uniformSea(c.lon, []float64{-45, 45}, nil)
		sea.Var("depth").Values = []float64{750, 850}
		values := audittest.Run(t, "", writeAlone(t, sea)).Records[0].Values
		if volume := values[audit.KeyVolume]; !testfiles.Near(volume, 200*c.cells*tenDegrees, 1e-14) {
			t.Errorf("%s: the volume is that of %g columns of 200 m", name, volume/200/tenDegrees)
		}
	}
	deep := uniformSea([]float64{5, 15}, []float64{-45, 45}, nil)
	deep.Var("depth").Values = []float64{100, 200}
	if values := audittest.Run(t, "", writeAlone(t, deep)).Records[0].Values; !testfiles.Near(
		values[audit.KeyVolume], 200*2*tenDegrees, 1e-14) {
		t.Errorf("levels at 100 and 200 m hold %g m", values[audit.KeyVolume]/2/tenDegrees)
	}
	uneven := uniformSea([]float64{1, 3, 7, 100, 104, 105}, []float64{-45, 45}, nil)
	audittest.Refused(t, "variable lon: it jumps from 7 to 100", "", writeAlone(t, uneven))

	halves := uniformSea([]float64{0, 120, 240, 360}, []float64{-45, 45}, nil)
	halves.Add("lon_bnds", dims{{Name: "lon", Len: 4}, {Name: "two", Len: 2}}, 0, 60, 60, 180, 180, 300, 300, 360)
	area := audittest.Run(t, "", writeAlone(t, halves)).Records[0].Values[audit.KeyArea]
	if !testfiles.Near(area, 36*tenDegrees, 1e-14) {
		t.Errorf("two halves of a cell give %g of the globe", area/36/tenDegrees)
	}
}
