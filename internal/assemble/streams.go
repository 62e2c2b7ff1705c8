package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Stream is some datasets that follow one another in time.
type Stream struct {
	StreamName
	Sets []*Dataset
	// LaterLegs names the experiments that carry on from its own, and whose datasets it has.
	LaterLegs []string
	// SeriesName is its name in results. It is set once all the streams are known.
	SeriesName string
	// Read makes a series of the stream.
	Read func(s *Stream) (*ocean.Series, error)

	made *ocean.Series // nil until it has been read
}

// series reads the stream when it is first asked for.
func (s *Stream) series() (_ *ocean.Series, err error) {
	if s.made == nil {
		s.made, err = s.Read(s)
	}
	return s.made, err
}

// GroupByName makes a stream of the datasets that have each name, in the order in which the names first come.
func GroupByName(sets []*Dataset, nameOf func(*Dataset) StreamName) (streams []*Stream) {
	byName := map[StreamName]*Stream{}
	for _, d := range sets {
		name := nameOf(d)
		if byName[name] == nil {
			byName[name] = &Stream{StreamName: name}
			streams = append(streams, byName[name])
		}
		byName[name].Sets = append(byName[name].Sets, d)
	}
	return streams
}

// Absorb adds the datasets of another stream, and keeps what the two names have in common.
func (s *Stream) Absorb(other *Stream) {
	s.Sets = append(s.Sets, other.Sets...)
	s.Kind = commonStart(s.Kind, other.Kind)
	s.Experiment = cmp.Or(s.Experiment, other.Experiment)
	s.Identity = cmp.Or(s.Identity, other.Identity)
}

// First returns the best variable for a role in the first dataset that has one, or nil.
func (s *Stream) First(names *Vocabulary, role Role) *field.Variable {
	for _, d := range s.Sets {
		if v := names.Find(d.Header, role); v != nil {
			return v
		}
	}
	return nil
}

// hasTimes reports whether any of its variables has a time.
func (s *Stream) hasTimes() bool {
	for _, d := range s.Sets {
		for _, v := range d.Vars {
			if v.Time.Sound() && len(v.Time.Periods) > 0 {
				return true
			}
		}
	}
	return false
}

// sortIntoStreams returns the streams that will be series: the restarts, and then the output by name.
func sortIntoStreams(in *Input, c Catalog) []*Stream {
	restartSets, outputSets := sortByUse(in, c)
	outputs := GroupByName(outputSets, func(d *Dataset) StreamName { return d.streamName(c) })
	outputs = joinTracers(in.Names, joinLegs(in.Names, joinPieces(in, outputs)))

	hasLevels := func(d *Dataset) bool {
		tracer := in.Names.firstTracer(d.Header)
		return tracer != nil && tracer.Grid.Nz > 1
	}
	runHasLevels := restartSets != nil || slices.ContainsFunc(in.Sets, hasLevels)
	// A companion has no tracer of its own, but may hold the fluxes or the thickness of a series.
	var series, companions []*Stream
	read := func(s *Stream) (*ocean.Series, error) {
		candidates := companions
		if in.Model.SharesFluxes {
			candidates = slices.DeleteFunc(slices.Clone(outputs), func(other *Stream) bool { return other == s })
		}
		return readOutput(in, s, likelyCompanions(s, rivalsOf(in.Names, s, series), candidates))
	}
	for _, s := range outputs {
		switch {
		case !slices.ContainsFunc(s.Sets, in.HasTracer):
			companions = append(companions, s)
		case runHasLevels && !slices.ContainsFunc(s.Sets, hasLevels):
			in.Run.Skipped.Add(s.Sets[0].Label(), "only one level of %s", in.Names.tracerList())
			companions = append(companions, s)
		default:
			series = append(series, s)
		}
	}
	slices.SortStableFunc(series, func(a, b *Stream) int { return cmp.Compare(a.Kind, b.Kind) })
	series = append(series, passiveStreamsAlone(in, companions, series)...)
	for _, s := range series {
		s.Read = read
	}
	if restartSets != nil {
		restarts := joinRestartsOfLegs(in.Model.Restarts(in, restartSets), outputs)
		for _, stream := range restarts {
			readStates := stream.Read
			stream.Read = func(s *Stream) (*ocean.Series, error) {
				states, err := readStates(s)
				if err != nil {
					return nil, err
				}
				return states, completeRestarts(in, s, states, outputs)
			}
		}
		series = append(restarts, series...)
	}
	if in.Model.Totals != nil && in.Settings.Control == "" { // A control's drift is fitted to its fields.
		if totals := in.Model.Totals(in); totals != nil {
			series = append(series, totals)
		}
	}
	nameSeries(series)
	return series
}

