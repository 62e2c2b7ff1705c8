package field_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

// sharing is the dialect of a writer that puts snapshots and means in the same records, every two days.
var sharing = []field.Dialect{{
	SnapshotTime: "end", MeanTime: "middle",
	Label: func(attrs store.Attrs, l *field.Labels) {
		if attrs.Text("writer") != "" {
			l.SharesRecords, l.Cadence = true, field.Cadence{Seconds: 2 * 86400}
		}
	},
}}

// days returns a time variable of three records.
func days(name string, values ...float64) inmemory.Variable {
	v := array(name, values, dim("time", 3))
	v.Attrs = texts("units", daysSince2000)
	return v
}

func boundsOf(name string, values ...float64) inmemory.Variable {
	return array(name+"_bounds", values, dim("time", 3), dim("two", 2))
}

func withUnits(v inmemory.Variable, units string) inmemory.Variable {
	v.Attrs = texts("units", units)
	return v
}

func TestRewrittenTimesKeepTheirMeaning(t *testing.T) {
	type variables = []inmemory.Variable
	const point, mean, joined = "time: point", "time: mean", "time: point time: mean"
	snapshots, means := []float64{2, 2, 4, 4, 6, 6}, []float64{0, 2, 2, 4, 4, 6}
	time, bounds := days("time", 1, 3, 5), boundsOf("time", means...)
	all := variables{time, bounds, days("end", 2, 4, 6), days("middle", 1, 3, 5), boundsOf("middle", means...)}
	longer := []float64{0, 4, 4, 8, 8, 12}
	averaged := variables{days("time", 2, 6, 10), boundsOf("time", longer...)}
	for _, c := range []struct {
		name, methods, coordinates, history string
		plain                               bool // whether the variable lacks the writer's labels
		times                               variables

		want   field.Operation
		days   []float64
		doubt  string
		assume string
	}{
		{name: "a snapshot names both", methods: point, coordinates: "middle end", times: all,
			want: field.Instant, days: snapshots},
		{name: "a mean names both", methods: mean, coordinates: "end middle", times: all,
			want: field.Average, days: means},
		{name: "a snapshot on the axis of the means", methods: point, times: variables{time, bounds},
			want: field.Instant, days: snapshots},
		{name: "a mean on the axis of the snapshots", methods: mean,
			times: variables{days("time", 2, 4, 6), boundsOf("time", snapshots...)}, want: field.Average, days: means},
		{name: "a mean without bounds", methods: mean, times: variables{days("middle", 1, 3, 5)},
			want: field.Average, days: means},
		{name: "a snapshot on a bare axis of its own", methods: point, want: field.Instant, days: snapshots,
			times: append(variables{days("time", 2, 4, 6)}, all[3:]...)},
		{name: "a snapshot on a bare axis of the means", methods: point, want: field.Instant, days: snapshots,
			times: append(variables{time}, all[3:]...)},
		{name: "a bare axis", methods: mean, times: variables{time},
			want: field.Average, days: means, assume: "taken for the middle"},
		{name: "a bare axis of resampled records", methods: point, times: variables{days("time", 0, 4, 8)},
			want: field.Instant, days: []float64{0, 0, 4, 4, 8, 8}, doubt: "are not 2 d apart"},

		{name: "ncrcat", methods: joined, history: "Mon: ncrcat a.nc b.nc c.nc", plain: true, times: all[:2],
			want: field.Instant, days: []float64{1, 1, 3, 3, 5, 5}},
		{name: "ncrcat without a history", methods: joined, times: all, want: field.Instant, days: snapshots},
		{name: "ncra", methods: joined, history: "Tue: ncrcat a b c\nMon: /bin/ncra a b", times: all,
			want: field.Average, days: snapshots, doubt: "averaged snapshots", assume: "ncra has averaged the time"},
		{name: "ncwa over something else", methods: joined, history: "ncrcat a b c\nncwa -a member a b", times: all,
			want: field.Instant, days: snapshots},
		{name: "ncrcat of two origins", methods: point,
			times: variables{time, bounds, days("end", 2, 4, 2), boundsOf("end", 2, 2, 4, 4, 2, 2)},
			want:  field.Instant, days: snapshots, assume: "end parts from time at record 3"},
		{name: "one coordinate shifted", methods: point, times: variables{time, bounds, days("end", 12, 14, 16)},
			want: field.Instant, days: []float64{12, 12, 14, 14, 16, 16}, assume: "10 d apart"},

		{name: "CDO's mean of snapshots", methods: point, history: "cdo -O -timselmean,2 a b", plain: true,
			times: averaged, want: field.Average, days: longer, doubt: "averaged snapshots"},
		{name: "the same without a history", methods: point, times: averaged,
			want: field.Average, days: longer, doubt: "averaged snapshots"},
		{name: "CDO's mean of means", methods: mean, history: "cdo timselmean,2 a b", times: averaged,
			want: field.Average, days: longer},
		{name: "CDO's mean of months", methods: mean, history: "cdo yearmean a b", plain: true,
			times: variables{days("time", 183, 548, 913), boundsOf("time", 0, 366, 366, 731, 731, 1096)},
			want:  field.Average, days: []float64{0, 366, 366, 731, 731, 1096}, doubt: "the same weight"},
		{name: "CDO's maximum", methods: mean, history: "cdo timselmax,2 a b", times: averaged,
			want: field.Average, days: longer, doubt: "cdo timselmax"},
		{name: "another calendar", methods: mean, times: variables{time, boundsOf("time", 0, 2, 2, 4, 4, 12)},
			want: field.Average, days: []float64{0, 2, 2, 4, 4, 12}, doubt: "give a record 8 d"},

		{name: "bounds with their own units", methods: mean, plain: true, want: field.Average, days: means,
			times: variables{time, withUnits(boundsOf("time", 24, 72, 72, 120, 120, 168), "hours since 1999-12-31")}},
		{name: "bounds with stale units", methods: mean, plain: true, want: field.Average, days: means,
			times: variables{time, withUnits(bounds, "days since 1850-01-01")}},
		{name: "bounds that nothing names", plain: true, want: field.Unlabelled, days: means,
			times: variables{time, array("time_bnds", means, dim("time", 3), dim("two", 2))}},
		{name: "an initial state before the means", methods: mean, plain: true, want: field.Average,
			times: variables{days("time", 0, 0.5, 1.5), boundsOf("time", 0, 0, 0, 1, 1, 2)},
			days:  []float64{0, 0, 0, 1, 1, 2}},
		{name: "backward to 0", methods: point, plain: true, times: variables{days("time", 4, 2, 0)},
			want: field.Instant, days: []float64{4, 4, 2, 2, 0, 0}},
		{name: "nanoseconds", methods: point, plain: true, want: field.Instant, days: snapshots,
			times: variables{withUnits(days("time", 1728e11, 3456e11, 5184e11), "nanoseconds since 2000-01-01")}},
		{name: "absolute days", methods: point, plain: true, want: field.Instant,
			times: variables{withUnits(days("time", 20000131.5, 20000201, 20000301.25), "day as %Y%m%d.%f")},
			days:  []float64{30.5, 30.5, 31, 31, 60.25, 60.25}},
		{name: "absolute months", methods: point, plain: true, want: field.Instant, doubt: "calendar: 360_day",
			times: variables{withUnits(days("time", 200001.5, 200002.5, 200003.5), "month as %Y%m.%f")},
			days:  []float64{15.5, 15.5, 45.5, 45.5, 75.5, 75.5}},
		{name: "whole months", methods: mean, plain: true, want: field.Average, doubt: "calendar: 360_day",
			times: variables{
				withUnits(days("time", 0.5, 1.5, 2.5), "months since 2000-01-01"), boundsOf("time", 0, 1, 1, 2, 2, 3),
			},
			days: []float64{0, 31, 31, 60, 60, 91}},
		{name: "whole years", methods: point, plain: true, want: field.Instant, doubt: "calendar: 360_day",
			times: variables{withUnits(days("time", 1, 2, 3), "years since 1999-01-01")},
			days:  []float64{0, 0, 366, 366, 731, 731}},
	} {
		t.Run(c.name, func(t *testing.T) {
			attrs := texts("cell_methods", c.methods, "coordinates", c.coordinates)
			if !c.plain {
				attrs["writer"] = store.Text("sharing")
			}
			vars := append(variables{threeRecords(attrs)}, c.times...)
			dataset, err := inmemory.New("a.nc", texts("history", c.history), vars...)
			if err != nil {
				t.Fatal(err)
			}
			v, err := field.NewScanner(dataset, sharing, "").Variable(dataset.Vars[0], false)
			if err != nil {
				t.Fatal(err)
			}
			wantValues(t, "days", daysOf(t, v.Time), c.days)
			if v.Operation != c.want {
				t.Errorf("the operation is %v, want %v", v.Operation, c.want)
			}
			wantWords(t, v.Time.Doubts, c.doubt)
			wantWords(t, v.Time.Assumptions, c.assume)
		})
	}
}

