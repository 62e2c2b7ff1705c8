package audit_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func reviewRun(t *testing.T, path string, s namelist.Settings) *audit.Review {
	t.Helper()
	review, err := openRun(t, path, s).Review(t.Context())
	must(t, err)
	return review
}

// The records are of the steps 18, 36, 54 and 72, and 0.01 W m-2 leaks from step 25.
func TestReviewFollowsTheKnownLeak(t *testing.T) {
	const (
		step = 14400          // [s]
		year = 365.25 * 86400 // [s]
	)
	review := reviewRun(t, testfiles.Path(leakyRun), namelist.Settings{})
	heat, volume := review.Drifts[heatIndex], review.Drifts[volumeIndex]
	times := []string{"0001-01-04T00:00:00", "0001-01-07T00:00:00", "0001-01-10T00:00:00", "0001-01-13T00:00:00"}
	if heat.InputsUnknown || !slices.Equal(heat.Times, times) {
		t.Fatalf("the drift of heat is %+v", heat)
	}
	for n, leakingSteps := range []float64{0, 12, 30, 48} {
		seconds := float64(n) * 18 * step
		if math.Abs(heat.Values[n]-0.01*leakingSteps*step) > 1e-3 || heat.Uncertainty[n] > 1e-3 {
			t.Errorf("at %s heat has drifted by %g +/- %g J/m2", times[n], heat.Values[n], heat.Uncertainty[n])
		}
		if math.Abs(heat.Tolerance[n]-1e-6*seconds) > 1e-12 {
			t.Errorf("at %s the tolerance of heat is %g J/m2", times[n], heat.Tolerance[n])
		}
		if math.Abs(volume.Tolerance[n]-1e-3*seconds/year) > 1e-15 {
			t.Errorf("at %s the tolerance of volume is %g mm", times[n], volume.Tolerance[n])
		}
	}
	// In the first interval that fails, the leak of 600 columns goes into nine, for 12 of the 18 steps.
	residuals := review.ResidualMap
	got := residuals.Field("heat_residual_W_m2")[residuals.Grid.Index(20, 8, 0)]
	if !testfiles.Near(got, 0.01*600/9*12/18, 1e-6) {
		t.Errorf("the residual of i=21, j=9 is %g W/m2, up to %s", got, residuals.End)
	}
}

func TestReviewShowsAWarmingInItsOwnLevel(t *testing.T) {
	const warmedLevel = 2
	ocean := testfiles.NewOcean(domain.Grid{Nx: 12, Ny: 10, Nz: 6}, 2)
	setEverywhere("thetao", 10)(ocean.Output)
	for column := range ocean.Columns() {
		*ocean.Output.Var("thetao").At(1, warmedLevel, column/ocean.Nx, column%ocean.Nx) = 10.5
	}
	dir := t.TempDir()
	ocean.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	ocean.Output.Drop("so").Save(t, filepath.Join(dir, "grid_T.nc"))

	review := reviewRun(t, dir, namelist.Settings{})
	section := review.Section
	temperature, salinity := section.Tracers[heatIndex], section.Tracers[saltIndex]
	if salinity.Means != nil || len(section.Depths) < 4 || !slices.IsSorted(section.Depths) {
		t.Fatalf("the section is %+v", section)
	}
	if review.ResidualMap != nil || !review.Drifts[heatIndex].InputsUnknown {
		t.Fatalf("with no fluxes, the residuals are %+v and the drifts are %+v", review.ResidualMap, review.Drifts)
	}
	for k, got := range temperature.Means[1] {
		want := 10.0
		if k == warmedLevel {
			want = 10.5
		}
		if !testfiles.Near(got, want, 9e-15) {
			t.Errorf("level %d ends at %g degC, want %g", k+1, got, want)
		}
	}
}

func TestReviewKeepsOnlyThePlanesThatAreDrawn(t *testing.T) {
	layers, err := namelist.ParseLayers("0,700")
	must(t, err)
	review := reviewRun(t, testfiles.Path(leakyRun), namelist.Settings{Layers: layers})
	var got []string
	for _, field := range slices.Concat(review.ChangeMap.Fields, review.ResidualMap.Fields) {
		got = append(got, field.Quantity+" "+string(field.Kind))
	}
	want := []string{"heat content", "heat change", "salt content", "salt change", "heat residual", "salt residual"}
	if !slices.Equal(got, want) {
		t.Errorf("the maps have %q, want %q", got, want)
	}
}