// sortByUse returns the restarts and the output among the datasets, and records why others are no series.
func sortByUse(in *Input, c Catalog) (restarts, outputs []*Dataset) {
	for _, d := range in.Sets {
		use, reason := AsOutput, ""
		if c.namesDump(d.Name) {
			use, reason = Skipped, "a dump of one state, not a series"
		} else if in.Model.Sort != nil {
			use, reason = in.Model.Sort(in, d)
		}
		switch use {
		case AsRestart:
			restarts = append(restarts, d)
		case Skipped:
			in.Run.Skipped.Add(d.Label(), "%s", reason)
		case AsOutput:
			outputs = append(outputs, d)
			switch {
			case in.HasTracer(d):
			case d.whyNoTracer != "":
				in.Run.Skipped.Add(d.Label(), "%s", d.whyNoTracer)
				in.Warn("%s is left out: %s", d.Label(), d.whyNoTracer)
				in.Run.NotChecked = append(in.Run.NotChecked, d.Label()+": "+d.whyNoTracer)
			case in.hasTrends(d):
				in.Run.Skipped.Add(d.Label(), "no series, but trends, which locate tests and run --trends sums")
			case in.hasTransports(d):
				in.Run.Skipped.Add(d.Label(), "%s, but transports, which locate and the budgets of regions use",
					lacksTracers(in))
			default:
				in.Run.Skipped.Add(d.Label(), "%s", lacksTracers(in))
			}
		}
	}
	return restarts, outputs
}

// lacksTracers is the usual reason why a dataset is no series.
func lacksTracers(in *Input) string { return "no 3-D " + in.Names.tracerList() }

func (in *Input) hasTransports(d *Dataset) bool {
	return slices.ContainsFunc(in.Names.rows, func(row *Row) bool {
		return row.Place != ocean.Vertical && in.Names.Find(d.Header, row.Role) != nil
	})
}

// dropUsedFromSkipped takes the datasets that hold a series' fluxes, thickness or mesh off the list of skipped files.
func dropUsedFromSkipped(in *Input, series *ocean.Series) {
	isRead, isUsed := map[string]bool{}, map[string]bool{} // by path, and by label
	for _, path := range series.Files {
		isRead[path] = true
	}
	for _, d := range in.Sets {
		isUsed[d.Label()] = isRead[d.Path]
	}
	for _, d := range in.SetsOf(series.Mesh) {
		isUsed[d.Label()] = true
	}
	reason := lacksTracers(in)
	in.Run.Skipped = slices.DeleteFunc(in.Run.Skipped, func(c ocean.Choice) bool {
		return isUsed[c.What] && strings.HasPrefix(c.How, reason)
	})
}

// nameSeries names each stream by its kind, and adds the experiment where names would otherwise clash.
func nameSeries(streams []*Stream) {
	uses := map[string]int{}
	for _, s := range streams {
		s.SeriesName = cmp.Or(s.Kind, "output")
		uses[s.SeriesName]++
	}
	taken := map[string]bool{}
	for _, s := range streams {
		if prefix := cmp.Or(s.Experiment, s.Identity.String()); uses[s.SeriesName] > 1 && prefix != "" {
			s.SeriesName = prefix + "_" + s.SeriesName
		}
		if taken[s.SeriesName] {
			s.SeriesName = s.Sets[0].Name
		}
		taken[s.SeriesName] = true
	}
}
