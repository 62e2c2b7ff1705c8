package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Side is one of the two things that are compared. Its Audit is the run that the
// result came from, or nil if the result was loaded.
type Side struct {
	Name   string
	Result *Result
	Audit  *Audit
}

// A Comparison says whether two results are the same, and where they part.
type Comparison struct {
	Same    bool   `json:"same"`
	A       string `json:"a"`
	B       string `json:"b"`
	Exact   bool   `json:"exact"` // whether no tolerance was given
	Records int    `json:"records_compared"`
	// Differing counts the records whose values differ.
	Differing int `json:"records_differing"`
	// Unmatched counts those that only one side has.
	Unmatched int         `json:"records_unmatched"`
	First     *Divergence `json:"first_difference,omitempty"`
	// NotCompared lists what only one side has.
	NotCompared []string `json:"not_compared"`
	// NotChecked names what lies among the files of a run but was not summed, such as its sea ice.
	NotChecked []string `json:"not_checked"`
	Warnings   []string `json:"warnings"`
}

// A Divergence is the first record that differs.
type Divergence struct {
	Source string            `json:"source"`
	Region string            `json:"region"`
	Layer  string            `json:"layer"`
	Time   string            `json:"time,omitempty"`
	Step   *int              `json:"step,omitempty"`
	Values []ValueDifference `json:"values"`
	Fields []FieldDifference `json:"fields"` // only if both sides are runs
}

// A ValueDifference is a number of a record on which the sides disagree.
type ValueDifference struct {
	Key        string  `json:"key"`
	A          float64 `json:"a"`
	B          float64 `json:"b"`
	Difference float64 `json:"difference"` // B - A
}

// Compare compares the records that both sides have, in all the columns that either lists. By default
// they must have the same bits, and so must the fields of two runs. Any tolerance in the settings turns
// that into a test of the contents and the residuals. With Complete set, a record that only one side
// has is a difference.
func Compare(ctx context.Context, a, b Side, s namelist.Settings) (*Comparison, error) {
	notSummed := slices.Concat(a.Result.Provenance.NotSummed, b.Result.Provenance.NotSummed)
	c := &Comparison{
		A: a.Name, B: b.Name,
		Exact:       cmp.Or(s.HeatTol, s.SaltTol, s.VolumeTol, s.IceHeatTol, s.TracerTol, s.RTol) == nil,
		NotCompared: []string{},
		NotChecked:  ocean.AppendNew([]string{}, notSummed...),
		Warnings:    ocean.AppendNew([]string{}, slices.Concat(a.Result.Warnings, b.Result.Warnings)...),
	}
	if x, y := a.Result.Provenance, b.Result.Provenance; x.Rho0 != y.Rho0 || x.Cp != y.Cp || x.Sum != y.Sum {
		c.Warnings = append(c.Warnings, fmt.Sprintf("A and B were not computed alike: rho0 %v and %v, cp %v and %v, "+
			"sum %s and %s", x.Rho0, y.Rho0, x.Cp, y.Cp, x.Sum, y.Sum))
	}
	pairs := c.matchRecords(a, b, s.From)
	if a.Result.Provenance.Annual != b.Result.Provenance.Annual {
		return nil, fmt.Errorf("only one of %s and %s holds annual means; "+
			"give --annual for a run, or save both alike", a.Name, b.Name)
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s and %s have no series and time in common: %s. "+
			"Compare the same output of the same period", a.Name, b.Name, strings.Join(c.NotCompared, "; "))
	}
	c.Records = len(pairs)

	values := valueComparer{Comparison: c, columns: mergeColumns(a.Result.Columns(), b.Result.Columns()), settings: s}
	for _, pair := range pairs {
		differences := values.compare(pair)
		if len(differences) > 0 {
			c.Differing++
		}
		// Cells may differ where no total does. They are read once, however many regions and layers a state has.
		cellsMayDiffer := c.Exact && pair.a.Region == Global && pair.a.Layer == AllDepths
		if c.First == nil && (len(differences) > 0 || cellsMayDiffer) {
			if err := c.findDivergence(ctx, a, b, pair.a, differences); err != nil {
				return nil, err
			}
		}
	}
	c.compareTransports(a.Result, b.Result, s.From)
	c.Same = c.First == nil && (c.Unmatched == 0 || !s.Complete)
	return c, nil
}

// findDivergence sets First if a record's values differ, or the fields behind it do.
func (c *Comparison) findDivergence(ctx context.Context, a, b Side, r *Record, values []ValueDifference) error {
	fields := []FieldDifference{}
	holdsStates := func(s *ocean.Series) bool { return s.Name == r.Source && !s.IsStated() }
	switch {
	case a.Audit == nil || b.Audit == nil:
	case !slices.ContainsFunc(a.Audit.run.Series, holdsStates):
		c.leaveOut("the cells of %s, which holds no states", r.Source)
	case a.Result.Provenance.Annual:
		c.leaveOut("the cells, as an annual mean is no stored state")
	default:
		var err error
		fields, err = c.compareFields(ctx, a.Audit, b.Audit, r)
		if err != nil {
			return err
		}
	}
	if len(values) == 0 && len(fields) == 0 {
		return nil
	}
	c.First = &Divergence{
		Source: r.Source, Region: r.Region, Layer: r.Layer, Time: r.Time, Values: values, Fields: fields,
	}
	if step, known := r.Values[KeyStep]; known {
		c.First.Step = new(int(step))
	}
	return nil
}

// leaveOut notes something that cannot be compared.
func (c *Comparison) leaveOut(format string, args ...any) {
	c.NotCompared = ocean.AppendNew(c.NotCompared, fmt.Sprintf(format, args...))
}
