package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
	// Rounding says how the variable was rounded in either run, if it was. BeyondRounding then
	// counts the cells that differ by more than that explains.
	Rounding       string `json:"rounding,omitempty"`
	BeyondRounding *int   `json:"cells_beyond_rounding,omitempty"`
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
	var roundings []string
	if slices.ContainsFunc(differences, func(d integrate.Difference) bool { return d.Cells > 0 }) {
		roundings, err = addPrecisions(ctx, pairs, [2]*Audit{a, b}, [2]storedState{x, y})
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(roundings, func(text string) bool { return text != "" }) {
		differences, err = a.summer.Differences(ctx, mesh, y.series.Mesh, pairs)
		if err != nil {
			return nil, err
		}
	}
	for n, difference := range differences {
		if difference.Cells == 0 {
			continue
		}
		positions, err := a.positionsOf(mesh)
		if err != nil {
			return nil, err
		}
		found := FieldDifference{Quantity: roles[n], Variable: pairs[n].A.Name(), Cells: difference.Cells}
		if roundings[n] != "" {
			found.Rounding, found.BeyondRounding = roundings[n], &difference.Beyond
		}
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

// addPrecisions gives some pairs the precisions of their fields. For each it says how they were rounded, or "".
func addPrecisions(
	ctx context.Context, pairs []integrate.FieldPair, audits [2]*Audit, states [2]storedState,
) ([]string, error) {
	texts := make([]string, len(pairs))
	for side, name := range []string{"A", "B"} {
		evidence, err := states[side].examine(ctx, audits[side].summer)
		if err != nil {
			return nil, err
		}
		for n := range pairs {
			f, precision := pairs[n].A, &pairs[n].OfA
			if side == 1 {
				f, precision = pairs[n].B, &pairs[n].OfB
			}
			*precision = evidence[f].Precision()
			if precision.Rounded() {
				texts[n] = strings.TrimPrefix(texts[n]+" and to "+evidence[f].Describe()+" in "+name, " and ")
			}
		}
	}
	return texts, nil
}

// examine returns the evidence of each field of the state, and of each record of a term that ends with it.
func (s storedState) examine(ctx context.Context, summer *integrate.Summer) (map[field.Field]field.Evidence, error) {
	basin, err := summer.WholeBasin(s.series.Mesh)
	if err != nil {
		return nil, err
	}
	evidence := map[field.Field]field.Evidence{}
	for _, term := range s.series.Terms {
		one := *term
		one.Records = []ocean.TermRecord{recordEndingAt(term, s.Period.End)}
		if f := one.Records[0].Field; f.Present() {
			inflow, err := summer.Term(ctx, basin, &one, 1)
			if err != nil {
				return nil, err
			}
			evidence[f] = inflow.Records[0].Evidence
		}
	}
	want := integrate.Want{Linear: s.series.Linear, Sample: true}
	return evidence, summer.States(ctx, basin, []*ocean.State{s.State}, want, func(_ int, t *integrate.Totals) error {
		for q, f := range s.Tracers {
			evidence[f] = t.Storage.Tracers[q]
		}
		evidence[s.Thickness.Stored()], evidence[s.SSH] = t.Storage.Thickness, t.Storage.SSH
		return nil
	})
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
