package assemble

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A TrendRow names the variables that hold the trend of one tracer from one process.
type TrendRow struct {
	Quantity, Process string
	// Weighted has been multiplied by the thickness, and Plain has not. Either may be "".
	Weighted, Plain string
	// Units is nil for a trend that is in the tracer's units. Otherwise it is stored as a flux, and
	// Units and Constants are as in a [Row].
	Units     *field.UnitTable
	Constants ocean.Constants

	// AtSurface says that the trend is of the first level alone.
	AtSurface bool
	// StaysInColumn is as in [ocean.Trend]. It holds Unless the run has some process.
	StaysInColumn bool
	Unless        string
}

func (r TrendRow) names() []string {
	return slices.DeleteFunc([]string{r.Weighted, r.Plain}, func(name string) bool { return name == "" })
}

func (in *Input) hasTrends(d *Dataset) bool {
	return slices.ContainsFunc(in.Model.Trends, func(row TrendRow) bool {
		return LookUp([]*Dataset{d}, row.names()...) != nil
	})
}

// findTrends is [ocean.Run.Trends].
func findTrends(in *Input) (sets []*ocean.TrendSet, err error) {
	withTrends := slices.DeleteFunc(slices.Clone(in.Sets), func(d *Dataset) bool { return !in.hasTrends(d) })
	streams := GroupByName(withTrends, func(d *Dataset) StreamName { return d.streamName(in.headers.catalog) })
	nameSeries(streams)
	for _, stream := range streams {
		set := &ocean.TrendSet{Name: stream.SeriesName, Beside: seriesBeside(in, stream)}
		if set.Beside == nil {
			continue
		}
		f := trendFinder{in: in, stream: stream, set: set, checker: NewMeshChecker(in, set.Beside.Mesh)}
		for _, row := range in.Model.Trends {
			if err := f.add(row); err != nil {
				return nil, err
			}
		}
		for _, period := range set.Periods {
			set.Cells = append(set.Cells, cellsDuring(in.Run, set.Beside, period, in.Setup.TimeStep.Value))
		}
		if set.Trends != nil {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// seriesBeside returns the first series that is on the levels of some trends, or else the first of all that has fields.
func seriesBeside(in *Input, trends *Stream) (beside *ocean.Series) {
	for _, s := range slices.Backward(in.Run.Series) {
		if !s.IsStated() && (beside == nil || hasLevelsOf(trends, s) || !hasLevelsOf(trends, beside)) {
			beside = s
		}
	}
	return beside
}

func hasLevelsOf(trends *Stream, s *ocean.Series) bool {
	tracer := s.States[0].FirstTracer().Var
	for _, v := range trends.Sets[0].Vars {
		if v.HasLevels() && (v.Grid.Nz != tracer.Grid.Nz || v.LevelsDiffer(tracer) != "") {
			return false
		}
	}
	return true
}

// A trendFinder makes a set of the trends in one stream.
type trendFinder struct {
	in      *Input
	stream  *Stream
	set     *ocean.TrendSet
	checker *MeshChecker
}

// add adds the trend of a row, in the first of its forms that the model has written.
func (f trendFinder) add(row TrendRow) error {
	for _, name := range row.names() {
		records, err := recordsIn(f.stream.Sets, func(d *Dataset) *field.Variable { return d.Vars[name] })
		if err != nil {
			return err
		}
		if records == nil || records[0].Var.Time == nil {
			continue
		}
		trend := &ocean.Trend{
			Quantity: f.in.Run.Quantities.Named(row.Quantity), Process: row.Process,
			Weighted: name == row.Weighted, StaysInColumn: row.StaysInColumn && f.in.Setup.Active[row.Unless] == "",
		}
		var periods []field.Period
		for _, r := range slices.CompactFunc(records, func(a, b Record) bool { return a.Period == b.Period }) {
			if err := f.checker.Check(r.Field); err != nil {
				return err
			}
			if row.Units != nil {
				factor, known := row.Units.Factor(r.Var.Units)
				if !known {
					return r.Var.Errorf("its units %q are not known; label it in %s", r.Var.Units, row.Units.Usual)
				}
				r.Factor = factor / ocean.Conversion{Constants: row.Constants}.Factor(f.in.Run.Constants)
			}
			trend.Fields, periods = append(trend.Fields, r.Field), append(periods, widened(r.Period, r.Var))
		}
		isWritten, err := f.isWritten(trend.Fields[0])
		if err != nil {
			return err
		}
		if !isWritten {
			continue
		}
		if f.set.Periods != nil && !slices.Equal(periods, f.set.Periods) {
			return records[0].Var.Errorf("its records are not at the times of %s; "+
				"write all the trends of one file at the same times", f.set.Trends[0].Fields[0].Name())
		}
		f.set.Periods, f.set.Trends = periods, append(f.set.Trends, trend)
		return nil
	}
	return nil
}

// isWritten is false for a trend that is fill all along the deepest row, as is one of a process that is off.
func (f trendFinder) isWritten(trend field.Field) (bool, error) {
	m := f.set.Beside.Mesh
	j, k := m.DeepestRow()
	row, err := field.ReadRow(f.in.Run.NewReader(), trend, m.Grid, j, min(k, trend.Var.Grid.Nz-1))
	for i, x := range row {
		if m.Mask.Wet(i, j, k) && !field.IsObviousFill(x) {
			return true, err
		}
	}
	return false, err
}

// cellsDuring returns the thickness that suits a period best: that of a mean over it, of a snapshot at the end of
// a single step, or else that of the ocean at rest or of a series' first state.
func cellsDuring(run *ocean.Run, beside *ocean.Series, period field.Period, stepSeconds float64) *ocean.State {
	m := beside.Mesh
	cells := &ocean.State{Period: period, Step: ocean.NoStep, Thickness: m.Rest}
	if m.RestErr != nil {
		cells.Thickness, cells.Mask = beside.States[0].Thickness, beside.States[0].Mask
	}
	suitable := []field.Period{period}
	if period.Seconds() <= 2*stepSeconds { // A trend that is sent at even steps stands for two.
		suitable = []field.Period{{Start: period.End, End: period.End}, period}
	}
	for _, wanted := range suitable {
		for _, s := range run.Series {
			at := slices.IndexFunc(s.States, func(state *ocean.State) bool { return state.Period == wanted })
			if s.Mesh == m && at >= 0 && !s.IsStated() {
				cells.Thickness, cells.SSH = s.States[at].Thickness, s.States[at].SSH
			}
		}
	}
	return cells
}
