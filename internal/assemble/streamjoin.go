package assemble

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A periodSet is the times at which a stream has records.
type periodSet map[field.Period]bool

func periodsOf(s *Stream) periodSet {
	periods := periodSet{}
	for _, d := range s.Sets {
		for _, v := range d.Vars {
			if !v.Time.Sound() {
				continue
			}
			for _, p := range v.Time.Periods {
				periods[p] = true
			}
		}
	}
	return periods
}

// joinPieces joins streams whose names give no frequency, and which hold the same
// variables at different times. Pieces may share records at their ends. Streams that
// share all their records are rival versions, and stay apart.
func joinPieces(in *Input, streams []*Stream) (joined []*Stream) {
	type whole struct {
		stream  *Stream
		periods periodSet
	}
	alike := map[string][]whole{} // by signature
	for _, s := range streams {
		var periods periodSet
		if s.Frequency == "" {
			periods = periodsOf(s)
		}
		if len(periods) == 0 {
			joined = append(joined, s)
			continue
		}
		kind := signature(in.Names, s.Sets[0])
		at := slices.IndexFunc(alike[kind], func(w whole) bool {
			return !maps.Equal(w.periods, periods) && w.stream.Identity.Conflict(s.Identity) == ""
		})
		if at < 0 {
			joined = append(joined, s)
			alike[kind] = append(alike[kind], whole{s, periods})
			continue
		}
		warnIfOriginsDiffer(in, alike[kind][at].stream, s)
		alike[kind][at].stream.Absorb(s)
		maps.Copy(alike[kind][at].periods, periods)
	}
	return joined
}

// originAttrs are the global attributes that say where a file comes from.
var originAttrs = []string{"source", "title", "institution"}

// warnIfOriginsDiffer warns of two pieces that do not name their simulation, and whose attributes suggest
// that they are different products. Digits do not count, since a title may hold a date.
func warnIfOriginsDiffer(in *Input, whole, piece *Stream) {
	a, b := whole.Sets[0], piece.Sets[0]
	if !in.HasTracer(b) || whole.Identity.Experiment != "" && piece.Identity.Experiment != "" {
		return
	}
	for _, name := range originAttrs {
		words := func(d *Dataset) []string { return strings.FieldsFunc(d.Attrs.Text(name), unicode.IsDigit) }
		if !slices.Equal(words(a), words(b)) {
			in.Warn("%s and files whose %s is %q are taken as one series, since they hold the same variables at "+
				"different times; if they are of different runs, give the files of one run at a time",
				a.Label(), name, b.Attrs.Text(name))
			return
		}
	}
}

// lengthClass is the same for records of about the same length. Months are alike, but no month is like a day or
// a year. It is minus infinity for instants, and for a variable with no times.
func lengthClass(v *field.Variable) float64 {
	var seconds float64
	if v.Time.Sound() && v.Records > 0 {
		seconds = v.Time.Periods[0].Seconds()
	}
	return classOfLength(seconds)
}

func classOfLength(seconds float64) float64 { return math.Round(math.Log2(seconds / 86400)) }

// signature sums up what kind of records a dataset holds. If it has the last of the
// tracers, only the tracers count, since the files of one series may differ in the rest.
func signature(names *Vocabulary, d *Dataset) string {
	rows := names.rows
	if last := names.tracers[len(names.tracers)-1]; names.Find(d.Header, last.Role) != nil {
		rows = names.tracers
	}
	var text strings.Builder
	for _, row := range rows {
		v := names.Find(d.Header, row.Role)
		if v == nil {
			continue
		}
		fmt.Fprint(&text, row.Role, v.Name, v.Operation, v.Grid, ";")
		if v.Time.Sound() && v.Records > 0 {
			fmt.Fprint(&text, lengthClass(v), ";")
		}
	}
	return text.String()
}

// joinTracers joins streams of one experiment and frequency that each have other tracers,
// such as one with only the temperature and one with only the salinity.
func joinTracers(names *Vocabulary, streams []*Stream) (joined []*Stream) {
	tracersOf := map[*Stream][]Role{}
	for _, s := range streams {
		for _, row := range names.tracers {
			if s.First(names, row.Role) != nil {
				tracersOf[s] = append(tracersOf[s], row.Role)
			}
		}
		has := func(role Role) bool { return slices.Contains(tracersOf[s], role) }
		at := slices.IndexFunc(joined, func(other *Stream) bool {
			hasOthers := tracersOf[s] != nil && tracersOf[other] != nil && !slices.ContainsFunc(tracersOf[other], has)
			if !hasOthers || other.Experiment != s.Experiment || other.Frequency != s.Frequency {
				return false
			}
			ours := lengthClass(s.First(names, tracersOf[s][0]))
			theirs := lengthClass(other.First(names, tracersOf[other][0]))
			canMatch := ours == theirs || math.IsInf(ours, -1) || math.IsInf(theirs, -1)
			return canMatch && other.Sets[0].ConflictWith(s.Sets[0], false) == ""
		})
		if at < 0 {
			joined = append(joined, s)
			continue
		}
		joined[at].Absorb(s)
		tracersOf[joined[at]] = append(tracersOf[joined[at]], tracersOf[s]...)
	}
	return joined
}
