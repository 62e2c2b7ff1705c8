package field_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

// A storedAxis is the bounds of some records in the 365-day calendar, and how a file stores them.
type storedAxis struct {
	edges   []int64 // [s since 0000-01-01]
	cadence field.Cadence
	unit    string
	origin  int64 // a year
	kind    store.Type
	round   func(value float64) float64
	// former is the unit and the origin in which the values were rounded, before a tool converted them.
	formerUnit   string
	formerOrigin int64
}

const secondsInYear = 365 * 86400

var secondsIn = map[string]float64{"seconds": 1, "hours": 3600, "days": 86400}

func (a storedAxis) value(seconds float64) float64 {
	former := a.round((seconds - float64(a.formerOrigin*secondsInYear)) / secondsIn[a.formerUnit])
	if a.unit == a.formerUnit && a.origin == a.formerOrigin {
		return former
	}
	return (former*secondsIn[a.formerUnit] + float64((a.formerOrigin-a.origin)*secondsInYear)) / secondsIn[a.unit]
}

func (a storedAxis) read(t *testing.T) *field.TimeAxis {
	var middles, bounds []float64
	for n, end := range a.edges[1:] {
		middles = append(middles, a.value(float64(a.edges[n]+end)/2))
		bounds = append(bounds, a.value(float64(a.edges[n])), a.value(float64(end)))
	}
	records := dim("time", len(middles))
	units := fmt.Sprintf("%s since %04d-01-01", a.unit, a.origin)
	vars := []inmemory.Variable{
		counting(texts("cell_methods", "time: mean"), records, dim("y", 1), dim("x", 1)),
		coordinate("time", texts("units", units, "calendar", "noleap", "bounds", "b"), middles...),
		array("b", bounds, records, dim("two", 2)),
	}
	vars[1].Type, vars[2].Type = a.kind, a.kind
	dialect := field.Dialect{Label: func(_ store.Attrs, l *field.Labels) { l.Cadence = a.cadence }}
	return scanWith(t, "a.nc", []field.Dialect{dialect}, vars...).Time
}

// hasTrueLengths reports whether the records are as long as the model's were, to the millisecond of decoding.
func (a storedAxis) hasTrueLengths(axis *field.TimeAxis) bool {
	for n, p := range axis.Periods {
		if math.Abs(p.Seconds()-float64(a.edges[n+1]-a.edges[n])) > 0.0025 {
			return false
		}
	}
	return true
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomAxis returns the axis of a run that starts at midnight, in float64 and not rounded.
func randomAxis(random *rand.Rand) storedAxis {
	year := oneOf[int64](random, 1, 101, 1850, 1958, 2014, 2300)
	a := storedAxis{
		unit: oneOf(random, "seconds", "hours", "days"), origin: oneOf[int64](random, year, 1, 1850, 1900),
		kind: store.Float64, round: func(x float64) float64 { return x }, edges: []int64{year * secondsInYear},
	}
	a.formerUnit, a.formerOrigin = a.unit, a.origin
	length := oneOf[int64](random, 0, 0, 1000, 1800, 3600, 5400, 10800, 21600, 28800, 86400, 129600, 432000)
	a.cadence = field.Cadence{Seconds: float64(length)}
	for n := range 4 + random.IntN(12) {
		a.edges = append(a.edges, a.edges[n]+length)
		if length == 0 {
			a.cadence.Months = 1
			a.edges[n+1] += 86400 * []int64{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[n%12]
		}
	}
	if random.IntN(2) == 0 {
		a.cadence = field.Cadence{}
	}
	return a
}

func TestExactTimesAreLeftAsTheyAre(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		a := randomAxis(random)
		axis := a.read(t)
		if !axis.Sound() || axis.Doubts != nil {
			t.Fatalf("%+v: got %+v", a, axis)
		}
		for n, p := range axis.Periods {
			if p.Start != calendar.Time(1000*a.edges[n]) || p.End != calendar.Time(1000*a.edges[n+1]) {
				t.Fatalf("%+v: record %d is %v", a, n+1, p)
			}
		}
	}
}

func TestRoundedTimesAreRecoveredOrDoubted(t *testing.T) {
	const cases = 6000
	random := rand.New(rand.NewPCG(5, 6))
	var recovered, missed int
	for range cases {
		a := randomAxis(random)
		a.round = func(x float64) float64 { return float64(float32(x)) }
		how := oneOf(random, "float32", "widened", "converted", "decimals")
		switch how {
		case "float32":
			a.kind = store.Float32
		case "converted":
			a.unit, a.origin = oneOf(random, "seconds", "days"), oneOf[int64](random, 1, 1900)
		case "decimals":
			power := math.Pow10(random.IntN(6))
			a.round = func(x float64) float64 { return math.Round(x*power) / power }
		}
		switch axis := a.read(t); {
		case !axis.Sound() || axis.Doubts != nil:
		case a.hasTrueLengths(axis):
			recovered++
		case !slices.ContainsFunc(axis.Periods, func(p field.Period) bool { return !p.IsInstant() }):
			// The records have lost their lengths, and no flux can be used.
		case a.cadence.Known() || how == "float32":
			t.Errorf("%s: %+v: the periods %v are believed", how, a, axis.Periods)
		default:
			missed++
		}
	}
	// A few records with no cadence may all have been rounded alike, and then nothing shows it.
	if recovered < cases*2/3 || missed > cases/200 {
		t.Errorf("of %d axes, %d were recovered and %d wrongly believed", cases, recovered, missed)
	}
}
