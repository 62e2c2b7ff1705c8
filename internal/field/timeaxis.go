package field

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// WaitForTheModel is the remedy for a file that may not be finished.
const WaitForTheModel = "if the model is still writing the file, wait for it, or name only the finished files"

// A TimeAxis is the decoded times of a variable's records.
type TimeAxis struct {
	Calendar calendar.Calendar
	Periods  []Period // the bounds of each record, or else its instant
	NoOrigin bool     // whether its units name no date
	// Err says why the axis could not be decoded. Only a series that needs it fails.
	Err error
}

// Sound reports whether there is an axis, and it could be decoded.
func (a *TimeAxis) Sound() bool { return a != nil && a.Err == nil }

// findTimeVariable chooses the time coordinate of a variable, or returns nil. A file
// may have several, so the one that the variable names comes first, and then those
// that a dialect prefers.
func findTimeVariable(dataset *store.Dataset, v *store.Var, a axes, preferred []string) *store.Var {
	candidates := preferred
	var timeDims []store.Dim // A variable with no time dimension may have a scalar time.
	if a.has(T) {
		timeDims = v.Dims[a.dim[T]:][:1]
		candidates = append(candidates, timeDims[0].Name)
		for _, other := range dataset.Vars {
			candidates = append(candidates, other.Name)
		}
	}
	for _, name := range candidates {
		time := dataset.Var(name)
		if time == nil || !time.Type.Numeric() || !slices.Equal(time.Dims, timeDims) {
			continue
		}
		if attrs, _ := time.Attrs(); calendar.HasOrigin(attrs.Text("units")) {
			return time
		}
	}
	if a.has(T) {
		if time, attrs := coordinateOf(dataset, timeDims[0]); attrs.Text("units") != "" {
			return time
		}
	}
	return nil
}

// A timeSource is a time variable, and what a field's labels say about how to read it.
type timeSource struct {
	*store.Var
	alwaysGregorian bool // whether "gregorian" holds before 1582 too
	ignoreBounds    bool // whether the field holds at the times themselves
}

// readTimeAxis decodes a time variable. A calendar name that is not "" overrules its own.
func readTimeAxis(dataset *store.Dataset, source timeSource, calendarName string) *TimeAxis {
	axis := &TimeAxis{}
	if err := axis.decode(dataset, source, calendarName); err != nil {
		axis.Err = fmt.Errorf("%s: variable %s: %w", dataset.Path, source.Name, err)
	}
	return axis
}

func (a *TimeAxis) decode(dataset *store.Dataset, source timeSource, calendarName string) error {
	attrs, err := source.Attrs()
	if err != nil {
		return err
	}
	a.Calendar, err = chooseCalendar(attrs, calendarName, source.alwaysGregorian)
	if err != nil {
		return err
	}
	units, err := calendar.ParseUnits(attrs.Text("units"), a.Calendar)
	if err != nil {
		return err
	}
	a.NoOrigin = !units.HasOrigin()

	times, err := Values(source.Var)
	if err != nil {
		return err
	}
	if endsUnwritten(times, units.Count(365*calendar.Day)) {
		return fmt.Errorf("record %d: the time is 0, after %.17g; %s", len(times), times[len(times)-2], WaitForTheModel)
	}
	starts, ends, err := readTimeBounds(dataset, source, attrs, times)
	if err != nil {
		return err
	}
	a.Periods = make([]Period, len(times))
	for record, time := range times {
		a.Periods[record], err = decodePeriod(units, time, starts[record], ends[record])
		if err != nil {
			return fmt.Errorf("record %d: %w", record+1, err)
		}
	}
	return nil
}

func chooseCalendar(attrs store.Attrs, givenName string, alwaysGregorian bool) (calendar.Calendar, error) {
	const remedy = "name one in the settings (calendar: noleap)"
	name := cmp.Or(givenName, attrs.Text("calendar"), attrs.Text("calendar_type"), "standard")
	c, err := calendar.Parse(name)
	switch {
	case givenName == "" && attrs["month_lengths"].Numbers != nil:
		return c, errors.New("its calendar is defined by month_lengths, which is not read; " + remedy)
	case err != nil:
		return c, fmt.Errorf("%w; %s", err, remedy)
	case alwaysGregorian && strings.EqualFold(name, "gregorian"):
		return calendar.Proleptic, nil
	}
	return c, nil
}

// readTimeBounds returns the start and the end of each record. Without usable
// bounds, both are the times themselves.
func readTimeBounds(
	dataset *store.Dataset, source timeSource, attrs store.Attrs, times []float64,
) (starts, ends []float64, err error) {
	v := dataset.Var(cmp.Or(attrs.Text("bounds"), source.Name+"_bounds"))
	if v == nil || source.ignoreBounds || len(v.Dims) != len(source.Dims)+1 {
		return times, times, nil
	}
	bounds, err := Values(v)
	if err != nil || len(bounds) != 2*len(times) {
		return times, times, err
	}
	if transposed := len(source.Dims) == 1 && v.Dims[0] != source.Dims[0]; transposed {
		return bounds[:len(times)], bounds[len(times):], nil
	}
	for pair := range slices.Chunk(bounds, 2) {
		starts = append(starts, pair[0])
		ends = append(ends, pair[1])
	}
	return starts, ends, nil
}

func decodePeriod(units calendar.Axis, timeValue, startValue, endValue float64) (Period, error) {
	time, timeErr := units.Time(timeValue)
	start, startErr := units.Time(startValue)
	end, endErr := units.Time(endValue)
	if err := cmp.Or(timeErr, startErr, endErr); err != nil {
		return Period{}, fmt.Errorf("%w; %s", err, WaitForTheModel)
	}
	if start == end {
		return Period{time, time}, nil
	}
	// Tools that shift a time axis often leave its bounds behind.
	if slack := (end - start) / 2; start > end || time < start-slack || time > end+slack {
		return Period{}, fmt.Errorf("the time %.17g is not within its bounds, %.17g to %.17g; "+
			"correct or remove the bounds", timeValue, startValue, endValue)
	}
	return Period{start, end}, nil
}

// endsUnwritten reports whether the last time is a 0 that does not follow from the
// others. A file that was made without fill holds that until the record is written.
func endsUnwritten(times []float64, year float64) bool {
	n := len(times)
	if n < 2 || times[n-1] != 0 {
		return false
	}
	step := year
	if n > 2 {
		step = times[n-2] - times[n-3]
	}
	return times[n-2] >= 0 || -times[n-2] > 100*step
}
