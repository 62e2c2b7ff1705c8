package sweep

import (
	"context"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// FillMask runs a pass that sets cells of a dry mask. Every rank gets the whole mask.
func (s *Sweeper) FillMask(ctx context.Context, mask *domain.Mask, pass Pass) error {
	if err := s.Run(ctx, mask.Grid().Box(), pass); err != nil {
		return err
	}
	for k := 0; k < mask.Grid().Nz; k += domain.LevelsPerByte {
		if err := team.Merge(s.comm, mask.Packed(k), 0); err != nil {
			return err
		}
	}
	return nil
}

// ReadMask returns the mask that is wet where a field is positive, and is no fill value.
func (s *Sweeper) ReadMask(ctx context.Context, g domain.Grid, f field.Field) (*domain.Mask, error) {
	return s.BuildMask(ctx, g, []field.Field{f}, func(r *field.Reader, box domain.Box, k0, k1 int) ([]float32, error) {
		values := field.Buffer[float32](r, field.Scratch, box.Columns()*(k1-k0))
		return values, field.Read(r, f, box, k0, k1, values)
	})
}

// BuildMask is ReadMask for values that a function makes of some fields, a slab at a time.
func (s *Sweeper) BuildMask(
	ctx context.Context, g domain.Grid, fields []field.Field,
	slab func(r *field.Reader, box domain.Box, k0, k1 int) ([]float32, error),
) (*domain.Mask, error) {
	wet := domain.NewMask(g)
	allLevels := func(domain.Box) int { return g.Nz }
	mark := func(r *field.Reader, box domain.Box, k0, k1 int) error {
		values, err := slab(r, box, k0, k1)
		if err != nil {
			return err
		}
		for k := k0; k < k1; k++ {
			for j := box.J0; j < box.J1; j++ {
				row := wet.Packed(k)[g.Index(box.I0, j, 0):][:box.Nx()]
				recode.MarkPositive(row, values, domain.LevelBit(k), field.ObviousFill)
				values = values[box.Nx():]
			}
		}
		return nil
	}
	return wet, s.FillMask(ctx, wet, EachSlab(fields, allLevels, mark))
}
