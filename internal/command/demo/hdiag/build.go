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

// Build makes a matrix. It asks for each row twice, from any thread and with the
// same answer, so as to allocate no more than the matrix needs.
func Build(ctx context.Context, threads, rows int, row RowFunc) (*Matrix, error) {
	if err := checkRows(rows); err != nil {
		return nil, fmt.Errorf("hdiag: %w", err)
	}
	m := &Matrix{Rows: rows}
	m.HackOffsets = make([]int32, m.Hacks()+1)
	if err := m.gather(ctx, threads, row, func(h int, k *hack) { m.HackOffsets[h+1] = int32(len(k.offsets)) }); err != nil {
		return nil, err
	}
	total := 0
	for h, count := range m.HackOffsets {
		if total += int(count); total > math.MaxInt32 {
			return nil, errors.New("hdiag: the matrix has too many diagonals")
		}
		m.HackOffsets[h] = int32(total)
	}

	m.DiagOffsets, m.Values = make([]int32, total), make([]float64, total*HackSize)
	if err := m.gather(ctx, threads, row, m.store); err != nil {
		return nil, err
	}
	return m, nil
}

// A hack is the rows of one hack, while the matrix is built.
type hack struct {
	rows    [HackSize][]Entry
	offsets []int32 // of its diagonals, rising
}

// gather hands each hack to use.
func (m *Matrix) gather(ctx context.Context, threads int, row RowFunc, use func(h int, k *hack)) error {
	return m.forHacks(ctx, threads, func(first, end int) error {
		var k hack
		for h := first; h < end; h++ {
			k.offsets = k.offsets[:0]
			for lane := range k.rows {
				r, entries := h*HackSize+lane, k.rows[lane][:0]
				if r < m.Rows {
					entries = slices.DeleteFunc(row(entries, r), func(e Entry) bool { return e.Value == 0 })
				}
				for _, e := range entries {
					if e.Column < 0 || e.Column >= m.Rows {
						return fmt.Errorf("hdiag: row %d has an entry in column %d of %d", r, e.Column, m.Rows)
					}
					if offset := int32(e.Column - r); !slices.Contains(k.offsets, offset) {
						k.offsets = append(k.offsets, offset)
					}
				}
				k.rows[lane] = entries
			}
			slices.Sort(k.offsets)
			use(h, &k)
		}
		return nil
	})
}

func (m *Matrix) store(h int, k *hack) {
	first := m.HackOffsets[h]
	copy(m.DiagOffsets[first:], k.offsets)
	for lane, entries := range k.rows {
		for _, e := range entries {
			d := slices.Index(k.offsets, int32(e.Column-h*HackSize-lane))
			m.diagonal(first + int32(d))[lane] += e.Value
		}
	}
}
