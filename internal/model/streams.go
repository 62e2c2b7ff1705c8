package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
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
	named := map[*[]*stream]map[fileName]*stream{&restarts: {}, &outputs: {}}
	add := func(list *[]*stream, name fileName, d *dataset) {
		s := named[list][name]
		if s == nil {
			s = &stream{fileName: name, restarts: d.isRestart()}
			*list, named[list][name] = append(*list, s), s
		}
		s.sets = append(s.sets, d)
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
	anyLevels := restarts != nil || slices.ContainsFunc(o.sets, o.hasLevels)
	for _, s := range o.joinTracers(o.joinPieces(outputs)) {
		switch {
		case !slices.ContainsFunc(s.sets, o.hasTracer):
			all.companions = append(all.companions, s)
		case anyLevels && !slices.ContainsFunc(s.sets, o.hasLevels):
			o.skip(s.sets[0], "only one level of temperature or salinity")
			all.companions = append(all.companions, s)
		default:
			all.series = append(all.series, s)
		}
	}
	slices.SortStableFunc(all.series, func(a, b *stream) int { return cmp.Compare(a.stream, b.stream) })
	// A restart.nc belongs with the numbered restarts, if those are of one run.
	if len(restarts) == 2 {
		if a, b := restarts[0], restarts[1]; (a.experiment == "" || b.experiment == "") && nest(a.sets[0]) == nest(b.sets[0]) {
			a.absorb(b)
			restarts = restarts[:1]
		}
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

// hasLevels reports whether a dataset has a tracer on more than one level.
func (o *opener) hasLevels(d *dataset) bool {
	v := cmp.Or(d.find(o.voc, roleTemperature), d.find(o.voc, roleSalinity))
	return v != nil && v.grid.Nz > 1
}

func (s *stream) absorb(o *stream) {
	s.sets, s.stream, s.experiment = append(s.sets, o.sets...), commonName(s.stream, o.stream), cmp.Or(s.experiment, o.experiment)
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

// joinPieces joins streams whose names say nothing, and which hold the same
// variables at different times.
func (o *opener) joinPieces(list []*stream) (kept []*stream) {
	type whole struct {
		*stream
		times map[Period]bool
	}
	alike := map[string][]whole{}
	for _, s := range list {
		var times map[Period]bool
		if s.frequency == "" {
			times = s.times()
		}
		if len(times) == 0 {
			kept = append(kept, s)
			continue
		}
		// Pieces may share records at their ends; rival versions share them all.
		kind := s.signature(o.voc)
		at := slices.IndexFunc(alike[kind], func(w whole) bool {
			for t := range times {
				if !w.times[t] {
					return true
				}
			}
			return len(times) < len(w.times)
		})
		if at < 0 {
			kept, alike[kind] = append(kept, s), append(alike[kind], whole{s, times})
			continue
		}
		alike[kind][at].absorb(s)
		maps.Copy(alike[kind][at].times, times)
	}
	return kept
}

// joinTracers joins each stream that has only the temperature with one that has
// only the salinity.
func (o *opener) joinTracers(list []*stream) (kept []*stream) {
	type half struct {
		experiment, frequency string
		temperature           bool
	}
	waiting := map[half][]*stream{}
	for _, s := range list {
		hasT, hasS := s.variables(o.voc, roleTemperature) != nil, s.variables(o.voc, roleSalinity) != nil
		own, other := half{s.experiment, s.frequency, hasT}, half{s.experiment, s.frequency, hasS}
		switch {
		case hasT == hasS:
			kept = append(kept, s)
		case len(waiting[other]) == 0:
			kept, waiting[own] = append(kept, s), append(waiting[own], s)
		default:
			waiting[other][0].absorb(s)
			waiting[other] = waiting[other][1:]
		}
	}
	return kept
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
			if v.clock != nil && v.clock.err == nil && v.records > 0 {
				// Months are alike, but no month is like a day or a year.
				fmt.Fprint(&b, math.Round(math.Log2(v.clock.periods[0].Seconds()/86400)), ";")
			}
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
