package hsb

import (
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Contents are the integrals of one state over the wet interior, with A the
// area of a column.
type Contents struct {
	Area   mpp.DoubleDouble // sum(A) [m2]
	Volume mpp.DoubleDouble // sum(A e3t) [m3]
	Heat   mpp.DoubleDouble // sum(A e3t T) [degC m3]
	Salt   mpp.DoubleDouble // sum(A e3t S) [psu m3]

	// These describe the layer between z = 0 and the sea surface. Only a linear free surface leaves that layer out of
	// the cells, so only then are its heat and salt summed. T and S are those of each column's first wet level.
	SurfaceVolume mpp.DoubleDouble // sum(A ssh) [m3]
	SurfaceHeat   mpp.DoubleDouble // sum(A ssh T) [degC m3]
	SurfaceSalt   mpp.DoubleDouble // sum(A ssh S) [psu m3]
}

// Sub returns c - o. Each difference is taken exactly, and rounded once.
func (c Contents) Sub(o Contents) Contents {
	return Contents{
		Area:          difference(c.Area, o.Area),
		Volume:        difference(c.Volume, o.Volume),
		Heat:          difference(c.Heat, o.Heat),
		Salt:          difference(c.Salt, o.Salt),
		SurfaceVolume: difference(c.SurfaceVolume, o.SurfaceVolume),
		SurfaceHeat:   difference(c.SurfaceHeat, o.SurfaceHeat),
		SurfaceSalt:   difference(c.SurfaceSalt, o.SurfaceSalt),
	}
}

// difference returns a - b, rounded once.
func difference(a, b mpp.DoubleDouble) mpp.DoubleDouble { return mpp.Total(a, b.Neg()) }

// Inputs are what the forcing has put into the ocean over some time.
type Inputs struct {
	Volume mpp.DoubleDouble // frc_v [m3]
	Heat   mpp.DoubleDouble // frc_t [degC m3]
	Salt   mpp.DoubleDouble // frc_s [psu m3]

	// With a linear free surface, these have been carried down through z = 0.
	AdvectedHeat mpp.DoubleDouble // frc_wn_t [degC m3]
	AdvectedSalt mpp.DoubleDouble // frc_wn_s [psu m3]
}

// Add returns in + o.
func (in Inputs) Add(o Inputs) Inputs {
	return Inputs{
		Volume:       mpp.Total(in.Volume, o.Volume),
		Heat:         mpp.Total(in.Heat, o.Heat),
		Salt:         mpp.Total(in.Salt, o.Salt),
		AdvectedHeat: mpp.Total(in.AdvectedHeat, o.AdvectedHeat),
		AdvectedSalt: mpp.Total(in.AdvectedSalt, o.AdvectedSalt),
	}
}

// A Ledger holds the change in an ocean's contents, and the inputs that should explain it.
type Ledger struct {
	Constants
	LinearSurface bool
	NoSeaLevel    bool // whether the model gives no sea level
	NoUpwelling   bool // whether some step gave no upwelling, so that the advected inputs are not known

	Now     Contents
	Change  Contents // since the start
	Inputs  Inputs   // since the start
	Elapsed float64  // since the start [s]
}

// Joules converts a heat content from degC m3.
func (c Constants) Joules(heat mpp.DoubleDouble) float64 { return heat.Mul(c.Rho0).Mul(c.Cp).Hi }

// Kilograms converts a salt content from psu m3.
func (c Constants) Kilograms(salt mpp.DoubleDouble) float64 { return salt.Mul(c.Rho0).Div(1000).Hi }

// Unexplained returns the change in volume (from the sea level) [m3], heat
// [degC m3] and salt [psu m3] that the inputs do not account for.
func (l Ledger) Unexplained() (volume, heat, salt mpp.DoubleDouble) {
	volume = difference(l.Change.SurfaceVolume, l.Inputs.Volume)
	heat = mpp.Total(l.Change.Heat, l.Change.SurfaceHeat, l.Inputs.Heat.Neg())
	salt = mpp.Total(l.Change.Salt, l.Change.SurfaceSalt, l.Inputs.Salt.Neg())
	return volume, heat, salt
}
