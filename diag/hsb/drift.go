package hsb

import (
	"iter"
	"math"
)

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

	// These two need a linear free surface. Each is what the layer above z = 0 has gained, less the advected input,
	// divided by the volume of the ocean.
	MisfitTemperature float64 // bgmistem [degC]
	MisfitSalinity    float64 // bgmissal [psu]

	linearSurface bool
}

// Drift returns NEMO's outputs. The two fluxes are 0 until time has passed, and
// those that need a sea level or an upwelling that was not given are NaN.
func (l Ledger) Drift() Drift {
	const m3PerKm3, heatUnit = 1e9, 1e20
	change, in := l.Change, l.Inputs
	oceanVolume := l.Now.Volume.Hi
	volume, heat, salt := l.Unexplained()
	d := Drift{
		InputVolume:   in.Volume.Div(m3PerKm3).Hi,
		InputHeat:     l.Joules(in.Heat.Div(heatUnit)),
		InputSalt:     in.Salt.Div(m3PerKm3).Hi,
		Temperature:   heat.Div(oceanVolume).Hi,
		Salinity:      salt.Div(oceanVolume).Hi,
		Heat:          l.Joules(heat.Div(heatUnit)),
		Salt:          salt.Div(m3PerKm3).Hi,
		VolumeSSH:     volume.Div(m3PerKm3).Hi,
		linearSurface: l.LinearSurface,
	}
	if l.Elapsed > 0 {
		d.InputHeatFlux = l.Joules(in.Heat.Div(l.Now.Area.Hi).Div(l.Elapsed))
		d.HeatFlux = l.Joules(heat.Div(l.Now.Area.Hi).Div(l.Elapsed))
	}
	if l.LinearSurface {
		d.MisfitTemperature = difference(change.SurfaceHeat, in.AdvectedHeat).Div(oceanVolume).Hi
		d.MisfitSalinity = difference(change.SurfaceSalt, in.AdvectedSalt).Div(oceanVolume).Hi
	} else {
		d.VolumeCells = difference(change.Volume, in.Volume).Div(m3PerKm3).Hi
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
		for _, output := range [...]struct {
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
			{"bgvole3t", d.VolumeCells, !d.linearSurface},
			{"bgmistem", d.MisfitTemperature, d.linearSurface},
			{"bgmissal", d.MisfitSalinity, d.linearSurface},
		} {
			if output.written && !math.IsNaN(output.value) && !yield(output.name, output.value) {
				return
			}
		}
	}
}
