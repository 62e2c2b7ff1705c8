package report

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

func TestWhatRemainsIsNoResidualIfAnInputIsMissing(t *testing.T) {
	for _, missing := range []bool{false, true} {
		span := &audit.Judgement{Balance: audit.Balance{
			Inputs:   []audit.Input{{Name: "qt", Rate: 1}},
			Change:   78,
			Residual: 77,
			Gaps:     []audit.Gap{{Certain: missing}},
		}}
		var p textPage
		p.quantityCheck(audit.QuantityCheck{Quantity: "heat", Span: span})
		text := p.String()
		showsResidual, showsRemainder := strings.Contains(text, "residual"), strings.Contains(text, "unexplained")
		if !strings.Contains(text, "77") || showsResidual == missing || showsRemainder != missing {
			t.Errorf("with an input missing: %v\n%s", missing, text)
		}
	}
}
