package field

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A timeReader makes a time axis. Tools rewrite times and leave the labels as they were, so it weighs the
// labels, the file's history and its time coordinates against one another.
type timeReader struct {
	*Scanner
	timeSource
	axis    *TimeAxis
	history history
}

func (r *timeReader) doubt(remedy, format string, args ...any) {
	r.axis.Doubts = append(r.axis.Doubts, Doubt{Why: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (r *timeReader) assume(format string, args ...any) {
	r.axis.Assumptions = append(r.axis.Assumptions, fmt.Sprintf(format, args...))
}

func (r *timeReader) coordinate(v *store.Var) (*timeCoordinate, error) {
	c, err := r.readTimeCoordinate(v, r.timeLabels)
	if err != nil {
		return nil, fmt.Errorf("variable %s: %w", v.Name, err)
	}
	return c, nil
}

func (r *timeReader) read() error {
	timeName := cmp.Or(r.dimension, r.coordinateFor(r.operation)).Name
	r.history = readHistory(r.dataset.Attrs.Text("history"), timeName)
	wasSnapshot := r.operation == Instant || r.operation == Average && r.beforeLastMean == Instant
	if wasSnapshot {
		r.operation = r.whatBecameOfSnapshots()
	}
	// A variable that is sampled once a record may be a weighted mean, which covers the record.
	isMeanOfSnapshots := wasSnapshot && r.operation == Average && !r.sampledOncePerRecord
	kind := r.operation
	if isMeanOfSnapshots {
		kind = Instant
	}
	c, err := r.bestCoordinate(kind)
	if err != nil {
		return err
	}
	if r.operation == Unlabelled && c.attrs.Text("climatology") != "" {
		r.operation = Average
	}

	r.axis.Calendar, r.axis.NoOrigin, r.axis.Coarseness = c.calendar, !c.units.HasOrigin(), c.coarseness
	r.axis.operation = r.operation
	r.axis.EitherKind = r.operation == Unlabelled && r.snapshots != nil && r.means != nil &&
		(r.named == nil || r.namesBoth)
	r.setPeriods(c)
	switch {
	case !isMeanOfSnapshots:
	case len(c.times) == 1 && r.history == history{}:
		r.doubt(useModelsOwnFiles, "a tool has labelled a snapshot as a mean, and left no history to show whether "+
			"it averaged records or only copied one")
	default:
		r.doubt(useModelsOwnFiles, "a tool has averaged snapshots, which gives no mean over a period")
	}
	r.checkPrecision(c)
	r.checkHistory(c)
	return nil
}

const useModelsOwnFiles = "use the files that the model wrote"

// whatBecameOfSnapshots says whether records that the model wrote as snapshots still are, or have been averaged.
func (r *timeReader) whatBecameOfSnapshots() Operation {
	labelledAsMean := r.operation == Average
	if labelledAsMean && r.history.averagedWithBounds != "" {
		return Average
	}
	if !labelledAsMean && r.history.averaged == "" && r.snapshots != nil {
		return Instant
	}
	withBounds := r.timeLabels
	withBounds.operation = Average
	c, err := r.readTimeCoordinate(cmp.Or(r.dimension, r.coordinateFor(Instant)), withBounds)
	if err != nil { // It comes up again, if it matters.
		return r.operation
	}
	switch {
	case c.hasPeriods() && (r.history.averaged != "" || r.spansSeveralRecords(c)):
		return Average
	case r.history.averaged != "" && c.attrs.Text("climatology") != "":
		return Average
	case !labelledAsMean || r.history.joined != "" || len(c.times) > 1 && r.isAtCadence(c):
		return Instant
	}
	return Average
}

// spansSeveralRecords reports whether the bounds of every record cover several of those that the model wrote.
func (r *timeReader) spansSeveralRecords(c *timeCoordinate) bool {
	return r.cadence.Known() && !slices.ContainsFunc(c.bounds, func(p Period) bool {
		records, misfit := r.cadence.count(c.calendar, p)
		return records < 2 || misfit > calendar.Second
	})
}

// isAtCadence reports whether the closest records are as far apart as the labels say. A single record is.
func (r *timeReader) isAtCadence(c *timeCoordinate) bool {
	t := (&timeCoordinate{calendar: c.calendar, times: c.times}).timing()
	if !r.cadence.Known() || len(t.spans) == 0 {
		return r.cadence.Known()
	}
	slack := calendar.Second + c.coarseness
	if r.cadence.Months > 0 {
		slack += 2 * calendar.Day // The middles of months are unevenly spaced.
	}
	if c.hasPeriods() {
		t = (&timeCoordinate{calendar: c.calendar, times: c.ends()}).timing()
	}
	return slices.ContainsFunc(t.spans, func(p Period) bool {
		records, misfit := r.cadence.count(c.calendar, p)
		return records == 1 && misfit <= slack
	}) && !slices.ContainsFunc(t.spans, func(p Period) bool {
		records, _ := r.cadence.count(c.calendar, p)
		return records == 0
	})
}

// bestCoordinate reads the time coordinate for a kind of record. In a file whose records are shared,
// the others say the same in other words. One of them stands in if it has fared better.
func (r *timeReader) bestCoordinate(kind Operation) (*timeCoordinate, error) {
	first := r.coordinateFor(kind)
	c, err := r.coordinate(first)
	if err != nil || !r.sharesRecords {
		return c, err
	}
	// A single time may show no sign of having been rounded, where the bounds of its record do.
	isOddInstant := len(c.times) == 1 && !c.hasPeriods() && c.times[0] != c.times[0].Round(minute)
	if r.dimension != nil && r.dimension != first && (len(c.times) > 1 || isOddInstant) {
		dimension, err := r.coordinate(r.dimension)
		if err == nil && (r.wasLeftBehind(c, dimension) || isOddInstant && dimension.recovered) {
			return dimension, nil
		}
	}
	isLacking := func(c *timeCoordinate) bool { return c.coarseness > 0 || kind == Average && !c.hasPeriods() }
	for _, v := range []*store.Var{r.means, r.dimension, r.snapshots} {
		if !isLacking(c) || v == nil || v == first {
			continue
		}
		other, err := r.coordinate(v)
		if err != nil || other.calendar != c.calendar {
			continue
		}
		saysWhereRecordsEnd := other.bounds != nil || v != r.dimension
		if saysWhereRecordsEnd && (!isLacking(other) || other.coarseness < c.coarseness) {
			c = other
		}
	}
	return c, nil
}

// wasLeftBehind reports whether a coordinate has parted from that of the dimension within the file.
// When ncrcat joins files whose units differ, it converts only the dimension's coordinate.
func (r *timeReader) wasLeftBehind(c, dimension *timeCoordinate) bool {
	t := dimension.timing()
	if c.calendar != dimension.calendar || len(c.times) < 2 || len(t.edges) < 2 || dimension.coarseness > 0 {
		return false
	}
	// Where either is a bare middle, the two differ by up to half a record, and months make that vary.
	slack, allowed := calendar.Second+c.coarseness, calendar.Time(0)
	if dimension.bounds == nil || c.bounds == nil && (r.snapshots == nil || c.name != r.snapshots.Name) {
		allowed = t.longest
		if r.cadence.length() == 0 {
			slack += 2 * calendar.Day
		}
	}
	own, theirs := c.ends(), dimension.ends()
	offset := own[0] - theirs[0]
	for n := range own {
		if distance(own[n]-theirs[n], offset) > slack {
			r.assume("%s parts from %s at record %d, as it does when ncrcat joins files with different time units, "+
				"so the dates are those of %s", c.name, dimension.name, n+1, dimension.name)
			return true
		}
	}
	if distance(offset, 0) > allowed+slack {
		r.assume("%s and %s are %s apart, and the dates are those of %s; if the other is right, remove %s",
			c.name, dimension.name, durationText(distance(offset, 0)), c.name, c.name)
	}
	return false
}

// checkPrecision notes times that are not known well enough to give the lengths of the records.
func (r *timeReader) checkPrecision(c *timeCoordinate) {
	if c.coarseness > 0 {
		r.doubt(coarseTimesRemedy, "the times in %s are rounded to steps of %s, so the lengths of the records "+
			"are not known", c.name, durationText(c.coarseness))
	}
	namesCalendar := cmp.Or(r.calendarName, calendarNameIn(c.attrs)) != ""
	if c.units.CountsMonths() && (c.inFractionsOfMonths || !namesCalendar) {
		r.doubt(monthsRemedy, "%s counts %q, which have no fixed length, and are read as those of the %v calendar",
			c.name, c.attrs.Text("units"), c.calendar)
	}
}

// checkHistory notes what tools have done that leaves the records no true means over their bounds.
func (r *timeReader) checkHistory(c *timeCoordinate) {
	h := r.history
	if h.reduced != "" && c.hasPeriods() {
		r.doubt(useModelsOwnFiles, "its history shows that cdo %s made the records, so they may be neither "+
			"snapshots nor means", h.reduced)
	}
	hadEqualRecords := r.cadence.length() > 0 || c.calendar == calendar.Day360
	if h.unweighted != "" && !hadEqualRecords && c.timing().longest > 31*calendar.Day {
		r.doubt("average with cdo yearmonmean, or "+useModelsOwnFiles,
			"%s made the means, and gives short and long months the same weight", h.unweighted)
	}
	if retimed := h.retimedIn(c.calendar); retimed != "" && r.cadence.length() == 0 {
		r.doubt(useModelsOwnFiles, "cdo %s has rewritten the times, so the records may have had other lengths",
			retimed)
	}
	if h.averagedWithBounds != "" && r.operation == Average && !r.isUnbroken() {
		r.axis.BoundsAveragedBy = h.averagedWithBounds
		r.assume("%s has averaged the time bounds along with the values, so each mean may cover more than its bounds",
			h.averagedWithBounds)
	}
}

// isUnbroken reports whether there are several records, and each starts where the one before it ends.
func (r *timeReader) isUnbroken() bool {
	periods := r.axis.Periods
	for n := 1; n < len(periods); n++ {
		if periods[n].Start != periods[n-1].End {
			return false
		}
	}
	return len(periods) > 1
}
