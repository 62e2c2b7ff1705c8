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
)

// These limit how much is shown of a long list of leaks, and of a large leak.
const (
	leaksShown          = 6
	leakingColumnsShown = 20
)

// Location writes the columns that leak.
func Location(w io.Writer, l *audit.Location) error {
	var p textPage
	p.line("%s", strings.ToUpper(string(l.Verdict)))
	for _, q := range slices.Concat(l.Quantities, l.Processes) {
		p.blankLine()
		p.columnCheck(q)
	}
	for _, leak := range l.Leaks[:min(len(l.Leaks), leaksShown)] {
		p.blankLine()
		p.leak(leak)
	}
	if later := len(l.Leaks) - leaksShown; later > 0 {
		p.blankLine()
		p.line("and %s; --format json has all", plural(later, "later leak"))
	}
	p.list("not checked:", l.NotChecked)
	heading := "to decide the rest:"
	if len(l.Leaks) == 0 {
		heading = "no leak can be placed:"
	}
	p.list(heading, describeGaps(l.Missing))
	p.request(l.Request)
	return p.flush(w)
}

// columnCheck adds the verdicts of all the columns on one quantity.
func (p *textPage) columnCheck(q audit.ColumnCheck) {
	p.line("%s: %s, at a tolerance of %g %s", byProcess(q.Quantity, q.Process), q.Verdict, q.Tolerance, q.Units)
	p.line("  columns: %d pass, %d fail, %d undecided", q.Passed, q.Failed, q.Undecided)
	if q.Source != "" {
		p.line("  whole span: %s", describeInterval(q.Interval))
		p.line("  residual: mean %s; magnitude median %s, largest %s",
			shortNumber(q.Mean, 3), shortNumber(q.Median, 2), shortNumber(q.Largest, 3))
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
	p.line("  first in %s", describeInterval(l.Interval))
	columns := columnsInOrderShown(l, leakingColumnsShown)
	if len(columns) > leakingColumnsShown {
		p.line("  the %d largest; --format json has all", leakingColumnsShown)
		columns = columns[:leakingColumnsShown]
	}
	t := table{head: [][]string{
		{"i", "j", "lon", "lat", "residual", "largest"},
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
