package cf

import (
	"fmt"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// setCell gives one cell of the first row the same value in both records.
func setCell(f *testfiles.File, name string, i, k int, value float64) {
	for record := range timeDim.Len {
		*f.Var(name).At(record, k, 0, i) = value
	}
}

func TestACellIsWetIfEitherTracerHasAValue(t *testing.T) {
	for _, c := range []struct {
		temperature, salinity float64
		wet                   bool
	}{
		{0, 35, true}, {10, 0, true}, {-1.8, 35, true},
		{0, 0, false}, {1e20, 1e20, false}, {-99, -99, false}, {math.NaN(), 0, false},
	} {
		f := product()
		setCell(f, "thetao", 1, 2, c.temperature)
		setCell(f, "so", 1, 2, c.salinity)
		wantEqual(t, fmt.Sprint(c), meshOf(t, f).Mask.Wet(1, 0, 2), c.wet)
	}
}

func TestWithOneTracerZeroIsLandOnlyIfNothingIsFill(t *testing.T) {
	f := product().Drop("so")
	setCell(f, "thetao", 1, 2, 0)
	wantEqual(t, "with no fill", meshOf(t, f).Mask.Wet(1, 0, 2), false)
	setCell(f, "thetao", 2, 2, 1e20)
	mask := meshOf(t, f).Mask
	wantEqual(t, "beside fill", mask.Wet(1, 0, 2), true)
	wantEqual(t, "wet cells", mask.Count(), productCells-1)
}

func TestAFillValueInTheWaterIsRefused(t *testing.T) {
	const phrase = "though there is water above and below it or at a later time"
	between := product().Drop("so")
	setCell(between, "thetao", 1, 1, 1e20)
	wantRefusal(t, between, "", phrase)

	atFirst := product().Drop("so")
	*atFirst.Var("thetao").At(0, 2, 0, 1) = 1e20
	wantRefusal(t, atFirst, "", phrase)

	atFirst.Var("thetao").Map(func(float64) float64 { return 1e20 })
	wantRefusal(t, atFirst, "", "there is no ocean in it")
}

func TestAStoredMaskComesBeforeTheValues(t *testing.T) {
	f := product()
	*f.Add("maskC", cellDims, 1).At(2, 0, 1) = 0
	wantEqual(t, "stored", meshOf(t, f).Mask.Count(), productCells-1)
	wantEqual(t, "waived", open(t, f, "variables: {mask: none}").Meshes[0].Mask.Count(), productCells)
	wantRefusal(t, f, "variables: {mask: absent}", "which the settings give as the mask, is missing")
}

func TestThicknessComesFromTheBoundsOrElseTheCentresOfTheDepthAxis(t *testing.T) {
	f := product()
	f.Var("depth").Values[0] = 3
	m := meshOf(t, f)
	wantEqual(t, "from centres", fmt.Sprint(m.Rest.Profile, m.Levels, m.Rest.FromDepthAxis), "[9 16 20] [] true")
	wantEqual(t, "bottom first", fmt.Sprint(meshOf(t, f.Take("depth", 2, 1, 0)).Rest.Profile), "[9 16 20]")

	f.Add("depth_bnds", []store.Dim{depthDim, {Name: "two", Len: 2}}, 2, 8, 8, 20, 20, 50)
	f.Var("depth").Set("bounds", "depth_bnds")
	m = meshOf(t, f)
	wantEqual(t, "from bounds", fmt.Sprint(m.Rest.Profile, m.Levels), "[6 12 30] [{2 8} {8 20} {20 50}]")
}

func TestLevelsThatStartDeepAreNotTakenToStartAtTheSurface(t *testing.T) {
	f := product()
	wantEqual(t, "shallow", meshOf(t, f).StartsAtSurface, true)
	f.Var("depth").Map(func(depth float64) float64 { return depth + 700 })
	wantEqual(t, "deep", meshOf(t, f).StartsAtSurface, false)
}

func TestAStoredThicknessComesBeforeTheDepthAxis(t *testing.T) {
	f := product()
	f.Add("drF", []store.Dim{depthDim}, 10, 20, 30)
	wantRefusal(t, f, "", "drF alone ignores partial cells")
	f.Add("hFacC", cellDims, 1)
	wantEqual(t, "a profile", meshOf(t, f).RestName, "drF x hFacC")
	f.Add("volcello", cellDims, 1e9)
	wantEqual(t, "a volume", meshOf(t, f).Rest.PerArea, true)
	f.Add("thkcello", cellDims, 10)
	wantEqual(t, "a thickness", meshOf(t, f).RestName, "thkcello in product.nc")
}

func TestACurvedGridNeedsMoreThanTheCentresOfItsLevels(t *testing.T) {
	f := product()
	f.Var("thetao").Set("coordinates", "geolon geolat")
	f.Add("areacello", []store.Dim{latDim, lonDim}, 1e6)
	wantRefusal(t, f, "", "there is no cell thickness for it")
}
