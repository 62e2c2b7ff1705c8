package model

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// readOtherMesh makes a mesh for files that have none of NEMO's: CMIP, MOM6,
// MITgcm and regular products.
func (o *opener) readOtherMesh(m *Mesh, src meshSource) (*domain.Mask, error) {
	lead := src.first.lead().v
	m.Grid, m.Name = lead.grid, lead.path
	if err := o.reserve(m); err != nil {
		return nil, err
	}
	if c := lead.coordinates; c != nil && c.lon != nil && !lead.tiled {
		m.regular = c
	}
	if err := o.readArea(m, src); err != nil {
		if lead.records > 0 && o.meshSets == nil {
			// An empty file is the greater fault.
			if _, empty := o.maskFromValues(m, src.first); empty != nil {
				return nil, empty
			}
		}
		return nil, err
	}
	if lon, lat := lookUp(src.sets, lonNames...), lookUp(src.sets, latNames...); lon != nil && lat != nil && m.sized(lon, lat) == nil {
		m.lon, m.lat = lon.field(0), lat.field(0)
	}
	m.restErr = o.findOtherThickness(m, src)
	m.levels = statedLevels(m, lead.coordinates)

	if mask := lookUp(src.sets, o.voc.rows[roleMask].names...); mask != nil && mask.deep() {
		if err := m.sized(mask); err != nil {
			return nil, err
		}
		m.choose("mask", "%s in %s", mask.name, filepath.Base(mask.path))
		return readMask(o.ctx, o.sweeper, mask.field(0), m.Grid)
	}
	if name := o.voc.mapped(roleMask); name != "" {
		return nil, fmt.Errorf("%s: the 3-D variable %s, which the settings give as the mask, is missing; correct the name, or give its file with --mesh", m.Name, name)
	}
	wet, err := o.maskFromValues(m, src.first)
	if err != nil {
		return nil, err
	}
	m.choose("mask", "the cells where %s has a value", lead.name)
	o.warn("%s has no land mask, so a cell counts as wet where %s has a value; give a mesh with --mesh to check that", m.Name, lead.name)
	return wet, o.checkDerivedMask(m, wet, src)
}

var (
	lonNames = []string{"nav_lon", "nav_lon_grid_T", "longitude", "lon", "geolon"}
	latNames = []string{"nav_lat", "nav_lat_grid_T", "latitude", "lat", "geolat"}
)

// leastTracer is far below any temperature or salinity, and above fill values
// such as -99.
const leastTracer = -90

// maskFromValues takes a cell as wet unless each tracer is fill, or each is 0.
// With one tracer, 0 may be a real value, so it is land only if fill is not.
func (o *opener) maskFromValues(m *Mesh, s *State) (*domain.Mask, error) {
	tracers := slices.DeleteFunc([]Field{s.Temperature, s.Salinity}, func(f Field) bool { return !f.Present() })
	var sawFill atomic.Bool
	build := func(zeroIsLand bool) (*domain.Mask, error) {
		return buildMask(o.ctx, o.sweeper, m.Grid, tracers, func(r *Reader, box domain.Box, k0, k1 int) ([]float32, error) {
			n := box.Columns() * (k1 - k0)
			wet, values := Buffer[float32](r, Spare, n), Buffer[float32](r, Spare2, n)
			clear(wet)
			for _, f := range tracers {
				if err := Read(r, f.stored(), box, k0, k1, values); err != nil {
					return nil, err
				}
				fill := false
				for c, x := range values {
					if !(x > leastTracer && x < Suspect) {
						fill = true
					} else if x != 0 || !zeroIsLand {
						wet[c] = 1
					}
				}
				sawFill.CompareAndSwap(false, fill)
			}
			return wet, nil
		})
	}
	wet, err := build(len(tracers) == 2)
	if err == nil && len(tracers) == 1 {
		var hasFill bool
		if hasFill, err = team.Any(o.comm, sawFill.Load()); err == nil && !hasFill {
			wet, err = build(true)
		}
	}
	if err == nil && wet.Count() == 0 {
		err = tracers[0].v.errorf("every value of record %d is fill, so there is no ocean in it; check how the file was made", tracers[0].record+1)
	}
	return wet, err
}

// checkDerivedMask looks for signs that a fill value stands in the water.
func (o *opener) checkDerivedMask(m *Mesh, wet *domain.Mask, src meshSource) (err error) {
	later := wet
	if src.last != src.first {
		if later, err = o.maskFromValues(m, src.last); err != nil {
			return err
		}
	}
	for j := range m.Ny {
		for i := range m.Nx {
			top, bottom := wet.Span(i, j)
			laterTop, laterBottom := later.Span(i, j)
			if laterBottom > 0 {
				top, bottom = laterTop, max(bottom, laterBottom)
			}
			for k := top; k < bottom; k++ {
				if !wet.Wet(i, j, k) {
					return fmt.Errorf("%s holds a fill value, though there is water above and below it or at a later time; "+
						"give the land mask with --mesh", src.first.lead().Locate(i, j, k))
				}
			}
		}
	}
	return nil
}

// findOtherThickness finds a thickness that holds for all time.
func (o *opener) findOtherThickness(m *Mesh, src meshSource) error {
	for _, r := range []role{roleThickness, roleCellVolume} {
		for _, d := range src.sets {
			if v := d.find(o.voc, r); v != nil && v.static() && m.sized(v) == nil {
				var err error
				m.rest, err = o.storedThickness(r, v.field(0))
				m.restName = fmt.Sprintf("%s in %s", v.name, filepath.Base(v.path))
				return err
			}
		}
	}
	lead := src.first.lead().v
	if profile := lookUpNumbers(src.sets, "drF"); len(profile) == m.Nz {
		fraction := lookUp(src.sets, "hFacC", "HFacC")
		if fraction == nil {
			return fmt.Errorf("%s: variable hFacC is missing, and drF alone ignores partial cells; give the grid file with --mesh", m.Name)
		}
		m.rest, m.restName = Thickness{cells: fraction.field(0), profile: profile}, "drF x "+fraction.name
		return m.sized(fraction)
	}
	// A model's own grid has partial cells, which its levels do not show.
	if c := lead.coordinates; c != nil && c.depth != nil && (m.regular != nil || c.depth.bounds != nil) {
		m.rest, m.restName = Thickness{profile: c.thicknesses(), path: m.Name, derived: true}, "derived from the depth axis"
		return nil
	}
	return lead.errorf("there is no cell thickness for it (e3t, thkcello or volcello) and no mesh; add the file that has one, give a mesh with --mesh, or, %s", roleThickness.remedy())
}
