package demo

//go:generate ../../../scripts/ptx

import (
	"cmp"
	"context"
	_ "embed" // the kernels

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	gpu "github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/demo/hdiag"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
)

//go:embed step.ptx
var ptx string

var module = &cuda.Module{PTX: ptx}

// A device is the Engine that runs on a GPU. In a step, only the budget's sums leave the GPU.
type device struct {
	ocean    *Ocean
	budget   *hsb.Budget[float64]
	gpu      *cuda.Device
	stream   cuda.Stream
	operator hdiag.Operator

	// These arrays are the state, and a spare one that takes each product.
	thickness, temperature, salinity, ssh, spare deviceArray
	// These arrays are copies of the Ocean's.
	depth, heat, salt, evaporation, leak deviceArray
	// These arrays are the fluxes of the last step.
	heatFlux, saltFlux, evaporationFlux deviceArray
}

type deviceArray = cuda.Array[float64]

// A copiedField is a field on the host and its copy on the GPU.
type copiedField struct {
	host   domain.Field[float64]
	device *deviceArray
}

// NewDevice returns the Engine that runs on the first GPU. Its State is copied into
// the arrays of o.Initial.
func NewDevice(o *Ocean) (Engine, error) {
	card, err := cuda.Open(0)
	if err != nil {
		return nil, err
	}
	e := &device{ocean: o, gpu: card}
	if err := e.start(); err != nil {
		_ = card.Close() // The first error is the one to report.
		return nil, err
	}
	return e, nil
}

// start copies the ocean to the GPU, and starts its budget there.
func (e *device) start() error {
	if err := e.gpu.Do(e.upload); err != nil {
		return err
	}
	config := hsb.Config{Area: e.ocean.Area, Mask: e.ocean.Mask, Device: gpu.GPU(0, uintptr(e.stream))}
	var err error
	e.budget, err = hsb.New(config, e.stateOnGPU())
	return err
}

func (e *device) upload(c *cuda.Calls) {
	o := e.ocean
	e.stream = c.NewStream()
	e.operator.Upload(c, e.stream, o.Transport)
	for _, f := range e.stateFields() {
		f.device.Set(c, e.stream, f.host.Data)
	}
	e.depth.Set(c, e.stream, o.Depth.Data)
	e.heat.Set(c, e.stream, o.Heat.Data)
	e.salt.Set(c, e.stream, o.Salt.Data)
	e.evaporation.Set(c, e.stream, o.Evaporation.Data)
	e.leak.Set(c, e.stream, o.Leak.Data)
	e.heatFlux.Resize(c, o.Area.Columns())
	e.saltFlux.Resize(c, o.Area.Columns())
	e.evaporationFlux.Resize(c, o.Area.Columns())
	e.spare.Resize(c, o.Transport.Rows)
}

func (e *device) stateFields() [4]copiedField {
	state := e.ocean.Initial
	return [...]copiedField{
		{state.Thickness, &e.thickness},
		{state.Temperature, &e.temperature},
		{state.Salinity, &e.salinity},
		{state.SSH, &e.ssh},
	}
}

// field returns an array of the GPU as a field that the budget reads in place.
func (e *device) field(array deviceArray) domain.Field[float64] {
	g := e.ocean.Area.Grid
	g.Nz = array.Len / g.Columns()
	return gpu.Field[float64](uintptr(array.Pointer), g)
}

func (e *device) stateOnGPU() hsb.State[float64] {
	return hsb.State[float64]{
		Thickness:   e.field(e.thickness),
		Temperature: e.field(e.temperature),
		Salinity:    e.field(e.salinity),
		SSH:         e.field(e.ssh),
	}
}

// oceanArgs has the layout of Ocean in step.cu.
type oceanArgs struct {
	columns, levels int
	state           [4]cuda.Pointer
	fixed           [5]cuda.Pointer
	fluxes          [3]cuda.Pointer
	StepFactors
}

func (e *device) launch(c *cuda.Calls, kernel string, threads int, factors StepFactors) {
	g := e.ocean.Mask.Grid()
	cuda.Launch(c, e.stream, cuda.Kernel{Module: module, Name: kernel}, cuda.Threads(threads), oceanArgs{
		columns: g.Columns(),
		levels:  g.Nz,
		state:   [...]cuda.Pointer{e.thickness.Pointer, e.temperature.Pointer, e.salinity.Pointer, e.ssh.Pointer},
		fixed: [...]cuda.Pointer{
			e.depth.Pointer, e.heat.Pointer, e.salt.Pointer, e.evaporation.Pointer, e.leak.Pointer,
		},
		fluxes:      [...]cuda.Pointer{e.heatFlux.Pointer, e.saltFlux.Pointer, e.evaporationFlux.Pointer},
		StepFactors: factors,
	})
}

func (e *device) Step(ctx context.Context, factors StepFactors) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := e.gpu.Do(func(c *cuda.Calls) {
		e.launch(c, "to_contents", e.spare.Len, factors)
		for _, content := range []*deviceArray{&e.thickness, &e.temperature, &e.salinity} {
			e.operator.Mul(c, e.stream, e.spare, *content)
			*content, e.spare = e.spare, *content
		}
		e.launch(c, "force_and_divide", e.ocean.Area.Columns(), factors)
	})
	if err != nil {
		return err
	}
	return e.budget.Step(TimeStep, e.stateOnGPU(), hsb.Forcing[float64]{
		NonSolar:    e.field(e.heatFlux),
		Salt:        e.field(e.saltFlux),
		Evaporation: e.field(e.evaporationFlux),
	})
}

func (e *device) Ledger() hsb.Ledger { return e.budget.Ledger() }

func (e *device) State() (hsb.State[float64], error) {
	err := e.gpu.Do(func(c *cuda.Calls) {
		for _, f := range e.stateFields() {
			f.device.Get(c, e.stream, f.host.Data)
		}
	})
	return e.ocean.Initial, err
}

func (e *device) Close() error {
	budgetErr := e.budget.Close()
	gpuErr := e.gpu.Close()
	return cmp.Or(budgetErr, gpuErr)
}
