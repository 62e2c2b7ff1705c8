package field

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file finds times that were rounded, and recovers them where the evidence allows. A flux counts
// for the length of its record, so an error of a minute in a day is an error of 0.07% in the input.

// roundTimes are the steps at whose multiples models end their records, longest first.
var roundTimes = []calendar.Time{
	calendar.Day, 12 * hour, 8 * hour, 6 * hour, 4 * hour, 3 * hour, 2 * hour, 90 * minute, hour,
	30 * minute, 20 * minute, 15 * minute, 10 * minute, 5 * minute, minute, calendar.Second,
}

const (
	// decodingStep is the most by which two times that are stored exactly can differ from their true distance.
	decodingStep calendar.Time = 2
	// mostChance is the highest probability at which times may be taken for round ones by accident.
	mostChance = 0.01
	// telltaleStep is the step of float32 at 34 years' worth of seconds. Times that are multiples of it
	// are seldom true ones, unless they are whole minutes too.
	telltaleStep = 128 * calendar.Second
	// longestFormerStep is the step of float32 at 2000 years' worth of hours.
	longestFormerStep = 2 * hour
)

// duration converts a step of the stored values.
func (s storedTimes) duration(step float64) calendar.Time {
	return calendar.Seconds(min(step*s.units.UnitSeconds(), 1e12))
}

// floatStep returns the distance between neighbouring stored times, if they are packed or
// if they all fit float32, whatever their type. Otherwise it returns 0.
func (s storedTimes) floatStep() calendar.Time {
	if s.Type != store.Float32 && s.Type != store.Float64 {
		attrs, _ := s.Attrs() // They were read with the values.
		if scale, isPacked := attrs.Number("scale_factor"); isPacked {
			return s.duration(math.Abs(scale))
		}
	}
	var largest float32
	for _, x := range s.values {
		if !FitsFloat32(x) {
			return 0
		}
		largest = max(largest, float32(math.Abs(x)))
	}
	return s.duration(float64(math.Nextafter32(largest, math.MaxFloat32) - largest))
}

// decimalStep returns the time that the last decimal place stands for, or 0 if the values have more than six.
func (s storedTimes) decimalStep() calendar.Time {
	for places := range 7 {
		power := math.Pow10(places)
		hasMore := func(x float64) bool {
			rounded := math.Round(x*power) / power
			return rounded != x && float64(float32(rounded)) != x
		}
		if !slices.ContainsFunc(s.values, hasMore) {
			return s.duration(1 / power)
		}
	}
	return 0
}

// A timing is the times that matter in a coordinate, and the lengths between them.
type timing struct {
	calendar calendar.Calendar
	edges    []calendar.Time // the bounds, or else the times, in order and each once
	spans    []Period        // the records' periods, or else the times between neighbours
	bounded  bool

	shortest, longest calendar.Time // of the spans
	divisor           calendar.Time // the greatest that the lengths of all spans have
}

func (c *timeCoordinate) timing() timing {
	t := timing{calendar: c.calendar, bounded: c.hasPeriods()}
	if t.bounded {
		t.spans = c.bounds
		if isInitialState := t.spans[0].IsInstant() && !t.spans[1].IsInstant(); isInitialState {
			t.spans = t.spans[1:] // Some models write one before their means.
		}
		for _, p := range c.bounds {
			t.edges = append(t.edges, p.Start, p.End)
		}
	} else {
		t.edges = slices.Clone(c.times)
	}
	slices.Sort(t.edges)
	t.edges = slices.Compact(t.edges)
	for n := 1; n < len(t.edges) && !t.bounded; n++ {
		t.spans = append(t.spans, Period{t.edges[n-1], t.edges[n]})
	}
	for n, p := range t.spans {
		length := p.End - p.Start
		if n == 0 || length < t.shortest {
			t.shortest = length
		}
		t.longest, t.divisor = max(t.longest, length), commonDivisor(t.divisor, length)
	}
	return t
}

// farthestFrom returns the greatest distance of an edge from a multiple of a step.
func (t timing) farthestFrom(step calendar.Time) (farthest calendar.Time) {
	for _, edge := range t.edges {
		farthest = max(farthest, distance(edge, edge.Round(step)))
	}
	return farthest
}

// misfit returns how far the spans are from whole records, once their edges are rounded to a step.
func (t timing) misfit(cadence Cadence, step calendar.Time) (worst calendar.Time) {
	if !cadence.Known() || cadence.Months > 0 && !t.bounded { // The middles of months are unevenly spaced.
		return 0
	}
	for _, p := range t.spans {
		_, misfit := cadence.count(t.calendar, Period{p.Start.Round(step), p.End.Round(step)})
		worst = max(worst, misfit)
	}
	return worst
}

// differBy reports whether the records look like equal ones whose bounds were rounded to a step.
// Months and years differ by a day without that.
func (t timing) differBy(step calendar.Time) bool {
	areMonths := t.shortest >= 28*calendar.Day && step == calendar.Day
	return t.bounded && len(t.spans) > 2 && step > 0 && t.longest-t.shortest == step && !areMonths
}

