package assemble

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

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
func joinPieces(names *Vocabulary, streams []*Stream) (joined []*Stream) {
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
		kind := signature(names, s.Sets[0])
		at := slices.IndexFunc(alike[kind], func(w whole) bool {
			return !maps.Equal(w.periods, periods) && w.stream.Identity.Conflict(s.Identity) == ""
		})
		if at < 0 {
			joined = append(joined, s)
			alike[kind] = append(alike[kind], whole{s, periods})
			continue
		}
		alike[kind][at].stream.Absorb(s)
		maps.Copy(alike[kind][at].periods, periods)
	}
	return joined
}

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
			// Months are alike, but no month is like a day or a year.
			fmt.Fprint(&text, math.Round(math.Log2(v.Time.Periods[0].Seconds()/86400)), ";")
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
			return other.Experiment == s.Experiment && other.Frequency == s.Frequency &&
				other.Identity.Conflict(s.Identity) == "" &&
				tracersOf[s] != nil && tracersOf[other] != nil && !slices.ContainsFunc(tracersOf[other], has)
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
