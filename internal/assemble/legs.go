package assemble

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A leg is a stream whose name gives a frequency, and the time that its records reach over.
type leg struct {
	stream    *Stream
	signature string
	span      field.Period
}

// legOf reports false for a stream that has no frequency or no times. A snapshot reaches back to the one before it.
func legOf(names *Vocabulary, s *Stream) (leg, bool) {
	l := leg{stream: s, span: field.Period{Start: math.MaxInt64, End: math.MinInt64}}
	if s.Frequency == "" {
		return l, false
	}
	for _, d := range s.Sets {
		for _, v := range d.Vars {
			if !v.Time.Sound() {
				continue
			}
			for _, p := range v.Time.Periods {
				p = widened(p, v)
				l.span = field.Period{Start: min(l.span.Start, p.Start), End: max(l.span.End, p.End)}
			}
		}
	}
	l.signature = signature(names, s.Sets[0])
	return l, l.span.Start < l.span.End
}

// leadsTo reports whether another leg has the same kind of records, and starts where this one ends.
func (l leg) leadsTo(next leg) bool {
	a, b := l.stream, next.stream
	return l.span.End == next.span.Start && l.signature == next.signature &&
		a.Kind == b.Kind && a.Frequency == b.Frequency && a.Identity.Conflict(b.Identity) == ""
}

// joinLegs joins streams that differ only in the name of their experiment, and follow one another
// end to end. Where several branch from one, or lead to one, they all stay apart.
func joinLegs(names *Vocabulary, streams []*Stream) []*Stream {
	var legs []leg
	for _, s := range streams {
		if l, isLeg := legOf(names, s); isLeg {
			legs = append(legs, l)
		}
	}
	slices.SortStableFunc(legs, func(a, b leg) int { return b.span.Compare(a.span) }) // The latest comes first.
	where := func(holds func(other leg) bool) []leg {
		return slices.DeleteFunc(slices.Clone(legs), func(other leg) bool { return !holds(other) })
	}
	for _, l := range legs {
		before := where(func(other leg) bool { return other.leadsTo(l) })
		if len(before) != 1 || len(where(before[0].leadsTo)) != 1 {
			continue
		}
		first := before[0].stream
		first.Sets = append(first.Sets, l.stream.Sets...)
		first.LaterLegs = append([]string{l.stream.Experiment}, l.stream.LaterLegs...)
		streams = slices.DeleteFunc(streams, func(s *Stream) bool { return s == l.stream })
	}
	return streams
}

// joinRestartsOfLegs joins the streams of restarts whose experiments some output shows to be legs of one run.
func joinRestartsOfLegs(restarts, outputs []*Stream) (joined []*Stream) {
	for _, s := range restarts {
		for _, output := range outputs {
			if slices.Contains(output.LaterLegs, s.Experiment) {
				s.Experiment = output.Experiment
				break
			}
		}
		at := slices.IndexFunc(joined, func(other *Stream) bool { return other.StreamName == s.StreamName })
		if at < 0 {
			joined = append(joined, s)
		} else {
			joined[at].Sets = append(joined[at].Sets, s.Sets...)
		}
	}
	return joined
}
