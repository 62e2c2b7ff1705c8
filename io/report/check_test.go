package report

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

func TestARemainderThatHoldsAnInputIsNoResidual(t *testing.T) {
	for _, missing := range []bool{false, true} {
		span := &audit.Judgement{Balance: audit.Balance{Inputs: []audit.Input{{Name: "qt", Rate: 1}}, Change: 78, Residual: 77, Gaps: []audit.Gap{{Certain: missing}}}}
		var p page
		p.quantity(audit.QuantityCheck{Quantity: "heat", Span: span})
		if text := p.String(); strings.Contains(text, "77") == missing || strings.Contains(text, noResidual) != missing {
			t.Errorf("with an input missing: %v\n%s", missing, text)
		}
	}
}
