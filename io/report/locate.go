package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// How much of a long list of leaks is printed.
const leaksShown, columnsShown = 6, 20

// Location writes the columns that leak.
func Location(w io.Writer, l *audit.Location) error {
	var p page
	p.line("%s", strings.ToUpper(string(l.Verdict)))
	for _, q := range l.Quantities {
		p.line("")
		p.line("%s: %s, at a tolerance of %g %s", q.Quantity, q.Verdict, q.Tolerance, q.Units)
		p.line("  columns: %d pass, %d fail, %d undecided", q.Passed, q.Failed, q.Undecided)
		if q.Source != "" {
			p.line("  whole span: %s", when(q.Interval))
			p.line("  residual: mean %s; magnitude median %s, largest %s", short(q.Mean, 3), short(q.Median, 2), short(q.Largest, 3))
		}
	}
	for _, leak := range l.Leaks[:min(len(l.Leaks), leaksShown)] {
		p.leak(leak)
	}
	if len(l.Leaks) > leaksShown {
		p.line("")
		p.line("and %s; --format json has all", plural(len(l.Leaks)-leaksShown, "later leak"))
	}
	if len(l.Leaks) == 0 {
		p.gaps("no leak can be placed:", l.Missing)
	} else {
		p.gaps("to decide the rest:", l.Missing)
	}
	return p.flush(w)
}

func describeLeak(l *audit.Leak) string {
	columns := l.Columns
	west, east := columns[0].I, columns[0].I
	for _, c := range columns {
		west, east = min(west, c.I), max(east, c.I)
	}
	return fmt.Sprintf("%s leaks in %s within i=%d..%d, j=%d..%d", l.Quantity, plural(len(columns), "column"), west, east, columns[0].J, columns[len(columns)-1].J)
}

// listedColumns keeps a leak's columns in array order if they are few, and
// otherwise puts the largest first.
func listedColumns(l *audit.Leak, few int) []*audit.LeakingColumn {
	columns := slices.Clone(l.Columns)
	if len(columns) > few {
		slices.SortStableFunc(columns, func(a, b *audit.LeakingColumn) int { return cmp.Compare(math.Abs(b.Largest), math.Abs(a.Largest)) })
	}
	return columns
}

func (p *page) leak(l *audit.Leak) {
	columns := listedColumns(l, columnsShown)
	p.line("")
	p.line("%s", describeLeak(l))
	p.line("  first in %s", when(l.Interval))
	if len(columns) > columnsShown {
		p.line("  the %d largest; --format json has all", columnsShown)
	}
	rows := [][]string{{"i", "j", "lon", "lat", "residual", "largest"}, {"", "", "", "", l.Units, l.Units}}
	for _, c := range columns[:min(len(columns), columnsShown)] {
		rows = append(rows, append(place(c.Place), short(c.Residual, 3), short(c.Largest, 3)))
	}
	p.table(2, 0, rows)
}

// place gives the cells i, j, lon and lat.
func place(at audit.Place) []string {
	cells := []string{fmt.Sprint(at.I), fmt.Sprint(at.J), "", ""}
	if at.Lon != nil {
		cells[2], cells[3] = fmt.Sprintf("%.2f", *at.Lon), fmt.Sprintf("%.2f", *at.Lat)
	}
	return cells
}
