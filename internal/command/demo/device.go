package demo

//go:generate ../../../scripts/ptx

import (
	"cmp"
	"context"
	_ "embed" // the kernels
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	gpu "github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/demo/hdiag"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
)

//go:embed step.ptx
var ptx string

var module = &cuda.Module{PTX: ptx}

// A device is the Engine that runs on a GPU. Only the budget's sums leave it in a step.
type device struct {
	*hsb.Budget[float64]
	ocean    *Ocean
	gpu      *cuda.Device
	stream   cuda.Stream
	operator hdiag.Operator

	state    [4]cuda.Array[float64] // thickness, temperature, salinity and ssh
	spare    cuda.Array[float64]
	patterns [5]cuda.Array[float64] // depth, heat, salt, evaporation and leak
	fluxes   [3]cuda.Array[float64] // qt, sfx and emp
}

// NewDevice returns the Engine that runs on the first GPU. Its State is copied into
// the arrays of o.Initial.
func NewDevice(o *Ocean) (_ Engine, err error) {
	e := &device{ocean: o}
	if e.gpu, err = cuda.Open(0); err != nil {
		return nil, err
	}
	err = e.gpu.Do(func(c *cuda.Calls) {
		e.stream = c.NewStream()
		e.operator.Upload(c, e.stream, o.Transport)
		for n, f := range e.onHost() {
			e.state[n].Set(c, e.stream, f.Data)
		}
		for n, f := range []domain.Field[float64]{o.Depth, o.Heat, o.Salt, o.Evaporation, o.Leak} {
			e.patterns[n].Set(c, e.stream, f.Data)
		}
		for n := range e.fluxes {
			e.fluxes[n].Resize(c, o.Area.Columns())
		}
		e.spare.Resize(c, o.Transport.Rows)
	})
	if err == nil {
		e.Budget, err = hsb.New(hsb.Config{Area: o.Area, Mask: o.Mask, Device: gpu.GPU(0, uintptr(e.stream))}, e.inPlace())
	}
	if err != nil {
		return nil, cmp.Or(err, e.gpu.Close())
	}
	return e, nil
}

func (e *device) onHost() [4]domain.Field[float64] {
	s := e.ocean.Initial
	return [...]domain.Field[float64]{s.Thickness, s.Temperature, s.Salinity, s.SSH}
}

func (e *device) field(a cuda.Array[float64]) domain.Field[float64] {
	g := e.ocean.Area.Grid
	g.Nz = a.Len / g.Columns()
	return gpu.Field[float64](uintptr(a.Pointer), g)
}

func (e *device) inPlace() hsb.State[float64] {
	return hsb.State[float64]{Thickness: e.field(e.state[0]), Temperature: e.field(e.state[1]), Salinity: e.field(e.state[2]), SSH: e.field(e.state[3])}
}

func (e *device) launch(c *cuda.Calls, kernel string, threads int, d Drive) {
	g := e.ocean.Mask.Grid()
	args := struct {
		columns, levels int
		arrays          [len(e.state) + len(e.patterns) + len(e.fluxes)]cuda.Pointer
		Drive
	}{columns: g.Columns(), levels: g.Nz, Drive: d}
	for n, a := range slices.Concat(e.state[:], e.patterns[:], e.fluxes[:]) {
		args.arrays[n] = a.Pointer
	}
	cuda.Launch(c, e.stream, cuda.Kernel{Module: module, Name: kernel}, cuda.Threads(threads), args)
}

func (e *device) Step(ctx context.Context, d Drive) error {
	if err := cmp.Or(ctx.Err(), e.gpu.Do(func(c *cuda.Calls) {
		e.launch(c, "to_contents", e.spare.Len, d)
		for n := range 3 {
			e.operator.Mul(c, e.stream, e.spare, e.state[n])
			e.state[n], e.spare = e.spare, e.state[n]
		}
		e.launch(c, "force_and_divide", e.ocean.Area.Columns(), d)
	})); err != nil {
		return err
	}
	return e.Budget.Step(TimeStep, e.inPlace(), hsb.Forcing[float64]{NonSolar: e.field(e.fluxes[0]), Salt: e.field(e.fluxes[1]), Evaporation: e.field(e.fluxes[2])})
}

func (e *device) State() (hsb.State[float64], error) {
	return e.ocean.Initial, e.gpu.Do(func(c *cuda.Calls) {
		for n, f := range e.onHost() {
			e.state[n].Get(c, e.stream, f.Data)
		}
	})
}

func (e *device) Close() error { return cmp.Or(e.Budget.Close(), e.gpu.Close()) }
