package audit

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var weatherSeries = flag.Int("series", 10_080, "how many conserving series to judge")

// A weather is a mean flux that has a season, fast noise and slow noise. Its sizes are in the units of a rate.
type weather struct {
	mean, season, fast, slow float64
	fastDays, slowDays       float64 // how long each noise lasts
}

// weathers has sizes like those of the Earth's ocean, by quantity.
var weathers = []weather{
	{mean: 0.3, season: 8, fast: 4, slow: 0.7, fastDays: 4, slowDays: 200},
	{season: 2e-5, fast: 5e-6, slow: 1e-6, fastDays: 10, slowDays: 200},
	{mean: 1, season: 60, fast: 40, slow: 5, fastDays: 10, slowDays: 200},
}

// daily returns a function that gives the flux of each day in turn. The first day is at any time of year.
func (w weather) daily(random *rand.Rand) func() float64 {
	var season [365]float64
	for day := range season {
		season[day] = w.mean + w.season*math.Cos(2*math.Pi*float64(day)/365)
	}
	day, fast, slow := random.IntN(365), random.NormFloat64(), random.NormFloat64()
	keepFast, keepSlow := math.Exp(-1/w.fastDays), math.Exp(-1/w.slowDays)
	newFast, newSlow := math.Sqrt(1-keepFast*keepFast), math.Sqrt(1-keepSlow*keepSlow)
	return func() float64 {
		day = (day + 1) % 365
		fast, slow = keepFast*fast+newFast*random.NormFloat64(), keepSlow*slow+newSlow*random.NormFloat64()
		return season[day] + w.fast*fast + w.slow*slow
	}
}

// An output says how a made-up run is stored. Its states and its fluxes may be written at different times.
type output struct {
	name                    string
	stateMonths, fluxMonths int
	isLeapfrog              bool // whether the states are snapshots that are a day early, and not means
}

var outputs = []output{
	{"monthly", 1, 1, false}, {"yearly", 12, 12, false},
	{"monthly leapfrog", 1, 1, true}, {"yearly leapfrog", 12, 12, true},
	{"yearly with monthly fluxes", 12, 1, false}, {"monthly with yearly fluxes", 1, 12, false},
}

// simulate steps an ocean by days, and returns the totals of its output. The leak is given the share of the time
// that has passed.
func (o output) simulate(random *rand.Rand, quantity, records int, leak func(share float64) float64) *judgedSeries {
	const area, day = 3.6e14, 86400
	quantities := ocean.NewQuantities()
	q, run := quantities[quantity], &ocean.Run{Constants: hsb.NEMO(), Quantities: quantities}
	inflow := &integrate.Inflow{Term: &ocean.Term{Name: "flux", Quantity: q}}
	s := &summedSeries{
		Series: ocean.NewSeries(o.name, quantities), run: run, inflows: []*integrate.Inflow{inflow},
		basin: &integrate.Basin{Area: mpp.DoubleDouble{Hi: area}},
	}
	s.Mesh, s.Terms = &ocean.Mesh{Grid: domain.Grid{Nz: 1}}, []*ocean.Term{inflow.Term}
	s.Dated, s.Calendar, s.Sampling = true, calendar.NoLeap, ocean.WeightedMean
	if o.isLeapfrog {
		s.Sampling, s.Early, s.StepSeconds = ocean.Snapshot, true, day
	}
	toAmount, nextFlux := 1/q.RateOf(run.Constants, mpp.DoubleDouble{Hi: 1}, area, 1), weathers[quantity].daily(random)
	months := (records*o.stateMonths + o.fluxMonths - 1) / o.fluxMonths * o.fluxMonths
	var content, early, contentSum, fluxSum float64
	var now, stateStart, fluxStart calendar.Time
	for month := 1; month <= months; month++ {
		leaked := leak((float64(month) - 0.5) / float64(months))
		for range []int{31, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30}[month%12] {
			flux := nextFlux()
			early, content = content, content+(flux+leaked)*toAmount*day
			contentSum, fluxSum, now = contentSum+(early+content)/2*day, fluxSum+flux*toAmount*day, now+calendar.Day
		}
		if month%o.fluxMonths == 0 {
			period := field.Period{Start: fluxStart, End: now}
			inflow.Records = append(inflow.Records, integrate.InflowRecord{
				TermRecord: ocean.TermRecord{Period: period}, Rate: mpp.DoubleDouble{Hi: fluxSum / period.Seconds()},
			})
			fluxSum, fluxStart = 0, now
		}
		if month%o.stateMonths != 0 || len(s.points) == records {
			continue
		}
		state := &ocean.State{Period: field.Period{Start: stateStart, End: now}, Step: ocean.NoStep}
		state.Tracers.Set(q, field.Field{Var: &field.Variable{}})
		amount := contentSum / state.Period.Seconds()
		if o.isLeapfrog {
			state.Period.Start, amount = now, early
		}
		totals := &integrate.Totals{}
		totals.Area, totals.Amounts = s.basin.Area, make([]integrate.Amount, len(quantities))
		totals.Amounts[quantity].Cells.Hi = amount
		s.States, s.points = append(s.States, state), append(s.points, newPoint(state, totals))
		contentSum, stateStart = 0, now
	}
	s.measureFluxChanges()
	return judgeSeries(s, q, q.Tolerance)
}

