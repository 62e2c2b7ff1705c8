package audit

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A timeline is the periods of a series' points. It says how much each point counts in the
// mean over some years. It needs no totals, so a request can be refused before any field is read.
type timeline struct {
	series  *ocean.Series
	periods []field.Period // one for each point
	slack   calendar.Time  // how far two times may be apart and still meet
}

func newTimeline(s *ocean.Series) timeline {
	line := timeline{series: s, slack: integrate.Slack}
	for _, state := range s.States {
		if n := len(line.periods); n == 0 || line.periods[n-1].Middle() != state.Period.Middle() {
			line.periods = append(line.periods, state.Period)
		}
		if state.Stated == nil && state.FirstTracer().Var.Time != nil {
			line.slack = max(line.slack, integrate.Slack+state.FirstTracer().Var.Time.Coarseness)
		}
	}
	return line
}

// span returns the time from the start of the first point to the end of the last.
func (line timeline) span() field.Period {
	return field.Period{Start: line.periods[0].Start, End: line.periods[len(line.periods)-1].End}
}

// A weight is how long one point stands for, within some period.
type weight struct {
	point   int
	seconds float64
}

// An averaging is the weights of the mean over a period. They are of consecutive points.
type averaging struct {
	period  field.Period
	weights []weight
	// sharesRecords says that a time mean lies across an end of the period.
	sharesRecords bool
}

func (a averaging) seconds() (total float64) {
	for _, w := range a.weights {
		total += w.seconds
	}
	return total
}

// These limits keep the seasons from biasing a mean over whole years.
const (
	longestSharedMean      = 31 * calendar.Day
	widestSnapshotInterval = 92 * calendar.Day
)

// These are the reasons why some years have no mean.
var (
	errUndated      = errors.New("the records have no dates")
	errNotCovered   = errors.New("the records do not cover the whole time exactly once")
	errMeanTooLong  = errors.New("a mean of more than 31 days lies across New Year")
	errTooFewStates = errors.New("the snapshots are more than 92 days apart, so they miss the seasons")
)

// overYears returns the weights of the mean over some calendar years, both included.
func (line timeline) overYears(first, last int) (averaging, error) {
	if !line.series.Dated {
		return averaging{}, errUndated
	}
	start, startErr := line.series.Calendar.Time(calendar.Date{Year: first, Month: 1, Day: 1})
	end, endErr := line.series.Calendar.Time(calendar.Date{Year: last + 1, Month: 1, Day: 1})
	if span := line.span(); startErr != nil || endErr != nil ||
		start < span.Start-line.slack || end > span.End+line.slack {
		return averaging{}, errNotCovered
	}
	if line.periods[0].IsInstant() {
		return line.weighSnapshots(field.Period{Start: start, End: end})
	}
	return line.weighMeans(field.Period{Start: start, End: end})
}

// firstEndingIn returns the first point that ends after the start of a period.
func (line timeline) firstEndingIn(p field.Period) int {
	return sort.Search(len(line.periods), func(n int) bool { return line.periods[n].End > p.Start+line.slack })
}

// weighMeans gives each time mean the time that it shares with a period.
func (line timeline) weighMeans(p field.Period) (averaging, error) {
	a, reached := averaging{period: p}, p.Start
	for n := line.firstEndingIn(p); n < len(line.periods) && line.periods[n].Start < p.End-line.slack; n++ {
		record := line.periods[n]
		if apart := max(record.Start, p.Start) - reached; max(apart, -apart) > line.slack || record.IsInstant() {
			return averaging{}, errNotCovered
		}
		if record.Start < p.Start-line.slack || record.End > p.End+line.slack {
			if record.End-record.Start > longestSharedMean+line.slack {
				return averaging{}, errMeanTooLong
			}
			a.sharesRecords = true
		}
		a.weights = append(a.weights, weight{n, record.Overlap(p)})
		reached = record.End
	}
	if reached < p.End-line.slack {
		return averaging{}, errNotCovered
	}
	return a, nil
}

// weighSnapshots gives the mean, over a period, of the straight lines from each snapshot to the next.
func (line timeline) weighSnapshots(p field.Period) (averaging, error) {
	first := max(line.firstEndingIn(p), 1)
	a := averaging{period: p, weights: []weight{{point: first - 1}}}
	for n := first; n < len(line.periods) && line.periods[n-1].End < p.End-line.slack; n++ {
		between := field.Period{Start: line.periods[n-1].End, End: line.periods[n].End}
		if between.End-between.Start > widestSnapshotInterval+line.slack {
			return averaging{}, errTooFewStates
		}
		shared := field.Period{Start: max(between.Start, p.Start), End: min(between.End, p.End)}
		toMiddle := (shared.Start + shared.End - 2*between.Start).Seconds() / 2
		ofLater := shared.Seconds() * toMiddle / between.Seconds()
		a.weights[len(a.weights)-1].seconds += shared.Seconds() - ofLater
		a.weights = append(a.weights, weight{n, ofLater})
	}
	return a, nil
}

// completeYears returns the calendar years that have a mean. It also lists the series' other
// years with their reasons, or returns "" if there are none.
func (line timeline) completeYears() (years []averaging, leftOut string) {
	span, c := line.span(), line.series.Calendar
	first := c.Date(span.Start + line.slack).Year
	var reasons []error
	yearsOf := map[error][]int{}
	for year := first; year <= max(first, c.Date(span.End-line.slack).Year); year++ {
		a, err := line.overYears(year, year)
		switch {
		case err == nil:
			years = append(years, a)
		case errors.Is(err, errUndated):
			return nil, "every record, as " + err.Error()
		default:
			reasons, yearsOf[err] = ocean.AppendNew(reasons, err), append(yearsOf[err], year)
		}
	}
	var texts []string
	for _, reason := range reasons {
		texts = append(texts, fmt.Sprintf("%s, where %v", listYears(yearsOf[reason]), reason))
	}
	return years, strings.Join(texts, ", and ")
}

// listYears writes some years in order, as in "1958, 1961-1963". It cuts a long list short.
func listYears(years []int) string {
	const mostItems = 8
	var items []string
	for len(years) > 0 {
		count := 1
		for count < len(years) && years[count] == years[0]+count {
			count++
		}
		item := strconv.Itoa(years[0])
		if count > 1 {
			item += "-" + strconv.Itoa(years[count-1])
		}
		items, years = append(items, item), years[count:]
	}
	if len(items) > mostItems {
		items = slices.Replace(items, mostItems-1, len(items)-1, "...")
	}
	return strings.Join(items, ", ")
}

// isWholeYears reports whether the time from a to b is some whole years, to within [seasonSlack].
func (line timeline) isWholeYears(a, b calendar.Time) bool {
	c := line.series.Calendar
	apart := c.Date(b).Year - c.Date(a).Year
	for years := max(1, apart-1); years <= apart+1; years++ {
		if off := b - c.AddMonths(a, 12*years); max(off, -off) <= seasonSlack {
			return true
		}
	}
	return false
}

// describeSpan writes a period of a series for a message.
func describeSpan(s *ocean.Series, p field.Period) string {
	if !s.Dated {
		return "no dates"
	}
	return briefDate(s, p.Start) + " to " + briefDate(s, p.End)
}

// briefDate leaves out a time of day that is midnight.
func briefDate(s *ocean.Series, t calendar.Time) string {
	return strings.TrimSuffix(s.Date(t), "T00:00:00")
}
