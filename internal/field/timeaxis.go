package field

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// WaitForTheModel is the remedy for a file that may not be finished.
const WaitForTheModel = "if the model is still writing the file, wait for it, or name only the finished files"

// A TimeAxis is the decoded times of a variable's records.
type TimeAxis struct {
	Calendar calendar.Calendar
	Periods  []Period // the bounds of each record, or else its instant
	NoOrigin bool     // whether its units name no date
	// Coarseness is the step to which the times were rounded, or 0 if they are exact.
	Coarseness calendar.Time
	// Doubts are the reasons why no budget can be closed on these times.
	Doubts []Doubt
	// BoundsAveragedBy names the tool, if any, that has left means which may cover more than their periods.
	BoundsAveragedBy string
	// Assumptions say what was assumed to date the records. They do not bear on a budget.
	Assumptions []string
	// EitherKind says that the file has times for snapshots and for means, and nothing tells which are the variable's.
	EitherKind bool
	// Err says why the axis could not be decoded. Only a series that needs it fails.
	Err error

	operation Operation // of the variable, as its labels and its times together show it
	// averagedAway says that the time is a scalar which only the variable's cell_methods name.
	averagedAway bool
}

// A Doubt is something about a time axis that could make a run seem to leak.
type Doubt struct{ Why, Remedy string }

// Sound reports whether there is an axis, and it could be decoded.
func (a *TimeAxis) Sound() bool { return a != nil && a.Err == nil }

// timeLabels are those of a variable's labels that bear on its times.
type timeLabels struct {
	operation, beforeLastMean Operation
	cadence                   Cadence

	alwaysGregorian, sharesRecords, sampledOncePerRecord bool
}

// A timeSource is all that decides a variable's times. Variables with equal sources share a time axis.
type timeSource struct {
	timeLabels
	// snapshots and means are the coordinates that a dialect has for the two kinds of record. They may be nil.
	snapshots, means *store.Var
	dimension        *store.Var // the coordinate of the time dimension, or nil
	named            *store.Var // the first that the variable names, or nil
	other            *store.Var // any further one, or nil
	onlyInMethods    bool       // whether the time is a scalar that nothing but cell_methods names
	namesBoth        bool       // whether the variable names both snapshots and means
}

// timeAxis returns nil for a variable that has no time coordinate.
func (s *Scanner) timeAxis(v *store.Var, a axes, attrs store.Attrs, labels Labels) *TimeAxis {
	source := s.findTimeSource(v, a, attrs, labels)
	if source.coordinateFor(labels.Operation) == nil {
		return nil
	}
	if s.timeAxes[source] == nil {
		reader := timeReader{Scanner: s, timeSource: source, axis: &TimeAxis{averagedAway: source.onlyInMethods}}
		if err := reader.read(); err != nil {
			reader.axis.Err = fmt.Errorf("%s: %w", s.dataset.Path, err)
		}
		s.timeAxes[source] = reader.axis
	}
	return s.timeAxes[source]
}

func (s *Scanner) findTimeSource(v *store.Var, a axes, attrs store.Attrs, labels Labels) timeSource {
	var timeDims []store.Dim // A variable with no time dimension may have a scalar time.
	if a.has(T) {
		timeDims = v.Dims[a.dim[T]:][:1]
	}
	firstTime := func(names ...string) *store.Var {
		for _, name := range names {
			time := s.dataset.Var(name)
			if time == nil || !time.Type.Numeric() || !slices.Equal(time.Dims, timeDims) {
				continue
			}
			if attrs, _ := time.Attrs(); calendar.HasOrigin(attrs.Text("units")) {
				return time
			}
		}
		return nil
	}

	names := strings.Fields(attrs.Text("coordinates"))
	source := timeSource{named: firstTime(names...), timeLabels: timeLabels{
		operation: labels.Operation, beforeLastMean: labels.beforeLastMean, cadence: labels.Cadence,
		alwaysGregorian: labels.AlwaysGregorian, sharesRecords: labels.SharesRecords,
		sampledOncePerRecord: labels.SampledOncePerRecord,
	}}
	for _, dialect := range s.dialects {
		if a.has(T) || source.named != nil || labels.SharesRecords && labels.Operation != Unlabelled {
			source.snapshots = cmp.Or(source.snapshots, firstTime(dialect.SnapshotTime))
			source.means = cmp.Or(source.means, firstTime(dialect.MeanTime))
		}
		source.namesBoth = source.namesBoth ||
			slices.Contains(names, dialect.SnapshotTime) && slices.Contains(names, dialect.MeanTime)
	}
	if !a.has(T) { // ncwa leaves a scalar time that only cell_methods names.
		source.onlyInMethods = source.coordinateFor(labels.Operation) == nil
		source.dimension = firstTime(namesInMethods(attrs)...)
		return source
	}
	source.dimension = firstTime(timeDims[0].Name)
	for _, other := range s.dataset.Vars {
		if source.dimension == nil && source.other == nil && other != source.snapshots && other != source.means {
			source.other = firstTime(other.Name)
		}
	}
	if time, attrs := coordinateOf(s.dataset, timeDims[0]); source.coordinateFor(labels.Operation) == nil &&
		attrs.Text("units") != "" {
		source.other = time
	}
	return source
}

// coordinateFor chooses the time coordinate for a kind of record, or returns nil. Tools let a variable
// name both of a dialect's coordinates, so its labels choose between those. Otherwise one that it names comes first.
func (s timeSource) coordinateFor(operation Operation) *store.Var {
	own, opposite := s.means, s.snapshots
	if operation == Instant {
		own, opposite = s.snapshots, s.means
	}
	named := s.named
	if named == opposite && (operation != Unlabelled || s.namesBoth) || s.sharesRecords && own != nil {
		named = nil
	}
	return cmp.Or(named, own, s.dimension, s.named, s.other, opposite)
}
