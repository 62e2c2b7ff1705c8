package field

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A timeCoordinate is one time variable and its bounds, decoded. It does not yet say
// whether a record is a snapshot or a mean.
type timeCoordinate struct {
	name     string
	calendar calendar.Calendar
	units    calendar.Axis
	attrs    store.Attrs

	times  []calendar.Time
	bounds []Period // nil if there are none. Those of no length are at the time itself
	// coarseness is the step to which the times were rounded, or 0 if they are exact or have been made so.
	coarseness calendar.Time
	recovered  bool // whether rounded times have been made exact
	// inFractionsOfMonths says that its records lie at fractions of months that differ in length.
	inFractionsOfMonths bool
}

// hasPeriods reports whether the bounds give the records any length.
func (c *timeCoordinate) hasPeriods() bool {
	return slices.ContainsFunc(c.bounds, func(p Period) bool { return !p.IsInstant() })
}

// period returns the bounds of a record, or else its time.
func (c *timeCoordinate) period(n int) Period {
	if c.bounds == nil {
		return Period{c.times[n], c.times[n]}
	}
	return c.bounds[n]
}

// ends returns the end of each record's bounds, or else its time.
func (c *timeCoordinate) ends() []calendar.Time {
	ends := make([]calendar.Time, len(c.times))
	for n := range ends {
		ends[n] = c.period(n).End
	}
	return ends
}

// storedTimes are the numbers of a time variable or of its bounds.
type storedTimes struct {
	*store.Var
	units  calendar.Axis
	values []float64
}

func (s storedTimes) decode(perRecord int) ([]calendar.Time, error) {
	times := make([]calendar.Time, len(s.values))
	for n, value := range s.values {
		var err error
		times[n], err = s.units.Time(value)
		if errors.Is(err, calendar.ErrNoDate) {
			return nil, fmt.Errorf("record %d: %w; if cdo -a wrote it, go back to the file before", n/perRecord+1, err)
		} else if err != nil {
			return nil, fmt.Errorf("record %d: %w; %s", n/perRecord+1, err, WaitForTheModel)
		}
	}
	return times, nil
}

// readTimeCoordinate decodes a time variable, for fields with some labels.
func (s *Scanner) readTimeCoordinate(v *store.Var, labels timeLabels) (*timeCoordinate, error) {
	attrs, err := v.Attrs()
	if err != nil {
		return nil, err
	}
	c := &timeCoordinate{name: v.Name, attrs: attrs}
	c.calendar, err = chooseCalendar(attrs, s.calendarName, labels.alwaysGregorian)
	if err != nil {
		return nil, err
	}
	c.units, err = calendar.ParseUnits(attrs.Text("units"), c.calendar)
	if err != nil {
		return nil, err
	}
	stored := storedTimes{Var: v, units: c.units}
	stored.values, err = Values(v)
	if err != nil {
		return nil, err
	}
	c.times, err = stored.decode(1)
	if err != nil {
		return nil, err
	}

	var bounds storedTimes
	if labels.operation != Instant || labels.sharesRecords { // Otherwise the field holds at the times themselves.
		bounds, err = c.readBounds(s.dataset, stored)
	}
	if n := len(c.times); !c.hasPeriods() && endsUnwritten(stored.values, 365*86400/c.units.UnitSeconds()) {
		return nil, fmt.Errorf("record %d: the time is 0, after %.17g; %s", n, stored.values[n-2], WaitForTheModel)
	}
	if err != nil {
		return nil, err
	}
	if c.hasPeriods() {
		stored = bounds
	}
	if stored.units.CountsMonths() {
		return c, c.checkMonths(stored)
	}
	return c, c.undoRounding(stored, labels.cadence)
}

