package calendar

import (
	"fmt"
	"math"
)

// A Time counts milliseconds since 0000-01-01T00:00:00 of its calendar. The
// difference of two is a duration, of the same type.
type Time int64

// These are common durations.
const (
	Second Time = 1000
	Day         = 24 * hour

	minute = 60 * Second
	hour   = 60 * minute
)

// maxYear bounds the years of dates, on both sides of 0.
const maxYear = 1_000_000

// These describe the Gregorian reform, in days of the Standard calendar.
const (
	reformDay = 578103 // This is the day number of 1582-10-15.
	reformLag = 2      // The Gregorian 0000-01-01 is the Julian 0000-01-03.
)

// Seconds returns a duration of s seconds, to the nearest millisecond.
func Seconds(s float64) Time { return scale(s, Second) }

// Seconds returns a duration in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// scale returns v times unit. Whole units are multiplied as integers, so that a
// large value loses nothing.
func scale(v float64, unit Time) Time {
	whole, part := math.Modf(v)
	return Time(whole)*unit + Time(math.Round(part*float64(unit)))
}

// Time returns the time of a date, or an error if the calendar lacks it.
func (c Calendar) Time(d Date) (Time, error) {
	if d.Year < -maxYear || d.Year > maxYear {
		return 0, fmt.Errorf("the year of %v is not between %d and %d", d, -maxYear, maxYear)
	}
	if d.plausible() {
		t := Time(c.dayNumber(d))*Day + Time(d.Hour)*hour + Time(d.Minute)*minute +
			Time(d.Second)*Second + Time(d.Millisecond)
		if c.Date(t) == d { // A day that the calendar lacks comes back as another day.
			return t, nil
		}
	}
	return 0, fmt.Errorf("the %v calendar has no date %v", c, d)
}

// Date returns the date of a time.
func (c Calendar) Date(t Time) Date {
	days, clock := divide(int64(t), int64(Day))
	switch {
	case c == Standard && days < reformDay:
		c = Julian
	case c == Standard:
		c = Proleptic
		days -= reformLag
	}
	// The mean length of 400 years gives the year to within one.
	year, _ := divide(days*400, c.yearStart(400))
	for c.yearStart(year) > days {
		year--
	}
	for c.yearStart(year+1) <= days {
		year++
	}
	month := 12
	for c.monthStart(year, month) > days {
		month--
	}
	ms := Time(clock)
	return Date{
		Year: int(year), Month: month, Day: int(days-c.monthStart(year, month)) + 1,
		Hour: int(ms / hour), Minute: int(ms % hour / minute), Second: int(ms % minute / Second),
		Millisecond: int(ms % Second),
	}
}

// AddMonths returns the same day and hour some months later, or earlier. A day that the month
// lacks becomes its last.
func (c Calendar) AddMonths(t Time, months int) Time {
	d := c.Date(t)
	year, month := divide(int64(d.Year)*12+int64(d.Month-1+months), 12)
	later := Date{Year: int(year), Month: int(month) + 1, Day: d.Day}
	for later.Day > 28 && c.Date(Time(c.dayNumber(later))*Day) != later {
		later.Day--
	}
	return t + Time(c.dayNumber(later)-c.dayNumber(d))*Day
}

// Round returns the nearest time that is a whole number of steps after 0000-01-01T00:00:00.
func (t Time) Round(step Time) Time {
	steps, _ := divide(int64(t+step/2), int64(step))
	return Time(steps) * step
}

// dayNumber counts the days from 0000-01-01 to d.
func (c Calendar) dayNumber(d Date) int64 {
	if c != Standard {
		return c.monthStart(int64(d.Year), d.Month) + int64(d.Day) - 1
	}
	if n := Julian.dayNumber(d); n < reformDay {
		return n
	}
	return Proleptic.dayNumber(d) + reformLag
}

// yearStart returns the day number of 1 January. The calendar must not be Standard.
func (c Calendar) yearStart(year int64) int64 {
	if n := c.daysPerYear(); n != 0 {
		return n * year
	}
	// multiples counts the multiples of n in [0, year).
	multiples := func(n int64) int64 {
		q, _ := divide(year+n-1, n)
		return q
	}
	if c == Julian {
		return 365*year + multiples(4)
	}
	return 365*year + multiples(4) - multiples(100) + multiples(400)
}

// daysBefore holds the days before each month of a common year.
var daysBefore = [12]int64{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}

// monthStart returns the day number of the first of a month. The calendar must not be Standard.
func (c Calendar) monthStart(year int64, month int) int64 {
	switch {
	case c == Day360:
		return c.yearStart(year) + 30*int64(month-1)
	case month <= 2:
		return c.yearStart(year) + daysBefore[month-1]
	default: // Counting back from the end of the year crosses no leap day.
		return c.yearStart(year+1) - 365 + daysBefore[month-1]
	}
}

// daysPerYear returns the days in a year, or 0 if years differ.
func (c Calendar) daysPerYear() int64 {
	switch c {
	case NoLeap:
		return 365
	case AllLeap:
		return 366
	case Day360:
		return 360
	default:
		return 0
	}
}

// divide returns q and r such that a = q b + r and 0 <= r < b.
func divide(a, b int64) (q, r int64) {
	q, r = a/b, a%b
	if r < 0 {
		return q - 1, r + b
	}
	return q, r
}
