package nemo

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A restartTime is a restart's own account of when it was written.
type restartTime struct {
	step        int
	day         calendar.Date // in which the last step fell
	timeOfDay   calendar.Time // from that day's start; a step that ends at midnight has a whole day
	elapsedDays float64       // since the run began
}

const secondsPerDay = 86400

func timeOf(d *assemble.Dataset) (restartTime, error) {
	step, stepErr := scalarOf(d, "kt")
	yyyymmdd, dateErr := scalarOf(d, "ndastp")
	elapsedDays, elapsedErr := scalarOf(d, "adatrj")
	if err := cmp.Or(stepErr, dateErr, elapsedErr); err != nil {
		return restartTime{}, err
	}
	if step < 0 || step > 1e12 || yyyymmdd < 0 || yyyymmdd > 1e10 || math.Abs(elapsedDays) > 1e9 {
		return restartTime{}, fmt.Errorf("%s: variables kt, ndastp and adatrj (%g, %g, %g) "+
			"do not give a possible time; restore the file", d.Path, step, yyyymmdd, elapsedDays)
	}
	start, _ := scalarOf(d, "ntime") // Before NEMO 4 there is none, and a run starts at midnight.
	hhmm := int(start)
	seconds := (int(math.Round(elapsedDays*secondsPerDay)) + hhmm/100*3600 + hhmm%100*60) % secondsPerDay
	if seconds <= 0 {
		seconds += secondsPerDay
	}
	return restartTime{
		step: int(step), day: dateOf(int(yyyymmdd)), timeOfDay: calendar.Time(seconds) * calendar.Second,
		elapsedDays: elapsedDays,
	}, nil
}

func (t restartTime) in(c calendar.Calendar) (calendar.Time, error) {
	midnight, err := c.Time(t.day)
	return midnight + t.timeOfDay, err
}

// roundingOfDate says what a restart's date was rounded to, if that has cost it its last digit.
// Otherwise it returns "".
func roundingOfDate(d *assemble.Dataset) string {
	precision, yyyymmdd := d.ListPrecisions["ndastp"], d.Lists["ndastp"][0]
	if isWhole := precision.Step == 1; isWhole || precision.Spacing(yyyymmdd) <= 1 {
		return ""
	}
	return precision.Describe(yyyymmdd)
}

// dateFromSteps dates a restart whose own date was rounded, by its steps since the first restart.
func (r *restartReader) dateFromSteps(
	firstSet *assemble.Dataset, first, own restartTime, rounding string,
) (calendar.Time, error) {
	step, stepCount := r.in.Setup.TimeStep, firstSet.ListPrecisions["kt"]
	start, err := first.in(r.series.Calendar)
	if err != nil || !step.Known() || stepCount.Spacing(float64(own.step)) > 1 {
		return 0, fmt.Errorf("%s: variable ndastp was rounded to %s, so it gives no date; "+
			"use the restarts as the model wrote them", firstSet.Label(), rounding)
	}
	r.in.Warn("%s: ndastp was rounded to %s, so the dates are counted in steps from that of %s, and may all be off; "+
		"use the restarts as the model wrote them", r.series.Name, rounding, firstSet.Label())
	return start + calendar.Time(math.Round(float64(own.step-first.step)*step.Value))*calendar.Second, nil
}

// restartCalendar returns the run's calendar. If that is not known, it returns the first of
// NEMO's three that agrees with the restarts. It warns unless all that agree give the same dates.
func restartCalendar(in *assemble.Input, times []restartTime) calendar.Calendar {
	if known := in.Setup.Calendar; known.Known() {
		return known.Value
	}
	chosen := calendar.Proleptic
	versions := map[string]bool{} // of the list of dates
	for _, c := range []calendar.Calendar{calendar.NoLeap, calendar.Proleptic, calendar.Day360} {
		dates, agrees := datesIn(c, times)
		if !agrees {
			continue
		}
		if len(versions) == 0 {
			chosen = c
		}
		versions[dates] = true
	}
	if len(versions) != 1 {
		in.Warn("nothing gives the calendar of the restarts, so it is taken to be %v; "+
			"put the namelist beside the files, or give the calendar in the settings (calendar: 360_day)", chosen)
	}
	return chosen
}

// datesIn writes the times in a calendar, if that has all their days, and the right number of days between them.
func datesIn(c calendar.Calendar, times []restartTime) (dates string, agrees bool) {
	first, _ := times[0].in(c) // The loop meets its error.
	var text strings.Builder
	for _, t := range times {
		at, err := t.in(c)
		if err != nil || math.Abs((at-first).Seconds()/secondsPerDay-(t.elapsedDays-times[0].elapsedDays)) > 0.5 {
			return "", false
		}
		text.WriteString(c.Date(at).String())
	}
	return text.String(), true
}