// wantWords checks that a list holds some words, or that it is empty if they are "".
func wantWords[T any](t *testing.T, list []T, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(list), words) || words == "" && len(list) > 0 {
		t.Errorf("got %v, want %q", list, words)
	}
}

func TestTimesThatCannotBeKnownAreRefusedWithTheirCause(t *testing.T) {
	for words, time := range map[string]inmemory.Variable{
		"set that (calendar: 360_day)": withUnits(days("time", 0.5, 1.5, 2.5), "months since 1955-01-01"),
		"10800 is no date":             withUnits(days("time", 10800, 32400, 54000), "day as %Y%m%d.%f"),
		"missing or out of range":      withUnits(days("time", 1, 2, -1<<63), "nanoseconds since 1970-01-01"),
		"rounded to steps of 4096 s": withUnits(days("time", -59886862336, -59886858240, -59886858240),
			"seconds since 1900-01-01"),
	} {
		wantError(t, scan(t, threeRecords(nil), time).Time.Err, words)
	}
}

func TestOneRecordInMonthsIsDatedWithinItsMonth(t *testing.T) {
	time := coordinate("time", texts("units", "months since 2000-01-01"), 1.5)
	v := scan(t, counting(nil, dim("time", 1), dim("y", 1), dim("x", 1)), time)
	wantValues(t, "the middle of February", daysOf(t, v.Time), []float64{45.5, 45.5})
	wantWords(t, v.Time.Doubts, "calendar: 360_day")
}

