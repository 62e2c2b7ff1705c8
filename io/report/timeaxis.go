package report

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/plot"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A timeAxis places records by their dates, or by their number if any has no date.
type timeAxis struct {
	calendar.Calendar
	dated bool
	// positions has each record's time in the model's calendar [ms], or its number from 1.
	positions []float64
	mostTicks int
}

func newTimeAxis(calendarName string, dates []string, mostTicks int) timeAxis {
	axis := timeAxis{mostTicks: mostTicks}
	var err error
	axis.Calendar, err = calendar.Parse(calendarName)
	if err == nil {
		axis.positions, err = timesOf(axis.Calendar, dates)
	}
	axis.dated = err == nil
	if !axis.dated {
		for n := range dates {
			axis.positions = append(axis.positions, float64(n+1))
		}
	}
	return axis
}

// timesOf reads some dates as times in a calendar [ms].
func timesOf(c calendar.Calendar, dates []string) (times []float64, err error) {
	for _, text := range dates {
		date, err := calendar.ParseDate(text)
		if err != nil {
			return nil, err
		}
		t, err := c.Time(date)
		if err != nil {
			return nil, err
		}
		times = append(times, float64(t))
	}
	return times, nil
}

// apply makes an axis run from the first record to the last.
func (a timeAxis) apply(x *plot.Axis) {
	x.Min, x.Max = a.positions[0], a.positions[len(a.positions)-1]
	if a.dated {
		x.Label.Text = fmt.Sprintf("model date (%s calendar)", a.Calendar)
		x.Tick.Marker = a
	} else {
		x.Label.Text = "record"
		x.Tick.Marker = wholeNumberTicks
	}
}

// These are lengths of time [s].
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// evenSteps are the steps between ticks that have the same length in every calendar [s].
var evenSteps = []int{
	1, 5, 15, 30,
	minute, 5 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour,
	day, 2 * day,
}

// A monthlyStep is a step between ticks that starts again with each month or year.
type monthlyStep struct {
	days   int // about how long the step is; one shorter than a month also marks days within it
	months int
	layout string // of the labels
}

var monthlySteps = []monthlyStep{
	{5, 1, "YYYY-MM-DD"}, {10, 1, "YYYY-MM-DD"}, {15, 1, "YYYY-MM-DD"},
	{31, 1, "YYYY-MM"}, {62, 2, "YYYY-MM"}, {92, 3, "YYYY-MM"}, {183, 6, "YYYY-MM"},
}

// Ticks marks round hours, days, months or years between two times [ms].
func (a timeAxis) Ticks(start, end float64) []plot.Tick {
	leastSeconds := (end - start) / float64(a.mostTicks) / float64(calendar.Second)
	for _, seconds := range evenSteps {
		if float64(seconds) >= leastSeconds {
			return a.evenTicks(start, end, calendar.Time(seconds)*calendar.Second)
		}
	}
	leastDays := leastSeconds / day
	for _, step := range monthlySteps {
		if float64(step.days) >= leastDays {
			return a.monthlyTicks(start, end, step)
		}
	}
	// The labels of years are short, so they may stand closer together.
	years := int(roundStep(max(1, 0.6*leastDays/366)))
	return a.yearlyTicks(start, end, years)
}

// evenTicks marks the multiples of a step. If the step is less than a day, each date
// goes under the first time that has it.
func (a timeAxis) evenTicks(start, end float64, step calendar.Time) (ticks []plot.Tick) {
	var previousDate string
	for t := calendar.Time(math.Ceil(start/float64(step))) * step; float64(t) <= end; t += step {
		date, label, _ := strings.Cut(a.Date(t).String(), "T")
		if step >= minute*calendar.Second {
			label = label[:len("hh:mm")]
		}
		if step >= calendar.Day {
			label = date
		} else if date != previousDate {
			label += "\n" + date
		}
		ticks = append(ticks, plot.Tick{Value: float64(t), Label: label})
		previousDate = date
	}
	return ticks
}

func (a timeAxis) monthlyTicks(start, end float64, step monthlyStep) []plot.Tick {
	const lastMarkedDay = 26 // A later tick would be too close to the next month's first.
	var dates []calendar.Date
	for year := a.yearOf(start); year <= a.yearOf(end); year++ {
		for month := 1; month <= 12; month += step.months {
			for dayOfMonth := 1; dayOfMonth <= lastMarkedDay; dayOfMonth += step.days {
				dates = append(dates, calendar.Date{Year: year, Month: month, Day: dayOfMonth})
			}
		}
	}
	return a.ticksAt(dates, start, end, step.layout)
}

func (a timeAxis) yearlyTicks(start, end float64, step int) []plot.Tick {
	var dates []calendar.Date
	for year := a.yearOf(start) / step * step; year <= a.yearOf(end); year += step {
		dates = append(dates, calendar.Date{Year: year, Month: 1, Day: 1})
	}
	return a.ticksAt(dates, start, end, "YYYY")
}

func (a timeAxis) yearOf(time float64) int { return a.Date(calendar.Time(time)).Year }

// ticksAt marks those dates that are in the calendar and between two times. The layout of
// the labels is "YYYY-MM-DD", or the first part of that.
func (a timeAxis) ticksAt(dates []calendar.Date, start, end float64, layout string) (ticks []plot.Tick) {
	// A year may have more than four digits, so a label is cut from its end.
	cut := len("YYYY-MM-DD") - len(layout)
	for _, date := range dates {
		t, err := a.Time(date)
		if err != nil || float64(t) < start || float64(t) > end {
			continue
		}
		label, _, _ := strings.Cut(date.String(), "T")
		ticks = append(ticks, plot.Tick{Value: float64(t), Label: label[:len(label)-cut]})
	}
	return ticks
}
