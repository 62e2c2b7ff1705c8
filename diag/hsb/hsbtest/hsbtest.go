// Package hsbtest lets a Go model assert in its own tests that it conserves
// heat, salt and volume:
//
//	hsbtest.Conserves(t, budget.Ledger())
package hsbtest

import (
	"fmt"
	"math"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// T is the part of [testing.TB] that the assertions use.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// Conserves fails the test, and prints the budget, unless the drift since the
// start is within [hsb.DefaultTolerance]. It reports whether it was.
func Conserves(t T, l hsb.Ledger) bool {
	t.Helper()
	return ConservesWithin(t, l, hsb.DefaultTolerance())
}

// ConservesWithin is Conserves with another tolerance, as a float32 model needs.
func ConservesWithin(t T, l hsb.Ledger, tolerance hsb.Rates) bool {
	t.Helper()
	if !(l.Elapsed > 0) {
		t.Errorf("the budget has taken no step, so it cannot show conservation")
		return false
	}
	rates := func(heat, salt, volume mpp.DoubleDouble) hsb.Rates {
		return l.Rates(heat, salt, volume, l.Now.Area.Hi, l.Elapsed)
	}
	input := rates(l.Inputs.Heat, l.Inputs.Salt, l.Inputs.Volume)
	residual := l.Residual()

	var table strings.Builder
	var failed []string
	row := func(name, units string, input, residual, tolerance float64) {
		verdict := hsb.Judge(residual, 0, tolerance)
		if verdict != hsb.Pass {
			failed = append(failed, name)
		}
		fmt.Fprintf(&table, "\n%-12s %-7s %13.6g %13.6g %11.3g %10.3g  %s",
			name, units, input+residual, input, residual, tolerance, verdict)
	}
	row("heat", "W/m2", input.Heat, residual.Heat, tolerance.Heat)
	row("salt", "g/m2/s", input.Salt, residual.Salt, tolerance.Salt)
	row("volume", "mm/yr", input.Volume, residual.Volume, tolerance.Volume)
	if !l.LinearSurface {
		// The cells follow the sea level, so their volume must be conserved too.
		var none mpp.DoubleDouble
		unexplained := mpp.Total(l.Change.Volume, l.Inputs.Volume.Neg())
		row("cell volume", "mm/yr", input.Volume, rates(none, none, unexplained).Volume, tolerance.Volume)
	}
	if failed != nil {
		t.Errorf("not conserved over %g s: %s\n%-20s %13s %13s %11s %10s%s",
			l.Elapsed, strings.Join(failed, ", "), "", "change", "input", "residual", "tolerance", table.String())
	}
	return failed == nil
}

// OperatorsConserve fails the test, and prints the table, unless the source of every operator has been within a
// tolerance, such as [hsb.DefaultTolerance], in every step. It reports whether they all were.
func OperatorsConserve(t T, table hsb.OperatorTable, tolerance hsb.Rates) bool {
	t.Helper()
	if len(table) == 0 {
		t.Errorf("no step had a mark, so the operators cannot show conservation")
		return false
	}
	var failed []string
	for _, o := range table {
		heat, salt := hsb.Judge(o.Peak.Heat, 0, tolerance.Heat), hsb.Judge(o.Peak.Salt, 0, tolerance.Salt)
		if heat.Worse(salt) != hsb.Pass {
			failed = append(failed, o.Name)
		}
	}
	if failed != nil {
		t.Errorf("not conserved by %s\n%v", strings.Join(failed, ", "), table)
	}
	return failed == nil
}

// TracerConserves fails the test unless what the inputs leave unexplained is within a share of the tracer's content.
// It reports whether it was.
func TracerConserves(t T, l hsb.TracerLedger, share float64) bool {
	t.Helper()
	switch {
	case !(l.Elapsed > 0):
		t.Errorf("the budget has taken no step, so it cannot show conservation")
	case hsb.Judge(l.Unexplained(), 0, share*math.Abs(l.Now.Hi)) != hsb.Pass:
		t.Errorf("%s is not conserved over %g s: it holds %.6g, has gained %.6g and was given %.6g, which leaves %.3g",
			l.Name, l.Elapsed, l.Now.Hi, l.Change.Hi, l.Input.Hi, l.Unexplained())
	default:
		return true
	}
	return false
}
