package mitgcm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A clock dates the files of a run. MITgcm counts seconds and steps, and its files give no date.
type clock struct {
	calendar calendar.Calendar
	origin   calendar.Time // at which the model's time is 0
	step     float64       // 0 if it is not known [s]
	base     float64       // the model's time at step 0 [s]
	starts   []float64     // the model's time at the start of each job [s]
	requests map[string]streamRequest
}

// calendarsOfCal holds the calendars that the package cal knows, by their names in lower case.
var calendarsOfCal = map[string]calendar.Calendar{
	"gregorian": calendar.Proleptic, "noleapyear": calendar.NoLeap, "model": calendar.Day360,
}

func newClock(in *assemble.Input, jobs []*parameters) (*clock, error) {
	c := &clock{calendar: calendar.Day360, step: in.Setup.TimeStep.Value, requests: map[string]streamRequest{}}
	start, how := calendar.Date{Year: 1, Month: 1, Day: 1}, "by custom, as the run has no calendar"
	for _, p := range jobs {
		maps.Copy(c.requests, p.streamRequests())
		c.base = p.number("baseTime", 0)
		c.starts = append(c.starts, p.number("startTime", c.base+float64(p.number("nIter0", 0)*p.clockStep())))
		own, isKnown := calendarsOfCal[strings.ToLower(p.text("data.cal", "TheCalendar"))]
		if isKnown && (p.isOn("useCAL", false) || p.isOn("useEXF", false)) {
			day, _ := lookUp(p, "data.cal", "startDate_1", (*namelist.Namelist).Int)
			time, _ := lookUp(p, "data.cal", "startDate_2", (*namelist.Namelist).Int)
			start = calendar.Date{
				Year: day / 10000, Month: day / 100 % 100, Day: day % 100,
				Hour: time / 10000, Minute: time / 100 % 100, Second: time % 100,
			}
			c.calendar, how = own, "data.cal"
		}
		if p.err != nil {
			return nil, p.err
		}
	}
	if given := in.Setup.Calendar; given.Known() {
		c.calendar, how = given.Value, given.Source
	}
	var err error
	c.origin, err = c.calendar.Time(start)
	if err != nil {
		return nil, fmt.Errorf("data.cal: startDate_1: %w; correct it", err)
	}
	in.Run.Choices.Add("calendar", "%v, with time 0 at %v (%s)", c.calendar, start, how)
	isSteady := c.learnFromFiles(in)
	if !isSteady || differ(jobs, (*parameters).clockStep) {
		in.Warn("the time step changes during the run, so the files that give only a step cannot be dated; " +
			"to read those files, give the folder of one job at a time")
		c.step, in.Setup.TimeStep = 0, assemble.Fact[float64]{}
	}
	return c, nil
}

// learnFromFiles sets the clock by the MDS files that give both a step and a time. It reports whether one length of
// step fits them all.
func (c *clock) learnFromFiles(in *assemble.Input) (isSteady bool) {
	var steps, times []float64
	for _, d := range in.Sets {
		step, time := d.Lists[stepList], d.Lists[timesList]
		if len(step) == 1 && len(time) == 1 && !d.Marks[isFromMNC] {
			steps, times = append(steps, step[0]), append(times, time[0])
		}
	}
	if steps == nil {
		return true
	}
	first, last := slices.Index(steps, slices.Min(steps)), slices.Index(steps, slices.Max(steps))
	fits := func(step float64) bool {
		for n := range steps {
			if math.Abs(times[n]-times[first]-float64((steps[n]-steps[first])*step)) > step/2 {
				return false
			}
		}
		return true
	}
	if last != first && !fits(c.step) {
		shown := (times[last] - times[first]) / (steps[last] - steps[first])
		if !fits(shown) {
			return false
		}
		if c.step > 0 {
			in.Warn("the time step is given as %g s, but the files show %g s, which is used; "+
				"check that the parameters are those of this run", c.step, shown)
			in.Setup.TimeStep = assemble.Fact[float64]{Value: shown, Source: "the files"}
		}
		c.step = shown
	}
	if c.step > 0 {
		c.base = times[0] - float64(steps[0]*c.step)
	}
	return true
}

func (c *clock) period(start, end float64) field.Period {
	return field.Period{Start: c.origin + calendar.Seconds(start), End: c.origin + calendar.Seconds(end)}
}

// date gives the variables of a dataset their times.
func (c *clock) date(d *assemble.Dataset) error {
	const longestRun = 3e12 // [s]
	step, times := d.Lists[stepList], d.Lists[timesList]
	if len(times) == 0 && len(step) == 1 && !d.Marks[isFromMNC] {
		d.Marks[isUndated] = c.step <= 0
		times = []float64{c.base + float64(step[0]*c.step)}
	}
	if len(times) == 0 {
		return nil
	}
	if at := slices.IndexFunc(times, func(t float64) bool { return !(math.Abs(t) < longestRun) }); at >= 0 {
		return fmt.Errorf("%s: it has the time %g s, which no run reaches; %s",
			d.Label(), times[at], field.WaitForTheModel)
	}

	axis, operation := &field.TimeAxis{Calendar: c.calendar}, field.Instant
	starts, ends := times[:1], times[len(times)-1:]
	if d.Marks[isFromMNC] {
		starts, ends = c.startsOfRecords(d), times
		if _, isKnown := c.requests[kindOf(d)]; !isKnown && d.Lists[levelsList] != nil {
			operation = field.Unlabelled
			axis.Doubts = append(axis.Doubts, field.Doubt{
				Why:    "nothing says whether " + kindOf(d) + " holds means or snapshots",
				Remedy: "put data.diagnostics beside the files",
			})
		}
	}
	if tool := field.ToolAlongTime(d.Attrs.Text("history"), "T"); tool != "" {
		axis.Doubts = append(axis.Doubts, field.Doubt{
			Why:    tool + " has rewritten the records of " + kindOf(d) + ", whose times do not say what they cover",
			Remedy: "use the model's own files",
		})
	}
	for n, end := range ends {
		axis.Periods = append(axis.Periods, c.period(starts[n], end))
		if starts[n] < end {
			operation = field.Average
		}
		if slices.ContainsFunc(c.starts, func(t float64) bool { return starts[n]+1 < t && t < end-1 }) {
			axis.Doubts = append(axis.Doubts, field.Doubt{
				Why:    "a job started within a mean of " + kindOf(d) + ", which then covers only a part of its period",
				Remedy: "start each job at the end of a mean, or leave that file out",
			})
		}
	}
	for name, v := range d.Vars {
		if v.Records != len(ends) {
			delete(d.Vars, name) // It is a cycle of means, or a fixed field.
		}
		v.Time, v.Operation = axis, operation
	}
	return nil
}

// startsOfRecords returns when each record of an mnc file starts. Those give only their ends, and do not say which
// are means.
func (c *clock) startsOfRecords(d *assemble.Dataset) []float64 {
	ends, frequency := d.Lists[timesList], c.requests[kindOf(d)].frequency
	starts := slices.Clone(ends)
	if frequency <= 0 {
		return starts
	}
	before := math.Inf(-1)
	if step := d.Lists[stepList]; len(step) == 1 && c.step > 0 {
		before = c.base + float64(step[0]*c.step)
	}
	for n, end := range ends {
		starts[n] = end - frequency
		if before < end && end-before < 1.1*frequency { // Months vary, and a job's first mean may be short.
			starts[n] = before
		}
		before = end
	}
	return starts
}
