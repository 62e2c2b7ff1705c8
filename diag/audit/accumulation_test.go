package audit_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// With a linear free surface, the budget counts a layer that the records' contents leave out.
func TestRecordsAloneGiveTheCurvesOfAReview(t *testing.T) {
	for _, run := range []string{leakyRun, "nemo-5.0/full_T_linssh_mlf"} {
		review := reviewRun(t, testfiles.Path(run), namelist.Settings{})
		if len(review.Accumulations) == 0 {
			t.Fatalf("the review of %s has no curves", run)
		}
		fromRecords := review.Result.Accumulations()
		for _, want := range review.Accumulations {
			got := fromRecords[slices.IndexFunc(fromRecords, func(a audit.Accumulation) bool {
				return a.Quantity == want.Quantity && a.Source == want.Source
			})]
			size := max(slices.Max(want.Change), -slices.Min(want.Change))
			isNear := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*size }
			if !slices.Equal(got.Times, want.Times) || got.Units != want.Units ||
				!slices.EqualFunc(got.Change, want.Change, isNear) || !slices.EqualFunc(got.Input, want.Input, isNear) {
				t.Errorf("%s: the records give\n%+v\nand the review\n%+v", run, got, want)
			}
		}
	}
}

// The snapshots are daily, and the flux is a mean of two days. So the input is known at every other snapshot.
func TestAnAccumulationHasOnlyTheTimesWhoseInputIsKnown(t *testing.T) {
	const depth, warming = 10, 0.5 // [m] and [K] a day
	const dailyGain = warming * depth * audittest.Rho0 * audittest.Cp
	z, y, x := store.Dim{Name: "z", Len: 1}, store.Dim{Name: "y", Len: 3}, store.Dim{Name: "x", Len: 3}
	withDays := func(days ...float64) (*testfiles.File, store.Dim) {
		f, time := testfiles.New(), store.Dim{Name: "time", Len: len(days), Unlimited: true}
		f.Add("time", []store.Dim{time}, days...).Set("units", "days since 2001-01-01").Set("calendar", "noleap")
		return f, time
	}
	mesh := testfiles.New().Set("Iperio", 1).Set("Jperio", 1).Set("NFold", 0)
	mesh.Add("e1t", []store.Dim{y, x}, 1e4)
	mesh.Add("e2t", []store.Dim{y, x}, 1e4)
	mesh.Add("e3t_0", []store.Dim{z, y, x}, depth)
	mesh.Add("tmask", []store.Dim{z, y, x}, 1).Retype(store.Int8)
	states, time := withDays(0, 1, 2, 3, 4)
	states.Add("ssh", []store.Dim{time, y, x}, 0).Set("units", "m")
	temperatures := states.Add("thetao", []store.Dim{time, z, y, x}, 0).Set("units", "degC").Values
	for n := range temperatures {
		temperatures[n] = 10 + warming*float64(n/(y.Len*x.Len))
	}
	fluxes, time := withDays(1, 3)
	fluxes.Var("time").Set("bounds", "time_bounds")
	fluxes.Add("time_bounds", []store.Dim{time, {Name: "bounds", Len: 2}}, 0, 2, 2, 4)
	fluxes.Add("qt", []store.Dim{time, y, x}, dailyGain/secondsInDay).Set("online_operation", "average")
	dir := t.TempDir()
	mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	states.Save(t, filepath.Join(dir, "RUN_1d_grid_T.nc"))
	fluxes.Save(t, filepath.Join(dir, "RUN_2d_SBC.nc"))

	heat := reviewRun(t, dir, namelist.Settings{Processes: map[string]bool{}}).Accumulations[heatIndex]
	want := []float64{0, 2 * dailyGain, 4 * dailyGain}
	isNear := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
	if !slices.EqualFunc(heat.Change, want, isNear) || !slices.EqualFunc(heat.Input, want, isNear) {
		t.Errorf("got %+v, want a change and an input of %v", heat, want)
	}
}
