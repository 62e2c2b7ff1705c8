package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Side is one of the two things compared: a result, and the run that it came
// from unless it was loaded.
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
	Exact   bool   `json:"exact"` // no tolerance was given
	Records int    `json:"records_compared"`
	// Differing counts the records whose values differ.
	Differing int `json:"records_differing"`
	// Unmatched counts those that only one side has.
	Unmatched int         `json:"records_unmatched"`
	First     *Divergence `json:"first_difference,omitempty"`
	// NotCompared lists what only one side has.
	NotCompared []string `json:"not_compared"`
	Warnings    []string `json:"warnings"`
}

// A Divergence is the first record that differs.
type Divergence struct {
	Source string            `json:"source"`
	Region string            `json:"region"`
	Layer  string            `json:"layer"`
	Time   string            `json:"time,omitempty"`
	Step   *int              `json:"step,omitempty"`
	Values []ValueDifference `json:"values"`
	Fields []FieldDifference `json:"fields"` // only for two runs
}

// A ValueDifference is a number of a record on which the sides disagree.
type ValueDifference struct {
	Key        string  `json:"key"`
	A          float64 `json:"a"`
	B          float64 `json:"b"`
	Difference float64 `json:"difference"` // B - A
}

// A pair is a record that both sides have.
type pair struct {
	a, b      *Record
	end       calendar.Time
	sameStart bool    // their series begin with the same record
	newBudget bool    // their first intervals are known to start at different times
	elapsed   float64 // since the start of the series [s]
}

// Compare compares the records that both sides have. By default they must be
// bit-identical, as must two runs' fields; any tolerance in the settings turns
// that into a test of the contents and the residuals. With Complete set, a record
// that only one side has is a difference.
func Compare(ctx context.Context, a, b Side, s namelist.Settings) (*Comparison, error) {
	c := &Comparison{A: a.Name, B: b.Name, Exact: s.HeatTol == nil && s.SaltTol == nil && s.VolumeTol == nil && s.RTol == nil, Warnings: []string{}}
	c.Warnings = withNew(c.Warnings, slices.Concat(a.Result.Warnings, b.Result.Warnings)...)
	pa, pb := a.Result.Provenance, b.Result.Provenance
	if pa.Rho0 != pb.Rho0 || pa.Cp != pb.Cp || pa.Sum != pb.Sum {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the two were not computed alike: rho0 %v and %v, cp %v and %v, sum %s and %s", pa.Rho0, pb.Rho0, pa.Cp, pb.Cp, pa.Sum, pb.Sum))
	}
	pairs := c.match(a, b, s.From)
	if len(pairs) == 0 {
		return nil, errors.New(a.Name + " and " + b.Name + " have no series and time in common: " + strings.Join(c.NotCompared, "; ") +
			". Compare the same output of the same period")
	}
	c.Records = len(pairs)

	for _, p := range pairs {
		values := c.compareValues(p, s)
		if len(values) > 0 {
			c.Differing++
		}
		// The cells of a state are read once, however many regions and layers it has.
		if c.First != nil || len(values) == 0 && (!c.Exact || p.a.Region != Global || p.a.Layer != AllDepths) {
			continue
		}
		fields := []FieldDifference{}
		if a.Audit != nil && b.Audit != nil {
			var err error
			if fields, err = c.compareFields(ctx, a.Audit, b.Audit, p.a); err != nil {
				return nil, err
			}
		}
		if len(values)+len(fields) > 0 {
			c.First = &Divergence{Source: p.a.Source, Region: p.a.Region, Layer: p.a.Layer, Time: p.a.Time, Values: values, Fields: fields}
			if step, known := p.a.Values[KeyStep]; known {
				c.First.Step = new(int(step))
			}
		}
	}
	c.Same = c.First == nil && (c.Unmatched == 0 || !s.Complete)
	return c, nil
}

func (c *Comparison) leaveOut(format string, args ...any) {
	c.NotCompared = withNew(c.NotCompared, fmt.Sprintf(format, args...))
}

// timeOf reads a date of a record, and gives 0 if there is none.
func timeOf(r *Record, dates ...string) calendar.Time {
	c, _ := calendar.Parse(r.Calendar)
	date, _ := calendar.ParseDate(cmp.Or(dates...))
	t, _ := c.Time(date)
	return t
}

