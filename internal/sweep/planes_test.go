package sweep

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

func TestEveryRankGetsEachWholePlaneInTurn(t *testing.T) {
	g := domain.Grid{Nx: 7, Ny: 9, Nz: 1}
	for _, chunks := range [][]int{nil, {1, 1, 2, 3}, {3, 1, 4, 7}} {
		for _, ranks := range []int{1, 2, 5} {
			fields := newSource(t, g, 7, chunks).fields()
			machine{ranks: ranks, threads: 2, room: ampleRoom}.mustRun(t, func(s *Sweeper) error {
				var all []float64
				err := s.Planes(t.Context(), g, fields, func(values []float64) error {
					all = append(all, values...)
					return nil
				})
				for n := range 7 * g.Columns() {
					if n >= len(all) || all[n] != float64(n+1) {
						return fmt.Errorf("with chunks of %v, value %d is wrong in %v", chunks, n, all)
					}
				}
				return err
			})
		}
	}
}

func TestAnErrorEndsThePlanes(t *testing.T) {
	g, stop := domain.Grid{Nx: 2, Ny: 2, Nz: 1}, errors.New("stop")
	fields := newSource(t, g, 5, nil).fields()
	for _, ranks := range []int{1, 2} {
		machine{ranks: ranks, threads: 1, room: ampleRoom}.run(t, func(s *Sweeper) error {
			calls := 0
			err := s.Planes(t.Context(), g, fields, func([]float64) error {
				calls++
				return stop
			})
			if calls != 1 || !errors.Is(err, stop) {
				t.Errorf("on %d ranks, got %v after %d calls", ranks, err, calls)
			}
			return nil
		})
	}
}

func TestPlanesThatShareChunksAreReadOneAtATime(t *testing.T) {
	const ranks = 4
	g := domain.Grid{Nx: 8, Ny: 8, Nz: 3}
	for recordsInChunk, want := range map[int]float64{1: ranks, ranks: 1} {
		fields := newSource(t, g, ranks, []int{recordsInChunk, g.Nz, 2, g.Nx}).fields()
		machine{ranks: ranks, threads: 1, room: ampleRoom}.mustRun(t, func(s *Sweeper) error {
			var held, most float64
			s.Progress = func(passes float64) { held += passes }
			err := s.Planes(t.Context(), g, fields, func([]float64) error {
				most = max(most, held)
				held--
				return nil
			})
			if math.Round(most) != want {
				t.Errorf("with %d records to a chunk, %v planes are read at once, want %v", recordsInChunk, most, want)
			}
			return err
		})
	}
}

func TestEveryRankGetsTheWholeOfAFilledPlane(t *testing.T) {
	g := domain.Grid{Nx: 3, Ny: 8, Nz: 1}
	fields := newSource(t, g, 2, nil).fields()
	machine{ranks: 3, threads: 2, room: ampleRoom}.mustRun(t, func(s *Sweeper) error {
		plane := domain.NewField(g, 0.0)
		err := s.FillPlane(t.Context(), plane, Surface(fields, func(box domain.Box, values [][]float64) {
			for c := range box.Columns() {
				plane.Set(box.I0+c%box.Nx(), box.J0+c/box.Nx(), 0, values[1][c]-values[0][c])
			}
		}))
		if want := domain.NewField(g, float64(g.Cells())); !slices.Equal(plane.Data, want.Data) {
			t.Errorf("the second record less the first is %v", plane.Data)
		}
		return err
	})
}

func TestAMaskIsWetWhereItsFieldIsPositiveAndNoFill(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	choices := []float64{1, 0.25, 5000, 0, -1, 1e20, math.NaN(), math.Inf(1)} // The first three are wet.
	for range 12 {
		g := domain.Grid{Nx: 1 + random.IntN(130), Ny: 1 + random.IntN(90), Nz: 1 + random.IntN(18)}
		values := make([]float64, g.Cells())
		for cell := range values {
			values[cell] = choices[random.IntN(len(choices))]
		}
		var f field.Field
		if random.IntN(3) == 0 {
			f = newSource(t, g, 1, nil, values...).Field(0)
		} else {
			f = newSource(t, g, 1, randomChunks(random, g, 1), values...).Field(0)
		}
		want := domain.MaskWhere(g, func(i, j, k int) bool {
			return slices.Contains(choices[:3], values[g.Index(i, j, k)])
		})
		machine{ranks: 1 + random.IntN(3), threads: 3, room: ampleRoom}.mustRun(t, func(s *Sweeper) error {
			got, err := s.ReadMask(t.Context(), g, f)
			for k := range g.Nz {
				if !slices.Equal(got.Packed(k), want.Packed(k)) {
					return fmt.Errorf("level %d of %v is wrong", k, g)
				}
			}
			return err
		})
	}
}
