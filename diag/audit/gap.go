package audit

import (
	"slices"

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
	lateral bool // whether what is left out crosses the sides of the ocean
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

// appendNew appends those values that a list does not have yet.
func appendNew[T comparable](list []T, values ...T) []T {
	for _, x := range values {
		if !slices.Contains(list, x) {
			list = append(list, x)
		}
	}
	return list
}

// The gaps below make a budget uncertain, though nothing is left out of it.

func meansGap(advice ocean.Advice) Gap {
	return Gap{
		Term: "snapshots", Why: "the states are time means, which blur when the change happened",
		Remedy: advice.WriteSnapshots,
	}
}

func roundingGap(advice ocean.Advice) Gap {
	return Gap{Term: "float64", Why: "the states were rounded to float32 or packed", Remedy: advice.WriteFloat64}
}

func earlyGap(advice ocean.Advice) Gap {
	return Gap{
		Term: "restarts", Why: "with leapfrog, or an unknown time scheme, a snapshot may be one step early",
		Remedy: advice.AvoidEarlyStates,
	}
}

var oneRecordGap = Gap{Term: "records", Why: "there is only one record", Remedy: "give at least two"}

// limitsOf lists what keeps the residuals of a series from reaching round-off. Early
// states are listed only if they are to be counted.
func limitsOf(s *ocean.Series, advice ocean.Advice, countEarly bool) (gaps []Gap) {
	if s.Sampling.IsMean() {
		gaps = append(gaps, meansGap(advice))
	}
	for _, tracer := range s.States[0].Tracers.Present() {
		if tracer.Precision().Rounded() {
			gaps = append(gaps, roundingGap(advice))
		}
	}
	if s.Early && countEarly {
		gaps = append(gaps, earlyGap(advice))
	}
	if len(s.States) == 1 {
		gaps = append(gaps, oneRecordGap)
	}
	return gaps
}
