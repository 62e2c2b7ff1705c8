package report_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/io/report"
)

// zettajoules turns a gain of each square metre [MJ m-2] into that of the whole ocean [ZJ].
func zettajoules(gains []float64) (totals []float64) {
	for _, gain := range gains {
		totals = append(totals, gain*mega*columnArea*rowLength*float64(len(rowLatitudes))/1e21)
	}
	return totals
}

// evenRise returns the annual means of a steady gain [W m-2], less that of one year, counted from 0 [MJ m-2].
func evenRise(rate float64, years int, zeroYear float64) (gains []float64) {
	for year := range years {
		gains = append(gains, rate*(float64(year)-zeroYear)*12*monthSeconds/mega)
	}
	return gains
}

// liveAndSaved returns the page of some runs, and that of their saved result.
func liveAndSaved(t *testing.T, settings string, runs ...longRun) []*report.Document {
	t.Helper()
	return []*report.Document{pageOf(t, settings, runs...), savedPage(t, savedAs(t, "r.nc", settings, runs...))}
}

func TestAnnualAnomaliesAreDrawn(t *testing.T) {
	run := longRun{experiment: "historical", firstYear: "1850", months: 72, warming: 4}
	for _, page := range liveAndSaved(t, "{annual: true, base: 1851-1852, layers: [0, 50]}", run) {
		want := zettajoules(evenRise(4, 6, 1.5))
		drawingOf(t, page, "anomaly-heat").expect(t, [][]float64{want}, "against the mean of 1851-1852", "(ZJ)")
		half := zettajoules(evenRise(2, 6, 1.5))
		drawingOf(t, page, "layers-anomaly").expect(t, [][]float64{half, half}, "heat anomaly (ZJ)")
		expectOnPage(t, page, "Each point is the mean of a calendar year.", "in the mean of 1855")
	}
}

func TestTheDedriftedChangeIsDrawnBesideThePlainOne(t *testing.T) {
	run := longRun{experiment: "historical", firstYear: "1850", months: 60, warming: 4}
	settings := "{annual: true, branch: 0102-01-01, control: '" + folderOf(t, control) + "'}"
	for _, page := range liveAndSaved(t, settings, run) {
		drawingOf(t, page, "dedrifted-heat").expect(t, [][]float64{
			zettajoules(evenRise(4-control.warming, 5, 0)), zettajoules(evenRise(4, 5, 0)),
		}, "de-drifted; with the drift")
		expectOnPage(t, page, "whose 0102-01-01 is 1850-01-01 here")
	}
}

// The southern row gains 20 W m-2 more than it stores, and that reaches the northern row.
func TestNorthwardTransportIsDrawnByLatitude(t *testing.T) {
	run := historical
	run.south = 20
	const carried = 20 * columnArea * rowLength / 1e12 // [TW]
	for _, page := range liveAndSaved(t, "latitudes: 30", run) {
		transport := drawingOf(t, page, "transport-heat")
		transport.expect(t, [][]float64{{0, 0, carried, carried, carried, 0, 0}},
			"90°S; 60°S; 30°S; 0°; 30°N; 60°N; 90°N", "transport (TW)")
		if across := transport.lines[0].across; !slices.IsSorted(across) || math.Abs(across[3]-0.5) > 1e-3 {
			t.Errorf("the latitudes are at %.3f of the axis", across)
		}
		expectOnPage(t, page, "The mean is from 1850-01-16 to 1854-01-16.", "No series has salt")
	}
}
