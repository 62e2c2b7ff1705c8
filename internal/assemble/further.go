package assemble

import (
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file completes the budgets of the quantities that the settings ask for, once a series has its states and terms.

// completeSeries is the last step for any series.
func completeSeries(in *Input, series *ocean.Series) {
	dropUsedFromSkipped(in, series)
	noteSignsOfCut(in, series)
	offerInterior(in, series)
	for _, q := range series.Quantities.Judged() {
		if q.Family == ocean.Own {
			continue
		}
		if !series.Has(q) {
			series.Gaps[q.Index] = []ocean.Gap{absenceOf(in, q)}
			continue
		}
		for _, p := range in.Model.Processes {
			opensPart := func(a ocean.Addend) bool { return slices.Contains(p.Opens, a.Quantity.Name) }
			opens := slices.Contains(p.OpensFamilies, q.Family) ||
				!p.OnlyOutput && slices.ContainsFunc(q.Addends, opensPart)
			if opens && in.Setup.Active[p.Name] != "" {
				gap := gapOfProcess(in, p)
				if p.Lateral {
					gap.Remedy = "hsbdiag reads no transport of this quantity, so test it in a run with closed edges"
				}
				series.Gaps.Add(q, gap)
			}
		}
		switch {
		case q.Family == ocean.Passive:
			completePassive(in, series, q)
		case q.Name == ocean.TotalSalt && hasNoSaltSource(in, series):
			setNoOtherSource(series, q)
			for _, part := range q.Addends {
				series.Gaps.Add(q, gapsOfContent(series, part.Quantity)...)
			}
		}
	}
}

// setNoOtherSource says that a quantity has no source but the terms that it has, which may be none.
func setNoOtherSource(series *ocean.Series, q *ocean.Quantity) {
	if !series.HasFluxesOf(q) {
		series.Terms = append(series.Terms, &ocean.Term{Name: "no source", Quantity: q, Steady: true, Off: true})
		series.Choices.Add(q.Name+" input", "none")
	}
}

// gapsOfContent returns those gaps of a quantity that lie in its content, and not in its input.
func gapsOfContent(series *ocean.Series, q *ocean.Quantity) []ocean.Gap {
	return slices.DeleteFunc(slices.Clone(series.Gaps.Of(q)), func(g ocean.Gap) bool { return !g.OfContent })
}

// completePassive gives a sum of tracers the terms and the gaps of its parts, and says that it has no others.
func completePassive(in *Input, series *ocean.Series, q *ocean.Quantity) {
	add := func(gaps ...ocean.Gap) { series.Gaps[q.Index] = ocean.AppendNew(series.Gaps.Of(q), gaps...) }
	for _, part := range q.Addends {
		for _, term := range series.Terms {
			if term.Quantity == part.Quantity && !term.Off {
				series.Terms = append(series.Terms, weightedTerm(term, q, part.Weight))
			}
		}
		add(series.Gaps.Of(part.Quantity)...)
	}
	setNoOtherSource(series, q)
	advice := in.Model.Advice
	if series.Linear {
		add(ocean.Gap{
			Term: advice.LinearSurface, Certain: true, Remedy: advice.UseNonlinearSurface,
			Why: "a linear free surface (" + advice.LinearSurface + ") lets passive tracers through z = 0",
		})
	}
	if series.Early {
		add(ocean.Gap{
			Term: "restarts",
			Why:  "with leapfrog, or an unknown time scheme, the passive tracers and the thickness may be a step apart",

			Remedy: "check the restarts or, if the run used RK3, say so in the settings (time-scheme: rk3)",
		})
	}
}

// weightedTerm returns a term of one quantity as a term of a sum that holds that.
func weightedTerm(term *ocean.Term, sum *ocean.Quantity, weight float64) *ocean.Term {
	weighted := *term
	weighted.Quantity, weighted.Uniform, weighted.Records = sum, term.Uniform*weight, slices.Clone(term.Records)
	for n := range weighted.Records {
		weighted.Records[n].ToAmount *= weight
	}
	return &weighted
}

// absenceOf returns the gap of a series that does not hold a quantity.
func absenceOf(in *Input, q *ocean.Quantity) ocean.Gap {
	if q.Family == ocean.Ice {
		names := strings.Join(holdingNames(in, q), " and ")
		return ocean.Gap{
			Term: names, Certain: true, Why: "the files lack " + names + " at the times of the ocean's states",
			Remedy: "add " + in.Model.Ice.Files,
		}
	}
	return ocean.Gap{
		Term: q.Name, Certain: true, Why: "the files lack " + q.Name + " at the times of the ocean's states",
		Remedy: "write the passive tracers at the same times and in the same way as the temperature, " +
			"or give the restarts of both the ocean and the tracers",
	}
}

// warnOfAbsentQuantities names what the settings ask for, and no series holds.
func warnOfAbsentQuantities(in *Input) {
	for _, q := range in.Run.Quantities {
		isHeld := slices.ContainsFunc(in.Run.Series, func(s *ocean.Series) bool { return s.Has(q) })
		if q.Family != ocean.Own && !isHeld && q.Name != ocean.PondMass {
			gap := absenceOf(in, q)
			in.Warn("no series has the %s, as %s; %s", q.Name, gap.Why, gap.Remedy)
		}
	}
}
