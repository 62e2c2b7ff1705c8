package result_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/io/result"
)

// Save a result as NetCDF, and load it again.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "budget.nc")

	record := audit.Record{
		Source: "restart", Calendar: "360_day", Time: "0001-02-30T00:00:00",
		Values: map[string]float64{audit.KeyHeat: 2.46788465e22},
	}
	if err := result.Save(path, &audit.Result{Records: []audit.Record{record}}); err != nil {
		panic(err)
	}
	r, err := result.Load(path)
	if err != nil {
		panic(err)
	}
	fmt.Println(r.Records[0].Time, r.Records[0].Values[audit.KeyHeat])
	// Output: 0001-02-30T00:00:00 2.46788465e+22
}
