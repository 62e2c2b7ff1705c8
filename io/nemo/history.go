package nemo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble/catalog"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A History is the series of one budget. Only Entries is needed.
type History struct {
	// Name is the source of the records, where "" means "budget". Two results are compared
	// in the records that have the same source and time.
	Name string
	// Calendar is named as in CF, where "" means "proleptic_gregorian".
	Calendar string
	// Start is the date on which the budget began, where "" means 0001-01-01T00:00:00.
	// The time of an entry is Start plus the Elapsed of its ledger, to the nearest millisecond.
	Start string
	// Summation is that of the budget's Config. It is saved with the provenance.
	Summation hsb.Summation

	Entries []Entry // in time order
}

// An Entry is the ledger of a budget at the end of one step.
type Entry struct {
	Step   int // the number of the model's time step (kt), or NoStep
	Ledger hsb.Ledger
}

// WriteHistory saves a history as [result.Save] does, so [result.Load] and `hsbdiag compare`
// read it. A name that ends in .nc gives CF NetCDF, and .json and .csv give those formats.
// The file appears whole or not at all. It replaces an earlier result, but never a model's file.
// With several ranks, all have the same ledgers, and only one should write them.
//
// Each entry becomes a record, with the keys and units of [audit.Result.Columns]. It has
//
//   - the area, the contents and the mean tracers;
//   - the changes in the contents since the first entry;
//   - the outputs of [hsb.Ledger.Drift] (bg*), which count from the start of the budget;
//   - the inputs and the residuals since the entry before, or for the first since the start.
//
// It is an error if there is no entry, if the times do not increase, or if the ledgers
// are not finite or not those of one budget.
func WriteHistory(path string, h History) error {
	records, err := h.records()
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := output.CheckTarget(path, nil, ".nc", ".csv", ".json"); err != nil {
		return err
	}
	constants := h.Entries[0].Ledger.Constants
	return result.Save(path, &audit.Result{
		Records: records,
		Provenance: audit.Provenance{
			Program: version.String(), Libraries: catalog.Libraries(), Files: []string{},
			Rho0: constants.Rho0, Cp: constants.Cp, Sum: string(cmp.Or(h.Summation, hsb.Exact)),
		},
	})
}

func (h History) records() ([]audit.Record, error) {
	if len(h.Entries) == 0 {
		return nil, errors.New("the history has no entry")
	}
	clock, err := newClock(h.Calendar, h.Start)
	if err != nil {
		return nil, err
	}
	first := h.Entries[0].Ledger
	values := newValueMaker(first)
	var records []audit.Record
	var previous hsb.Ledger // The zero Ledger stands for the start, when nothing has changed or entered.
	for n, entry := range h.Entries {
		ledger := entry.Ledger
		if err := checkLedger(ledger, first); err != nil {
			return nil, fmt.Errorf("entry %d: %w", n, err)
		}
		record := audit.Record{
			Source: cmp.Or(h.Name, "budget"), Region: audit.Global, Layer: audit.AllDepths,
			Calendar: clock.calendar.String(), Time: clock.date(ledger.Elapsed), Values: values.atInstant(entry),
		}
		if calendar.Seconds(ledger.Elapsed) > calendar.Seconds(previous.Elapsed) {
			record.IntervalStart = clock.date(previous.Elapsed)
			maps.Copy(record.Values, values.overInterval(previous, ledger))
		} else if n > 0 {
			return nil, fmt.Errorf("entry %d is at %g s, which is not after the %g s of the entry before",
				n, ledger.Elapsed, previous.Elapsed)
		}
		if err := checkFinite(record.Values); err != nil {
			return nil, fmt.Errorf("entry %d: %w", n, err)
		}
		records = append(records, record)
		previous = ledger
	}
	return records, nil
}

// longestBudget is a million years [s].
const longestBudget = 1e6 * hsb.Year

