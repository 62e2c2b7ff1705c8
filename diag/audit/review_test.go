package audit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func reviewed(t *testing.T, path string) *audit.Review {
	t.Helper()
	r, err := opened(t, path, namelist.Settings{}).Review(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReviewFollowsTheKnownLeak(t *testing.T) {
	r := reviewed(t, testfiles.Path(leaky))
	const step = 14400 // [s]; the records are of steps 18, 36, 54 and 72, and 0.01 W/m2 leaks from step 25
	heat := r.Drifts[0]
	if want := []string{"0001-01-04T00:00:00", "0001-01-07T00:00:00", "0001-01-10T00:00:00", "0001-01-13T00:00:00"}; heat.InputsUnknown || !slices.Equal(heat.Times, want) {
		t.Fatalf("the drift of heat is %+v", heat)
	}
	for n, leaking := range []float64{0, 12, 30, 48} {
		seconds := float64(n) * 18 * step
		if math.Abs(heat.Values[n]-0.01*leaking*step) > 1e-3 || heat.Uncertainty[n] > 1e-3 || math.Abs(heat.Tolerance[n]-1e-6*seconds) > 1e-12 {
			t.Errorf("at %s heat has drifted by %g +/- %g J/m2, against %g", heat.Times[n], heat.Values[n], heat.Uncertainty[n], heat.Tolerance[n])
		}
		if volume := r.Drifts[2]; math.Abs(volume.Tolerance[n]-1e-3*seconds/(365.25*86400)) > 1e-15 {
			t.Errorf("at %s the tolerance of volume is %g mm", volume.Times[n], volume.Tolerance[n])
		}
	}
	// The first failing interval: the leak of 600 columns goes into nine, for 12 of its 18 steps.
	if got := r.ResidualMap.Field("heat_residual_W_m2")[8*r.ResidualMap.Grid.Nx+20]; math.Abs(got-0.01*600/9*12/18) > 1e-6 {
		t.Errorf("the residual of i=21, j=9 is %g W/m2, up to %s", got, r.ResidualMap.End)
	}
}

func TestReviewShowsAWarmingInItsOwnLevel(t *testing.T) {
	o, dir := testfiles.NewOcean(domain.Grid{Nx: 12, Ny: 10, Nz: 6}, 2), t.TempDir()
	for k := range 6 {
		for c := range 120 {
			*o.Output.Var("thetao").At(0, k, c/12, c%12), *o.Output.Var("thetao").At(1, k, c/12, c%12) = 10, 10
			if k == 2 {
				*o.Output.Var("thetao").At(1, k, c/12, c%12) = 10.5
			}
		}
	}
	o.Mesh.Save(t, dir+"/mesh_mask.nc")
	o.Output.Drop("so").Save(t, dir+"/grid_T.nc")
	r := reviewed(t, dir)
	if s := r.Section; s.Tracers[1].Means != nil || len(s.Depths) < 4 || !slices.IsSorted(s.Depths) || r.ResidualMap != nil || !r.Drifts[0].InputsUnknown {
		t.Fatalf("the section is %+v, and the drifts %+v", s, r.Drifts)
	}
	for k, got := range r.Section.Tracers[0].Means[1] {
		if want := 10 + map[int]float64{2: 0.5}[k]; math.Abs(got-want) > 1e-13 {
			t.Errorf("level %d ends at %g degC, want %g", k+1, got, want)
		}
	}
}

func TestReviewKeepsOnlyThePlanesThatAreDrawn(t *testing.T) {
	layers, err := namelist.ParseLayers("0,700")
	if err != nil {
		t.Fatal(err)
	}
	r, err := opened(t, testfiles.Path(leaky), namelist.Settings{Layers: layers}).Review(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range slices.Concat(r.ChangeMap.Fields, r.ResidualMap.Fields) {
		got = append(got, f.Quantity+" "+string(f.Kind))
	}
	want := []string{"heat content", "heat change", "salt content", "salt change", "heat residual", "salt residual"}
	if !slices.Equal(got, want) {
		t.Errorf("the maps have %q, want %q", got, want)
	}
}
