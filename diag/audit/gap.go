package audit

import (
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Gap is a reason why a budget cannot be closed, or not sharply enough.
type Gap struct {
	Term   string `json:"term"` // a short name for what is lacking
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
	// Certain says that something is known to be left out, and is not merely not known to be there.
	Certain bool `json:"certain"`

	open    bool // whether no output of the model could close it
	isHole  bool // whether a term is there, but not for all the time
	lateral bool // whether what is left out crosses the sides of the ocean

	// variables names those that were rounded, and roundedTo says how. Both are "" for any other gap.
	variables, roundedTo string
}

func gapOf(g ocean.Gap) Gap {
	return Gap{Term: g.Term, Why: g.Why, Remedy: g.Remedy, Certain: g.Certain, open: g.Open, lateral: g.Lateral}
}

func gapsOf(found []ocean.Gap) []Gap {
	gaps := make([]Gap, len(found))
	for n, g := range found {
		gaps[n] = gapOf(g)
	}
	return gaps
}

// The gaps below make a budget uncertain, though nothing is left out of it.

func meansGap(advice ocean.Advice) Gap {
	return Gap{
		Term: "snapshots", Why: "the states are time means, which do not show the content at an exact time",
		Remedy: advice.WriteSnapshots,
	}
}

// roundingGap takes the name of a variable, and what is known of its precision.
func roundingGap(advice ocean.Advice, name string, e field.Evidence) Gap {
	p := e.Precision()
	gap := Gap{Term: "float64", Remedy: advice.WriteFloat64, variables: name, roundedTo: e.Describe()}
	if p != e.Declared {
		gap.roundedTo += ", to judge by the values"
	}
	gap.Why = name + " was rounded to " + gap.roundedTo
	if p.Quantised() || !e.Declared.Single {
		gap.Remedy = "use the files as they were before they were rounded or packed, or " + gap.Remedy
	}
	return gap
}

// joinRoundingGaps makes one gap of those whose variables were rounded alike.
func joinRoundingGaps(gaps []Gap) (joined []Gap) {
	for _, gap := range gaps {
		at := slices.IndexFunc(joined, func(other Gap) bool {
			return gap.variables != "" && other.roundedTo == gap.roundedTo && other.Remedy == gap.Remedy
		})
		if at < 0 {
			joined = append(joined, gap)
			continue
		}
		names := ocean.AppendNew(strings.Split(joined[at].variables, ", "), strings.Split(gap.variables, ", ")...)
		if last := len(names) - 1; last > 0 {
			joined[at].variables = strings.Join(names, ", ")
			joined[at].Why = strings.Join(names[:last], ", ") + " and " + names[last] +
				" were rounded to " + gap.roundedTo
		}
	}
	return joined
}

func earlyGap(advice ocean.Advice) Gap {
	return Gap{
		Term: "restarts", Why: "with leapfrog, or an unknown time scheme, a snapshot may be one step early",
		Remedy: advice.AvoidEarlyStates,
	}
}

var oneRecordGap = Gap{Term: "records", Why: "there is only one record", Remedy: "give at least two records"}

func oneStateGap(series string, q *ocean.Quantity) Gap {
	why := series + " has the " + string(q.Family) + " at only one time"
	return Gap{Term: "records", Why: why, Remedy: "give files for at least two times"}
}

// limitsOf lists what keeps the residuals of a series from reaching round-off. Early
// states are listed only if they are to be counted.
func limitsOf(s *ocean.Series, advice ocean.Advice, countEarly bool) (gaps []Gap) {
	if s.Sampling.IsMean() {
		gaps = append(gaps, meansGap(advice))
	}
	for _, q := range s.Quantities.Of(ocean.Own) {
		if tracer := s.States[0].Tracers.Of(q); tracer.Present() && tracer.Precision().Rounded() {
			declared := field.Evidence{Declared: tracer.Precision(), Largest: 1}
			gaps = append(gaps, roundingGap(advice, tracer.Name(), declared))
		}
	}
	gaps = joinRoundingGaps(gaps)
	if s.Early && countEarly {
		gaps = append(gaps, earlyGap(advice))
	}
	if len(s.States) == 1 {
		gaps = append(gaps, oneRecordGap)
	}
	return gaps
}

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
