package model

import (
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
)

// Position returns the longitude and latitude of a column, or NaN if unknown.
func (m *Mesh) Position(r *Reader, i, j int) (lon, lat float64, err error) {
	if m.regular != nil {
		return m.regular.lon.centres[i], m.regular.lat.centres[j], nil
	}
	at := [2]float64{math.NaN(), math.NaN()}
	for n, f := range []Field{m.lon, m.lat} {
		if f.Present() && err == nil {
			err = Read(r, f, domain.Box{I0: i, I1: i + 1, J0: j, J1: j + 1}, 0, 1, at[n:n+1])
		}
	}
	return at[0], at[1], err
}

// Positions returns the longitude and latitude of every column, or absent fields
// if the files do not say. Callers share them, and must not change them.
func (m *Mesh) Positions() (lon, lat domain.Field[float64], err error) {
	if m.places == nil {
		if lon, lat, err = m.readPositions(); err != nil {
			return lon, lat, err
		}
		m.places = &[2]domain.Field[float64]{lon, lat}
	}
	return m.places[0], m.places[1], nil
}

func (m *Mesh) readPositions() (lon, lat domain.Field[float64], err error) {
	if m.regular != nil {
		lon, lat = domain.NewField(m.Grid.Surface(), 0.0), domain.NewField(m.Grid.Surface(), 0.0)
		for c := range lon.Data {
			lon.Data[c], lat.Data[c] = m.regular.lon.centres[c%m.Nx], m.regular.lat.centres[c/m.Nx]
		}
	} else if m.lon.Present() && m.lat.Present() {
		r := m.newReader()
		if lon, err = plane(r, m.lon, m.Grid); err == nil {
			lat, err = plane(r, m.lat, m.Grid)
		}
		if err == nil {
			m.placeLostLand(lon.Data, lat.Data)
		}
	}
	return lon, lat, err
}

// placeLostLand gives the land that no rank wrote a position from its own row, or
// else from the next, so that a map does not stretch out to 0E 0N.
func (m *Mesh) placeLostLand(lon, lat []float64) {
	lost := make([]bool, len(lon))
	for c, wet := range m.Surface.Packed(0) {
		lost[c] = wet == 0 && (lon[c] == 0 && lat[c] == 0 || IsFill(lon[c]) || IsFill(lat[c]))
	}
	borrow := func(c, from int) {
		if lost[c] && !lost[from] {
			lon[c], lat[c], lost[c] = lon[from], lat[from], false
		}
	}
	for row := 0; row < len(lon); row += m.Nx {
		for i := 1; i < m.Nx; i++ {
			borrow(row+i, row+i-1)
		}
		for i := m.Nx - 2; i >= 0; i-- {
			borrow(row+i, row+i+1)
		}
	}
	for c := m.Nx; c < len(lon); c++ {
		borrow(c, c-m.Nx)
	}
	for c := len(lon) - m.Nx - 1; c >= 0; c-- {
		borrow(c, c+m.Nx)
	}
}
