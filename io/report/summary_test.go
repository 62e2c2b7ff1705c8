package report

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

func TestASharpResidualIsGivenAsABoundUnlessItIsALeak(t *testing.T) {
	for onset, want := range map[string]bool{"": true, "0001-01-05T00:00:00": false} {
		text := describeSummary(audit.Summary{
			Units: "mm/yr", Residual: 1.1e-13, Uncertainty: 3e-29, Bound: new(1.1e-13), Onset: onset,
		})
		if strings.Contains(text, "the mean leak is at most 1.10e-13 mm/yr") != want {
			t.Errorf("with an onset of %q: %s", onset, text)
		}
	}
}
