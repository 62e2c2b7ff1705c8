package model

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A fileName is what the name of a dataset says about it.
type fileName struct {
	experiment string
	frequency  string // as in 5d; "" if the name is not in NEMO's pattern
	stream     string // the name less its experiment, dates and variable
}

var (
	frequencyWord = regexp.MustCompile(`^\d+(ts|s|mi|h|d|m|mo|y)$`)
	dateWord      = regexp.MustCompile(`^([\d-]+|y\d{4}(m\d\d(d\d\d)?)?([.-]y\d{4}(m\d\d(d\d\d)?)?)?)$`)
	drakkarDate   = regexp.MustCompile(`_y\d{4}(m\d\d(d\d\d)?)?\.`)
	restartStep   = regexp.MustCompile(`^(.*)_\d{8,}_restart`)
	nestPrefix    = regexp.MustCompile(`^\d{1,2}_`)
)

// parseName reads <experiment>_<frequency>_<from>_<to>_<stream> and its kin.
func parseName(stem string, variables []string) fileName {
	stem = "_" + drakkarDate.ReplaceAllString(stem, "_") + "_"
	slices.SortFunc(variables, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	for _, v := range variables {
		stem = strings.Replace(stem, "_"+v+"_", "_", 1)
	}
	words := strings.FieldsFunc(stem, func(r rune) bool { return r == '_' })
	var n fileName
	for at := len(words) - 1; at >= 0; at-- {
		if frequencyWord.MatchString(words[at]) {
			n.experiment, n.frequency, words = strings.Join(words[:at], "_"), words[at], words[at:]
			break
		}
	}
	n.stream = strings.Join(slices.DeleteFunc(words, dateWord.MatchString), "_")
	return n
}

// fileName goes by the name that XIOS or IOIPSL gave a file if it has since
// been given one that says less.
func (d *dataset) fileName() fileName {
	variables := slices.Collect(maps.Keys(d.vars))
	n := parseName(d.name, variables)
	for _, attr := range []string{"name", "file_name"} {
		original := parseName(extension.ReplaceAllString(filepath.Base(d.attrs.Text(attr)), ""), variables)
		if n.frequency == "" && original.frequency != "" && !d.isCMIP() {
			n = original
		}
	}
	return n
}

func (h *header) isCMIP() bool { return h.attrs.Text("mip_era")+h.attrs.Text("cmor_version") != "" }

func (h *header) isRestart() bool {
	return h.vars["tn"] != nil || h.vars["sn"] != nil || h.numbers["kt"] != nil && (h.vars["sshn"] != nil || h.leapfrog)
}

// A stream is the datasets that follow one another in time.
type stream struct {
	fileName
	source   string // its name in results
	restarts bool
	sets     []*dataset
}

// streams is a run's datasets, sorted.
type streams struct {
	series     []*stream
	companions []*stream // with no tracer, but perhaps a series' fluxes or thickness
}

func (o *opener) sortIntoStreams() streams {
	var restarts, outputs []*stream
	add := func(list *[]*stream, name fileName, d *dataset) {
		at := slices.IndexFunc(*list, func(s *stream) bool { return s.fileName == name })
		if at < 0 {
			at, *list = len(*list), append(*list, &stream{fileName: name, restarts: d.isRestart()})
		}
		(*list)[at].sets = append((*list)[at].sets, d)
	}
	for _, d := range o.sets {
		switch {
		case notSeries.MatchString(d.name):
			o.skip(d, "a dump of one state, not a series")
		case d.isRestart():
			name := fileName{stream: "restart"}
			if m := restartStep.FindStringSubmatch(d.name); m != nil {
				name.experiment = m[1]
			} else {
				name.experiment = strings.TrimSuffix(nestPrefix.FindString(d.name), "_")
			}
			add(&restarts, name, d)
		case len(o.sets) > 1 && o.setup.isInput(d):
			o.skip(d, "the namelist has it as an input")
		case !o.hasTracer(d) && meshRank(d) != notMesh:
		default:
			if !o.hasTracer(d) {
				o.skip(d, "no 3-D temperature or salinity")
			}
			add(&outputs, d.fileName(), d)
		}
	}

	var all streams
	for _, s := range merge(outputs, o.belongTogether) {
		if slices.ContainsFunc(s.sets, o.hasTracer) {
			all.series = append(all.series, s)
		} else {
			all.companions = append(all.companions, s)
		}
	}
	slices.SortStableFunc(all.series, func(a, b *stream) int { return cmp.Compare(a.stream, b.stream) })
	// A restart.nc belongs with the numbered restarts, if those are of one run.
	if len(restarts) == 2 {
		restarts = merge(restarts, func(a, b *stream) bool {
			return (a.experiment == "" || b.experiment == "") && nest(a.sets[0]) == nest(b.sets[0])
		})
	}
	all.series = append(restarts, all.series...)
	nameSources(all.series)
	return all
}

// nest returns the prefix of the files of an AGRIF zoom, as in 1_, or "".
func nest(d *dataset) string { return nestPrefix.FindString(d.name) }

func (o *opener) skip(d *dataset, why string) { o.Skipped = append(o.Skipped, Choice{d.label(), why}) }

func (o *opener) hasTracer(d *dataset) bool {
	return d.find(o.voc, roleTemperature) != nil || d.find(o.voc, roleSalinity) != nil
}

// merge joins streams until no two belong together.
func merge(list []*stream, together func(a, b *stream) bool) []*stream {
	for changed := true; changed; {
		changed = false
		var kept []*stream
		for _, s := range list {
			at := slices.IndexFunc(kept, func(k *stream) bool { return together(k, s) })
			if at < 0 {
				kept = append(kept, s)
				continue
			}
			k := kept[at]
			k.sets, k.stream, k.experiment, changed = append(k.sets, s.sets...), commonName(k.stream, s.stream), cmp.Or(k.experiment, s.experiment), true
		}
		list = kept
	}
	return list
}

func commonName(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if n < 3 && a != b {
		return ""
	}
	return strings.ToValidUTF8(strings.TrimRight(a[:n], "_-."), "")
}

// belongTogether reports whether two streams of different names are one: either
// one has the temperature and the other the salinity, or their names say nothing
// and they hold the same variables at different times.
func (o *opener) belongTogether(a, b *stream) bool {
	if a.experiment != b.experiment || a.frequency != b.frequency {
		return false
	}
	has := func(s *stream, r role) bool { return len(s.variables(o.voc, r)) > 0 }
	aT, aS, bT, bS := has(a, roleTemperature), has(a, roleSalinity), has(b, roleTemperature), has(b, roleSalinity)
	if aT != aS && bT != bS && aT != bT {
		return true
	}
	if a.frequency != "" || a.signature(o.voc) != b.signature(o.voc) {
		return false
	}
	// Pieces may share records at their ends; rival versions share them all.
	ta, tb := a.times(), b.times()
	shared := 0
	for t := range tb {
		if ta[t] {
			shared++
		}
	}
	return len(ta) > 0 && len(tb) > 0 && shared < max(len(ta), len(tb))
}

// variables lists, for each dataset that has one, the best variable for a role.
func (s *stream) variables(voc *vocabulary, r role) (found []*variable) {
	for _, d := range s.sets {
		if v := d.find(voc, r); v != nil {
			found = append(found, v)
		}
	}
	return found
}

// signature sums up what kind of records a stream's first dataset holds.
func (s *stream) signature(voc *vocabulary) string {
	var b strings.Builder
	for _, m := range meanings {
		if v := s.sets[0].find(voc, m.role); v != nil {
			fmt.Fprint(&b, m.role, v.name, v.operation, v.grid, ";")
			if m.role == roleSalinity {
				break // files of one series may differ in the rest
			}
		}
	}
	return b.String()
}

func (s *stream) times() map[Period]bool {
	times := map[Period]bool{}
	for _, d := range s.sets {
		for _, v := range d.vars {
			if v.clock != nil && v.clock.err == nil {
				for _, p := range v.clock.periods {
					times[p] = true
				}
			}
		}
	}
	return times
}

// nameSources adds the experiment to names that would otherwise clash.
func nameSources(series []*stream) {
	uses := map[string]int{}
	for _, s := range series {
		s.source = cmp.Or(s.stream, "output")
		uses[s.source]++
	}
	taken := map[string]bool{}
	for _, s := range series {
		if uses[s.source] > 1 && s.experiment != "" {
			s.source = s.experiment + "_" + s.source
		}
		if taken[s.source] {
			s.source = s.sets[0].name
		}
		taken[s.source] = true
	}
}