func TestNoConservingSeriesFails(t *testing.T) {
	for number, o := range outputs {
		t.Run(o.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(14, uint64(number)))
			var closest float64 // the largest share of its uncertainty that any residual has
			count := *weatherSeries / len(outputs)
			if testing.Short() {
				count /= 100
			}
			for n := range count {
				// Short series are the most likely to go wrong, and the quickest.
				records := int(2 * math.Pow(600, math.Pow(random.Float64(), 3)))
				if n < 3 {
					records = 1200
				}
				s := o.simulate(random, n%3, records, func(float64) float64 { return 0 })
				for _, j := range s.judgements() {
					closest = max(closest, math.Abs(j.Residual)/j.Uncertainty)
					if j.Verdict == hsb.Fail || len(j.Gaps) > 0 {
						t.Fatalf("series %d, of %d records, gives %+v", n, records, j)
					}
				}
			}
			t.Logf("the largest residual is %.2f of its uncertainty", closest)
		})
	}
}

func TestLeaksInWeatherAreFoundAndDated(t *testing.T) {
	const years = 30
	for _, c := range []struct {
		output
		leak, fromYear float64 // [W m-2]
		monthsOff      float64
	}{
		{outputs[0], 0.05, 0, 96}, {outputs[1], 0.5, 0, 96}, {outputs[0], 1, 28, 6}, {outputs[4], 0.05, 0, 96},
		{outputs[2], 0.05, 0, 96}, {outputs[0], -3, 10, 3},
	} {
		t.Run(fmt.Sprint(c.name, " ", c.leak), func(t *testing.T) {
			random := rand.New(rand.NewPCG(15, 0))
			for n := range 100 {
				s := c.simulate(random, 0, years*12/c.stateMonths, func(share float64) float64 {
					if share*years < c.fromYear {
						return 0
					}
					return c.leak
				})
				verdict := conclude([]*judgedSeries{s})
				if verdict.Verdict != hsb.Fail {
					t.Fatalf("series %d: %v, with %+v", n, verdict.Verdict, verdict.Span)
				}
				onset, _ := onsetOf(verdict.FirstFailure)
				if year := onset.Seconds() / (365 * 86400); 12*math.Abs(year-c.fromYear) > c.monthsOff {
					t.Errorf("series %d: the leak is dated to year %.2f", n, year)
				}
			}
		})
	}
}

func TestTheFirstOfTwoLeaksGivesTheOnset(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 0))
	for n := range 20 {
		s := outputs[0].simulate(random, 0, 360, func(share float64) float64 {
			return map[int]float64{1: 0.5, 5: 1}[int(6*share)]
		})
		verdict := conclude([]*judgedSeries{s})
		if verdict.Onset < "0004" || verdict.Onset > "0006" || verdict.FirstFailure.End > "0013" {
			t.Errorf("series %d: the leak of the years 5 to 9 is dated %s, in %+v",
				n, verdict.Onset, verdict.FirstFailure.Interval)
		}
	}
}

func TestTheWorstWindowIsTheWorstOfAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 0))
	for range 200 {
		var tr trace
		for n := range 2 + random.IntN(30) {
			tr.points, tr.seconds = append(tr.points, nil), append(tr.seconds, float64(n))
			tr.residual, tr.errors = append(tr.residual, 3*random.NormFloat64()), append(tr.errors, random.Float64())
		}
		want := math.Inf(-1)
		for b := range tr.points {
			for a := range b {
				want = max(want, tr.residual[a]-tr.residual[b]-tr.errors[a]-tr.errors[b]-0.1*float64(b-a))
			}
		}
		if _, _, got := tr.worstWindow(-1, 0.1); math.Abs(got-want) > 1e-12 {
			t.Fatalf("got %g, want %g", got, want)
		}
	}
}

func TestTheQuantilesAreStudents(t *testing.T) {
	for records := enoughRecords; records < 5000; records += 1 + records/50 {
		n := float64(records)
		want := -distuv.StudentsT{Sigma: 1, Nu: n / 2}.Quantile(1e-4 / n / n)
		if got := quantileFor(records); got < want || got > 1.12*want {
			t.Errorf("for %d records it is %g, want %g", records, got, want)
		}
	}
}
