package integrate

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file sums the quantities that are held on top of the columns, such as sea ice.

// A HoldingTotal is what one of a state's holdings sums to. Its values have one sign, or nearly so.
type HoldingTotal struct {
	Amount   mpp.DoubleDouble
	Evidence field.Evidence
}

// A holdingJob sums the holdings of one state. Its tally has, for each holding in turn, a sum for each region.
type holdingJob struct {
	*stateJob
	samples []*planeSample // by holding
}

func newHoldingJob(j *stateJob) *holdingJob {
	h := &holdingJob{stateJob: j}
	for _, holding := range j.state.Holdings {
		h.samples = append(h.samples, newPlaneSample(j.basin, holding.Field))
	}
	return h
}

func (h *holdingJob) regions() int {
	if h.want.Parts == nil {
		return 1
	}
	return len(h.want.Parts.Regions)
}

func (h *holdingJob) job() job {
	var fields []field.Field
	levels := 1
	for _, holding := range h.state.Holdings {
		fields, levels = append(fields, holding.Field), max(levels, holding.Field.Var.Grid.Nz)
	}
	pass := func(sub *subdomain, tallies []tally) sweep.Pass {
		depth := func(box domain.Box) int { return levels * sub.surface.Depth(sub.local(box)) }
		return sweep.EachSlab(fields, depth, func(r *field.Reader, box domain.Box, k0, k1 int) error {
			work := h.summer.workspaces.take(sub, sub.surface, box)
			defer work.release()
			for n, f := range fields {
				for k := k0; k < min(k1, f.Var.Grid.Nz); k++ {
					if err := h.addPlane(r, work, &tallies[0], n, k); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return job{sizes: []tallySize{{exact: len(fields) * h.regions()}}, pass: pass}
}

// addPlane sums one level of holding n over a band.
func (h *holdingJob) addPlane(r *field.Reader, work *workspace, t *tally, n, k int) error {
	f, box := h.state.Holdings[n].Field, work.box
	values := field.Buffer[float64](r, field.Scratch, box.Columns())
	if err := field.Read(r, f, box, k, k+1, values); err != nil {
		return err
	}
	running := work.takeSums()
	defer work.releaseSums(running)
	sums := make([]mpp.Exact, h.regions())
	peak := kernel.Integrate(running, values, &sums[0])
	if peak == 0 {
		return nil
	}
	if k == 0 {
		h.samples[n].take(box, values)
	}
	if field.IsObviousFill(peak) || len(sums) > 1 {
		for c, x := range values {
			if x == 0 || !work.block.WetColumn(c) {
				continue
			}
			i, j := work.position(c)
			if field.IsObviousFill(x) {
				return f.FillError(i, j, k, x)
			}
			if d := h.want.Parts; d != nil {
				for _, region := range d.regionsOf[d.classOf[d.mesh.Index(i, j, 0)]][1:] {
					sums[region].Add(x * work.block.Area()[c])
				}
			}
		}
	}
	t.merge(n*len(sums), sums)
	return nil
}

// addTo reads the job's global tally into the totals of its state.
func (h *holdingJob) addTo(ctx context.Context, totals *Totals, t *tally) error {
	evidence, err := h.summer.examinePlanes(ctx, h.samples)
	if err != nil {
		return err
	}
	sums := slices.Collect(slices.Chunk(t.exact, h.regions()))
	for n := range h.state.Holdings {
		totals.Holdings = append(totals.Holdings, HoldingTotal{sums[n][0].DoubleDouble(), evidence[n]})
	}
	for _, q := range h.summer.run.Quantities {
		for region := 0; q.IsHeld && region < h.regions(); region++ {
			var sum mpp.Exact
			for n, holding := range h.state.Holdings {
				if holding.Quantity == q.Index {
					sum.Merge(&sums[n][region])
				}
			}
			amount := Amount{Cells: sum.DoubleDouble()}
			if region == 0 {
				totals.Amounts[q.Index], totals.Exact.Amounts[q.Index] = amount, amount
			}
			if totals.Parts != nil {
				totals.Parts[region].Amounts[q.Index] = amount
			}
		}
	}
	return nil
}
