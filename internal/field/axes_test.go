package field_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

func TestAxesAreKnownByTheirNamesInAnyOrder(t *testing.T) {
	for _, names := range [][4]string{
		{"t", "z", "y", "x"}, {"time_counter", "deptht", "y_grid_T", "x_grid_T"}, {"Time", "zl", "yh", "xh"},
		{"record", "lev", "lat", "lon"}, {"ocean_time", "st_ocean", "nj", "ni"},
	} {
		v := scan(t, counting(nil, dim(names[3], 5), dim(names[0], 2), dim(names[2], 4), dim(names[1], 3)))
		if v.Grid != (domain.Grid{Nx: 5, Ny: 4, Nz: 3}) || v.Records != 2 || v.XName != names[3] {
			t.Errorf("%v: got %d records of %v, with x called %s", names, v.Records, v.Grid, v.XName)
		}
	}
}

func TestAttributesOfAnAxisOverruleItsName(t *testing.T) {
	// The attributes are those of X, Y, Z and T.
	for _, attrs := range [][4]store.Attrs{
		{texts("axis", "X"), texts("axis", "y"), texts("cartesian_axis", "Z"), texts("axis", "T")},
		{
			texts("units", "degrees_east"), texts("units", "degree_N"), texts("positive", "down"),
			texts("units", "days since 2000-01-01"),
		},
		{texts("standard_name", "longitude"), texts("standard_name", "latitude"), texts("standard_name", "depth"), nil},
	} {
		v := scan(t, counting(nil, dim("z", 4), dim("x", 3), dim("y", 2), dim("t", 1)),
			coordinate("z", attrs[0], 1, 2, 3, 4), coordinate("x", attrs[1], 1, 2, 3),
			coordinate("y", attrs[2], 1, 2), coordinate("t", attrs[3], 1))
		if v.Grid != (domain.Grid{Nx: 4, Ny: 3, Nz: 2}) || v.Records != 1 {
			t.Errorf("%v: got %d records of %v", attrs, v.Records, v.Grid)
		}
	}
}

func TestUnknownDimensionsTakeTheFreeAxesFromTheEnd(t *testing.T) {
	a, b, c := dim("a", 2), dim("b", 3), dim("c", 4)
	unlimited := store.Dim{Name: "u", Len: 5, Unlimited: true}
	for name, test := range map[string]struct {
		dims      []store.Dim
		hasLevels bool
		nz        int // 0 if it is no field
		records   int
	}{
		"levels":                         {[]store.Dim{a, b, c}, true, 2, 1},
		"records":                        {[]store.Dim{a, b, c}, false, 1, 2},
		"an unlimited dimension is time": {[]store.Dim{unlimited, b, c}, true, 1, 5},
		"a further dimension of 1":       {[]store.Dim{dim("d", 1), unlimited, a, b, c}, true, 2, 5},
		"a further dimension of 2":       {[]store.Dim{dim("d", 2), unlimited, a, b, c}, true, 0, 0},
		"a section":                      {[]store.Dim{dim("depth", 2), c}, true, 0, 0},
	} {
		dataset := newDataset(t, "a.nc", counting(nil, test.dims...))
		v, err := field.NewScanner(dataset, nil, "").Variable(dataset.Vars[0], test.hasLevels)
		switch {
		case err != nil || (v == nil) != (test.nz == 0):
			t.Errorf("%s: got %v and %v", name, v, err)
		case v == nil:
		case v.Grid != domain.Grid{Nx: 4, Ny: 3, Nz: test.nz} || v.Records != test.records:
			t.Errorf("%s: got %d records of %v", name, v.Records, v.Grid)
		case v.HasLevels() != (test.nz > 1) || v.Static() != (test.records == 1):
			t.Errorf("%s: HasLevels is %v, and Static is %v", name, v.HasLevels(), v.Static())
		}
	}
}

func TestAGridSettlesOnlyAxesThatWereGuessed(t *testing.T) {
	g := domain.Grid{Nx: 2, Ny: 3, Nz: 4}
	v := scan(t, counting(nil, dim("a", 2), dim("b", 3), dim("c", 4)))
	if !v.FitTo(g) {
		t.Fatalf("%v was not turned to fit %v", v.Grid, g)
	}
	for n, got := range readAll(t, v.Field(0)) {
		if i, j, k := n%2, n/2%3, n/6; got != float64(12*i+4*j+k) {
			t.Errorf("the cell (%d, %d, %d) holds %v", i, j, k, got)
		}
	}
	if scan(t, counting(nil, dim("z", 2), dim("y", 3), dim("x", 4))).FitTo(g) {
		t.Error("axes that have names were swapped")
	}
	if scan(t, counting(nil, dim("a", 3), dim("b", 3), dim("c", 4))).FitTo(domain.Grid{Nx: 3, Ny: 3, Nz: 4}) {
		t.Error("axes were swapped, though there are two ways to do it")
	}
	if !scan(t, counting(nil, dim("y", 3), dim("x", 2))).FitTo(g) {
		t.Error("a plane does not fit the surface of its grid")
	}
}

