package report_test

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/io/report"
)

// These tests show hand-made outcomes of a run that has a dye besides heat.

var dates = []string{"0001-01-01T00:00:00", "0001-01-02T00:00:00", "0001-01-03T00:00:00"}

func dyeResult() *audit.Result {
	column := func(key, units string, kind audit.ColumnKind) audit.Column {
		return audit.Column{Key: key, Units: units, Quantity: "dye", Kind: kind}
	}
	r := &audit.Result{FurtherColumns: audit.Columns{
		column("dye_mol", "mol", audit.KindContent),
		column("mean_ink", "mol m-3", audit.KindMean),
		column("dye_change_mol", "mol", audit.KindChange),
		column("dye_input_mol_m2_s", "mol m-2 s-1", audit.KindInput),
		column("dye_residual_mol_m2_s", "mol m-2 s-1", audit.KindResidual),
		column("dye_uncertainty_mol_m2_s", "mol m-2 s-1", audit.KindUncertainty),
	}}
	parts := [][2]string{{audit.Global, audit.AllDepths}, {audit.Global, "0-10"}, {"bay", audit.AllDepths}}
	for n, time := range dates {
		for _, part := range parts {
			record := audit.Record{Source: "daily", Region: part[0], Layer: part[1], Calendar: "noleap", Time: time}
			record.Values = map[string]float64{
				audit.KeyArea: 10, audit.KeyVolume: 100, audit.KeyHeat: 4e9,
				"dye_mol": 50 + float64(n), "mean_ink": 0.5, "dye_change_mol": float64(n),
			}
			if n > 0 && record.Layer == audit.AllDepths {
				record.IntervalStart = dates[n-1]
				record.Values["dye_input_mol_m2_s"] = 0.25
				record.Values["dye_residual_mol_m2_s"] = 0.125
				record.Values["dye_uncertainty_mol_m2_s"] = 0.01
			}
			r.Records = append(r.Records, record)
		}
	}
	return r
}

// dyeCheck passes heat, and fails the dye.
func dyeCheck() *audit.Check {
	const name = "dye"
	failure := &audit.Judgement{
		Quantity: name,
		Interval: audit.Interval{Source: "daily", Start: dates[0], End: dates[1]},
		Balance:  audit.Balance{Change: 0.375, Residual: 0.125, Uncertainty: 0.01},
		Verdict:  hsb.Fail,
	}
	verdicts := map[string]hsb.Verdict{"heat": hsb.Pass, name: hsb.Fail}
	return &audit.Check{
		Verdict: hsb.Fail,
		Quantities: []audit.QuantityCheck{
			{Quantity: "heat", Verdict: hsb.Pass, Units: "W/m2"},
			{Quantity: name, Verdict: hsb.Fail, Units: "mol/m2/s", FirstFailure: failure, Span: failure},
		},
		Series: []audit.SeriesCheck{
			{Name: "daily", Verdicts: verdicts, Intervals: []*audit.Judgement{failure}},
			{Name: "monthly", Verdicts: verdicts},
		},
	}
}

func dyeReview() *audit.Review {
	field := func(kind audit.ColumnKind, units string) audit.MapField {
		return audit.MapField{Quantity: "dye", Kind: kind, Units: units, Values: []float64{1, 2, 3, math.NaN()}}
	}
	mapOf := func(fields ...audit.MapField) *audit.Map {
		return &audit.Map{Source: "daily", Time: dates[2], Grid: domain.Grid{Nx: 2, Ny: 2, Nz: 1}, Fields: fields}
	}
	ink := audit.SectionTracer{Name: "ink", Quantity: "dye", Units: "mol m-3", Means: [][]float64{{1}, {2}, {3}}}
	return &audit.Review{
		Check:      dyeCheck(),
		Result:     dyeResult(),
		Inspection: &audit.Inspection{},
		Location:   &audit.Location{Quantities: []audit.ColumnCheck{{Quantity: "dye", Units: "mol/m2/s", Failed: 3}}},
		Drifts: []audit.Drift{{
			Quantity: "dye", Source: "daily", Calendar: "noleap", Units: "mol m-2", Times: dates,
			Values: []float64{0, 1e3, 2e3}, Uncertainty: []float64{0, 10, 10}, Tolerance: []float64{0, 1, 2},
		}},
		Section: &audit.Section{
			Source: "daily", Calendar: "noleap", Times: dates, Depths: []float64{5},
			Tracers: []audit.SectionTracer{ink},
		},
		ChangeMap:   mapOf(field(audit.KindContent, "mol m-2"), field(audit.KindChange, "mol m-2")),
		ResidualMap: mapOf(field(audit.KindResidual, "mol m-2 s-1")),
	}
}

