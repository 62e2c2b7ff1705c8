package nemo

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// faults are the ways in which NEMO is known not to conserve.
var faults = []ocean.Fault{
	{Name: "pivots", Decisive: true, Explain: explainPivots},
	{Name: "melt", Explain: explainMelt},
}

// explainPivots tests whether wet pivots explain the residuals. A pivot of a T fold is half
// a cell that NEMO counts whole. So half of its change, less half of its input, is spurious.
func explainPivots(ctx context.Context, e *ocean.Evidence) (string, error) {
	m := e.Series.Mesh
	if m.WetPivots == 0 || e.Series.Region.Name != "" {
		return "", nil
	}
	columns, row := m.Topology.Pivots(m.Grid)
	pivots := domain.NewMask(m.Grid.Surface())
	for _, i := range columns {
		pivots.Set(i, row, 0, m.Surface.Wet(i, row, 0))
	}

	const intervalsToTest = 8
	var residuals, spurious, unexplained float64 // sums of magnitudes
	for _, r := range e.Residuals[:min(len(e.Residuals), intervalsToTest)] {
		change, shareOfArea, err := r.ChangeIn(ctx, pivots)
		if err != nil {
			return "", err
		}
		half := float64(change/2) - float64(r.Input*shareOfArea/2)
		residuals += math.Abs(r.Residual)
		spurious += math.Abs(half)
		unexplained += math.Abs(r.Residual - half)
	}

	const remedy = "put land on the pivots"
	where := fmt.Sprintf("the pivots of the T fold (i=%d and %d, j=%d) are wet", columns[0]+1, columns[1]+1, row+1)
	switch {
	case unexplained < 0.1*residuals:
		return fmt.Sprintf("%s. NEMO counts each as a whole cell, and counting them as the half cells that they are "+
			"removes %.4g%% of the residual; %s", where, 100*(1-unexplained/residuals), remedy), nil
	case pivots.Count() < m.WetPivots && residuals < 20*spurious:
		// With a halo, NEMO leaves one pivot out altogether, and so do the sums here.
		return fmt.Sprintf("%s. Each is half a cell, but NEMO counts one whole and the other not at all, "+
			"and the residual is of the size of their change; %s", where, remedy), nil
	}
	return "", nil
}

// meltShare bounds the part of the melt flux that NEMO's RK3 loses. Its own budget shows up to 3e-5 of it.
const meltShare = 2e-4

// explainMelt tests whether ice shelves melt, and the residuals are as small as their known
// fault. That is a small share of their flux with RK3, and one step's worth with leapfrog.
func explainMelt(_ context.Context, e *ocean.Evidence) (string, error) {
	scheme := e.Run.Scheme
	// Melt water is fresh, so leapfrog has no salt to apply at the wrong time.
	isAffected := e.Quantity.Name == ocean.Heat || e.Quantity.Name == ocean.Salt && scheme != ocean.Leapfrog
	bound := func(_ int, r ocean.Residual) float64 {
		share := meltShare
		if scheme != ocean.RK3 {
			share += e.Series.StepSeconds / r.Period.Seconds()
		}
		return share * meltFlux(e, r)
	}
	if !isAffected || !e.Within(bound) {
		return "", nil
	}
	how := "leapfrog applies it half a step out of time"
	if scheme == ocean.RK3 {
		how = "RK3 then has small sources in tra_isf and, under a cavity, in FCT advection"
	}
	return fmt.Sprintf("ice-shelf melt is on, %s, and the residual of %s is of the size that this gives; "+
		"to confirm it, run with the melt off", how, e.Largest), nil
}

// meltFlux returns the size of the melt's flux over an interval, from the first series that has it.
// For salt, that is what the melt water would hold if it were sea water.
func meltFlux(e *ocean.Evidence, r ocean.Residual) float64 {
	const seaSalinity = 35 // [g kg-1]
	for _, rates := range r.TermRates() {
		var size float64
		for _, t := range rates {
			switch {
			case !slices.Contains(meltProcesses, t.Term.Process):
			case t.Term.Quantity == e.Quantity:
				size += math.Abs(t.Rate)
			case t.Term.Quantity.Name == ocean.Volume && e.Quantity.Name == ocean.Salt:
				metresPerSecond := math.Abs(t.Rate) / (1000 * hsb.Year)
				size += float64(metresPerSecond * e.Run.Constants.Rho0 * seaSalinity)
			}
		}
		if size > 0 {
			return size
		}
	}
	if slices.ContainsFunc(meltProcesses, func(p string) bool { return e.Run.Processes[p] != "" }) {
		return math.Abs(r.Input) // No series says how much of the input is melt.
	}
	return 0
}
