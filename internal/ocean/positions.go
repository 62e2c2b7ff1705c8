package ocean

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// Positions holds the longitude and latitude of every column [degrees].
type Positions struct {
	Lon, Lat domain.Field[float64]
}

// Known reports whether the files give the positions.
func (p Positions) Known() bool { return p.Lon.Data != nil }

// Positions reads the positions of the columns when it is first called. Callers share
// them, and must not change them.
func (m *Mesh) Positions(r *field.Reader) (Positions, error) {
	if m.positions == nil {
		positions, err := m.readPositions(r)
		if err != nil {
			return Positions{}, err
		}
		m.positions = &positions
	}
	return *m.positions, nil
}

func (m *Mesh) readPositions(r *field.Reader) (Positions, error) {
	if m.Regular != nil {
		p := Positions{domain.NewField(m.Grid.Surface(), 0.0), domain.NewField(m.Grid.Surface(), 0.0)}
		for c := range m.Columns() {
			p.Lon.Data[c] = m.Regular.Lon.Centres[c%m.Nx]
			p.Lat.Data[c] = m.Regular.Lat.Centres[c/m.Nx]
		}
		return p, nil
	}
	if !m.Lon.Present() || !m.Lat.Present() {
		return Positions{}, nil
	}
	lon, err := field.ReadPlane(r, m.Lon, m.Grid)
	if err != nil {
		return Positions{}, err
	}
	lat, err := field.ReadPlane(r, m.Lat, m.Grid)
	if err != nil {
		return Positions{}, err
	}
	m.placeUnwrittenLand(lon.Data, lat.Data)
	return Positions{lon, lat}, nil
}

// placeUnwrittenLand gives the land that no rank wrote a position from its own row, or
// else from the next row. Otherwise a map would stretch out to 0E 0N.
func (m *Mesh) placeUnwrittenLand(lon, lat []float64) {
	unplaced := make([]bool, len(lon))
	for c, wet := range m.Surface.Packed(0) {
		unplaced[c] = wet == 0 && (lon[c] == 0 && lat[c] == 0 || field.IsFill(lon[c]) || field.IsFill(lat[c]))
	}
	copyPosition := func(to, from int) {
		if unplaced[to] && !unplaced[from] {
			lon[to], lat[to] = lon[from], lat[from]
			unplaced[to] = false
		}
	}
	for row := 0; row < len(lon); row += m.Nx {
		for i := 1; i < m.Nx; i++ {
			copyPosition(row+i, row+i-1)
		}
		for i := m.Nx - 2; i >= 0; i-- {
			copyPosition(row+i, row+i+1)
		}
	}
	for c := m.Nx; c < len(lon); c++ {
		copyPosition(c, c-m.Nx)
	}
	for c := len(lon) - m.Nx - 1; c >= 0; c-- {
		copyPosition(c, c+m.Nx)
	}
}
