package audit

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A Gap is a reason why a budget cannot be closed, or not sharply enough.
type Gap struct {
	Term   string `json:"term"` // a short name for what is lacking
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
	// Certain is set if something is known to be left out, and not merely not
	// known to be there.
	Certain bool `json:"certain"`

	open bool // no output could close it
}

func gapOf(g model.Gap) Gap { return Gap{g.Term, g.Why, g.Remedy, g.Certain, g.Open} }

func gapsOf(found ...model.Gap) []Gap {
	gaps := make([]Gap, len(found))
	for n, g := range found {
		gaps[n] = gapOf(g)
	}
	return gaps
}

// withNew appends those of more that a list does not have yet.
func withNew[T comparable](list []T, more ...T) []T {
	for _, x := range more {
		if !slices.Contains(list, x) {
			list = append(list, x)
		}
	}
	return list
}

// What makes a budget uncertain, and what to do about it.
var (
	gapMeans = Gap{Term: "snapshots", Why: "the states are time means, which blur when the change happened",
		Remedy: "write snapshots of toce, soce, e3t and ssh (hsbdiag xios prints the request)"}
	gapRounding = Gap{Term: "float64", Why: "the states were rounded to float32 or packed",
		Remedy: `write them as float64, with prec="8" (hsbdiag xios prints the request)`}
	gapEarly = Gap{Term: "restarts", Why: "with leapfrog, or an unknown time scheme, a snapshot may be one step early",
		Remedy: "check restarts written with NEMO's budget on or, if the run used RK3, say so (time-scheme: rk3)"}
	gapOneRecord = Gap{Term: "records", Why: "there is only one record", Remedy: "give at least two"}
)

// coarseness lists what keeps a stream's residuals from reaching round-off.
func coarseness(s *model.Series, early bool) (gaps []Gap) {
	if s.Sampling.IsMean() {
		gaps = append(gaps, gapMeans)
	}
	for _, f := range []model.Field{s.States[0].Temperature, s.States[0].Salinity} {
		if f.Present() && (f.Precision().Single || f.Precision().Step > 0) {
			gaps = append(gaps, gapRounding)
		}
	}
	if early {
		gaps = append(gaps, gapEarly)
	}
	if len(s.States) == 1 {
		gaps = append(gaps, gapOneRecord)
	}
	return gaps
}
