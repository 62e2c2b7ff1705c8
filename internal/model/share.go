package model

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// agree gives every rank the same error, with the kinds that callers look for.
func agree(comm mpp.Comm, err error) error {
	return team.Agree(comm, err, errNoDepth, store.ErrCorrupt)
}

// runShare runs this rank's part of the passes.
func (s *Sweeper) runShare(ctx context.Context, box domain.Box, passes []Pass) (err error) {
	hands, columns := deal(box, passes, s.Comm.Rank(), s.Comm.Size()), 0
	for _, h := range hands {
		columns += (h.end - h.first) * h.box.Columns()
	}
	// One rank's progress stands for that of all.
	for _, h := range hands {
		if err == nil {
			err = s.runAlone(ctx, h.box, passes[h.first:h.end], float64(len(passes)*h.box.Columns())/float64(columns))
		}
	}
	if hands == nil && s.Progress != nil {
		s.Progress(float64(len(passes)))
	}
	// A fault in the values is the file's, whichever rank finds it.
	if system := (*fs.PathError)(nil); errors.As(err, &system) {
		err = team.Sign(s.Comm, err)
	}
	if err := agree(s.Comm, err); err != nil {
		return err
	}
	dealt := []int64{int64(columns)}
	if err = s.Comm.SumIntegers(dealt); err == nil && dealt[0] != int64(len(passes)*box.Columns()) {
		err = errors.New("the ranks did not share out the work alike; give them all the same program and files")
	}
	return err
}

// readOnce is Read for ranks that all want the same few values.
func readOnce[F domain.Float](r *Reader, f Field, box domain.Box, k0, k1 int, dst []F) (err error) {
	if clear(dst); r.comm.Rank() == 0 {
		err = readAlone(r, f, box, k0, k1, dst)
	}
	if err := agree(r.comm, err); err != nil {
		return err
	}
	return team.Merge(r.comm, dst, 0)
}

// Planes hands the whole of each 2-D field, in turn, to use on every rank. The
// values are good until use returns.
func (s *Sweeper) Planes(ctx context.Context, g domain.Grid, fields []Field, use func(values []float64) error) error {
	if len(s.plane) != g.Columns() {
		s.plane = make([]float64, g.Columns())
	}
	if s.Comm.Size() == 1 {
		for _, f := range fields {
			err := cmp.Or(ctx.Err(), Read(&s.readers[0], f, g.Box(), 0, 1, s.plane))
			if err == nil {
				err = use(s.plane)
			}
			if err != nil {
				return err
			}
		}
		return checkUnchanged(g.Box(), fields)
	}
	for len(fields) > 0 {
		// Of fields that share chunks, a rank would hold a plane for each.
		size := 1
		for size < min(len(fields), s.Comm.Size()) && !fields[size].sharesChunks(fields[size-1]) {
			size++
		}
		batch := fields[:size]
		fields = fields[size:]
		parts, passes := make([][]float64, len(batch)), make([]Pass, len(batch))
		for n := range batch {
			allocate := sync.OnceFunc(func() { parts[n] = make([]float64, g.Columns()) })
			passes[n] = surfacePass(batch[n:n+1], func(box domain.Box, values [][]float64) {
				allocate()
				for j := range box.Ny() {
					copy(parts[n][g.Index(box.I0, box.J0+j, 0):], values[0][j*box.Nx():][:box.Nx()])
				}
			})
		}
		err := s.Run(ctx, g.Box(), passes...)
		for n := 0; n < len(batch) && err == nil; n++ {
			clear(s.plane)
			copy(s.plane, parts[n])
			if err = team.Merge(s.Comm, s.plane, 0); err == nil {
				err = use(s.plane)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fillPlane runs a pass that sets columns of a field of zeros, on every rank.
func (s *Sweeper) fillPlane(ctx context.Context, f domain.Field[float64], p Pass) error {
	if err := s.Run(ctx, f.Box(), p); err != nil {
		return err
	}
	return team.Merge(s.Comm, f.Data, 0)
}

// fillMask does the same for a mask that is dry.
func (s *Sweeper) fillMask(ctx context.Context, m *domain.Mask, p Pass) error {
	err := s.Run(ctx, m.Grid().Box(), p)
	for k := 0; k < m.Grid().Nz && err == nil; k += 8 {
		err = team.Merge(s.Comm, m.Packed(k), 0)
	}
	return err
}
