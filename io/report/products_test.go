package report_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/io/report"
)

func TestRunShowsTheProducts(t *testing.T) {
	record := func(layer string, heat float64) audit.Record {
		return audit.Record{
			Source: "run", Region: audit.Global, Layer: layer, Calendar: "noleap", Time: "1850-01-01T00:00:00",
			Values: map[string]float64{"heat_anomaly_J": heat, "heat_change_dedrifted_J": -heat},
		}
	}
	r := &audit.Result{
		Records: []audit.Record{record(audit.AllDepths, 1.2345e22), record("0-700", 5.4321e21)},
		FurtherColumns: audit.Columns{
			{Key: "heat_anomaly_J", Units: "J", Quantity: "heat", Kind: audit.KindAnomaly},
			{Key: "heat_change_dedrifted_J", Units: "J", Quantity: "heat", Kind: audit.KindDedrifted},
		},
		Provenance: audit.Provenance{Base: "1850-1859", Controls: []audit.ControlMatch{{
			Source: "run", Control: "piControl", Degree: 2,
			RunDate: "1850-01-01T00:00:00", ControlDate: "0111-01-01T00:00:00",
		}}},
		NorthwardTransport: []audit.NorthwardTransport{{Source: "run", Latitude: 22.5, Heat: new(1.6893e15)}},
	}
	expectWritten(t, report.Run, r, "mean of 1850-1859", " 1.2345e+22", " 5.4321e+21", "-1.2345e+22", "-5.4321e+21",
		"drift of piControl", "0111-01-01", "22.5", "1.6893e+15")
}
