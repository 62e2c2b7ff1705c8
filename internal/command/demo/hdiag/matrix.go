// Package hdiag holds a square sparse matrix in hacked-diagonal form (HDIAG).
//
// A hack is the format's name for a group of 32 consecutive rows, the width of a
// GPU's warp. A lane is the place of a row in its hack. Each hack stores only the
// diagonals on which it has a value. A stencil on a grid with land thus needs no
// column indices, and no room for a hack that is all land.
package hdiag

import (
	"errors"
	"fmt"
	"math"
)

// HackSize is the number of rows in a hack.
const HackSize = 32

// A Matrix is square. Hack h owns the diagonals d from HackOffsets[h] up to
// HackOffsets[h+1], and its lane l is row r = 32 h + l:
//
//	A[r, r+DiagOffsets[d]] = Values[32 d + l]
//
// A place that lies outside the matrix holds 0.
type Matrix struct {
	Rows        int
	HackOffsets []int32 // the first diagonal of each hack, and then the number of diagonals
	DiagOffsets []int32 // column minus row, increasing within a hack
	Values      []float64
}

// Validate wraps one of these, to say which array is at fault.
var (
	ErrHackOffsets = errors.New("hdiag: the hack offsets are missing or inconsistent")
	ErrDiagOffsets = errors.New("hdiag: the diagonal offsets are missing or inconsistent")
	ErrValues      = errors.New("hdiag: the values are missing or inconsistent")
)

// Hacks returns the number of hacks. The last may have fewer than 32 rows.
func (m *Matrix) Hacks() int { return (m.Rows + HackSize - 1) / HackSize }

// lanes returns the range of a hack's lanes in which a diagonal is within the
// matrix. It may be empty.
func (m *Matrix) lanes(hack int, offset int32) (from, to int) {
	row := hack * HackSize
	column := row + int(offset)
	return max(0, -column), min(HackSize, m.Rows-row, m.Rows-column)
}

// Validate checks the three arrays in turn, each against those before it. In a
// valid matrix every value is finite, and every one but 0 is within the matrix.
func (m *Matrix) Validate() error {
	if err := m.validateHacks(); err != nil {
		return fmt.Errorf("%w: %w", ErrHackOffsets, err)
	}
	if err := m.validateDiagonals(); err != nil {
		return fmt.Errorf("%w: %w", ErrDiagOffsets, err)
	}
	if err := m.validateValues(); err != nil {
		return fmt.Errorf("%w: %w", ErrValues, err)
	}
	return nil
}

func (m *Matrix) validateHacks() error {
	if err := checkRows(m.Rows); err != nil {
		return err
	}
	if len(m.HackOffsets) != m.Hacks()+1 {
		return fmt.Errorf("there are %d, but %d rows call for %d", len(m.HackOffsets), m.Rows, m.Hacks()+1)
	}
	if m.HackOffsets[0] != 0 {
		return fmt.Errorf("the first is %d, not 0", m.HackOffsets[0])
	}
	for h, end := range m.HackOffsets[1:] {
		if end < m.HackOffsets[h] {
			return fmt.Errorf("hack %d starts at %d and ends at %d", h, m.HackOffsets[h], end)
		}
	}
	return nil
}

func checkRows(rows int) error {
	if rows < 1 || rows > math.MaxInt32 {
		return fmt.Errorf("a matrix has from 1 to %d rows, not %d", math.MaxInt32, rows)
	}
	return nil
}

func (m *Matrix) validateDiagonals() error {
	if want := int(m.HackOffsets[m.Hacks()]); len(m.DiagOffsets) != want {
		return fmt.Errorf("there are %d, but the hack offsets call for %d", len(m.DiagOffsets), want)
	}
	for h := range m.Hacks() {
		offsets := m.DiagOffsets[m.HackOffsets[h]:m.HackOffsets[h+1]]
		for n, offset := range offsets {
			if from, to := m.lanes(h, offset); from >= to {
				return fmt.Errorf("diagonal %d of hack %d is outside the matrix", offset, h)
			}
			if n > 0 && offset <= offsets[n-1] {
				return fmt.Errorf("hack %d has diagonal %d after %d", h, offset, offsets[n-1])
			}
		}
	}
	return nil
}

func (m *Matrix) validateValues() error {
	if want := len(m.DiagOffsets) * HackSize; len(m.Values) != want {
		return fmt.Errorf("there are %d, but %d diagonals call for %d", len(m.Values), len(m.DiagOffsets), want)
	}
	for h := range m.Hacks() {
		for d := m.HackOffsets[h]; d < m.HackOffsets[h+1]; d++ {
			from, to := m.lanes(h, m.DiagOffsets[d])
			for lane, v := range m.diagonal(d) {
				finite := math.Abs(v) <= math.MaxFloat64
				outside := lane < from || lane >= to
				if !finite || outside && v != 0 {
					row := h*HackSize + lane
					return fmt.Errorf("row %d, column %d of %d holds %g", row, row+int(m.DiagOffsets[d]), m.Rows, v)
				}
			}
		}
	}
	return nil
}

// diagonal returns the values of stored diagonal d, by lane.
func (m *Matrix) diagonal(d int32) *[HackSize]float64 {
	return (*[HackSize]float64)(m.Values[int(d)*HackSize:])
}
