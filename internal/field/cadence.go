package field

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A Cadence is the time from one record to the next, as a model's labels give it. It is a number
// of seconds or of months. The zero Cadence is one that is not known.
type Cadence struct {
	Seconds float64
	Months  int
}

// Known reports whether the labels gave a cadence.
func (c Cadence) Known() bool { return c.length() > 0 || c.Months > 0 }

// length returns 0 unless the cadence has a fixed length.
func (c Cadence) length() calendar.Time {
	if !(c.Seconds > 0 && c.Seconds < 1e12) {
		return 0
	}
	return calendar.Seconds(c.Seconds)
}

// String writes the cadence for a message.
func (c Cadence) String() string {
	switch {
	case c.Months == 1:
		return "1 month"
	case c.Months > 0:
		return fmt.Sprintf("%d months", c.Months)
	}
	return durationText(c.length())
}

// Ending returns the period of the record that ends at a time.
func (c Cadence) Ending(cal calendar.Calendar, end calendar.Time) Period {
	if c.Months > 0 {
		return Period{cal.AddMonths(end, -c.Months), end}
	}
	return Period{end - c.length(), end}
}

// Around returns the period of the record that is centred on a time. Months are taken to start
// on their first day. If none is centred there, it returns the time itself.
func (c Cadence) Around(cal calendar.Calendar, middle calendar.Time) Period {
	if c.Months == 0 {
		start := middle - c.length()/2
		return Period{start, start + c.length()}
	}
	inFirstMonth := cal.AddMonths(middle, -c.Months/2) - calendar.Time(c.Months%2)*15*calendar.Day + 7*calendar.Day
	date := cal.Date(inFirstMonth)
	start, err := cal.Time(calendar.Date{Year: date.Year, Month: date.Month, Day: 1})
	p := Period{start, cal.AddMonths(start, c.Months)}
	if err != nil || distance(p.Middle(), middle) > 2*calendar.Day {
		return Period{middle, middle}
	}
	return p
}

// count returns the number of records that a period spans, and how far it is from spanning exactly those.
func (c Cadence) count(cal calendar.Calendar, p Period) (records int, misfit calendar.Time) {
	length := p.End - p.Start
	if c.Months == 0 {
		whole := length.Round(c.length())
		return int(whole / c.length()), distance(whole, length)
	}
	each := calendar.Time(c.Months) * (cal.AddMonths(p.Start, 12) - p.Start) / 12
	records = int(length.Round(each) / each)
	return records, distance(cal.AddMonths(p.Start, records*c.Months), p.End)
}

// dayPart returns the longest time that divides both a day and the cadence. In a run that starts
// at midnight, every record ends at a multiple of it.
func (c Cadence) dayPart() calendar.Time { return commonDivisor(c.length(), calendar.Day) }

func distance(a, b calendar.Time) calendar.Time { return max(a-b, b-a) }

// commonDivisor returns the greatest divisor of two durations that are not negative.
func commonDivisor(a, b calendar.Time) calendar.Time {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// durationText writes a duration in days, hours or seconds.
func durationText(d calendar.Time) string {
	switch {
	case d > 0 && d%calendar.Day == 0:
		return fmt.Sprintf("%d d", d/calendar.Day)
	case d > 0 && d%hour == 0:
		return fmt.Sprintf("%d h", d/hour)
	}
	return fmt.Sprintf("%.10g s", d.Seconds())
}

const (
	minute = 60 * calendar.Second
	hour   = 60 * minute
)
