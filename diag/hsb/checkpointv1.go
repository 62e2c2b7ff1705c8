package hsb

import "github.com/hsbdiag/hsbdiag/mpp"

// checkpointV1 is the body of a checkpoint of version 1. Its fields are stored in order, with no padding.
//
// The types in this file are the format, and must never change. They hold no public type, so a new public field
// cannot change them. A new format needs a new version, with types of its own.
type checkpointV1 struct {
	LinearSurface, NoSeaLevel, NoUpwelling bool

	Rho0         float64 // [kg m-3]
	Cp           float64 // [J kg-1 K-1]
	Elapsed      float64 // [s]
	Initial, Now contentsV1
	Inputs       inputsV1
}

// contentsV1 has the units of [Contents].
type contentsV1 struct {
	Area, Volume, Heat, Salt                doubleDoubleV1
	SurfaceVolume, SurfaceHeat, SurfaceSalt doubleDoubleV1
}

// inputsV1 has the units of [Inputs].
type inputsV1 struct {
	Volume, Heat, Salt         doubleDoubleV1
	AdvectedHeat, AdvectedSalt doubleDoubleV1
}

type doubleDoubleV1 struct{ Hi, Lo float64 }

func toV1(c *checkpoint) checkpointV1 {
	number := func(x mpp.DoubleDouble) doubleDoubleV1 { return doubleDoubleV1{Hi: x.Hi, Lo: x.Lo} }
	contents := func(c Contents) contentsV1 {
		return contentsV1{
			Area:          number(c.Area),
			Volume:        number(c.Volume),
			Heat:          number(c.Heat),
			Salt:          number(c.Salt),
			SurfaceVolume: number(c.SurfaceVolume),
			SurfaceHeat:   number(c.SurfaceHeat),
			SurfaceSalt:   number(c.SurfaceSalt),
		}
	}
	return checkpointV1{
		LinearSurface: c.LinearSurface,
		NoSeaLevel:    c.NoSeaLevel,
		NoUpwelling:   c.NoUpwelling,
		Rho0:          c.Rho0,
		Cp:            c.Cp,
		Elapsed:       c.Elapsed,
		Initial:       contents(c.Initial),
		Now:           contents(c.Now),
		Inputs: inputsV1{
			Volume:       number(c.Inputs.Volume),
			Heat:         number(c.Inputs.Heat),
			Salt:         number(c.Inputs.Salt),
			AdvectedHeat: number(c.Inputs.AdvectedHeat),
			AdvectedSalt: number(c.Inputs.AdvectedSalt),
		},
	}
}

func fromV1(c *checkpointV1) checkpoint {
	number := func(x doubleDoubleV1) mpp.DoubleDouble { return mpp.DoubleDouble{Hi: x.Hi, Lo: x.Lo} }
	contents := func(c contentsV1) Contents {
		return Contents{
			Area:          number(c.Area),
			Volume:        number(c.Volume),
			Heat:          number(c.Heat),
			Salt:          number(c.Salt),
			SurfaceVolume: number(c.SurfaceVolume),
			SurfaceHeat:   number(c.SurfaceHeat),
			SurfaceSalt:   number(c.SurfaceSalt),
		}
	}
	return checkpoint{
		Constants:     Constants{Rho0: c.Rho0, Cp: c.Cp},
		LinearSurface: c.LinearSurface,
		NoSeaLevel:    c.NoSeaLevel,
		NoUpwelling:   c.NoUpwelling,
		Elapsed:       c.Elapsed,
		Initial:       contents(c.Initial),
		Now:           contents(c.Now),
		Inputs: Inputs{
			Volume:       number(c.Inputs.Volume),
			Heat:         number(c.Inputs.Heat),
			Salt:         number(c.Inputs.Salt),
			AdvectedHeat: number(c.Inputs.AdvectedHeat),
			AdvectedSalt: number(c.Inputs.AdvectedSalt),
		},
	}
}