// formerStep returns the step of a rounding that only the times themselves still show, as they do
// once a tool has given them another origin or unit. It returns 0 if they show none.
func (t timing) formerStep() calendar.Time {
	spread := t.longest - t.shortest
	switch {
	case spread > 0 && spread <= calendar.Second: // Decoding has blurred a step that is so small.
		return spread
	case spread > 0 && t.divisor <= t.shortest/4 && (t.divisor == spread || t.shortest > 27*calendar.Day):
		return t.divisor // The lengths of months differ by more than the step.
	case t.divisor%telltaleStep == 0 && t.divisor%minute != 0:
		seconds := t.divisor / calendar.Second
		return (seconds & -seconds) * calendar.Second // This is the greatest power of 2 that divides it.
	}
	return 0
}

// signsOfRounding returns the step to which the times may have been rounded, and whether they show that they were.
func (t timing) signsOfRounding(stored storedTimes, cadence Cadence) (step calendar.Time, shown bool) {
	floatStep, decimalStep := stored.floatStep(), stored.decimalStep()
	step = max(floatStep, decimalStep)
	misfit := t.misfit(cadence, 1)
	if cadence.Known() && len(t.spans) > 0 && misfit <= decodingStep {
		return floatStep, false
	}
	shown = !cadence.Known() && (t.differBy(decimalStep) || t.differBy(floatStep))
	if t.divisor <= longestFormerStep && t.differBy(t.divisor) {
		step, shown = max(step, t.divisor), true
	}
	if t.farthestFrom(minute) > 0 {
		former := t.formerStep()
		step = max(step, former)
		// Small whole numbers of seconds fit float32 without having been rounded to it.
		isSmallAndWhole := t.farthestFrom(calendar.Second) == 0 && (floatStep <= calendar.Second ||
			floatStep < telltaleStep && stored.Type != store.Float32 && t.longest == t.shortest)
		shown = shown || former > 0 || floatStep > 0 && !isSmallAndWhole
	}
	return step, step > decodingStep && (shown || misfit > decodingStep && misfit <= step)
}

// undoRounding moves times that were rounded to the round times that they stood for.
// If nothing settles those, it sets the coarseness.
func (c *timeCoordinate) undoRounding(stored storedTimes, cadence Cadence) error {
	t := c.timing()
	step, isRounded := t.signsOfRounding(stored, cadence)
	if step > decodingStep && (isRounded || t.farthestFrom(minute) > 0) {
		if round := t.roundTimeWithin(step, cadence); round > 0 {
			c.roundTo(round)
			c.recovered = true
			return nil
		}
	}
	if isRounded {
		c.coarseness = step
	}
	if whole := stored.decimalStep(); cadence.length() > 0 && max(step, whole) > cadence.length() {
		step, isRounded = max(step, whole), true // Equal times are then no sign of a record that is stored twice.
	}
	if isRounded && (t.bounded && t.shortest == 0 || c.hasEqualRecords()) {
		return fmt.Errorf("its times are rounded to steps of %s, which is too coarse to tell its records apart; %s",
			durationText(step), coarseTimesRemedy)
	}
	return nil
}

const coarseTimesRemedy = "go back to a file whose times are float64, and were never rounded"

// roundTimeWithin returns a time at whose multiples the edges must have been, before they were rounded to
// a step. The model's cadence must confirm that, or else chance must be ruled out. It returns 0 if there is none.
func (t timing) roundTimeWithin(step calendar.Time, cadence Cadence) calendar.Time {
	candidates := roundTimes
	if part := cadence.dayPart(); cadence.Known() { // The middles of records lie half way between their ends.
		isLonger := func(round calendar.Time) bool { return round >= part }
		candidates = append([]calendar.Time{part, part / 2}, slices.DeleteFunc(slices.Clone(roundTimes), isLonger)...)
	}
	for _, round := range candidates {
		if round <= step || t.farthestFrom(round) > step/2+1 || t.misfit(cadence, round) > 0 {
			continue
		}
		chance := 1.0
		for range min(len(t.edges), 1000) {
			chance *= float64(step) / float64(round)
		}
		if cadence.Known() || chance <= mostChance {
			return round
		}
	}
	return 0
}

// roundTo rounds the bounds, or else the times.
func (c *timeCoordinate) roundTo(step calendar.Time) {
	hasPeriods := c.hasPeriods()
	for n, p := range c.bounds {
		c.bounds[n] = Period{p.Start.Round(step), p.End.Round(step)}
	}
	if !hasPeriods {
		for n, t := range c.times {
			c.times[n] = t.Round(step)
		}
	}
}

// hasEqualRecords reports whether two records have the same time and bounds.
func (c *timeCoordinate) hasEqualRecords() bool {
	seen := map[Period]bool{}
	for n := range c.times {
		seen[c.period(n)] = true
	}
	return len(seen) < len(c.times)
}
