package kernel

import (
	"errors"

	"github.com/hsbdiag/hsbdiag/domain"
)

// A Device does the column sums. Many goroutines may use one device, each with its own Columns or Summer.
type Device interface {
	// Backend names the code that runs the fused or the staged form: "go", "avx2", "avx512", "neon" or "cuda".
	Backend(staged bool) string

	// NewColumns returns running sums for slabs of levels.
	NewColumns() *Columns

	// NewSummer32 and NewSummer64 return a Summer for the steps of a model. [NewSummer] chooses between them.
	NewSummer32(StepOptions) (Summer[float32], error)
	NewSummer64(StepOptions) (Summer[float64], error)

	// Err returns the first failure of the device. After a failure it does no more work, and the sums in its Columns
	// mean nothing. The methods of Columns return no errors, so check Err before you believe their results.
	Err() error

	// Close waits for the device's work, and frees all its Columns and Summers.
	Close() error
}

// NewSummer returns a device's Summer for arrays of type F.
func NewSummer[F domain.Float](d Device, options StepOptions) (Summer[F], error) {
	newSummer, isFloat32 := any(d.NewSummer32).(func(StepOptions) (Summer[F], error))
	if !isFloat32 {
		newSummer = any(d.NewSummer64).(func(StepOptions) (Summer[F], error))
	}
	return newSummer(options)
}

// A Processor is the [Device] that runs on the host, with one instruction set. It never fails.
type Processor struct {
	ISA ISA
}

// Backend names the instruction set. The staged form is always plain Go.
func (p Processor) Backend(staged bool) string {
	if staged {
		return Portable.String()
	}
	return p.ISA.String()
}

// NewColumns returns running sums in the host's memory.
func (p Processor) NewColumns() *Columns { return &Columns{isa: p.ISA} }

// NewSummer32 returns a Summer for float32 arrays.
func (p Processor) NewSummer32(options StepOptions) (Summer[float32], error) {
	return newHostSummer[float32](p, options), nil
}

// NewSummer64 returns a Summer for float64 arrays.
func (p Processor) NewSummer64(options StepOptions) (Summer[float64], error) {
	return newHostSummer[float64](p, options), nil
}

func newHostSummer[F domain.Float](p Processor, options StepOptions) Summer[F] {
	if options.Staged {
		return &stagedSummer[F]{linearSurface: options.LinearSurface}
	}
	return newFusedSummer[F](p, options)
}

// Err returns nil.
func (Processor) Err() error { return nil }

// Close does nothing.
func (Processor) Close() error { return nil }

// An Opener stands for a device that is not open yet. The public API passes it on as hsb.Device, so it has no
// exported fields or methods.
type Opener struct {
	open func() (Device, error)
}

// NewOpener returns an Opener that calls open each time it is used.
func NewOpener(open func() (Device, error)) *Opener { return &Opener{open: open} }

// Open opens the device that an Opener stands for. The caller must close the device.
func Open(o *Opener) (Device, error) {
	if o.open == nil {
		return nil, errors.New("hsb: the Device is empty; take one from package cuda")
	}
	return o.open()
}
