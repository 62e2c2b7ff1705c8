package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A cover is the first and the last of the judgements that have decided something.
type cover struct{ first, last *Judgement }

func coverOf(quantities ocean.Quantities, all []SeriesCheck) (c cover) {
	for _, series := range all {
		for _, j := range slices.Concat(series.Intervals, series.Spans) {
			if j.Verdict == hsb.Undecided || quantities.Named(j.Quantity) == nil {
				continue
			}
			if c.first == nil || j.ends.from.time < c.first.ends.from.time {
				c.first = j
			}
			if c.last == nil || j.ends.to.time > c.last.ends.to.time {
				c.last = j
			}
		}
	}
	return c
}

// uncoveredTimes names the times that the verdict on the ocean covers, but not that on its ice or its tracers.
func uncoveredTimes(quantities ocean.Quantities, all []SeriesCheck) (notes []string) {
	ofOcean := coverOf(quantities.Of(ocean.Own), all)
	var times []string
	names := map[string][]string{}
	for _, q := range quantities.Judged() {
		own := coverOf(ocean.Quantities{q}, all)
		if q.Family == ocean.Own || own.first == nil || ofOcean.first == nil {
			continue
		}
		add := func(when string) { times, names[when] = ocean.AppendNew(times, when), append(names[when], q.Name) }
		if own.first.ends.from.time > ofOcean.first.ends.from.time {
			add("before " + own.first.Start + ", as no earlier state can be used")
		}
		if own.last.ends.to.time < ofOcean.last.ends.to.time {
			add("after " + own.last.End + ", as no later state can be used")
		}
	}
	for _, when := range times {
		notes = append(notes, fmt.Sprintf("%s %s", strings.Join(names[when], ", "), when))
	}
	return notes
}

// unreachedStates names the states that the model wrote unasked, and that lie outside the time of the verdict.
func unreachedStates(quantities ocean.Quantities, main *RegionCheck) (notes []string) {
	c := coverOf(quantities.Of(ocean.Own), main.Series)
	for _, s := range main.series {
		if !s.IsUnasked || c.first == nil {
			continue
		}
		const why = ", as no mean of the fluxes reaches the state in "
		isUnreached := func(p *point) bool { return p.state.IsWithinRecord || !s.HasOwnFluxes() }
		if first := s.points[0]; first.time < c.first.ends.from.time && isUnreached(first) {
			notes = append(notes, "the time from "+s.Date(first.time)+" to "+c.first.Start+why+fileOf(first))
		}
		if last := s.points[len(s.points)-1]; last.time > c.last.ends.to.time && isUnreached(last) {
			notes = append(notes, "the time from "+c.last.End+" to "+s.Date(last.time)+why+fileOf(last))
		}
	}
	return notes
}
