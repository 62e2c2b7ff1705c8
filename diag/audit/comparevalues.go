package audit

import (
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// mergeColumns returns the columns of two results. If only one describes a key, its description is kept.
func mergeColumns(a, b Columns) Columns {
	merged := slices.Clone(a)
	for _, column := range b {
		at := slices.IndexFunc(merged, func(c Column) bool { return c.Key == column.Key })
		if at < 0 {
			merged = append(merged, column)
		} else if merged[at].Kind == "" {
			merged[at] = column
		}
	}
	return merged
}

// A valueComparer compares the numbers of records.
type valueComparer struct {
	*Comparison
	columns  Columns
	settings namelist.Settings
}

func (c valueComparer) compare(pair recordPair) []ValueDifference {
	differences := []ValueDifference{}
	for _, column := range c.columns {
		a, inA := pair.a.Values[column.Key]
		b, inB := pair.b.Values[column.Key]
		switch {
		case !inA && !inB || !c.isComparable(column, pair):
		case !inB:
			c.leaveOut("%s of %s, where only %s has it", column.Key, pair.a.Source, c.A)
		case !inA:
			c.leaveOut("%s of %s, where only %s has it", column.Key, pair.a.Source, c.B)
		case a != b && (c.Exact || math.Abs(b-a) > c.allowance(column, pair)):
			differences = append(differences, ValueDifference{Key: column.Key, A: a, B: b, Difference: b - a})
		}
	}
	return differences
}

// isComparable reports whether a column means the same in two records. If that is only so
// for other records, it notes why the column is left out.
func (c valueComparer) isComparable(column Column, pair recordPair) bool {
	isOfKind := func(kinds ...ColumnKind) bool { return slices.Contains(kinds, column.Kind) }
	source := pair.a.Source
	isRestart := strings.HasSuffix(source, string(ocean.Restart))
	isOfInterval := isOfKind(KindInput, KindResidual, KindTransport, KindImpliedTransport)
	isSinceFirstRecord := isOfKind(KindChange) || isOfKind(KindDrift) && !isRestart
	switch {
	case isOfKind(KindUncertainty, KindTrend, KindTrendError, KindTrendFlux, KindTrendFluxError):
		// These draw on the whole series, of which one side may have more.
	case column.Key == KeyFreshWater || isOfKind(KindAnomaly, KindDedrifted):
		// These follow from the contents and a setting.
	case isOfInterval && pair.a.IntervalStart != pair.b.IntervalStart:
		c.leaveOut("the residuals of %s, where the intervals of A and B start at different times", source)
	case isSinceFirstRecord && !pair.sameStart:
		c.leaveOut("the changes since the first record of %s, because A and B start at different records", source)
	case isRestart && pair.budgetsDiffer && (isOfKind(KindDrift) || isOfInterval && c.Exact):
		// The model's sums of its inputs are rounded differently from another start.
		c.leaveOut("the budgets of %s, which began at different times", source)
	default:
		return true
	}
	return false
}

// allowance returns how far a value may differ, when some tolerance is given.
//
// The area, and a number that no column describes, may differ by the relative tolerance. A content
// may differ by that, plus what its quantity's tolerance would bring since the start of the series.
// An input or a residual may differ by the quantity's tolerance. If that is the default, it may also
// differ by what the relative tolerance of two contents makes of it. Other values follow from these,
// and are not tested.
func (c valueComparer) allowance(column Column, pair recordPair) float64 {
	var relative float64
	if c.settings.RTol != nil {
		relative = *c.settings.RTol
	}
	shareOf := func(key string) float64 { return float64(relative * math.Abs(pair.a.Values[key])) }
	if column.Key == KeyArea || column.Kind == "" {
		return shareOf(column.Key)
	}
	content := c.columns.Of(column.Quantity, KindContent)
	tolerance, isGiven := ocean.GivenTolerance(c.settings, column.Quantity, content.Tolerance)
	perSecond := content.PerRate * pair.a.Values[KeyArea] // what a rate of 1 adds to the content
	switch column.Kind {
	case KindContent:
		return shareOf(column.Key) + float64(tolerance*perSecond*pair.elapsed)
	case KindProcess:
		return shareOf(column.Key) + tolerance
	case KindInput, KindResidual:
		if isGiven || perSecond == 0 {
			return tolerance
		}
		seconds := (timeOf(pair.a, pair.a.Time) - timeOf(pair.a, pair.a.IntervalStart)).Seconds()
		return tolerance + 2*shareOf(content.Key)/perSecond/seconds
	}
	return math.Inf(1)
}
