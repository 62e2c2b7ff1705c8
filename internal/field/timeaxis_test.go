package field_test

import (
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

const daysSince2000 = "days since 2000-01-01"

func threeRecords(attrs store.Attrs) inmemory.Variable {
	return counting(attrs, dim("time", 3), dim("y", 1), dim("x", 1))
}

// daysOf returns the start and the end of each record, in days since 2000.
func daysOf(t *testing.T, axis *field.TimeAxis) (days []float64) {
	t.Helper()
	if !axis.Sound() {
		t.Fatalf("the time axis is %+v", axis)
	}
	origin, err := axis.Calendar.Time(calendar.Date{Year: 2000, Month: 1, Day: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range axis.Periods {
		days = append(days, (p.Start-origin).Seconds()/86400, (p.End-origin).Seconds()/86400)
	}
	return days
}

func TestARecordCoversItsBoundsUnlessItIsASnapshot(t *testing.T) {
	time, two := dim("time", 3), dim("two", 2)
	periods, instants := []float64{0, 2, 2, 4, 4, 6}, []float64{1, 1, 3, 3, 5, 5}
	bounds := array("time_bounds", periods, time, two)
	sharesRecords := []field.Dialect{{Label: func(_ store.Attrs, l *field.Labels) { l.SharesRecords = true }}}
	for name, test := range map[string]struct {
		method   string
		dialects []field.Dialect
		bounds   inmemory.Variable
		want     []float64
	}{
		"a mean":               {"mean", nil, bounds, periods},
		"transposed bounds":    {"mean", nil, array("time_bounds", []float64{0, 2, 4, 2, 4, 6}, two, time), periods},
		"bounds of no length":  {"mean", nil, array("time_bounds", make([]float64, 6), time, two), instants},
		"bounds of no use":     {"mean", nil, array("time_bounds", []float64{0, 2, 4}, time), instants},
		"a snapshot":           {"point", nil, bounds, instants},
		"a dialect's snapshot": {"point", sharesRecords, bounds, []float64{2, 2, 4, 4, 6, 6}},
	} {
		v := scanWith(t, "a.nc", test.dialects, threeRecords(texts("cell_methods", "time: "+test.method)),
			coordinate("time", texts("units", daysSince2000), 1, 3, 5), test.bounds)
		wantValues(t, name, daysOf(t, v.Time), test.want)
	}
}

func TestTheTimeThatAVariableNamesComesFirst(t *testing.T) {
	timeFrom := func(name string, day float64) inmemory.Variable {
		v := array(name, []float64{day, day + 1, day + 2}, dim("time", 3))
		v.Attrs = texts("units", daysSince2000)
		return v
	}
	dialects := []field.Dialect{{MeanTime: "preferred"}}
	times := []inmemory.Variable{
		timeFrom("other", 40), timeFrom("time", 30), timeFrom("preferred", 20), timeFrom("named", 10),
	}
	for ; len(times) > 0; times = times[:len(times)-1] {
		vars := slices.Insert(slices.Clone(times), 0, threeRecords(texts("coordinates", "lon lat named")))
		best := times[len(times)-1]
		if got := daysOf(t, scanWith(t, "a.nc", dialects, vars...).Time)[0]; got != best.Values[0] {
			t.Errorf("the first day is %v, which is not that of %s", got, best.Name)
		}
	}
}

func TestAScalarTimeCountsOnlyIfItIsNamed(t *testing.T) {
	time := array("when", []float64{7})
	time.Attrs = texts("units", daysSince2000)
	named := scan(t, counting(texts("coordinates", "when"), dim("y", 1), dim("x", 1)), time)
	wantValues(t, "a named time", daysOf(t, named.Time), []float64{7, 7})
	if unnamed := scan(t, counting(nil, dim("y", 1), dim("x", 1)), time); named.Static() || !unnamed.Static() {
		t.Error("only the variable that names no time should be static")
	}
}

func TestAFaultInTheTimesStaysWithTheAxis(t *testing.T) {
	days := texts("units", daysSince2000, "bounds", "b")
	ownMonths := store.Attrs{"units": store.Text(daysSince2000), "month_lengths": store.Numbers(store.Int32, 30)}
	for words, time := range map[string]inmemory.Variable{
		"record 3: the time is 0, after 3":               coordinate("time", days, 1, 3, 0),
		"record 2: the time 9 is not within its bounds":  coordinate("time", days, 1, 9, 5),
		"record 1: the time -2 is not within its bounds": coordinate("time", days, -2, 3, 5),
		"record 3: ":              coordinate("time", days, 1, 3, store.Float64.DefaultFill()),
		"its calendar is defined": coordinate("time", ownMonths, 1, 3, 5),
		"unknown calendar":        coordinate("time", texts("units", daysSince2000, "calendar", "lunar"), 1, 3, 5),
	} {
		v := scan(t, threeRecords(nil), time, array("b", []float64{0, 2, 2, 4, 4, 6}, dim("time", 3), dim("two", 2)))
		wantError(t, v.Time.Err, "a.nc: variable time: "+words)
	}
	risingToZero := scan(t, threeRecords(nil), coordinate("time", days, -2, -1, 0))
	wantValues(t, "times that end at 0", daysOf(t, risingToZero.Time), []float64{-2, -2, -1, -1, 0, 0})
	noDate := scan(t, threeRecords(nil), coordinate("time", texts("units", "days"), 1, 2, 3))
	if !noDate.Time.NoOrigin {
		t.Error("units that name no date have an origin")
	}
}

func TestTheGivenCalendarOverrulesTheFiles(t *testing.T) {
	proleptic := []field.Dialect{{Label: func(_ store.Attrs, l *field.Labels) { l.AlwaysGregorian = true }}}
	for _, test := range []struct {
		stored, given string
		dialects      []field.Dialect
		want          string
	}{
		{"", "", nil, "standard"},
		{"360_day", "", proleptic, "360_day"},
		{"lunar", "noleap", nil, "noleap"},
		{"gregorian", "", nil, "standard"},
		{"gregorian", "", proleptic, "proleptic_gregorian"},
	} {
		dataset := newDataset(t, "a.nc", threeRecords(nil),
			coordinate("time", texts("units", daysSince2000, "calendar", test.stored), 1, 2, 3))
		v, err := field.NewScanner(dataset, test.dialects, test.given).Variable(dataset.Vars[0], false)
		if err != nil || !v.Time.Sound() || v.Time.Calendar.String() != test.want {
			t.Errorf("%+v: got %+v and %v", test, v.Time, err)
		}
	}
}

func TestPeriodsOverlapByTheSecondsThatBothHold(t *testing.T) {
	var periods []field.Period
	for end := range calendar.Time(5) {
		for start := range end + 1 {
			periods = append(periods, field.Period{Start: start * calendar.Second, End: end * calendar.Second})
		}
	}
	for _, a := range periods {
		for _, b := range periods {
			var shared float64
			for second := a.Start; second < a.End; second += calendar.Second {
				if b.Start <= second && second < b.End {
					shared++
				}
			}
			if a.Overlap(b) != shared {
				t.Errorf("%v and %v overlap by %v s, want %v", a, b, a.Overlap(b), shared)
			}
			sumA, sumB := a.Start+a.End, b.Start+b.End
			if isEarlier := sumA < sumB || sumA == sumB && a.Start < b.Start; isEarlier != (a.Compare(b) < 0) {
				t.Errorf("%v and %v compare as %d", a, b, a.Compare(b))
			}
		}
	}
}
