package hsb

import (
	"iter"
	"math"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// Contents are the integrals of one state over the wet interior, with A the
// area of a column.
type Contents struct {
	Area   mpp.DoubleDouble // sum(A) [m2]
	Volume mpp.DoubleDouble // sum(A e3t) [m3]
	Heat   mpp.DoubleDouble // sum(A e3t T) [degC m3]
	Salt   mpp.DoubleDouble // sum(A e3t S) [psu m3]

	// The layer between z = 0 and the sea surface. Only a linear free surface
	// leaves it out of the cells, so only then are its heat and salt taken,
	// from the first wet level of each column.
	SurfaceVolume mpp.DoubleDouble // sum(A ssh) [m3]
	SurfaceHeat   mpp.DoubleDouble // sum(A ssh T) [degC m3]
	SurfaceSalt   mpp.DoubleDouble // sum(A ssh S) [psu m3]
}

// Sub returns c - o, each difference exact and rounded once.
func (c Contents) Sub(o Contents) Contents {
	return Contents{
		difference(c.Area, o.Area), difference(c.Volume, o.Volume), difference(c.Heat, o.Heat), difference(c.Salt, o.Salt),
		difference(c.SurfaceVolume, o.SurfaceVolume), difference(c.SurfaceHeat, o.SurfaceHeat), difference(c.SurfaceSalt, o.SurfaceSalt),
	}
}

func difference(a, b mpp.DoubleDouble) mpp.DoubleDouble { return mpp.Total(a, b.Neg()) }

// Inputs are what the forcing has put into the ocean over some time.
type Inputs struct {
	Volume mpp.DoubleDouble // frc_v [m3]
	Heat   mpp.DoubleDouble // frc_t [degC m3]
	Salt   mpp.DoubleDouble // frc_s [psu m3]

	// Carried down through z = 0, with a linear free surface.
	AdvectedHeat mpp.DoubleDouble // frc_wn_t [degC m3]
	AdvectedSalt mpp.DoubleDouble // frc_wn_s [psu m3]
}

// Add returns in + o.
func (in Inputs) Add(o Inputs) Inputs {
	return Inputs{
		mpp.Total(in.Volume, o.Volume), mpp.Total(in.Heat, o.Heat), mpp.Total(in.Salt, o.Salt),
		mpp.Total(in.AdvectedHeat, o.AdvectedHeat), mpp.Total(in.AdvectedSalt, o.AdvectedSalt),
	}
}

// A Ledger sets the change in an ocean's contents against its inputs.
type Ledger struct {
	Constants
	LinearSurface bool
	NoSeaLevel    bool // the model gives none
	NoUpwelling   bool // some step gave none, so the advected inputs are not known

	Now     Contents
	Change  Contents // since the start
	Inputs  Inputs   // since the start
	Elapsed float64  // since the start [s]
}

// Joules converts a heat content from degC m3.
func (c Constants) Joules(heat mpp.DoubleDouble) float64 { return heat.Mul(c.Rho0).Mul(c.Cp).Hi }

// Kilograms converts a salt content from psu m3.
func (c Constants) Kilograms(salt mpp.DoubleDouble) float64 { return salt.Mul(c.Rho0).Div(1000).Hi }

// Drift holds NEMO's thirteen outputs, in the units of NEMO 4 and 5. A drift is
// a change in content less the inputs: zero if the model conserves.
type Drift struct {
	InputVolume   float64 // bgfrcvol [km3]
	InputHeat     float64 // bgfrctem [1e20 J]
	InputHeatFlux float64 // bgfrchfx [W m-2]
	InputSalt     float64 // bgfrcsal [psu km3]

	Temperature float64 // bgtemper [degC]
	Salinity    float64 // bgsaline [psu]
	Heat        float64 // bgheatco [1e20 J]
	HeatFlux    float64 // bgheatfx [W m-2]
	Salt        float64 // bgsaltco [psu km3]
	VolumeSSH   float64 // bgvolssh, from the sea level [km3]
	VolumeCells float64 // bgvole3t, from the thicknesses; not with a linear free surface [km3]

	// With a linear free surface: what the ssh layer has gained, less the
	// advected inputs, spread over the ocean.
	MisfitTemperature float64 // bgmistem [degC]
	MisfitSalinity    float64 // bgmissal [psu]

	linear bool
}

// Unexplained returns the change in volume (from the sea level) [m3], heat
// [degC m3] and salt [psu m3] that the inputs do not account for.
func (l Ledger) Unexplained() (volume, heat, salt mpp.DoubleDouble) {
	c, in := l.Change, l.Inputs
	return difference(c.SurfaceVolume, in.Volume),
		mpp.Total(c.Heat, c.SurfaceHeat, in.Heat.Neg()),
		mpp.Total(c.Salt, c.SurfaceSalt, in.Salt.Neg())
}

// Drift returns NEMO's outputs. The two fluxes are 0 until time has passed, and
// those that need a sea level or an upwelling that was not given are NaN.
func (l Ledger) Drift() Drift {
	c, in, total := l.Change, l.Inputs, l.Now.Volume.Hi
	volume, heat, salt := l.Unexplained()
	d := Drift{
		InputVolume: in.Volume.Div(1e9).Hi,
		InputHeat:   l.Joules(in.Heat.Div(1e20)),
		InputSalt:   in.Salt.Div(1e9).Hi,
		Temperature: heat.Div(total).Hi,
		Salinity:    salt.Div(total).Hi,
		Heat:        l.Joules(heat.Div(1e20)),
		Salt:        salt.Div(1e9).Hi,
		VolumeSSH:   volume.Div(1e9).Hi,
		linear:      l.LinearSurface,
	}
	if l.Elapsed > 0 {
		d.InputHeatFlux = l.Joules(in.Heat.Div(l.Now.Area.Hi).Div(l.Elapsed))
		d.HeatFlux = l.Joules(heat.Div(l.Now.Area.Hi).Div(l.Elapsed))
	}
	if l.LinearSurface {
		d.MisfitTemperature = difference(c.SurfaceHeat, in.AdvectedHeat).Div(total).Hi
		d.MisfitSalinity = difference(c.SurfaceSalt, in.AdvectedSalt).Div(total).Hi
	} else {
		d.VolumeCells = difference(c.Volume, in.Volume).Div(1e9).Hi
	}
	if l.NoSeaLevel {
		d.VolumeSSH = math.NaN()
	}
	if l.LinearSurface && l.NoUpwelling {
		d.MisfitTemperature, d.MisfitSalinity = math.NaN(), math.NaN()
	}
	return d
}

// All yields the outputs under NEMO's names, leaving out those that are not known
// and those that NEMO does not write for this kind of free surface.
func (d Drift) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, o := range [...]struct {
			name    string
			value   float64
			written bool
		}{
			{"bgfrcvol", d.InputVolume, true},
			{"bgfrctem", d.InputHeat, true},
			{"bgfrchfx", d.InputHeatFlux, true},
			{"bgfrcsal", d.InputSalt, true},
			{"bgtemper", d.Temperature, true},
			{"bgsaline", d.Salinity, true},
			{"bgheatco", d.Heat, true},
			{"bgheatfx", d.HeatFlux, true},
			{"bgsaltco", d.Salt, true},
			{"bgvolssh", d.VolumeSSH, true},
			{"bgvole3t", d.VolumeCells, !d.linear},
			{"bgmistem", d.MisfitTemperature, d.linear},
			{"bgmissal", d.MisfitSalinity, d.linear},
		} {
			if o.written && !math.IsNaN(o.value) && !yield(o.name, o.value) {
				return
			}
		}
	}
}
