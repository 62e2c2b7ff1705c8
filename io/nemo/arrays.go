package nemo

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// An arrayReader copies fields of one mesh into whole arrays, for which it has reserved the memory.
type arrayReader struct {
	run      *ocean.Run
	mesh     *ocean.Mesh
	sweeper  *sweep.Sweeper
	reserved int // [bytes]
}

// newArrayReader reserves the memory for some 3-D fields, some 2-D fields and their masks.
// The caller must close the reader.
func (r *Run) newArrayReader(m *ocean.Mesh, cellFields, planes int) (*arrayReader, error) {
	maskBytes := (m.Nz + domain.LevelsPerByte - 1) / domain.LevelsPerByte
	bytes := m.Columns() * ((cellFields*m.Nz+planes)*ocean.PlaneBytes + 2*maskBytes)
	if err := r.run.Memory.Reserve(bytes); err != nil {
		return nil, fmt.Errorf("%s: reading whole fields on its grid of %v %w; "+
			"give the job more, or use package audit, which holds no whole field", m.Name, m.Grid, err)
	}
	sweeper := sweep.New(r.run.Comm, r.run.Threads, r.run.Memory)
	return &arrayReader{run: r.run, mesh: m, sweeper: sweeper, reserved: bytes}, nil
}

// close ends the reservation, because the run cannot know how long the caller keeps the arrays.
func (a *arrayReader) close() { a.run.Memory.Release(a.reserved) }

// tracerFields are the fields of heat and of salt, in that order. Either may be absent.
type tracerFields = [2]field.Field

func (a *arrayReader) heatAndSalt(fields ocean.FieldsByQuantity) tracerFields {
	quantities := a.run.Quantities
	return tracerFields{fields.Of(quantities.Named(ocean.Heat)), fields.Of(quantities.Named(ocean.Salt))}
}

// cellArrays are the 3-D fields of a state.
type cellArrays struct {
	thickness domain.Field[float64]
	tracers   [2]domain.Field[float64] // in the order of tracerFields
}

// stateArrays are all the fields of a state. Those that the state lacks are absent.
type stateArrays struct {
	cellArrays
	wet            *domain.Mask
	area, ssh      domain.Field[float64]
	surfaceTracers [2]domain.Field[float64]
}

// readState reads a state that has passed [Run.checkState].
func (a *arrayReader) readState(ctx context.Context, state *ocean.State) (*stateArrays, error) {
	wet, area, err := a.readCoast(ctx, state)
	if err != nil {
		return nil, err
	}
	arrays := &stateArrays{wet: wet, area: area}
	wetColumns := wet.Columns()
	arrays.ssh, err = a.readPlane(ctx, wetColumns, state.SSH)
	if err != nil {
		return nil, err
	}
	for n, f := range a.heatAndSalt(state.SurfaceTracers) {
		arrays.surfaceTracers[n], err = a.readPlane(ctx, wetColumns, f)
		if err != nil {
			return nil, err
		}
	}
	arrays.cellArrays, err = a.readCells(ctx, wet, &state.Thickness, arrays.ssh, a.heatAndSalt(state.Tracers))
	return arrays, err
}

// readCoast returns the wet cells and the area of a state. They are the mesh's, unless the
// state has its own. A column whose own area is 0 is dry.
func (a *arrayReader) readCoast(ctx context.Context, state *ocean.State) (*domain.Mask, domain.Field[float64], error) {
	m := a.mesh
	wet := m.Mask
	if state.Mask.Present() {
		own, err := a.sweeper.ReadMask(ctx, m.Grid, state.Mask)
		if err != nil {
			return nil, domain.Field[float64]{}, err
		}
		wet = own
	}
	wet = wet.Within(m.Interior)
	if !state.Area.Present() {
		return wet, copyPlane(m.Area, 0), nil
	}
	area, err := a.readPlane(ctx, wet.Columns(), state.Area)
	if err != nil {
		return nil, domain.Field[float64]{}, err
	}
	return wet.Within(domain.MaskOf(area)), area, nil
}

