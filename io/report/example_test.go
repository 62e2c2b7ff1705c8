package report_test

import (
	"os"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/io/report"
)

// Show some records as a table. They need not be all of a run's.
func ExampleRun() {
	r := &audit.Result{Records: []audit.Record{{
		Source: "1m_grid_T", Region: "arctic", Layer: "0-700",
		Values: map[string]float64{audit.KeyMeanTemperature: -0.5, audit.KeyHeat: -1.2e22},
	}}}
	if err := report.Run(os.Stdout, r); err != nil {
		panic(err)
	}
	// Output:
	// 1m_grid_T:
	//
	//   region  layer   mean T           heat
	//                     degC              J
	//   arctic  0-700  -0.5000  -1.200000e+22
}