func TestAnyTimesGiveOrderedPeriodsOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	sound := 0
	for range 20000 {
		records := dim("time", random.IntN(4))
		numbers := func(count int) (values []float64) {
			for n := range count {
				values = append(values, oneOf(random, float64(n), float64(n/2), 0.5, -1e9, 20000101, 1e300, math.NaN()))
			}
			return values
		}
		methods := oneOf(random, "", "time: point", "time: mean", "time: point time: mean")
		vars := []inmemory.Variable{counting(texts("cell_methods", methods), records, dim("y", 1), dim("x", 1))}
		for _, name := range []string{"time", "end", "middle"} {
			units := oneOf(random, daysSince2000, "months since 1582-10-01", "ns since 1970-01-01", "day as %Y%m%d.%f")
			time := withUnits(array(name, numbers(records.Len), records), units)
			bounds := array(name+"_bounds", numbers(2*records.Len), records, dim("two", 2))
			vars = append(vars, []inmemory.Variable{time, bounds}[:random.IntN(3)]...)
		}
		cadence := oneOf(random, field.Cadence{}, field.Cadence{Seconds: 1e-3}, field.Cadence{Seconds: 86400},
			field.Cadence{Seconds: -1}, field.Cadence{Months: 1}, field.Cadence{Months: 12_000_000})
		dialect, shares := sharing[0], random.IntN(2) == 0
		dialect.Label = func(_ store.Attrs, l *field.Labels) { l.SharesRecords, l.Cadence = shares, cadence }
		axis := scanWith(t, "a.nc", []field.Dialect{dialect}, vars...).Time
		if !axis.Sound() {
			continue
		}
		sound += min(records.Len, 1)
		isBackward := func(p field.Period) bool { return p.Start > p.End }
		if len(axis.Periods) != records.Len || slices.ContainsFunc(axis.Periods, isBackward) {
			t.Fatalf("%+v: got %v", vars, axis.Periods)
		}
	}
	if sound < 1000 {
		t.Errorf("only %d axes with records were accepted, which is too few to test their periods", sound)
	}
}

func TestASingleRoundedSnapshotTakesTheEndOfItsRecord(t *testing.T) {
	// These were float32 seconds since 1900, in steps of 4096 s, until a tool gave them another origin.
	const units, start, end = "seconds since 2000-01-01", -2000, -2000 + 43*4096
	one := dim("time", 1)
	v := scanWith(t, "a.nc", sharing,
		counting(texts("cell_methods", "time: point", "writer", "sharing"), one, dim("y", 1), dim("x", 1)),
		withUnits(array("end", []float64{end}, one), units),
		withUnits(array("time", []float64{86400}, one), units),
		array("time_bounds", []float64{start, end}, one, dim("two", 2)))
	wantValues(t, "the snapshot", daysOf(t, v.Time), []float64{2, 2})
}
