package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file bounds what storage has done to a quantity that is held on top of the columns, such as sea ice.

// roundingOfHoldings returns the worst case for one point. The blame may be nil.
func (s *summedSeries) roundingOfHoldings(p *point, q *ocean.Quantity, b blame) (a allowance) {
	for n, holding := range p.state.Holdings {
		if holding.Quantity != q.Index {
			continue
		}
		total, levels := p.Holdings[n], float64(holding.Field.Var.Grid.Nz)
		amount := math.Abs(total.Amount.Hi)
		size := total.Evidence.Precision().Worst(levels*p.Area.Hi, amount)
		b.tell(holding.Field.Name(), total.Evidence, false, size)
		ofArea := s.wholeAreaError().times(amount)
		a = a.plus(allowanceFor(total.Evidence, size)).plus(ofArea).plus(allowance{certain: 0x1p-52 * amount})
	}
	return a
}

// blankedTraces returns what the writer of a point may have set to 0. Far less is usual, so that
// only keeps a budget from failing.
func blankedTraces(p *point, q *ocean.Quantity) (a allowance) {
	for _, holding := range p.state.Holdings {
		if holding.Quantity == q.Index {
			a.doubtful += float64(holding.Blanked * p.Area.Hi)
		}
	}
	return a
}
