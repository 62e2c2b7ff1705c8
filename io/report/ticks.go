package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// roundStep returns the least of 1, 2 or 5 times a power of ten that reaches x.
func roundStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= x*(1-1e-9) {
			return m * power
		}
	}
	return 10 * power
}

// roundTicks marks round numbers, no closer together than least.
type roundTicks struct{ least float64 }

func (r roundTicks) Ticks(lo, hi float64) (ticks []plot.Tick) {
	step := roundStep(max((hi-lo)/7, r.least))
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for n := math.Ceil(lo/step - 1e-9); n <= hi/step+1e-9 && len(ticks) < 10; n++ {
		label := "0"
		if n != 0 {
			label = strings.Replace(strconv.FormatFloat(n*step, 'f', decimals, 64), "-", "−", 1)
		}
		ticks = append(ticks, plot.Tick{Value: min(max(n*step, lo), hi), Label: label})
	}
	return ticks
}

// scaled returns the units in which a size is from 1 to 1000, and how many of
// the given units make one of them.
func scaled(size float64, units string) (factor float64, label string) {
	if size == 0 {
		return 1, units
	}
	power := int(math.Floor(math.Log10(size)/3 + 1e-12))
	factor = math.Pow10(3 * power)
	prefixes := []string{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E", "Z", "Y"}
	base, at := units, power+6
	switch {
	case units == "mm":
		base, at = "m", at-1
	case strings.HasPrefix(units, "kg"):
		base, at = units[1:], at+1
	}
	switch {
	case power == 0:
		return 1, units
	case units == "psu" || units == "°C" || strings.HasPrefix(units, "kg") && power > 0 || at < 0 || at >= len(prefixes):
		return factor, fmt.Sprintf("1e%d %s", 3*power, units)
	}
	return factor, prefixes[at] + base
}

// A timeAxis places records by their dates, in milliseconds of the model's
// calendar, or else by their number.
type timeAxis struct {
	calendar.Calendar
	dated bool
	at    []float64
	most  int // ticks
}

func newTimeAxis(name string, dates []string, most int) timeAxis {
	c, err := calendar.Parse(name)
	a := timeAxis{Calendar: c, dated: err == nil, most: most}
	for _, text := range dates {
		d, unread := calendar.ParseDate(text)
		t, absent := c.Time(d)
		a.at, a.dated = append(a.at, float64(t)), a.dated && unread == nil && absent == nil
	}
	if !a.dated {
		for n := range a.at {
			a.at[n] = float64(n + 1)
		}
	}
	return a
}

func (a timeAxis) apply(x *plot.Axis) {
	x.Min, x.Max = a.at[0], a.at[len(a.at)-1]
	x.Label.Text, x.Tick.Marker = "record", roundTicks{1}
	if a.dated {
		x.Label.Text, x.Tick.Marker = fmt.Sprintf("model date (%s calendar)", a.Calendar), a
	}
}

// Ticks marks round hours, days, months or years.
func (a timeAxis) Ticks(lo, hi float64) (ticks []plot.Tick) {
	least := (hi - lo) / float64(a.most) / float64(calendar.Second)
	for _, seconds := range []int{1, 5, 15, 30, 60, 300, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, 86400, 2 * 86400} {
		if float64(seconds) >= least {
			return a.evenTicks(lo, hi, calendar.Time(seconds)*calendar.Second)
		}
	}
	first, last, days := a.Date(calendar.Time(lo)), a.Date(calendar.Time(hi)), least/86400
	add := func(year, month, day int, format string) {
		d := calendar.Date{Year: year, Month: month, Day: day}
		if t, err := a.Time(d); err == nil && float64(t) >= lo && float64(t) <= hi {
			label, _, _ := strings.Cut(d.String(), "T")
			ticks = append(ticks, plot.Tick{Value: float64(t), Label: label[:len(label)-len("YYYY-MM-DD")+len(format)]})
		}
	}
	for _, step := range []struct {
		days, months int
		format       string
	}{{5, 1, "YYYY-MM-DD"}, {10, 1, "YYYY-MM-DD"}, {15, 1, "YYYY-MM-DD"}, {31, 1, "YYYY-MM"}, {62, 2, "YYYY-MM"}, {92, 3, "YYYY-MM"}, {183, 6, "YYYY-MM"}} {
		if float64(step.days) < days {
			continue
		}
		for year := first.Year; year <= last.Year; year++ {
			for month := 1; month <= 12; month += step.months {
				for day := 1; day <= 26; day += step.days {
					add(year, month, day, step.format)
				}
			}
		}
		return ticks
	}
	years := int(roundStep(max(1, 0.6*days/366))) // whose labels are short
	for year := first.Year / years * years; year <= last.Year; year += years {
		add(year, 1, 1, "YYYY")
	}
	return ticks
}

// evenTicks marks the multiples of a step. Within a day, the date goes under the
// first time that has it.
func (a timeAxis) evenTicks(lo, hi float64, step calendar.Time) (ticks []plot.Tick) {
	var before string
	for t := calendar.Time(math.Ceil(lo/float64(step))) * step; float64(t) <= hi; t += step {
		day, label, _ := strings.Cut(a.Date(t).String(), "T")
		if step >= 60*calendar.Second {
			label = label[:len("hh:mm")]
		}
		if step >= calendar.Day {
			label = day
		} else if day != before {
			label += "\n" + day
		}
		ticks, before = append(ticks, plot.Tick{Value: float64(t), Label: label}), day
	}
	return ticks
}

// depthAxis runs downwards with the square root of depth, which gives the thin
// upper levels room.
type depthAxis struct{}

func (depthAxis) Normalize(_, hi, depth float64) float64 { return 1 - math.Sqrt(max(depth, 0)/hi) }

// Ticks marks the roundest depths that there is room for.
func (depthAxis) Ticks(_, hi float64) []plot.Tick {
	ticks := []plot.Tick{{Value: 0, Label: "0"}}
	for _, digit := range []float64{1, 5, 2, 3, 4} {
		for power := 4; power >= -2; power-- {
			depth := digit * math.Pow10(power)
			crowds := func(t plot.Tick) bool { return math.Abs(math.Sqrt(depth/hi)-math.Sqrt(t.Value/hi)) < 0.08 }
			if depth <= hi && !slices.ContainsFunc(ticks, crowds) {
				ticks = append(ticks, plot.Tick{Value: depth, Label: short(depth, 3)})
			}
		}
	}
	return ticks
}

func (d depthAxis) apply(y *plot.Axis, bottom float64) {
	y.Min, y.Max, y.Scale, y.Tick.Marker, y.Label.Text = 0, bottom, d, d, "depth (m)"
}
