package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// These limit how much is shown of a long list of leaks, and of a large leak.
const (
	leaksShown          = 6
	leakingColumnsShown = 20
)

// Location writes the columns that leak.
func Location(w io.Writer, l *audit.Location) error {
	var p textPage
	p.paragraph("", "  ", strings.ToUpper(string(l.Verdict))+": "+locationSentence(l))
	for _, leak := range l.Leaks[:min(len(l.Leaks), leaksShown)] {
		p.blankLine()
		p.leak(leak)
	}
	if later := len(l.Leaks) - leaksShown; later > 0 {
		p.blankLine()
		p.line("and %s; --format json lists them all", plural(later, "later leak"))
	}
	for _, q := range slices.Concat(l.Quantities, l.Processes) {
		p.blankLine()
		p.columnCheck(q)
	}
	p.list("not checked:", l.NotChecked)
	heading := whyUndecided
	if len(l.Leaks) > 0 {
		heading = "why the rest is undecided:"
	}
	p.gaps(heading, l.Missing)
	p.request(l.Request)
	return p.flush(w)
}

// locationSentence says what was found, as in "heat leaks in 9 columns".
func locationSentence(l *audit.Location) string {
	var failures []string
	for _, q := range slices.Concat(l.Quantities, l.Processes) {
		if q.Failed > 0 {
			failures = append(failures, byProcess(q.Quantity, q.Process)+" leaks in "+plural(q.Failed, "column"))
		}
	}
	switch {
	case failures != nil:
		return listInWords(failures)
	case l.Verdict == hsb.Pass:
		return "no column that was checked leaks"
	default:
		return "these files cannot show whether any column leaks"
	}
}

// columnCheck adds the verdicts of all the columns on one quantity.
func (p *textPage) columnCheck(q audit.ColumnCheck) {
	p.line("%s: %s, at a tolerance of %g %s", byProcess(q.Quantity, q.Process), q.Verdict, q.Tolerance, q.Units)
	p.line("  columns: %d pass, %d fail, %d undecided", q.Passed, q.Failed, q.Undecided)
	if q.Source != "" {
		p.line("  whole span: %s", describeInterval(q.Interval))
		p.line("  residuals: mean %s %s; median absolute value %s, largest %s",
			shortNumber(q.Mean, 3), q.Units, shortNumber(q.Median, 2), shortNumber(q.Largest, 3))
	}
}

// byProcess adds to a quantity the process whose trend was tested, unless that is "".
func byProcess(quantity, process string) string {
	if process == "" {
		return quantity
	}
	return quantity + " by " + process
}

func (p *textPage) leak(l *audit.Leak) {
	p.line("%s", describeLeak(l))
	p.line("  first seen in %s", describeInterval(l.Interval))
	columns := columnsInOrderShown(l, leakingColumnsShown)
	if len(columns) > leakingColumnsShown {
		p.line("  these are the %d largest; --format json lists them all", leakingColumnsShown)
		columns = columns[:leakingColumnsShown]
	}
	t := table{head: [][]string{
		{"i", "j", "lon", "lat", "first residual", "largest residual"},
		{"", "", "", "", l.Units, l.Units},
	}}
	for _, c := range columns {
		i, j, lon, lat := describePlace(c.Place)
		t.addRow(i, j, lon, lat, shortNumber(c.Residual, 3), shortNumber(c.Largest, 3))
	}
	p.table(t)
}

// describeLeak gives the number of columns that leak, and the box that holds them.
func describeLeak(l *audit.Leak) string {
	// The columns are in array order, so the first and last give the range of j.
	first, last := l.Columns[0], l.Columns[len(l.Columns)-1]
	west, east := first.I, first.I
	for _, c := range l.Columns {
		west, east = min(west, c.I), max(east, c.I)
	}
	return fmt.Sprintf("%s leaks in %s within i=%d..%d, j=%d..%d",
		byProcess(l.Quantity, l.Process), plural(len(l.Columns), "column"), west, east, first.J, last.J)
}

// columnsInOrderShown keeps a leak's columns in array order if there is room for them
// all. Otherwise it puts the largest first.
func columnsInOrderShown(l *audit.Leak, room int) []*audit.LeakingColumn {
	columns := slices.Clone(l.Columns)
	if len(columns) > room {
		slices.SortStableFunc(columns, func(a, b *audit.LeakingColumn) int {
			return cmp.Compare(math.Abs(b.Largest), math.Abs(a.Largest))
		})
	}
	return columns
}

// describePlace prints a column's indices and position. An unknown position is "".
func describePlace(at audit.Place) (i, j, lon, lat string) {
	if at.Lon != nil {
		lon, lat = fmt.Sprintf("%.2f", *at.Lon), fmt.Sprintf("%.2f", *at.Lat)
	}
	return strconv.Itoa(at.I), strconv.Itoa(at.J), lon, lat
}
