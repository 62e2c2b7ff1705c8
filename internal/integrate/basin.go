package integrate

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Basin is the water that is summed: a mask and an area on some mesh, cut into subdomains.
type Basin struct {
	Columns int              // how many have water
	Area    mpp.DoubleDouble // [m2]

	mesh          *ocean.Mesh
	mask, surface *domain.Mask
	within        *domain.Mask // 2-D: the columns, wet or dry, that the basin speaks for
	subdomains    []subdomain
}

// A subdomain is all that one simulated rank sees of a basin. Its arrays are its own,
// and start at the corner of its box.
type subdomain struct {
	box           domain.Box
	mask, surface *domain.Mask
	area          domain.Field[float64]
}

// local moves a box from the global grid to the subdomain's own.
func (s *subdomain) local(b domain.Box) domain.Box {
	return domain.Box{I0: b.I0 - s.box.I0, I1: b.I1 - s.box.I0, J0: b.J0 - s.box.J0, J1: b.J1 - s.box.J0}
}

// Subdomains returns how many ranks the settings ask to have simulated in one process.
func Subdomains(settings namelist.Settings) int {
	ni, nj, _ := settings.Layout() // Settings that are not valid ask for none.
	return ni * max(nj, 1)
}

// WholeBasin returns all the water of a mesh.
func (s *Summer) WholeBasin(m *ocean.Mesh) (*Basin, error) {
	return s.newBasin(m, m.Mask, m.Surface, m.Area)
}

// BasinWithin returns the water in some of the columns of a mesh.
func (s *Summer) BasinWithin(m *ocean.Mesh, columns *domain.Mask) (*Basin, error) {
	b, err := s.newBasin(m, m.Mask.Within(columns), m.Surface.Within(columns), m.Area)
	if err == nil {
		b.within = b.surface
	}
	return b, err
}

// Surface returns the columns of the basin. The caller must not change them.
func (b *Basin) Surface() *domain.Mask { return b.surface }

func (s *Summer) newBasin(m *ocean.Mesh, mask, surface *domain.Mask, area domain.Field[float64]) (*Basin, error) {
	var total mpp.Exact
	for c, wet := range surface.Packed(0) {
		if wet != 0 {
			total.Add(area.Data[c])
		}
	}
	b := &Basin{
		Columns: surface.Count(), Area: total.DoubleDouble(), mesh: m, mask: mask, surface: surface, within: m.Interior,
	}
	if Subdomains(s.settings) == 1 || b.Columns == 0 {
		b.subdomains = []subdomain{{box: m.Box(), mask: mask, surface: surface, area: area}}
		return b, nil
	}
	parts, err := domain.Decompose(m.Grid, m.Topology, s.layoutOn(m), surface)
	if err != nil {
		return nil, fmt.Errorf("--ranks %s: %w; ask for fewer", s.settings.Ranks, err)
	}
	for _, part := range parts {
		box := part.Inner
		b.subdomains = append(b.subdomains,
			subdomain{box: box, mask: mask.Sub(box), surface: surface.Sub(box), area: area.Sub(box)})
	}
	return b, nil
}

// layoutOn returns the layout that the settings ask for. The width of the halo sizes the
// subdomains on a fold. It is 1 in a model that stores its halo, and 2 in a newer one.
func (s *Summer) layoutOn(m *ocean.Mesh) domain.Layout {
	ni, nj, _ := s.settings.Layout() // They were checked when the run was opened.
	halo := 2
	if m.Topology.Rim {
		halo = 1
	}
	if nj == 0 {
		return domain.ChooseLayout(m.Grid, m.Topology, halo, ni)
	}
	return domain.Layout{Ni: ni, Nj: nj, Halo: halo}
}

// basinOf returns the water of a state. That is the usual basin, unless the state has a
// mask or an area of its own. A column with no area is then left out.
func (s *Summer) basinOf(ctx context.Context, usual *Basin, state *ocean.State) (*Basin, error) {
	if !state.HasOwnCoast() {
		return usual, nil
	}
	m := usual.mesh
	mask, area := m.Mask, m.Area
	if state.Mask.Present() {
		err := s.withSweeper(func(sweeper *sweep.Sweeper) (err error) {
			mask, err = sweeper.ReadMask(ctx, m.Grid, state.Mask)
			return err
		})
		if err != nil {
			return nil, err
		}
		mask = mask.Within(m.Interior)
		if m.CellsMayEmpty && mask.Count() == 0 {
			return nil, state.Mask.Var.Errorf("record %d leaves no cell wet; %s",
				state.Mask.Record+1, field.WaitForTheModel)
		}
	}
	if state.Area.Present() {
		var err error
		area, err = field.ReadPlane(s.run.NewReader(), state.Area, m.Grid)
		if err != nil {
			return nil, err
		}
		for c, wet := range mask.Columns().Packed(0) {
			if a := area.Data[c]; wet != 0 && !(a >= 0 && a < field.ObviousFill) {
				return nil, state.Area.FillError(c%m.Nx, c/m.Nx, 0, a)
			}
		}
		mask = mask.Within(domain.MaskOf(area))
	}
	return s.newBasin(m, mask, mask.Columns(), area)
}
