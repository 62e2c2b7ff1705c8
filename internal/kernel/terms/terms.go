// Package terms is what a budget and its back ends share: the sums of a step, the
// arrays that they are made from, and the interface that makes them.
package terms

import (
	"errors"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Term is one of the global sums of a step. The CUDA kernels repeat the numbers.
type Term int

// The terms. The first seven are the contents.
const (
	Area Term = iota
	Volume
	Heat
	Salt
	SurfaceVolume
	SurfaceHeat
	SurfaceSalt

	WaterOut     // [kg s-1]
	WaterIn      // [kg s-1]
	HeatFlux     // [W]
	DilutionHeat // [kg degC s-1]
	SaltFlux     // [g s-1]
	UpwelledHeat // [degC m3 s-1]
	UpwelledSalt // [psu m3 s-1]

	VolumeChange // of the staged form, whose heat and salt are changes too
	Count

	NumContents = SurfaceSalt + 1
)

// Sums holds every term.
type Sums = [Count]mpp.Exact

// An Input is an array of a step, with what is expected of it.
type Input[F domain.Float] struct {
	Name     string
	Field    domain.Field[F]
	Deep     bool // 3-D
	Required bool
	Term     Term // that a 2-D field adds to
}

// Present reports whether the model has given the array.
func (in *Input[F]) Present() bool { return in.Field.Data != nil }

// Places in the list of inputs. The 2-D fields start at InSSH.
const (
	InThickness = iota
	InTemperature
	InSalinity
	InUpwelling
	InTemperatureBefore
	InSalinityBefore
	InSSH

	NumInputs = 22
)

// A Summer computes one rank's sums. In the staged form, the volume change, heat
// and salt of every sum but the first are changes from that one's state.
type Summer[F domain.Float] interface {
	// Remask takes the area, and a mask that is dry outside the interior.
	Remask(area domain.Field[float64], wet *domain.Mask) error
	// Submit starts on the sums, and returns once the arrays may be changed.
	Submit(in *[NumInputs]Input[F]) error
	// Collect returns the sums, which are good until the next Submit.
	Collect() (*Sums, error)
	Close() error
}

// Options say how a Summer works.
type Options struct {
	Linear  bool // the free surface is
	Staged  bool
	Threads int // of the processor
}

// A Device makes summers that run on something other than the processor.
type Device struct {
	single func(Options) (Summer[float32], error)
	double func(Options) (Summer[float64], error)
}

// NewDevice returns a device with a maker for each precision.
func NewDevice(single func(Options) (Summer[float32], error), double func(Options) (Summer[float64], error)) *Device {
	return &Device{single, double}
}

// On returns a device's summer for a precision.
func On[F domain.Float](d *Device, o Options) (Summer[F], error) {
	newSummer, single := any(d.single).(func(Options) (Summer[F], error))
	if !single {
		newSummer = any(d.double).(func(Options) (Summer[F], error))
	}
	if newSummer == nil {
		return nil, errors.New("hsb: the Device is empty; take one from package cuda")
	}
	return newSummer(o)
}

// EverWet returns the 2-D mask of the columns that are wet or, if before is not
// nil, in it. The staged form counts a column that has dried.
func EverWet(before, wet *domain.Mask) *domain.Mask {
	return domain.MaskWhere(wet.Grid().Surface(), func(i, j, _ int) bool {
		return before != nil && before.Wet(i, j, 0) || wet.WetColumn(i, j)
	})
}
