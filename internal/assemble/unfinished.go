package assemble

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// leastLoss is more than a deep cell can lose in one record, and end at exactly 0 [degC, psu or m].
const leastLoss = 0.1

// A lastTwo is the last record of a variable, and the one before it.
type lastTwo struct{ before, last field.Field }

// checkFinished looks at the newest records of a series for the zeros that a file made
// without fill holds until it is written. A variable is written in order, so its end comes last.
func checkFinished(in *Input, s *ocean.Series) error {
	neverZero, seldomZero := lastRecords(in, s)
	for _, records := range neverZero {
		place, err := findSuddenZero(in.Reader, s.Mesh, records, leastLoss)
		if err != nil {
			return err
		}
		if place != "" {
			return fmt.Errorf("%s holds 0, unlike the record before, so it may not have been written; %s",
				place, field.WaitForTheModel)
		}
	}
	for _, records := range seldomZero {
		place, err := findSuddenZero(in.Reader, s.Mesh, records, 0)
		if err != nil {
			return err
		}
		if place != "" {
			in.Warn("%s holds 0, unlike the record before, and is summed as it is; %s", place, field.WaitForTheModel)
		}
	}
	return nil
}

// lastRecords lists the variables that cannot fall to 0, and those that may but seldom do.
func lastRecords(in *Input, s *ocean.Series) (neverZero, seldomZero []lastTwo) {
	if n := len(s.States); n > 1 && !s.States[n-1].Mask.Present() {
		before, last := s.States[n-2], s.States[n-1]
		for _, name := range []string{ocean.Heat, ocean.Salt} {
			q := s.Quantities.Named(name)
			neverZero = append(neverZero, lastTwo{before.Tracers.Of(q), last.Tracers.Of(q)})
		}
		if !s.Mesh.CellsMayVanish {
			neverZero = append(neverZero, lastTwo{before.Thickness.Cells, last.Thickness.Cells})
		}
		seldomZero = append(seldomZero, lastTwo{before.SSH, last.SSH})
	}
	for _, term := range s.Terms {
		row := in.Names.byRole[Role(term.Role)] // A term that the model has added itself may have none.
		if n := len(term.Records); n > 1 && row != nil && row.SeldomZero {
			seldomZero = append(seldomZero, lastTwo{term.Records[n-2].Field, term.Records[n-1].Field})
		}
	}
	return neverZero, seldomZero
}

// findSuddenZero names the last wet cell of one of a variable's files, if that is 0 in the last
// record and larger than some magnitude in the one before. Otherwise it returns "".
func findSuddenZero(r *field.Reader, m *ocean.Mesh, records lastTwo, magnitude float64) (place string, err error) {
	before, last := records.before, records.last
	if !before.Present() || !last.Present() || before == last {
		return "", nil
	}
	wet := m.Surface
	if last.Var.HasLevels() {
		wet = m.Mask
	}
	for tile, box := range last.Var.Within(m.Box()) {
		if tile.Array.Granule() != nil || tile.Packed() {
			continue // A compressed chunk is written whole, and a packed 0 is no sign of anything.
		}
		i, j, k, found := lastWetCell(wet, box)
		if !found {
			continue
		}
		now, err := field.ReadCell(r, last.Unconverted(), i, j, k)
		if err != nil {
			return "", err
		}
		if now != 0 {
			continue
		}
		earlier, err := field.ReadCell(r, before.Unconverted(), i, j, k)
		if err != nil {
			return "", err
		}
		if math.Abs(earlier) > magnitude && !field.IsFill(earlier) {
			return last.Locate(i, j, k), nil
		}
	}
	return "", nil
}

// lastWetCell returns the last wet cell of a box, in array order.
func lastWetCell(wet *domain.Mask, box domain.Box) (i, j, k int, found bool) {
	k = wet.Depth(box) - 1
	if k < 0 {
		return 0, 0, 0, false
	}
	for j = box.J1 - 1; j >= box.J0; j-- {
		for i = box.I1 - 1; i >= box.I0; i-- {
			if wet.Wet(i, j, k) {
				return i, j, k, true
			}
		}
	}
	return 0, 0, 0, false
}
