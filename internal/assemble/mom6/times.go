package mom6

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// dateModelTimes puts the restarts and the totals in the run's calendar. Their times name no calendar or origin,
// and count from the start of year 1.
func dateModelTimes(in *assemble.Input) {
	c, isKnown := runCalendar(in)
	firstDay := calendar.Date{Year: 1, Month: 1, Day: 1}
	dated := func(axis *field.TimeAxis) *field.TimeAxis {
		if !axis.Sound() || !axis.NoOrigin {
			return axis
		}
		from, _ := axis.Calendar.Time(firstDay) // Every calendar has that day.
		to, _ := c.Time(firstDay)
		moved := &field.TimeAxis{Calendar: c, NoOrigin: !isKnown}
		for _, p := range axis.Periods {
			t := (p.End - from + to).Round(calendar.Second) // FMS counts whole seconds.
			moved.Periods = append(moved.Periods, field.Period{Start: t, End: t})
		}
		return moved
	}
	for _, d := range in.Sets {
		for _, total := range d.Totals {
			total.Time = dated(total.Time)
		}
		for _, v := range d.Vars {
			if d.Marks[isRestart] && v.Time != nil {
				v.Time, v.Operation = dated(v.Time), field.Instant
			}
		}
	}
}

// calendarsOfFMS holds the calendar of each number that starts a driver's restart.
var calendarsOfFMS = map[string]calendar.Calendar{
	"1": calendar.Day360, "2": calendar.Julian, "3": calendar.Proleptic, "4": calendar.NoLeap,
}

// runCalendar asks the settings, the diagnostics and the restart of the driver, in that order.
func runCalendar(in *assemble.Input) (c calendar.Calendar, isKnown bool) {
	if in.Setup.Calendar.Known() {
		return in.Setup.Calendar.Value, true
	}
	for _, d := range in.Sets {
		for _, name := range slices.Sorted(maps.Keys(d.Vars)) {
			if time := d.Vars[name].Time; d.Marks[hasOwnAxes] && time.Sound() && !time.NoOrigin {
				return time.Calendar, true
			}
		}
	}
	for _, dir := range in.Dirs {
		for _, name := range []string{"ocean_solo.res", "coupler.res"} {
			text, _ := os.ReadFile(filepath.Join(dir, name)) // Most folders have none.
			number, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
			if c, isKnown := calendarsOfFMS[number]; isKnown {
				return c, true
			}
		}
	}
	return calendar.Julian, false
}