// expectWritten checks that some phrases are written. It takes any run of white space for one space.
func expectWritten[T any](t *testing.T, write func(io.Writer, T) error, outcome T, phrases ...string) {
	t.Helper()
	var written strings.Builder
	if err := write(&written, outcome); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(written.String()), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in\n%.3000s", phrase, written.String())
		}
	}
}

func TestRunShowsAFurtherQuantity(t *testing.T) {
	expectWritten(t, report.Run, dyeResult(),
		"time mean ink heat volume dye mol/m3 J m3 mol 0001-01-01 0.5 4.00000000e+09",
		"interval to dye in residual +/- mol/m2/s mol/m2/s mol/m2/s 0001-01-02 0.25 0.125 0.01",
		"dye change ▁▁▁▁▁▁▁▁▅▅▅▅▅▅▅▅████████ 0 to 2 mol",
		"region layer mean ink heat dye change",
		"bay all 0.5 4.000000e+09 5.200000e+01 2",
		"bay dye, mol/m2/s 0.25 0.125 0.01",
	)

	withNoBudget := dyeResult()
	for n := range withNoBudget.Records {
		withNoBudget.Records[n].IntervalStart = ""
	}
	expectWritten(t, report.Run, withNoBudget, "change: dye 2 mol")
}

func TestCheckAndJUnitShowAFurtherQuantity(t *testing.T) {
	expectWritten(t, report.Check, dyeCheck(),
		"FAIL: dye is not conserved (heat pass)", "residual 0.125", "series heat dye daily pass fail")
	expectWritten(t, report.JUnit, dyeCheck(),
		`tests="2" failures="1"`, `<testcase name="dye"`, "dye is not conserved: 0.125 mol/m2/s")
}

func TestComparisonShowsAFurtherQuantityBesideHeat(t *testing.T) {
	first := &audit.Divergence{Values: []audit.ValueDifference{
		{Key: audit.KeyHeat, A: 1, B: 2, Difference: 1},
		{Key: "heat_change_J", A: 1, B: 2, Difference: 1}, // This follows from the heat, so it is left out.
		{Key: "dye_mol", A: 3, B: 5, Difference: 2},
	}}
	expectWritten(t, report.Comparison, &audit.Comparison{Differing: 1, First: first}, "heat_J 1 2 1 dye_mol 3 5 2")
}

func documentOf(t *testing.T, r *audit.Review) (page *report.Document, figureNames []string) {
	t.Helper()
	page, err := report.NewDocument(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range page.Figures {
		figureNames = append(figureNames, f.Name)
	}
	return page, figureNames
}

func TestPageShowsAFurtherQuantity(t *testing.T) {
	page, names := documentOf(t, dyeReview())
	want := []string{"drift-dye", "regions-dye", "layers-dye", "section-ink", "change-dye", "residual-dye"}
	if !slices.Equal(names, want) {
		t.Errorf("the figures are %q, want %q", names, want)
	}
	writeHTML := func(w io.Writer, d *report.Document) error { return d.WriteHTML(w) }
	expectWritten(t, writeHTML, page,
		"Dye is not conserved",
		"Ends at 2 ± 0.01 kmol/m²",
		`<th>to</th><th class="number">dye</th>`,
		`<th class="number">mean ink</th>`,
		"<td>dye, mol/m²/s</td>",
	)
}

func TestFiguresHaveSafeAndDistinctNames(t *testing.T) {
	r := dyeReview()
	drift := r.Drifts[0]
	r.Drifts = nil
	for _, name := range []string{"../é", "..?É"} {
		drift.Quantity = name
		r.Drifts = append(r.Drifts, drift)
	}
	page, names := documentOf(t, r)
	if want := []string{"drift-____", "drift-____-2"}; !slices.Equal(names[:2], want) {
		t.Errorf("the figures are %q, want %q first", names, want)
	}
	if got := page.Figures[0].Title; got != "../é residual" {
		t.Errorf("the title is %q", got)
	}
}

func TestAnEmptyReviewIsRefused(t *testing.T) {
	if _, err := report.NewDocument(&audit.Review{}); err == nil {
		t.Error("there is no error")
	}
}
