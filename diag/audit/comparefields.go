package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A FieldDifference says where one of the budget's variables differs, among the
// cells that are wet, and are no copies, in both runs.
type FieldDifference struct {
	Quantity string `json:"quantity"`
	Variable string `json:"variable"`
	Cells    int    `json:"cells_differing"`
	// Largest are the cells that differ most, the largest first.
	Largest []CellDifference `json:"largest"`
}

// A CellDifference is a cell in which two runs differ.
type CellDifference struct {
	Place
	K          int     `json:"k,omitempty"` // counted from 1, and 0 for a 2-D field
	A          float64 `json:"a"`
	B          float64 `json:"b"`
	Difference float64 `json:"difference"` // B - A
}

// A storedState is a state and the series that it belongs to.
type storedState struct {
	*ocean.State
	series *ocean.Series
}

// stateBehind returns the state that one of a run's records was made from.
func stateBehind(run *ocean.Run, r *Record) storedState {
	s := run.Series[slices.IndexFunc(run.Series, func(s *ocean.Series) bool { return s.Name == r.Source })]
	date, _ := calendar.ParseDate(r.Time) // A record with no date is of a series that has one state.
	time, _ := s.Calendar.Time(date)
	at, _ := slices.BinarySearchFunc(s.States, time, func(state *ocean.State, t calendar.Time) int {
		return cmp.Compare(state.Period.Middle(), t)
	})
	return storedState{s.States[min(at, len(s.States)-1)], s}
}

// compareFields returns the fields behind a record that differ between two runs.
func (c *Comparison) compareFields(ctx context.Context, a, b *Audit, r *Record) ([]FieldDifference, error) {
	differing := []FieldDifference{}
	x, y := stateBehind(a.run, r), stateBehind(b.run, r)
	mesh := x.series.Mesh
	if mesh.Grid != y.series.Mesh.Grid || x.Weighted != y.Weighted {
		c.leaveOut("the cells of %s, which are not stored alike", r.Source)
		return differing, nil
	}
	roles, pairs := fieldsInCommon(x, y)
	differences, err := a.summer.Differences(ctx, mesh, y.series.Mesh, pairs)
	if err != nil {
		return nil, err
	}
	for n, difference := range differences {
		if difference.Cells == 0 {
			continue
		}
		positions, err := mesh.Positions(a.run.NewReader())
		if err != nil {
			return nil, err
		}
		found := FieldDifference{Quantity: roles[n], Variable: pairs[n].A.Name(), Cells: difference.Cells}
		for _, cell := range difference.Largest {
			shown := CellDifference{
				Place: placeOf(positions, int(cell.I), int(cell.J)), A: cell.A, B: cell.B, Difference: cell.B - cell.A,
			}
			if pairs[n].HasLevels {
				shown.K = int(cell.K) + 1
			}
			found.Largest = append(found.Largest, shown)
		}
		differing = append(differing, found)
	}
	return differing, nil
}

// fieldsInCommon pairs the fields that two states both have, and the records of their terms that end with them.
func fieldsInCommon(x, y storedState) (roles []string, pairs []integrate.FieldPair) {
	add := func(role string, a, b field.Field, hasLevels bool) {
		if a.Present() && b.Present() {
			roles = append(roles, role)
			pairs = append(pairs, integrate.FieldPair{A: a, B: b, HasLevels: hasLevels})
		}
	}
	for _, q := range x.series.Quantities.WithTracers() {
		if same := y.series.Quantities.Named(q.Name); same != nil {
			add(q.Tracer.Name, x.Tracers.Of(q), y.Tracers.Of(same), true)
		}
	}
	add(string(assemble.Thickness), x.Thickness.Stored(), y.Thickness.Stored(), true)
	add(string(assemble.SSH), x.SSH, y.SSH, false)
	for _, term := range x.series.Terms {
		at := slices.IndexFunc(y.series.Terms, func(other *ocean.Term) bool { return other.Role == term.Role })
		if at < 0 {
			continue
		}
		a, b := recordEndingAt(term, x.Period.End), recordEndingAt(y.series.Terms[at], x.Period.End)
		if a.Period == b.Period && a.ToAmount == b.ToAmount {
			add(term.Role, a.Field, b.Field, false)
		}
	}
	return roles, pairs
}

// recordEndingAt returns a record with no field if the term has none that ends at the time.
func recordEndingAt(term *ocean.Term, end calendar.Time) ocean.TermRecord {
	at, found := slices.BinarySearchFunc(term.Records, end, func(r ocean.TermRecord, end calendar.Time) int {
		return cmp.Compare(r.Period.End, end)
	})
	switch {
	case found:
		return term.Records[at]
	case term.Steady && len(term.Records) > 0:
		return term.Records[0]
	}
	return ocean.TermRecord{}
}
