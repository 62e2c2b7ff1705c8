package report

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

// labels joins the labels of some ticks. A slash stands for a line break.
func labels(ticks []plot.Tick) string {
	var all []string
	for _, tick := range ticks {
		all = append(all, strings.ReplaceAll(tick.Label, "\n", "/"))
	}
	return strings.Join(all, " ")
}

func TestDatesAreRoundInTheModelsCalendar(t *testing.T) {
	for _, c := range []struct{ calendar, from, to, want string }{
		{"noleap", "0001-01-01T05:00:00", "0001-01-02T01:00:00", "06:00/0001-01-01 12:00 18:00 00:00/0001-01-02"},
		{"360_day", "0001-02-28", "0001-03-02", "0001-02-28 0001-02-29 0001-02-30 0001-03-01 0001-03-02"},
		{"noleap", "0004-02-27", "0004-03-02", "0004-02-27 0004-02-28 0004-03-01 0004-03-02"},
		{"standard", "2000-01-08", "2000-02-12", "2000-01-11 2000-01-21 2000-02-01 2000-02-11"},
		{"360_day", "0001-01-16", "0001-12-16", "0001-04 0001-07 0001-10"},
		{"360_day", "0001-01-01", "0101-01-01", "0020 0040 0060 0080 0100"},
		{"julian", "1958-07-01", "1962-07-01", "1959 1960 1961 1962"},
		{"", "", "", "1 2"},
	} {
		var x plot.Axis
		newTimeAxis(c.calendar, []string{c.from, c.to}, 4).apply(&x)
		if got := labels(x.Tick.Marker.Ticks(x.Min, x.Max)); got != c.want {
			t.Errorf("%s to %s (%s) is marked %q, want %q", c.from, c.to, c.calendar, got, c.want)
		}
	}
}

func TestNumbersAreRound(t *testing.T) {
	for want, ticks := range map[string][]plot.Tick{
		"−0.2 −0.1 0 0.1 0.2 0.3":     roundTicks{}.Ticks(-0.25, 0.3),
		"34.700 34.702 34.704 34.706": roundTicks{}.Ticks(34.699, 34.707),
		"1 2":                         wholeNumberTicks.Ticks(0.5, 2.5),
	} {
		if got := labels(ticks); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