func TestGridsBeyondTheLimitsAreRefused(t *testing.T) {
	for words, nz := range map[string]int{"is empty": 0, "beyond the limit": field.MaxLevels + 1} {
		dataset := newDataset(t, "a.nc", counting(nil, dim("z", nz), dim("y", 1), dim("x", 1)))
		_, err := field.NewScanner(dataset, nil, "").Variable(dataset.Vars[0], true)
		wantError(t, err, words)
	}
	v := scan(t, counting(nil, dim("y", 1), dim("x", 1)))
	wantError(t, v.PlaceAt(1<<20, 1<<20), "a.nc: variable v: its grid")
}

func TestLevelsAndDepthsComeTopFirst(t *testing.T) {
	metres := []float64{5, 20, 50}
	for name, test := range map[string]struct {
		axis           inmemory.Variable
		levels, depths []float64
	}{
		"depths":            {coordinate("z", texts("units", "m"), 5, 20, 50), []float64{0, 1, 2}, metres},
		"depths, reversed":  {coordinate("z", texts("units", "m"), 50, 20, 5), []float64{2, 1, 0}, metres},
		"heights":           {coordinate("z", texts("units", "cm"), -500, -2000, -5000), []float64{0, 1, 2}, metres},
		"heights, reversed": {coordinate("z", texts("units", "m"), -50, -20, -5), []float64{2, 1, 0}, metres},
		"numbers, reversed": {coordinate("z", nil, 3, 2, 1), []float64{2, 1, 0}, nil},
		"out of order":      {coordinate("z", texts("units", "m"), 50, 5, 20), []float64{0, 1, 2}, nil},
	} {
		dataset := newDataset(t, "a.nc", counting(nil, dim("z", 3), dim("y", 1), dim("x", 1)), test.axis,
			array("profile", []float64{0, 1, 2}, dim("t", 1), dim("z", 3)))
		scanner := field.NewScanner(dataset, nil, "")
		for range 2 { // The scanner keeps the axis, and must not turn it twice.
			v, err := scanner.Variable(dataset.Vars[0], true)
			if err != nil {
				t.Fatal(err)
			}
			wantValues(t, name, readAll(t, v.Field(0)), test.levels)
			var depths []float64
			if v.Coordinates.Depth != nil {
				depths = v.Coordinates.Depth.Centres
			}
			wantValues(t, name+": the depths", depths, test.depths)
		}
		profile, _, err := scanner.List(dataset.Var("profile"))
		if err != nil || !field.IsList(dataset.Var("profile")) {
			t.Errorf("%s: the profile is no list: %v", name, err)
		}
		wantValues(t, name+": the profile", profile, test.levels)
	}
}

func TestEdgesAreTheBoundsOrElseHalfWay(t *testing.T) {
	for name, test := range map[string]struct {
		bounds inmemory.Variable
		want   []float64
	}{
		"pairs":    {array("b", []float64{40, 12, 12, 0}, dim("z", 2), dim("two", 2)), []float64{0, 12, 12, 40}},
		"edges":    {array("b", []float64{40, 12, 0}, dim("zw", 3)), []float64{0, 12, 12, 40}},
		"unusable": {array("b", []float64{40, 12}, dim("two", 2)), []float64{-4, 16, 16, 36}},
	} {
		depth := scan(t, counting(nil, dim("z", 2), dim("y", 1), dim("x", 1)),
			coordinate("z", texts("units", "m", "bounds", "b"), 26, 6), test.bounds).Coordinates.Depth
		top, upper := depth.Edges(0)
		lower, bottom := depth.Edges(1)
		wantValues(t, name, []float64{top, upper, lower, bottom}, test.want)
	}
}

func TestARegularGridNeedsTrueDegrees(t *testing.T) {
	withLatitudes := func(dialects []field.Dialect, latitudes ...float64) *field.Coordinates {
		return scanWith(t, "a.nc", dialects, counting(nil, dim("z", 1), dim("lat", 2), dim("lon", 3)),
			coordinate("lon", nil, 170, -175, -160), coordinate("lat", nil, latitudes...)).Coordinates
	}
	regular := withLatitudes(nil, 10, -10)
	wantValues(t, "across the date line", regular.Lon.Centres, []float64{170, 185, 200})
	wantValues(t, "latitudes", regular.Lat.Centres, []float64{10, -10})
	if withLatitudes(nil, 80, 100).Lat != nil || withLatitudes(nil, 10, 10).Lat != nil {
		t.Error("latitudes that no grid has were taken")
	}
	curved := field.Dialect{NominalAxes: func(_ store.Attrs, x store.Dim) bool { return x.Name == "lon" }}
	if withLatitudes([]field.Dialect{{}, curved}, 10, -10).Lon != nil {
		t.Error("nominal axes were taken")
	}
}