// checkLedger returns an error unless a ledger can be of the same budget as the first.
func checkLedger(l, first hsb.Ledger) error {
	switch {
	case !(l.Rho0 > 0 && l.Cp > 0):
		return fmt.Errorf("rho0 (%g) and cp (%g) must be positive", l.Rho0, l.Cp)
	case !(l.Now.Area.Hi > 0 && l.Now.Volume.Hi > 0):
		return fmt.Errorf("the area (%g m2) and the volume (%g m3) must be positive", l.Now.Area.Hi, l.Now.Volume.Hi)
	case !(l.Elapsed >= 0 && l.Elapsed < longestBudget):
		return fmt.Errorf("the elapsed time is %g s, but must be from 0 to a million years", l.Elapsed)
	case l.Constants != first.Constants || l.LinearSurface != first.LinearSurface || l.NoSeaLevel != first.NoSeaLevel:
		return errors.New("its constants or its free surface are not those of the first entry; " +
			"write each budget to a file of its own")
	}
	return nil
}

func checkFinite(values map[string]float64) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if x := values[key]; math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%s is %g, but must be finite", key, x)
		}
	}
	return nil
}

// A clock turns the time since the start of a budget into a date.
type clock struct {
	calendar calendar.Calendar
	start    calendar.Time
}

func newClock(calendarName, startDate string) (clock, error) {
	c, err := calendar.Parse(cmp.Or(calendarName, calendar.Proleptic.String()))
	if err != nil {
		return clock{}, err
	}
	date, err := calendar.ParseDate(cmp.Or(startDate, "0001-01-01"))
	if err != nil {
		return clock{}, err
	}
	start, err := c.Time(date)
	return clock{calendar: c, start: start}, err
}

func (c clock) date(seconds float64) string {
	return c.calendar.Date(c.start + calendar.Seconds(seconds)).String()
}

// A valueMaker gives the numbers of the records of one history, by key.
type valueMaker struct {
	first      hsb.Ledger
	quantities ocean.Quantities
	columns    audit.Columns
}

func newValueMaker(first hsb.Ledger) valueMaker {
	return valueMaker{first: first, quantities: ocean.NewQuantities(), columns: new(audit.Result).Columns()}
}

func (v valueMaker) key(q *ocean.Quantity, kind audit.ColumnKind) string {
	return v.columns.Of(q.Name, kind).Key
}

// atInstant returns the numbers that need no interval.
func (v valueMaker) atInstant(entry Entry) map[string]float64 {
	l := entry.Ledger
	values := maps.Collect(l.Drift().All())
	values[audit.KeyArea] = l.Now.Area.Hi
	if entry.Step != NoStep {
		values[audit.KeyStep] = float64(entry.Step)
	}
	change := l.Change.Sub(v.first.Change)
	for _, q := range v.quantities {
		content := amountOf(q, l.Now)
		values[v.key(q, audit.KindContent)] = q.Content.Apply(l.Constants, content)
		values[v.key(q, audit.KindChange)] = q.Content.Apply(l.Constants, amountOf(q, change))
		if q.Tracer != nil {
			values[v.key(q, audit.KindMean)] = content.Div(l.Now.Volume.Hi).Hi
		}
	}
	return values
}

// amountOf returns what the cells hold of heat, salt or volume.
func amountOf(q *ocean.Quantity, c hsb.Contents) mpp.DoubleDouble {
	switch q.Name {
	case ocean.Heat:
		return c.Heat
	case ocean.Salt:
		return c.Salt
	}
	return c.Volume
}

// overInterval returns the inputs and the residuals between two ledgers.
func (v valueMaker) overInterval(from, to hsb.Ledger) map[string]float64 {
	interval := to
	interval.Change = to.Change.Sub(from.Change)
	interval.Inputs = to.Inputs.Add(hsb.Inputs{
		Volume: from.Inputs.Volume.Neg(), Heat: from.Inputs.Heat.Neg(), Salt: from.Inputs.Salt.Neg(),
	})
	interval.Elapsed = to.Elapsed - from.Elapsed

	in := interval.Inputs
	values := map[string]float64{}
	add := func(kind audit.ColumnKind, rates hsb.Rates) {
		values[v.columns.Of(ocean.Heat, kind).Key] = rates.Heat
		values[v.columns.Of(ocean.Salt, kind).Key] = rates.Salt
		values[v.columns.Of(ocean.Volume, kind).Key] = rates.Volume
	}
	add(audit.KindInput, interval.Rates(in.Heat, in.Salt, in.Volume, interval.Now.Area.Hi, interval.Elapsed))
	add(audit.KindResidual, interval.Residual())
	return values
}
