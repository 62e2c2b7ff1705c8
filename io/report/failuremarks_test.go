package report_test

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
)

// Over the whole run the leak is within the tolerance, so only the marks show that it fails.
func TestALateLeakIsMarkedWhereItBegins(t *testing.T) {
	run := longRun{experiment: "historical", firstYear: "1850", months: 361, leak: 2, leakFrom: 324}
	page := pageOf(t, "{heat-tol: 0.5, processes: {runoff: false}, rho0: 1026, cp: 3991.86795711963}", run)
	expectOnPage(t, page, "Heat is not conserved", "The first stretch to fail is", "Most likely onset: 187",
		"That leaves a residual of 0.203 ± ", "Bound on the mean leak: 0.2",
		", in Omon_TOY_historical_r1i1p1f1_gn, 1850-01-16 to 1880-01-16<")

	var file svgFile
	if err := xml.Unmarshal(page.Figures[1].SVG, &file); err != nil {
		t.Fatal(err)
	}
	across := func(style string) []float64 { // of the last path that has a style
		for _, path := range slices.Backward(file.Paths) {
			if strings.Contains(path.Style, style) {
				xs, _ := path.points(t)
				return xs
			}
		}
		t.Fatalf("nothing is drawn with %s", style)
		return nil
	}
	axis := across("#E6EAEE")
	month := func(x float64) float64 { return 0.5 + (x-axis[0])/(axis[1]-axis[0])*float64(run.months-1) }
	if onset := month(across("stroke:#B3261E")[0]); math.Abs(onset-float64(run.leakFrom)) > 1 {
		t.Errorf("the onset is drawn at month %.1f, want %d", onset, run.leakFrom)
	}
	bar := across("fill:#B3261E")
	if from, to := month(slices.Min(bar)), month(slices.Max(bar)); from < 318 || to <= 325 || to > 361 {
		t.Errorf("the first failure is drawn from month %.1f to %.1f", from, to)
	}
}
