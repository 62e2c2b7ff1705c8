package audit_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func TestNorthwardTransportIsWhatTheRowsToTheSouthDoNotStore(t *testing.T) {
	for _, leak := range []float64{0, 40} {
		// The rows store different amounts, and the series ends in another season than it starts in.
		o := longRun{slope: 0.3, season: 0.2, leak: leak, year0: 1960, edges: months(0, 5*12+7)}
		r := audittest.Run(t, longSettings+"latitudes: 15", o.write(t, t.TempDir()))
		if len(r.NorthwardTransport) != 13 {
			t.Fatalf("got %d latitudes", len(r.NorthwardTransport))
		}
		for n, got := range r.NorthwardTransport {
			latitude := float64(15*n - 90)
			var heat, salt, ofLeak float64
			for j, centre := range longLatitudes { // All four lie on a circle, and so are north of it.
				if centre < latitude {
					heat += carriedHeat[j] * longRowArea
					salt += carriedSalt[j] * longRowArea
					ofLeak += leak * longRowArea
				}
			}
			if got.Latitude != latitude || math.Abs(*got.Heat-heat) > 1e4 || math.Abs(*got.Salt-salt) > 1e-2 ||
				math.Abs(*got.HeatResidual-ofLeak) > 1e4 || got.End != "1965-01-16T12:00:00" {
				t.Errorf("at %g to %s: got %g W (%g) and %g kg/s, want %g (%g) and %g",
					got.Latitude, got.End, *got.Heat, *got.HeatResidual, *got.Salt, heat, ofLeak, salt)
			}
		}
		expectWarning(t, r, "spreads evenly", leak != 0)
	}
}

func TestLatitudesAreTheDecimalsThatWereMeant(t *testing.T) {
	o := longRun{slope: 0.3, year0: 1960, edges: months(0, 3), change: func(f *testfiles.File) {
		f.Var("latitude").Map(func(x float64) float64 { return float64(float32(x + 0.7)) }) // 0.7 rounds down.
	}}
	rows := audittest.Run(t, longSettings+"latitudes: 0.1", o.write(t, t.TempDir())).NorthwardTransport
	if len(rows) != 1801 || rows[907].Latitude != 0.7 || *rows[907].Heat != *rows[906].Heat ||
		*rows[908].Heat == *rows[907].Heat {
		t.Errorf("of %d rows, those from 0.6 on are %+v", len(rows), rows[906:909])
	}
}

func TestAMissingTermLeavesNoNorthwardTransport(t *testing.T) {
	o := longRun{slope: 0.3, year0: 1960, edges: months(0, 14), change: drop("hfds")}
	r := audittest.Run(t, longSettings+"latitudes: 30", o.write(t, t.TempDir()))
	if row := r.NorthwardTransport[3]; row.Heat != nil || row.Salt == nil {
		t.Errorf("got %+v", row)
	}
	expectWarning(t, r, "no northward transport of heat", true)

	o = longRun{slope: 0.3, year0: 1960, edges: months(0, 14), snapshots: true}
	audittest.Refused(t, "no surface fluxes", longSettings+"latitudes: 30", o.write(t, t.TempDir()))
}

func TestCompareSeesOnlyTrueDifferencesInProducts(t *testing.T) {
	o := longRun{slope: 0.3, season: 1, year0: 1960, edges: months(0, 3*12)}
	side := func(o longRun, settings string) audit.Side { return sideOf(t, o.write(t, t.TempDir()), settings) }
	reference := side(o, annual+"latitudes: 30\nbase: 1960")
	longer, mirrored := o, o
	longer.edges = months(0, 4*12+3)
	mirrored.change = multiplyBy("latitude", -1)
	for _, c := range []struct {
		other audit.Side
		same  bool
	}{
		{side(o, annual), true},
		{side(o, annual+"latitudes: 10\nbase: 1961-1962"), true},
		{side(longer, annual+"latitudes: 30\nbase: 1960"), true},
		{side(mirrored, annual+"latitudes: 30\nbase: 1960"), false},
	} {
		comparison, err := audit.Compare(t.Context(), reference, c.other, namelist.Settings{})
		if err != nil || comparison.Same != c.same {
			t.Errorf("got %+v, %v; want the same: %v", comparison, err, c.same)
		}
	}
	if _, err := audit.Compare(t.Context(), reference, side(o, longSettings), namelist.Settings{}); err == nil {
		t.Error("annual means were compared with stored records")
	}
}
