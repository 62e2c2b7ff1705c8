package integrate

import (
	"math"
	"sort"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Slack is how far two times may be apart and still meet. Time axes in days are not exact.
const Slack = calendar.Second

// An Inflow is a term with its sum over the ocean, record by record.
type Inflow struct {
	Term    *ocean.Term
	Side    string         // of a basin, as in "west", if the term is a transport that has been summed along that
	Records []InflowRecord // in time order, and each period once
}

// An InflowRecord is one record of a term, and its sum.
type InflowRecord struct {
	ocean.TermRecord
	Rate      mpp.DoubleDouble // the amount that the ocean gains in a second
	Rounding  float64          // the most that the declared precision can have moved the rate
	Unwritten bool             // whether the record is fill everywhere
	Evidence  field.Evidence
	// Likely is the precision that other fields suggest, for values that do not show their own.
	Likely field.Precision

	area      float64 // the sum of the weights of its values
	magnitude float64 // at least the sum of the areas times the magnitudes of the values
}

// Doubted returns a precision that the record may have, although nothing declares it.
func (r *InflowRecord) Doubted() field.Precision {
	// A flux is often prescribed, with a few short numbers.
	const manyValues, manyRungs = 32, 1e5
	switch e := r.Evidence; {
	case e.Finding == field.Full:
		return field.Precision{}
	case e.Distinct >= manyValues || e.Largest >= manyRungs*e.Found.Spacing(e.Largest):
		return r.Likely.Coarser(e.Found)
	}
	return r.Likely
}

// RoundingAt returns the most that storage at some precision can have moved the rate.
func (r *InflowRecord) RoundingAt(p field.Precision) float64 {
	return float64(math.Abs(r.ToAmount) * p.Worst(r.area, r.magnitude))
}

// Gross returns a bound on what the rate would be if no column lost anything, but gained as much.
func (r *InflowRecord) Gross() float64 {
	return max(float64(math.Abs(r.ToAmount)*r.magnitude), math.Abs(r.Rate.Hi))
}

// Unsummed returns the inflow of a term through the sides of the columns. It has periods,
// but no rates, since such a term only moves its quantity about.
func Unsummed(term *ocean.Term) *Inflow {
	in := &Inflow{Term: term}
	for _, record := range term.Records {
		if n := len(in.Records); n == 0 || in.Records[n-1].Period != record.Period {
			in.Records = append(in.Records, InflowRecord{TermRecord: record})
		}
	}
	return in
}

// Name returns that of the term, with any side.
func (in *Inflow) Name() string {
	if in.Side == "" {
		return in.Term.Name
	}
	return in.Term.Name + ", " + in.Side + " edge"
}

// During returns the records that share time with a period.
func (in *Inflow) During(p field.Period) []InflowRecord {
	if in.Term.Steady {
		return in.Records
	}
	first := sort.Search(len(in.Records), func(n int) bool { return in.Records[n].Period.End > p.Start })
	end := sort.Search(len(in.Records), func(n int) bool { return in.Records[n].Period.Start >= p.End })
	return in.Records[first:max(first, end)]
}

// SecondsIn returns how much of a period a record stands for.
func (in *Inflow) SecondsIn(r *InflowRecord, p field.Period) float64 {
	if in.Term.Steady {
		return p.Seconds()
	}
	return r.Period.Overlap(p)
}

// Over returns the amount that the term brings during a period, and the most that storage can have
// moved that. If the amount is not known, it returns the reason. With exactEnds, the term's periods
// must start and end with the period, as they must between two snapshots.
func (in *Inflow) Over(p field.Period, exactEnds bool) (amount mpp.DoubleDouble, rounding float64, gap *ocean.Gap) {
	var total mpp.Exact
	reached, joined := p.Start, true
	for n, r := range in.During(p) {
		if r.Unwritten && !in.Term.Off {
			return mpp.DoubleDouble{}, 0, new(in.Term.Unwritten)
		}
		apart := r.Period.Start - reached
		mayStartEarly := n == 0 && !exactEnds
		joined = joined && apart <= Slack && (apart >= -Slack || mayStartEarly)
		reached = r.Period.End

		seconds := in.SecondsIn(&r, p)
		part := r.Rate.Mul(seconds)
		total.Add(part.Hi)
		total.Add(part.Lo)
		rounding += float64(r.Rounding * seconds)
	}
	beyond := reached - p.End
	covers := joined && beyond >= -Slack && (beyond <= Slack || !exactEnds)
	if !covers && !in.Term.Steady && !in.Term.Off {
		if in.Term.Uncovered.Why != "" {
			return mpp.DoubleDouble{}, 0, new(in.Term.Uncovered)
		}
		return mpp.DoubleDouble{}, 0, &ocean.Gap{
			Term: in.Term.Name, Certain: true,
			Why:    "the records of " + in.Term.Name + " do not cover the time between two states exactly once",
			Remedy: "add the missing files, or write states and fluxes at the same frequency",
		}
	}
	return total.DoubleDouble(), rounding, nil
}
