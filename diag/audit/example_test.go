package audit_test

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// Sum one stream of a run, judge it, and find its leak.
func Example() {
	ctx := context.Background()
	a, err := audit.Open(ctx, []string{"../../testdata/nemo-5.0/gyre_leak"}, audit.Options{Settings: namelist.Settings{From: "budget_T"}})
	if err != nil {
		panic(err)
	}
	defer a.Close()

	r, err := a.Run(ctx)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: %.4e J\n", r.Records[0].Time, r.Records[0].Values[audit.KeyHeat])

	check, err := a.Check(ctx)
	if err != nil {
		panic(err)
	}
	for _, q := range check.Quantities {
		fmt.Println(q.Quantity, q.Verdict)
	}

	where, err := a.Locate(ctx, nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(where.Leaks[0].Columns), "columns leak")
	// Output:
	// 0001-01-04T00:00:00: 2.4369e+23 J
	// heat fail
	// salt pass
	// volume pass
	// 9 columns leak
}
