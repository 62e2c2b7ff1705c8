package audit_test

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// This example sums one series of a run, judges it, and finds its leak.
func Example() {
	ctx := context.Background()
	paths := []string{"../../testdata/nemo-5.0/gyre_leak"}
	a, err := audit.Open(ctx, paths, audit.Options{Settings: namelist.Settings{From: "budget_T"}})
	if err != nil {
		panic(err)
	}
	defer a.Close()

	result, err := a.Run(ctx)
	if err != nil {
		panic(err)
	}
	first := result.Records[0]
	fmt.Printf("%s: %.4e J\n", first.Time, first.Values[audit.KeyHeat])

	check, err := a.Check(ctx)
	if err != nil {
		panic(err)
	}
	for _, q := range check.Quantities {
		fmt.Println(q.Quantity, q.Verdict)
	}

	location, err := a.Locate(ctx, nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(location.Leaks[0].Columns), "columns leak")
	// Output:
	// 0001-01-04T00:00:00: 2.4369e+23 J
	// heat fail
	// salt pass
	// volume pass
	// 9 columns leak
}
