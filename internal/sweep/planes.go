package sweep

import (
	"context"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// Planes hands the whole of each 2-D field in turn to a function, on every rank.
// The values are good until the function returns.
func (s *Sweeper) Planes(
	ctx context.Context, g domain.Grid, fields []field.Field, use func(values []float64) error,
) error {
	if len(s.plane) != g.Columns() {
		s.plane = make([]float64, g.Columns())
	}
	if s.comm.Size() == 1 {
		return s.planesAlone(ctx, g, fields, use)
	}
	for len(fields) > 0 {
		// A batch ends before fields that share chunks, since one rank would hold a plane for each of those.
		size := 1
		for size < min(len(fields), s.comm.Size()) && !inSameChunks(fields[size], fields[size-1]) {
			size++
		}
		if err := s.planesShared(ctx, g, fields[:size], use); err != nil {
			return err
		}
		fields = fields[size:]
	}
	return nil
}

func (s *Sweeper) planesAlone(
	ctx context.Context, g domain.Grid, fields []field.Field, use func(values []float64) error,
) error {
	for _, f := range fields {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := field.Read(&s.readers[0], f, g.Box(), 0, 1, s.plane); err != nil {
			return err
		}
		if err := use(s.plane); err != nil {
			return err
		}
	}
	return field.CheckUnchanged(g.Box(), fields, len(s.readers))
}

// planesShared has each rank read its share of the fields, and then gives all of each field to all ranks.
func (s *Sweeper) planesShared(
	ctx context.Context, g domain.Grid, fields []field.Field, use func(values []float64) error,
) error {
	ownParts := make([][]float64, len(fields))
	passes := make([]Pass, len(fields))
	for n := range fields {
		allocate := sync.OnceFunc(func() { ownParts[n] = make([]float64, g.Columns()) })
		passes[n] = Surface(fields[n:n+1], func(box domain.Box, values [][]float64) {
			allocate()
			for j := range box.Ny() {
				copy(ownParts[n][g.Index(box.I0, box.J0+j, 0):], values[0][j*box.Nx():][:box.Nx()])
			}
		})
	}
	if err := s.Run(ctx, g.Box(), passes...); err != nil {
		return err
	}
	for _, part := range ownParts {
		clear(s.plane)
		copy(s.plane, part)
		if err := team.Merge(s.comm, s.plane, 0); err != nil {
			return err
		}
		if err := use(s.plane); err != nil {
			return err
		}
	}
	return nil
}

// FillPlane runs a pass that sets columns of a plane of zeros. Every rank gets the whole plane.
func (s *Sweeper) FillPlane(ctx context.Context, plane domain.Field[float64], pass Pass) error {
	if err := s.Run(ctx, plane.Box(), pass); err != nil {
		return err
	}
	return team.Merge(s.comm, plane.Data, 0)
}