// match returns the pairs in the order in which the model wrote them.
func (c *Comparison) match(a, b Side, from string) (pairs []pair) {
	type identity struct{ source, time, periodStart, region, layer string }
	identify := func(r *Record) identity { return identity{r.Source, r.Time, r.PeriodStart, r.Region, r.Layer} }
	var index [2]map[identity]*Record
	var first [2]map[string]*Record
	for n, side := range []Side{a, b} {
		index[n], first[n] = map[identity]*Record{}, map[string]*Record{}
		for at := range side.Result.Records {
			r := &side.Result.Records[at]
			if index[n][identify(r)] = r; first[n][r.Source] == nil {
				first[n][r.Source] = r
			}
		}
	}
	c.NotCompared = []string{}
	for n, side := range []Side{a, b} {
		alone, order := map[string][]string{}, []string(nil)
		for at := range side.Result.Records {
			r := &side.Result.Records[at]
			switch other := index[1-n][identify(r)]; {
			case !strings.Contains(r.Source, from):
			case other == nil:
				c.Unmatched++
				name := r.Source
				if index[1-n][identity{r.Source, r.Time, r.PeriodStart, Global, AllDepths}] != nil {
					if name += " in the region " + r.Region; r.Layer != AllDepths {
						name += ", by layer"
					}
					c.Warnings = withNew(c.Warnings, "only one side has some regions or layers; give the --region, --regions and --layers that it was saved with")
				}
				if alone[name] = append(alone[name], r.Time); len(alone[name]) == 1 {
					order = append(order, name)
				}
			case n == 0:
				start, end := first[0][r.Source], timeOf(r, r.PeriodEnd, r.Time)
				elapsed := (end - timeOf(start, start.PeriodStart, start.IntervalStart, start.Time)).Seconds()
				if elapsed == 0 { // a first record is allowed as much as the second
					rest := side.Result.Records[at:]
					if next := slices.IndexFunc(rest, func(o Record) bool { return o.Source == r.Source && o.Time != r.Time }); next >= 0 {
						elapsed = (timeOf(r, rest[next].Time) - end).Seconds()
					}
				}
				x, y := start.IntervalStart, first[1][r.Source].IntervalStart
				pairs = append(pairs, pair{r, other, end, identify(start) == identify(first[1][r.Source]), x != y && x != "" && y != "", elapsed})
			}
		}
		for _, source := range order {
			if times := alone[source]; len(times) == 1 {
				c.leaveOut("%s at %s is only in %s", source, times[0], side.Name)
			} else {
				c.leaveOut("%d records of %s, from %s to %s, are only in %s", len(times), source, times[0], times[len(times)-1], side.Name)
			}
		}
	}
	// At one time, an instant places a difference better than a mean does.
	slices.SortStableFunc(pairs, func(p, q pair) int {
		return cmp.Or(cmp.Compare(p.end, q.end), cmp.Compare(len(p.a.PeriodEnd), len(q.a.PeriodEnd)))
	})
	return pairs
}

var intervalKeys = slices.Concat(keys.Input[:], keys.Residual[:], keys.Transport[:], keys.ImpliedTransport[:])

func (c *Comparison) compareValues(p pair, s namelist.Settings) []ValueDifference {
	differences := []ValueDifference{}
	for _, column := range keys.Columns {
		key := column.Key
		x, inA := p.a.Values[key]
		y, inB := p.b.Values[key]
		ofInterval := slices.Contains(intervalKeys, key)
		drift, restart := strings.HasPrefix(key, "bg"), strings.HasSuffix(p.a.Source, string(model.Restart))
		sinceFirst := slices.Contains(keys.Change[:], key) || drift && !restart
		switch {
		case !inA && !inB:
		case slices.Contains(keys.Uncertainty[:], key), strings.Contains(key, "_trend_"): // these draw on the whole series
		case key == KeyFreshWater: // it follows from the salt and the volume, and a setting
		case ofInterval && p.a.IntervalStart != p.b.IntervalStart:
			c.leaveOut("the residuals of %s, where their intervals start at different times", p.a.Source)
		case sinceFirst && !p.sameStart:
			c.leaveOut("the changes in %s since its first record, which is not the same", p.a.Source)
		case restart && p.newBudget && (drift || ofInterval && c.Exact): // frc_* round differently from another start
			c.leaveOut("the budgets of %s, which began at different times", p.a.Source)
		case inA != inB:
			c.leaveOut("%s of %s, where only %s has it", key, p.a.Source, map[bool]string{true: c.A, false: c.B}[inA])
		case x != y && (c.Exact || math.Abs(y-x) > p.allowance(key, s)):
			differences = append(differences, ValueDifference{key, x, y, y - x})
		}
	}
	return differences
}

// allowance returns how far a value may differ. A content may differ by a share
// of itself, plus what the tolerance would bring since the start of the series;
// a rate by the tolerance and, if that is the default, what that share of the content makes of it.
// Other values follow from these, and are not tested.
func (p pair) allowance(key string, s namelist.Settings) float64 {
	var share float64
	if s.RTol != nil {
		share = *s.RTol
	}
	area := p.a.Values[KeyArea]
	if key == KeyArea {
		return share * area
	}
	// What a rate of 1 brings in a second, in J, kg and m3.
	perSecond := amounts{area, area / 1000, area / (1000 * hsb.Year)}
	for q := range model.NumQuantities {
		part, tolerance := float64(share*math.Abs(p.a.Values[keys.Content[q]])), tolerances(s)[q]
		switch key {
		case keys.Content[q]:
			return part + float64(tolerance*perSecond[q]*p.elapsed)
		case keys.Input[q], keys.Residual[q]:
			if [...]*float64{s.HeatTol, s.SaltTol, s.VolumeTol}[q] != nil {
				return tolerance
			}
			return tolerance + 2*part/perSecond[q]/(timeOf(p.a, p.a.Time)-timeOf(p.a, p.a.IntervalStart)).Seconds()
		}
	}
	return math.Inf(1)
}