func chooseCalendar(attrs store.Attrs, givenName string, alwaysGregorian bool) (calendar.Calendar, error) {
	const remedy = "name one in the settings (calendar: noleap)"
	name := cmp.Or(givenName, calendarNameIn(attrs), "standard")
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

func calendarNameIn(attrs store.Attrs) string {
	return cmp.Or(attrs.Text("calendar"), attrs.Text("calendar_type"))
}

// readBounds sets the bounds, if there are any, and returns them as they are stored.
func (c *timeCoordinate) readBounds(dataset *store.Dataset, time storedTimes) (storedTimes, error) {
	named := dataset.Var(c.attrs.Text("bounds"))
	v := cmp.Or(named, dataset.Var(c.name+"_bounds"), dataset.Var(c.name+"_bnds"))
	if v == nil || len(v.Dims) != len(time.Dims)+1 {
		return storedTimes{}, nil
	}
	values, err := Values(v)
	if err != nil || len(values) != 2*len(c.times) {
		return storedTimes{}, err
	}
	if transposed := len(time.Dims) == 1 && v.Dims[0] != time.Dims[0]; transposed {
		starts, ends := slices.Clone(values[:len(c.times)]), slices.Clone(values[len(c.times):])
		for n := range starts {
			values[2*n], values[2*n+1] = starts[n], ends[n]
		}
	}

	// xarray may give bounds their own units. Other tools change those of the axis, and leave old ones behind.
	attrs, _ := v.Attrs() // Values has read them.
	own, err := calendar.ParseUnits(attrs.Text("units"), c.calendar)
	if err == nil && own.HasOrigin() && own != c.units {
		bounds := storedTimes{v, own, values}
		if c.setBounds(bounds, time, false) == nil {
			return bounds, nil
		}
	}
	bounds := storedTimes{v, c.units, values}
	err = c.setBounds(bounds, time, true)
	if isMereGuess := named == nil && v.Name == c.name+"_bnds"; isMereGuess {
		err = nil
	}
	return bounds, err
}

// setBounds sets the bounds if they enclose the times. If it is lenient, a time may be half a record outside.
func (c *timeCoordinate) setBounds(stored, time storedTimes, lenient bool) error {
	edges, err := stored.decode(2)
	if err != nil {
		return err
	}
	rounding := stored.floatStep() + time.floatStep()
	bounds := make([]Period, len(c.times))
	for n, t := range c.times {
		p, slack := Period{edges[2*n], edges[2*n+1]}, rounding
		if lenient {
			slack += (p.End - p.Start) / 2
		}
		switch {
		case p.IsInstant() && lenient:
			p = Period{t, t}
		case p.Start > p.End || t < p.Start-slack || t > p.End+slack:
			// Tools that shift a time axis often leave its bounds behind.
			return fmt.Errorf("record %d: the time %.17g is not within its bounds, %.17g to %.17g; "+
				"correct or remove the bounds", n+1, time.values[n], stored.values[2*n], stored.values[2*n+1])
		}
		bounds[n] = p
	}
	c.bounds = bounds
	return nil
}

// checkMonths refuses several records at fractions of months that differ in length. The time between
// them depends on what the writer took a month to be. For a single record, only its date does.
func (c *timeCoordinate) checkMonths(stored storedTimes) error {
	at := slices.IndexFunc(stored.values, func(x float64) bool { return x != math.Round(x) })
	c.inFractionsOfMonths = at >= 0
	if at < 0 || len(c.times) == 1 || stored.units.SpellsDates() {
		return nil
	}
	return fmt.Errorf("time units %q: the value %g is no whole number, and the unit has no fixed length "+
		"in the %v calendar; %s", c.attrs.Text("units"), stored.values[at], c.calendar, monthsRemedy)
}

const monthsRemedy = "if every month has 30 days, set that (calendar: 360_day), or else convert the axis to days"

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
	if runsBackward := step < 0; runsBackward {
		return !(times[n-2] > 0 && times[n-2] <= -100*step)
	}
	return times[n-2] >= 0 || -times[n-2] > 100*step
}
