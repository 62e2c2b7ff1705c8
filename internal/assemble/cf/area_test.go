package cf

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const earthArea = 4 * math.Pi * 6371e3 * 6371e3 // [m2]

func TestSineIsRightToTheLastPlaces(t *testing.T) {
	for degrees, want := range map[float64]float64{
		0: 0, 18: (math.Phi - 1) / 2, 30: 0.5, -45: -math.Sqrt2 / 2, 54: math.Phi / 2, 90: 1, 91: 1,
	} {
		if got := sine(degrees); math.Abs(got-want) > 0x1p-51*math.Abs(want) {
			t.Errorf("the sine of %g degrees is %.17g, want %.17g", degrees, got, want)
		}
	}
}

func TestACellHasItsShareOfTheSphere(t *testing.T) {
	cell := func(from, to float64) *field.Scale {
		return &field.Scale{Centres: []float64{0, 1}, Bounds: []float64{from, to, 0, 1}}
	}
	for name, c := range map[string]struct {
		lon, lat *field.Scale
		share    float64
	}{
		"an octant":            {cell(0, 90), cell(0, 90), 1.0 / 8},
		"the tropics":          {cell(0, 180), cell(-30, 30), 1.0 / 4},
		"reversed axes":        {cell(90, 0), cell(90, 30), 1.0 / 16},
		"across the date line": {cell(135, -135), cell(0, 90), 1.0 / 8},
		"beyond the pole":      {cell(0, 90), cell(30, 150), 1.0 / 16},
		"one whole ring":       {&field.Scale{Centres: []float64{0}, Bounds: []float64{0, 360}}, cell(0, 30), 1.0 / 4},
	} {
		if got := areaOnSphere(c.lon, c.lat).Data[0]; !testfiles.Near(got, c.share*earthArea, 1e-15) {
			t.Errorf("%s has %.17g of the sphere, want %g", name, got/earthArea, c.share)
		}
	}
}

func TestAGlobalGridCoversTheSphereOnce(t *testing.T) {
	repeating := product().Take("lon", 0, 1, 2, 3, 0)
	repeating.Var("lon").Values[4] += 360
	for name, f := range map[string]*testfiles.File{"plain": product(), "with a repeated longitude": repeating} {
		m, total := meshOf(t, f), 0.0
		for c, area := range m.Area.Data {
			if m.Surface.Wet(c%m.Nx, c/m.Nx, 0) {
				total += area
			}
		}
		if !testfiles.Near(total, earthArea, 1e-15) {
			t.Errorf("the grid %s covers %.17g of the sphere", name, total/earthArea)
		}
	}
}

func TestAStoredAreaComesBeforeADerivedOne(t *testing.T) {
	f, surface := product(), []store.Dim{latDim, lonDim}
	f.Add("areacello", surface, 2).Set("units", "km2")
	wantEqual(t, "by name", meshOf(t, f).Area.Data[0], 2e6)
	f.Add("footprint", surface, 7)
	f.Var("thetao").Set("cell_measures", "area: footprint")
	wantEqual(t, "by cell_measures", meshOf(t, f).Area.Data[0], 7)
	wantEqual(t, "by the settings", open(t, f, "variables: {area: areacello}").Meshes[0].Area.Data[0], 2e6)

	wantRefusal(t, f, "variables: {area: absent}", "which the settings give as the area, is missing")
	*f.Var("footprint").At(1, 2) = 0
	wantRefusal(t, f, "", "the area (footprint in product.nc) of the wet column i=3, j=2 is 0")
}

func TestNoAreaIsDerivedFromNominalAxes(t *testing.T) {
	f := product()
	f.Var("thetao").Set("coordinates", "geolon geolat")
	wantRefusal(t, f, "", "has no cell areas")
}
