package reading_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// averagedAway returns one record as ncwa leaves it. Its time is a scalar, which only cell_methods names.
func (fx *fixture) averagedAway(record int) *file {
	f := fx.Output.Slice("time", record, record+1)
	for _, v := range f.Vars {
		if v.Dims[0].Name == "time" {
			v.Dims = v.Dims[1:]
			v.Set("cell_methods", "time: mean")
		}
	}
	return f
}

func TestRecordsWhoseTimeIsAScalarAreDatedAndJoined(t *testing.T) {
	fx := usualFixture()
	fx.makeMeans()
	fx.replace(outputName, map[string]*file{"a.nc": fx.averagedAway(1), "b.nc": fx.averagedAway(0)})
	records := audittest.Run(t, "", fx.write(t)).Records
	audittest.Holds(t, records, fx.want[:2], 0)
	if got := records[1].PeriodEnd; got != "2001-01-03T00:00:00" {
		t.Errorf("the second day ends at %s", got)
	}
}

func TestAThicknessWhoseTimeWasAveragedAwayServesForAllTimes(t *testing.T) {
	fx := usualFixture()
	fx.useRestThickness()
	fx.files["cells.nc"] = fx.averagedAway(1).Keep("e3t").Rename("e3t", "thkcello")
	fx.Output.Drop("e3t")
	fx.dropMesh()
	audittest.Holds(t, audittest.Run(t, "", fx.write(t)).Records, fx.want, 0)
}

func TestAStateThatLostItsLabelsIsJudgedOnceTheSamplingIsSet(t *testing.T) {
	for _, names := range [][]string{{"toce"}, {"ssh"}, {"toce", "soce", "e3t", "ssh"}} {
		dir := copyStreamOf(t, closedRun)
		testfiles.Edit(t, dir, "*budget_T.nc", func(f *file) {
			for _, name := range names {
				f.Var(name).Attrs = store.Attrs{"_FillValue": f.Var(name).Attrs["_FillValue"]}
			}
		})
		for settings, want := range map[string]hsb.Verdict{rk3: hsb.Undecided, rk3 + "sampling: snapshot": hsb.Pass} {
			check, _, err := checkAndRun(t, settings, dir)
			must(t, err)
			if check.Verdict != want {
				t.Errorf("%v with %q: got %v, want %v", names, settings, check.Verdict, want)
			}
		}
	}
}
