package audit

import (
	"context"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// pivots tests whether wet pivots explain the residuals. A pivot of a T fold is
// half a cell that NEMO counts whole, so half of its change is spurious.
func (in *inquiry) pivots(ctx context.Context) ([]cause, error) {
	m := in.Mesh
	if m.WetPivots == 0 {
		return nil, nil
	}
	columns, row := m.Topology.Pivots(m.Grid)
	surface := domain.NewMask(m.Grid.Surface())
	for _, i := range columns {
		surface.Set(i, row, 0, m.Surface.Wet(i, row, 0))
	}
	o, err := in.audit.newOcean(m, m.Mask.Within(surface), surface, m.Area)
	if err != nil {
		return nil, err
	}

	const enough = 8 // intervals to test
	var residual, spurious, left float64
	for _, j := range in.bad[:min(len(in.bad), enough)] {
		var states []*model.State
		for _, p := range []*point{j.in.from, j.in.to} {
			s := *p.state
			s.Mask, s.Area = model.Field{}, model.Field{}
			states = append(states, &s)
		}
		var held [2]mpp.DoubleDouble
		if err := in.audit.sumStates(ctx, o, states, in.Linear, wants{}, func(n int, t *totals) error {
			held[n] = (&point{state: states[n], totals: *t}).amount(in.q)
			return nil
		}); err != nil {
			return nil, err
		}
		half := float64(in.rate(in.q, mpp.Total(held[1], held[0].Neg()), j.in.to.Area.Hi, j.in.period().Seconds()) / 2)
		half -= float64(j.Input * o.area.Hi / j.in.to.Area.Hi / 2) // its share of the inputs is counted whole too
		residual, spurious, left = residual+math.Abs(j.Residual), spurious+math.Abs(half), left+math.Abs(j.Residual-half)
	}

	const remedy = "put land on the pivots"
	where := fmt.Sprintf("the pivots of the T fold (i=%d and %d, j=%d) are wet", columns[0]+1, columns[1]+1, row+1)
	switch {
	case left < 0.1*residual:
		return []cause{{"pivots", fmt.Sprintf("%s. NEMO counts each as a whole cell, and counting them as the half cells that they are removes %.4g%% of the residual; %s",
			where, 100*(1-left/residual), remedy)}}, nil
	case surface.Count() < m.WetPivots && residual < 20*spurious:
		// With a halo, NEMO leaves one pivot out altogether, and so do the sums here.
		return []cause{{"pivots", fmt.Sprintf("%s. Each is half a cell, but NEMO counts one whole and the other not at all, and the residual is of the size of their change; %s",
			where, remedy)}}, nil
	}
	return nil, nil
}