// readPlane returns a 2-D field, with 0 in the dry columns. It is absent if the stored field is.
func (a *arrayReader) readPlane(ctx context.Context, wet *domain.Mask, f field.Field) (domain.Field[float64], error) {
	if !f.Present() {
		return domain.Field[float64]{}, nil
	}
	plane := domain.NewField(a.mesh.Grid.Surface(), 0.0)
	keep := func(box domain.Box, values [][]float64) { copyWet(plane, values[0], wet, box, 0, 1) }
	return plane, a.sweeper.Run(ctx, a.mesh.Box(), sweep.Surface([]field.Field{f}, keep))
}

// readCells returns a thickness and some tracers, with 0 in the dry cells. The sea level may be
// absent, unless the thickness stretches.
func (a *arrayReader) readCells(
	ctx context.Context, wet *domain.Mask, thickness *ocean.Thickness, ssh domain.Field[float64], tracers tracerFields,
) (cellArrays, error) {
	m := a.mesh
	arrays := cellArrays{thickness: domain.NewField(m.Grid, 0.0)}
	for n, f := range tracers {
		if f.Present() {
			arrays.tracers[n] = domain.NewField(m.Grid, 0.0)
		}
	}
	begin := func(r *field.Reader, box domain.Box) (sweep.Band, error) {
		var bandSSH []float64
		if thickness.Stretch {
			bandSSH = ssh.Sub(box).Data
		}
		slabs, err := m.NewSlabReader(r, thickness, box, bandSSH)
		return &cellBand{into: arrays, wet: wet, box: box, slabs: slabs, thickness: thickness, tracers: tracers}, err
	}
	pass := sweep.Pass{Fields: append(thickness.Fields(), tracers[:]...), Depth: wet.Depth, Begin: begin}
	return arrays, a.sweeper.Run(ctx, m.Box(), pass)
}

// A cellBand copies one box of some 3-D fields into whole arrays.
type cellBand struct {
	into      cellArrays
	wet       *domain.Mask
	box       domain.Box
	slabs     *ocean.SlabReader
	thickness *ocean.Thickness
	tracers   tracerFields
}

// Add copies levels k0 to k1.
func (b *cellBand) Add(r *field.Reader, k0, k1 int) error {
	slab, err := ocean.ReadThickness[float64](r, b.slabs, k0, k1)
	if err != nil {
		return err
	}
	if err := b.checkThickness(slab.Thickness, k0); err != nil {
		return err
	}
	if err := ocean.ReadTracers(r, b.slabs, &slab, b.tracers); err != nil {
		return err
	}
	copyWet(b.into.thickness, slab.Thickness, b.wet, b.box, k0, k1)
	for n, values := range [][]float64{slab.Temperature, slab.Salinity} {
		if b.tracers[n].Present() {
			copyWet(b.into.tracers[n], values, b.wet, b.box, k0, k1)
		}
	}
	return nil
}

// checkThickness looks for a fill value or a negative one in the wet cells of a slab that starts at
// level k0. Nothing else checks the thickness of a mesh.
func (b *cellBand) checkThickness(values []float64, k0 int) error {
	for n, x := range values {
		if x >= 0 && !field.IsFill(x) {
			continue
		}
		column, k := n%b.box.Columns(), k0+n/b.box.Columns()
		i, j := b.box.I0+column%b.box.Nx(), b.box.J0+column/b.box.Nx()
		if b.wet.Wet(i, j, k) {
			return b.thickness.Check(i, j, k, x)
		}
	}
	return nil
}

// End does nothing.
func (*cellBand) End(*field.Reader) error { return nil }

// copyWet copies the wet cells of a slab, which holds levels k0 to k1 of a box, into a whole field.
func copyWet(dst domain.Field[float64], slab []float64, wet *domain.Mask, box domain.Box, k0, k1 int) {
	for k := k0; k < k1; k++ {
		for j := box.J0; j < box.J1; j++ {
			row := dst.Data[dst.Index(box.I0, j, k):][:box.Nx()]
			for i, levels := range wet.Packed(k)[dst.Index(box.I0, j, 0):][:box.Nx()] {
				if levels&domain.LevelBit(k) != 0 {
					row[i] = slab[i]
				}
			}
			slab = slab[box.Nx():]
		}
	}
}
