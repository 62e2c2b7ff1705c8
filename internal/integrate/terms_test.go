package integrate_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/mpp"
)

const toAmount = -1.0 / 1026

// newTerm has a record of 10 s for each field.
func (s *sea) newTerm(place ocean.Place, fields ...field.Field) *ocean.Term {
	term := &ocean.Term{Name: "flux", Quantity: s.tracers[2], Place: place}
	for n, f := range fields {
		start := calendar.Time(10 * n)
		period := seconds(start, start+10)
		term.Records = append(term.Records, ocean.TermRecord{Field: f, Period: period, ToAmount: toAmount})
	}
	return term
}

func (s *sea) tryTerm(l layout, term *ocean.Term) outcome[[]integrate.InflowRecord] {
	s.t.Helper()
	return work(s, l, func(summer *integrate.Summer, basin *integrate.Basin) ([]integrate.InflowRecord, error) {
		inflows, err := summer.Terms(s.t.Context(), basin, []*ocean.Term{term})
		if err != nil {
			return nil, err
		}
		return inflows[0].Records, nil
	})
}

func TestARateIsTheExactAreaIntegralOnAnyLayout(t *testing.T) {
	s := newSea(t, wideGrid)
	double := s.randomField(store.Float64, s.Surface, -2000, 2000)
	single := s.copyAs(store.Float32, double)
	term := s.newTerm(ocean.Vertical, double, single)
	first := s.tryTerm(layout{}, term).must(t)
	s.areaIntegral(double, toAmount).check(t, "the rate of float64", first[0].Rate, doubleDoubleError)
	ofSingle := s.areaIntegral(single, toAmount)
	ofSingle.check(t, "the rate of float32", first[1].Rate, doubleDoubleError)
	if first[0].Rounding != 0 || !(math.Abs(first[1].Rounding/(0x1p-24*ofSingle.magnitude)-1) < 1e-9) {
		t.Errorf("the roundings are %g and %g", first[0].Rounding, first[1].Rounding)
	}
	for _, l := range layouts {
		if got := s.tryTerm(l, term).must(t); text(got) != text(first) {
			t.Errorf("on %v, got %v, want %v", l, got, first)
		}
	}
}

func TestAUniformTermCoversTheWetArea(t *testing.T) {
	s := newSea(t, smallGrid)
	got := s.tryTerm(layout{}, &ocean.Term{Steady: true, Uniform: 0.1}).must(t)
	ones := s.newField(store.Float64, s.Grid.Surface(), whole)
	s.areaIntegral(ones, 0.1).check(t, "the rate", got[0].Rate, doubleDoubleError)
}

func TestFillIsUnwrittenEverywhereButAnErrorInPlaces(t *testing.T) {
	s := newSea(t, smallGrid)
	columns, sound := cellsOf(s.Surface), s.randomField(store.Float32, s.Surface, -1, 1)
	holed := s.withValue(s.withValue(sound, columns[len(columns)-1], 1e20), columns[9], -9999)
	unwritten := s.randomField(store.Float32, s.Surface, 1e20, 1e20)
	for _, l := range layouts {
		got := s.tryTerm(l, s.newTerm(ocean.Vertical, sound, unwritten)).must(t)
		if got[0].Unwritten || !got[1].Unwritten {
			t.Errorf("on %v, got %v", l, got)
		}
		place := holed.Locate(columns[9][0], columns[9][1], 0)
		s.tryTerm(l, s.newTerm(ocean.Vertical, sound, holed)).wantError(t, place+" holds the fill value -9999")
	}
}

func TestAPeriodThatIsStoredTwiceMustHaveOneValue(t *testing.T) {
	s := newSea(t, smallGrid)
	f := s.randomField(store.Float32, s.Surface, -1, 1)
	term := s.newTerm(ocean.Vertical, f, s.copyAs(store.Float64, f))
	term.Records[1].Period = term.Records[0].Period
	if got := s.tryTerm(layout{}, term).must(t); len(got) != 1 || len(integrate.Unsummed(term).Records) != 1 {
		t.Errorf("the period is kept twice: %v", got)
	}
	term.Records[1].Field = s.withValue(f, cellsOf(s.Surface)[0], 2)
	s.tryTerm(layout{}, term).wantError(t, "for one period, with different values")
}

func TestAnInflowIsKnownOnlyWhereItsRecordsCoverThePeriodOnce(t *testing.T) {
	record := func(start, end calendar.Time, rate float64) integrate.InflowRecord {
		return integrate.InflowRecord{
			TermRecord: ocean.TermRecord{Period: seconds(start, end)},
			Rate:       mpp.DoubleDouble{Hi: rate}, Rounding: rate / 4, Unwritten: rate == 0,
		}
	}
	records := []integrate.InflowRecord{
		record(0, 10, 1), record(10, 20, 2), record(21, 30, 3), // One second is no gap.
		record(40, 50, 4), record(45, 60, 5), record(60, 70, 0),
	}
	const uncovered, unwritten = "flux", "unwritten"
	for name, test := range map[string]struct {
		period         field.Period
		exactEnds, off bool
		amount         float64
		gap            string
	}{
		"whole records":         {period: seconds(0, 30), exactEnds: true, amount: 57},
		"one record":            {period: seconds(10, 20), exactEnds: true, amount: 20},
		"parts of records":      {period: seconds(5, 14), amount: 13},
		"a start within one":    {period: seconds(5, 20), exactEnds: true, gap: uncovered},
		"an end within one":     {period: seconds(0, 14), exactEnds: true, gap: uncovered},
		"a start before all":    {period: seconds(-2, 10), gap: uncovered},
		"an end in a hole":      {period: seconds(21, 32), gap: uncovered},
		"a hole":                {period: seconds(21, 44), gap: uncovered},
		"no record":             {period: seconds(30, 40), gap: uncovered},
		"an overlap":            {period: seconds(40, 60), gap: uncovered},
		"an unwritten record":   {period: seconds(50, 70), gap: unwritten},
		"a process that is off": {period: seconds(50, 90), off: true, amount: 50},
	} {
		term := &ocean.Term{Name: uncovered, Off: test.off, Unwritten: ocean.Gap{Term: unwritten}}
		amount, rounding, gap := (&integrate.Inflow{Term: term, Records: records}).Over(test.period, test.exactEnds)
		if gap == nil {
			gap = &ocean.Gap{}
		}
		if amount != (mpp.DoubleDouble{Hi: test.amount}) || rounding != test.amount/4 || gap.Term != test.gap {
			t.Errorf("%s: got %v, a rounding of %v and the gap %q", name, amount, rounding, gap.Term)
		}
	}
	steady := &integrate.Inflow{Term: &ocean.Term{Steady: true}, Records: records[1:2]}
	if amount, _, gap := steady.Over(seconds(100, 107), true); amount.Hi != 14 || gap != nil {
		t.Errorf("a steady term brings %v, with the gap %v", amount, gap)
	}
}
