package hdiag

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

// banded returns a matrix with five diagonals, in which one column and one hack are empty.
func banded(t *testing.T, rows int) *Matrix {
	m, err := Build(t.Context(), 1, rows, func(entries []Entry, row int) []Entry {
		for _, column := range []int{row - 40, row - 1, row, row + 1, row + 7} {
			if column > 0 && column < rows && row/HackSize != 2 {
				entries = append(entries, Entry{column, math.Sin(float64(3*row + column))})
			}
		}
		return entries
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGPUGivesTheProcessorsProduct(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		cudatest.Do(t, func(c *cuda.Calls) {
			var operator Operator
			var x, y cuda.Array[float64]
			for _, rows := range []int{1001, 1, 97} {
				m := banded(t, rows)
				values, got, want := make([]float64, rows), make([]float64, rows), make([]float64, rows)
				rng := rand.New(rand.NewPCG(1, 2))
				for n := range values {
					values[n] = rng.NormFloat64()
				}
				values[0] = math.NaN()
				operator.Upload(c, 0, m)
				x.Set(c, 0, values)
				y.Resize(c, rows)
				operator.Mul(c, 0, y, x)
				y.Get(c, 0, got)
				if err := m.Mul(t.Context(), 1, want, values); err != nil || !slices.Equal(got, want) {
					t.Errorf("%d rows: got %v, want %v (%v)", rows, got, want, err)
				}
			}
		})
	})
}

func TestUploadNamesTheArrayAtFault(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		var operator Operator
		d := cudatest.Do(t, func(c *cuda.Calls) { operator.Upload(c, 0, banded(t, 50)) })
		for _, c := range []struct {
			want   error
			damage func(*Matrix)
		}{
			{ErrHackOffsets, func(m *Matrix) { m.HackOffsets = nil }},
			{ErrHackOffsets, func(m *Matrix) { m.HackOffsets[1] = 99 }},
			{ErrDiagOffsets, func(m *Matrix) { m.DiagOffsets = nil }},
			{ErrDiagOffsets, func(m *Matrix) { m.DiagOffsets[0] = 999 }},
			{ErrValues, func(m *Matrix) { m.Values = nil }},
			{ErrValues, func(m *Matrix) { m.Values[0] = 1 }},
		} {
			m := banded(t, 70)
			c.damage(m)
			err := d.Do(func(calls *cuda.Calls) { operator.Upload(calls, 0, m) })
			if !errors.Is(err, c.want) || operator.rows != 50 {
				t.Errorf("got %v and %d rows, want %v and the old matrix", err, operator.rows, c.want)
			}
		}
	})
}

func TestUploadingAgainFreesTheOldMatrix(t *testing.T) {
	m := banded(t, 1000)
	cudatest.Simulate(t).Limit(t, 8*len(m.Values)*3/2)
	cudatest.Do(t, func(c *cuda.Calls) {
		var operator Operator
		free := c.Info().FreeBytes
		for _, m := range []*Matrix{m, m, banded(t, 10)} {
			operator.Upload(c, 0, m)
		}
		if held := free - c.Info().FreeBytes; held > 2000 {
			t.Errorf("a matrix of ten rows holds %d bytes", held)
		}
	})
}
