package audit

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// checkTransports stops the search from blaming columns if the transports are at fault. Transports
// only move a quantity about, so their errors show in most columns and cancel in the total.
func (s *leakSearch) checkTransports(in interval, residuals columnResiduals) {
	var passing, failing int
	for c, rate := range residuals.rates {
		switch hsb.Judge(rate, residuals.uncertainties[c], s.tolerance) { // Land is undecided.
		case hsb.Pass:
			passing++
		case hsb.Fail:
			failing++
		}
	}
	// Rounding may hide the error in all but the worst columns. It then lets none pass.
	isWidespread := failing > passing && 10*failing > s.basin.Columns
	term := s.quantity.Name + " transports"
	isReported := slices.ContainsFunc(s.gaps, func(g Gap) bool { return g.Term == term })
	lacksATerm := slices.ContainsFunc(s.Gaps.Of(s.quantity), func(g ocean.Gap) bool { return g.Certain })
	if !isWidespread || isReported || lacksATerm {
		return
	}

	advice := s.run.Advice
	if s.Linear && s.quantity.Tracer != nil {
		s.blameTransports(Gap{
			Term: advice.LinearSurface, Certain: true,
			Why:    "with a linear free surface (" + advice.LinearSurface + ") the columns do not conserve",
			Remedy: advice.UseNonlinearSurface,
		})
		return
	}
	mean, typical := s.meansByArea(residuals.rates, math.Inf(1))
	exception := ""
	if math.Abs(mean) > typical/5 {
		// A true leak in a few columns may outweigh the errors in all the others.
		sorted, meanOfAll := sortedMagnitudes(residuals.rates), mean
		mean, typical = s.meansByArea(residuals.rates, sorted[len(sorted)*9/10])
		if 2*failing <= s.basin.Columns || math.Abs(mean) > typical/5 || typical > math.Abs(meanOfAll)/5 {
			return
		}
		exception = " (without the largest tenth)"
	}
	s.blameTransports(Gap{
		Term: term, Certain: true,
		Why: fmt.Sprintf("the %s are at fault: up to %s, %d of %d columns fail to close by %.3g %s on average%s, "+
			"but these errors cancel to %.3g",
			term, s.Date(in.to.time), failing, s.basin.Columns, typical, s.quantity.Rate.Units.Text(), exception, mean),
		Remedy: advice.MendTransports,
	})
}

func (s *leakSearch) blameTransports(gap Gap) {
	s.transportFault = &gap
	s.stopBlaming(gap)
}

// meanByArea returns the mean of the rates that are not NaN, over the area of their columns.
func meanByArea(m *ocean.Mesh, rates []float64) float64 {
	var total, area mpp.Exact
	for c, rate := range rates {
		if !math.IsNaN(rate) {
			total.Add(m.Area.Data[c] * rate)
			area.Add(m.Area.Data[c])
		}
	}
	return total.Float64() / area.Float64()
}

// meansByArea returns the mean over the ocean's area of the rates that are no larger than a limit,
// and the mean of their magnitudes.
func (s *leakSearch) meansByArea(rates []float64, limit float64) (mean, meanMagnitude float64) {
	var total, magnitudes mpp.Exact
	for c, rate := range rates {
		if math.Abs(rate) <= limit { // The NaN of land is not.
			total.Add(s.Mesh.Area.Data[c] * rate)
			magnitudes.Add(s.Mesh.Area.Data[c] * math.Abs(rate))
		}
	}
	return total.Float64() / s.basin.Area.Hi, magnitudes.Float64() / s.basin.Area.Hi
}

// sortedMagnitudes leaves out land.
func sortedMagnitudes(rates []float64) []float64 {
	magnitudes := make([]float64, 0, len(rates))
	for _, rate := range rates {
		if !math.IsNaN(rate) {
			magnitudes = append(magnitudes, math.Abs(rate))
		}
	}
	slices.Sort(magnitudes)
	return magnitudes
}
