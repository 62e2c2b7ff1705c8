package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Period is a stretch of model time. An instant has Start == End.
type Period struct {
	Start, End calendar.Time
}

// Middle returns the time half way through.
func (p Period) Middle() calendar.Time { return p.Start + (p.End-p.Start)/2 }

// Seconds returns the length of the period.
func (p Period) Seconds() float64 { return (p.End - p.Start).Seconds() }

// Overlap returns the seconds that two periods share.
func (p Period) Overlap(o Period) float64 {
	return max(0, Period{max(p.Start, o.Start), min(p.End, o.End)}.Seconds())
}

func comparePeriods(a, b Period) int {
	return cmp.Or(cmp.Compare(a.Middle(), b.Middle()), cmp.Compare(a.Start, b.Start))
}

// A clock is a decoded time axis.
type clock struct {
	calendar calendar.Calendar
	periods  []Period // the bounds, or else instants
	floating bool     // its units name no date
	err      error    // why it could not be decoded; only a series that needs it fails
}

// timeVariable chooses the time coordinate of a variable. XIOS files have up to
// three, of which time_counter may belong to other variables or hold nothing.
func timeVariable(f *store.Dataset, v *store.Var, a axes, attrs store.Attrs) *store.Var {
	candidates := strings.Fields(attrs.Text("coordinates"))
	instant := attrs.Text("online_operation") == "instant"
	if instant {
		candidates = append(candidates, "time_instant")
	}
	var along []store.Dim
	if d := a.dim[axisT]; d >= 0 {
		along = v.Dims[d : d+1]
		if !instant { // in a file that also has means, it is the middle of their period
			candidates = append(candidates, "time_centered")
		}
		candidates = append(candidates, along[0].Name)
		for _, other := range f.Vars {
			candidates = append(candidates, other.Name)
		}
	}
	for _, name := range candidates {
		if t := f.Var(name); t != nil && t.Type.Numeric() && slices.Equal(t.Dims, along) {
			if attrs, _ := t.Attrs(); calendar.HasOrigin(attrs.Text("units")) {
				return t
			}
		}
	}
	if along != nil {
		if t, attrs := coordinate(f, along[0]); attrs.Text("units") != "" {
			return t
		}
	}
	return nil
}

// A clockUse is a time variable, and what a field's labels say of how to read it.
type clockUse struct {
	*store.Var
	fromNEMO bool
	points   bool // the field holds at the times themselves, whatever bounds they have
}

// readClock decodes a time variable. A calendar in the settings overrules it.
func readClock(f *store.Dataset, t clockUse, calendarName string) *clock {
	c := &clock{}
	if err := c.decode(f, t, calendarName); err != nil {
		c.err = fmt.Errorf("%s: variable %s: %w", f.Path, t.Name, err)
	}
	return c
}

func (c *clock) decode(f *store.Dataset, t clockUse, calendarName string) error {
	attrs, err := t.Attrs()
	if err != nil {
		return err
	}
	if calendarName == "" && attrs["month_lengths"].Numbers != nil {
		return errors.New("its calendar is defined by month_lengths, which is not read; name one in the settings (calendar: noleap)")
	}
	name := cmp.Or(calendarName, attrs.Text("calendar"), attrs.Text("calendar_type"), "standard")
	if c.calendar, err = calendar.Parse(name); err != nil {
		return fmt.Errorf("%w; name one in the settings (calendar: noleap)", err)
	}
	// XIOS and IOIPSL apply the Gregorian rule to every year, before 1582 too.
	if t.fromNEMO && strings.EqualFold(name, "gregorian") {
		c.calendar = calendar.Proleptic
	}
	units, err := calendar.ParseUnits(attrs.Text("units"), c.calendar)
	if err != nil {
		return err
	}
	c.floating = !units.HasOrigin()

	values, err := valuesOf(t.Var)
	if err != nil {
		return err
	}
	if unwrittenTime(values, units.Count(365*calendar.Day)) {
		return fmt.Errorf("record %d: the time is 0, after %.17g; %s", len(values), values[len(values)-2], waitForIt)
	}
	var edges []float64
	edge := func(record, _ int) float64 { return values[record] }
	if b := f.Var(cmp.Or(attrs.Text("bounds"), t.Name+"_bounds")); b != nil && !t.points && len(b.Dims) == len(t.Dims)+1 {
		if edges, err = valuesOf(b); err != nil {
			return err
		}
		if len(edges) == 2*len(values) {
			edge = func(record, side int) float64 { return edges[2*record+side] }
			if len(t.Dims) == 1 && b.Dims[0] != t.Dims[0] {
				edge = func(record, side int) float64 { return edges[side*len(values)+record] }
			}
		}
	}
	c.periods = make([]Period, len(values))
	for r, value := range values {
		stamp, stampErr := units.Time(value)
		start, startErr := units.Time(edge(r, 0))
		end, endErr := units.Time(edge(r, 1))
		if err := cmp.Or(stampErr, startErr, endErr); err != nil {
			return fmt.Errorf("record %d: %w; %s", r+1, err, waitForIt)
		}
		if start == end {
			start, end = stamp, stamp
		}
		// Tools that shift a time axis often leave its bounds behind.
		if slack := (end - start) / 2; start > end || stamp < start-slack || stamp > end+slack {
			return fmt.Errorf("record %d: the time %.17g is not within its bounds, %.17g to %.17g; correct or remove the bounds", r+1, value, edge(r, 0), edge(r, 1))
		}
		c.periods[r] = Period{start, end}
	}
	return nil
}
