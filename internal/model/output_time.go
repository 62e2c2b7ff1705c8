package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// boundMeans gives means with no time bounds the periods that their spacing implies.
func (a *assembler) boundMeans() {
	if !a.Sampling.IsMean() {
		return
	}
	periods := make([]*Period, len(a.States))
	for n, s := range a.States {
		periods[n] = &s.Period
	}
	lead := a.leads[0].v
	inferBounds(periods, lead.recordSeconds, lead.operation == instant)
}

// inferBounds widens instants into periods of a known length, centred on them
// or ending at them.
func inferBounds(periods []*Period, seconds float64, stampedAtEnd bool) {
	for _, p := range periods {
		switch length := calendar.Seconds(seconds); {
		case p.Start != p.End:
		case stampedAtEnd:
			p.Start -= length
		default:
			p.Start -= length / 2
			p.End = p.Start + length
		}
	}
}

// numberSteps gives each snapshot its step, counted from a time whose step is known.
func (a *assembler) numberSteps() {
	a.StepSeconds = cmp.Or(a.TimeStep, a.leads[0].v.stepSeconds)
	if a.Sampling != Snapshot || !a.Dated || a.TimeStep == 0 {
		return
	}
	origin, step, known := calendar.Time(0), 0, false
	for _, dir := range slices.Sorted(maps.Keys(a.setup.legs)) {
		l := a.setup.legs[dir]
		if t, err := a.Calendar.Time(l.start.value); err == nil && l.start.known() && (!known || l.first-1 < step) {
			origin, step, known = t, l.first-1, true
		}
	}
	for _, d := range slices.Concat(a.sets, a.beside) {
		if when, err := d.restartTime(); !known && d.isRestart() && err == nil {
			t, err := when.in(a.Calendar)
			origin, step, known = t, when.step, err == nil
		}
	}
	for _, s := range a.States {
		steps := (s.Period.End - origin).Seconds() / a.TimeStep
		if known && math.Abs(steps-math.Round(steps)) < 1e-6 && step+int(math.Round(steps)) >= 0 {
			s.Step = step + int(math.Round(steps))
		}
	}
}

// reportGaps warns of time that the records skip or cover twice.
func (a *assembler) reportGaps() {
	var spacings []float64
	for n := 1; n < len(a.States); n++ {
		if d := (a.States[n].Period.Middle() - a.States[n-1].Period.Middle()).Seconds(); d > 0 {
			spacings = append(spacings, d)
		}
	}
	if slices.Sort(spacings); spacings == nil {
		return
	}
	usual := spacings[(len(spacings)-1)/2]
	if stated := a.leads[0].v.recordSeconds; stated > 0 && len(spacings) < 3 {
		usual = stated
	}
	found := map[string][]string{}
	for n := 1; n < len(a.States); n++ {
		p, q := a.States[n-1].Period, a.States[n].Period
		span := fmt.Sprintf("from %s to %s", a.Date(min(p.End, q.Start)), a.Date(max(p.End, q.Start)))
		switch bounded, apart := p.Start != p.End, (q.Start - p.End).Seconds(); {
		case p == q: // reported once their values have been compared
		case bounded && apart > 1 || !bounded && apart > 1.5*usual:
			found["a gap"] = append(found["a gap"], span)
		case apart < -1:
			found["an overlap"] = append(found["an overlap"], fmt.Sprintf("%s (%s and %s)", span, a.States[n-1].Path(), a.States[n].Path()))
		}
	}
	for _, kind := range []string{"a gap", "an overlap"} {
		if spans := found[kind]; len(spans) == 1 {
			a.warn("%s has %s %s", a.Name, kind, spans[0])
		} else if len(spans) > 1 {
			a.warn("%s has %s %s, and %d more", a.Name, kind, spans[0], len(spans)-1)
		}
	}
}
