package field

import (
	"cmp"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file finds the period of each record, from its bounds or else from the cadence.

// setPeriods gives each record its instant, or the period that it is a mean over.
func (r *timeReader) setPeriods(c *timeCoordinate) {
	periods := make([]Period, len(c.times))
	r.axis.Periods = periods
	for n := range periods {
		periods[n] = c.period(n)
	}
	switch {
	case len(periods) == 0:
	case c.hasPeriods():
		r.checkLengths(c)
		for n, p := range periods {
			if t := c.times[n]; r.operation == Instant && p.Start < t && t < p.End {
				periods[n] = Period{p.End, p.End}
			} else if r.operation == Instant {
				periods[n] = Period{t, t}
			}
		}
	case r.cadence.Known() && (r.operation == Average || r.operation == Instant && r.sharesRecords):
		r.inferPeriods(c)
	}
}

// checkLengths compares the bounds with the cadence. A tool that changes the calendar stretches some records.
func (r *timeReader) checkLengths(c *timeCoordinate) {
	if !r.cadence.Known() || c.coarseness > 0 {
		return
	}
	mayBeLonger := r.history.averaged != "" || r.history.reduced != "" || r.spansSeveralRecords(c)
	for _, p := range c.bounds {
		records, misfit := r.cadence.count(c.calendar, p)
		// A writer that knows no months labels them with the length of one.
		isMonth := records == 1 && r.cadence.length() >= 28*calendar.Day && c.calendar.AddMonths(p.Start, 1) == p.End
		if !isMonth && !p.IsInstant() && (misfit > calendar.Second || records != 1 && !mayBeLonger) {
			r.doubt(useModelsOwnFiles, "the bounds of %s give a record %s, but the model wrote one every %v",
				c.name, durationText(p.End-p.Start), r.cadence)
			return
		}
	}
}

// inferPeriods finds the records' periods from the cadence, for a coordinate that has lost its bounds.
func (r *timeReader) inferPeriods(c *timeCoordinate) {
	atEnds, isSettled := r.placeOf(c)
	if atEnds && r.operation == Instant || r.history.averagedWithBounds != "" && r.beforeLastMean == Instant {
		return
	}
	if !r.isAtCadence(c) {
		r.doubt(useModelsOwnFiles, "the records of %s have no bounds, and are not %v apart as the model wrote them, "+
			"so a tool may have averaged them", c.name, r.cadence)
		return
	}
	if !isSettled {
		atEnds = r.looksLikeEnds(c)
	}
	if !isSettled || len(c.times) == 1 && !r.sharesRecords {
		place := "middle"
		if atEnds {
			place = "end"
		}
		r.assume("%s has no bounds, so each time is taken for the %s of a record of %v; "+
			"the dates are wrong if a tool has averaged or relabelled the records", c.name, place, r.cadence)
	}
	for n, t := range c.times {
		p := r.cadence.Around(c.calendar, t)
		if atEnds {
			p = r.cadence.Ending(c.calendar, t)
		}
		if r.operation == Instant {
			p.Start = p.End
		}
		r.axis.Periods[n] = p
	}
}

// placeOf says whether a coordinate that gives no periods holds the ends of the records, or their middles.
func (r *timeReader) placeOf(c *timeCoordinate) (atEnds, isKnown bool) {
	isSame := func(v *store.Var) bool {
		other, err := r.coordinate(v)
		return err == nil && distance(other.times[0], c.times[0]) <= calendar.Second+c.coarseness
	}
	switch {
	case !r.sharesRecords:
		return false, true
	case c.bounds != nil: // Only the times of snapshots have bounds of no length.
		return true, true
	case r.snapshots != nil:
		return isSame(r.snapshots), true
	case r.means != nil:
		return !isSame(r.means), true
	}
	return false, false
}

// looksLikeEnds guesses whether bare times are the ends of records or their middles. Records usually end at
// midnight, or at a whole fraction of a day. Where both fit, the time is the middle if the file holds any mean.
func (r *timeReader) looksLikeEnds(c *timeCoordinate) bool {
	t, part := c.times[0], r.cadence.dayPart()
	asMiddle := r.cadence.Around(c.calendar, t)
	if r.cadence.Months > 0 {
		return asMiddle.IsInstant() || c.calendar.Date(t).Day == 1 && r.cadence.Months%2 == 1 || !r.holdsMeans()
	}
	if endsFit, middlesFit := t == t.Round(part), asMiddle.End == asMiddle.End.Round(part); endsFit != middlesFit {
		return endsFit
	}
	return !r.holdsMeans()
}

// holdsMeans reports whether the model wrote any of the file's variables as means.
func (r *timeReader) holdsMeans() bool {
	return slices.ContainsFunc(r.dataset.Vars, func(v *store.Var) bool {
		attrs, _ := v.Attrs() // Attributes that cannot be read label nothing.
		labels := readLabels(attrs, "", r.dialects)
		return labels.SharesRecords && cmp.Or(labels.beforeLastMean, labels.Operation) == Average
	})
}
