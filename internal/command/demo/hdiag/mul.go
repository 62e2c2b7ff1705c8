package hdiag

import (
	"context"
	"errors"
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// Mul sets y to A x, for a valid matrix and vectors that do not overlap. Every
// row is computed like this, so that any threads and any device give one result:
//
//	sum := 0.0
//	for each diagonal d of the row's hack, in stored order {
//		if v := Values[32 d + lane]; v != 0 {
//			sum += float64(v * x[row+DiagOffsets[d]]) // rounded twice, never fused
//		}
//	}
//
// A zero is skipped, so x may hold anything where its column is empty.
func (m *Matrix) Mul(ctx context.Context, threads int, y, x []float64) error {
	if len(x) != m.Rows || len(y) != m.Rows {
		return fmt.Errorf("hdiag: the vectors have %d and %d values, but the matrix has %d rows",
			len(y), len(x), m.Rows)
	}
	if m.Rows > 0 && &x[0] == &y[0] {
		return errors.New("hdiag: a product cannot be taken in place")
	}
	return m.forHacks(ctx, threads, func(first, end int) error {
		for h := first; h < end; h++ {
			m.mulHack(h, y, x)
		}
		return nil
	})
}

// mulHack computes the rows of y that belong to hack h.
func (m *Matrix) mulHack(h int, y, x []float64) {
	var sums [HackSize]float64
	row := h * HackSize
	for d := m.HackOffsets[h]; d < m.HackOffsets[h+1]; d++ {
		from, to := m.lanes(h, m.DiagOffsets[d])
		values := m.diagonal(d)[from:to]
		laneSums := sums[from:to]
		factors := x[row+from+int(m.DiagOffsets[d]):][:len(values)]
		for n, v := range values {
			if v != 0 {
				laneSums[n] += float64(v * factors[n])
			}
		}
	}
	copy(y[row:], sums[:])
}

// forHacks shares the hacks among threads, in batches from first up to end.
func (m *Matrix) forHacks(ctx context.Context, threads int, body func(first, end int) error) error {
	const batch = 256
	return parallel.For(ctx, threads, (m.Hacks()+batch-1)/batch, func(_, n int) error {
		return body(n*batch, min((n+1)*batch, m.Hacks()))
	})
}
