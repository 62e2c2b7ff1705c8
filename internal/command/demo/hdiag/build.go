package hdiag

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// An Entry is a value in a row.
type Entry struct {
	Column int
	Value  float64
}

// A RowFunc appends the entries of a row, in any order. Zeros are dropped, and
// entries of one column are added.
type RowFunc func(entries []Entry, row int) []Entry

// Build makes a matrix. It asks for each row twice, so that it allocates no more than
// the matrix needs. The calls may come from any thread, and must give the same answer.
func Build(ctx context.Context, threads, rows int, row RowFunc) (*Matrix, error) {
	if err := checkRows(rows); err != nil {
		return nil, fmt.Errorf("hdiag: %w", err)
	}
	m := &Matrix{Rows: rows}
	m.HackOffsets = make([]int32, m.Hacks()+1)
	// The first pass counts each hack's diagonals. A running sum turns the counts into offsets.
	countDiagonals := func(h int, hack *hackRows) { m.HackOffsets[h+1] = int32(len(hack.offsets)) }
	if err := m.visitHacks(ctx, threads, row, countDiagonals); err != nil {
		return nil, err
	}
	total := 0
	for h, count := range m.HackOffsets {
		total += int(count)
		if total > math.MaxInt32 {
			return nil, errors.New("hdiag: the matrix has too many diagonals")
		}
		m.HackOffsets[h] = int32(total)
	}

	// The second pass stores the values.
	m.DiagOffsets = make([]int32, total)
	m.Values = make([]float64, total*HackSize)
	if err := m.visitHacks(ctx, threads, row, m.store); err != nil {
		return nil, err
	}
	return m, nil
}

// hackRows holds the entries of one hack while the matrix is built.
type hackRows struct {
	rows    [HackSize][]Entry
	offsets []int32 // the offsets of the hack's diagonals, in increasing order
}

// visitHacks collects the rows of each hack, and calls visit with them.
func (m *Matrix) visitHacks(ctx context.Context, threads int, row RowFunc, visit func(h int, hack *hackRows)) error {
	return m.forHacks(ctx, threads, func(first, end int) error {
		var hack hackRows
		for h := first; h < end; h++ {
			if err := hack.collect(h, m.Rows, row); err != nil {
				return err
			}
			visit(h, &hack)
		}
		return nil
	})
}

// collect replaces the entries with those of hack h, in a matrix of numRows rows.
func (hack *hackRows) collect(h, numRows int, row RowFunc) error {
	hack.offsets = hack.offsets[:0]
	for lane := range hack.rows {
		r := h*HackSize + lane
		entries := hack.rows[lane][:0]
		if r < numRows {
			entries = slices.DeleteFunc(row(entries, r), func(e Entry) bool { return e.Value == 0 })
		}
		for _, e := range entries {
			if e.Column < 0 || e.Column >= numRows {
				return fmt.Errorf("hdiag: row %d has an entry in column %d of %d", r, e.Column, numRows)
			}
			if offset := int32(e.Column - r); !slices.Contains(hack.offsets, offset) {
				hack.offsets = append(hack.offsets, offset)
			}
		}
		hack.rows[lane] = entries
	}
	slices.Sort(hack.offsets)
	return nil
}

// store puts the diagonals and the values of hack h into the matrix.
func (m *Matrix) store(h int, hack *hackRows) {
	first := m.HackOffsets[h]
	copy(m.DiagOffsets[first:], hack.offsets)
	for lane, entries := range hack.rows {
		for _, e := range entries {
			d := slices.Index(hack.offsets, int32(e.Column-h*HackSize-lane))
			m.diagonal(first + int32(d))[lane] += e.Value
		}
	}
}
