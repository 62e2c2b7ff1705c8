package model

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Mesh is a grid as a budget needs it. Its 2-D arrays and mask are in memory;
// its thicknesses stay in the files.
type Mesh struct {
	domain.Grid
	Topology domain.Topology
	Area     domain.Field[float64] // [m2]
	Interior *domain.Mask          // 2-D: the columns that are no copy
	Mask     *domain.Mask          // wet, and no copy
	Surface  *domain.Mask          // 2-D: the columns of Mask that have water

	Name      string
	Choices   []Choice
	WetPivots int // of a T fold

	comm     mpp.Comm // the ranks that each hold a copy
	nemo     bool
	masked   bool // NEMO wrote its mask, so it is no mere input
	rest     Thickness
	restErr  error                 // why there is none
	restName string                // says what it is made of
	depth    domain.Field[float64] // of each column at rest, once needed [m]
	levels   []level               // of a mesh that is not NEMO's, if its files give them
	lon, lat Field
	regular  *coordinates
	places   *[2]domain.Field[float64] // lon and lat, once needed
}

// meshSource is what a mesh is built from.
type meshSource struct {
	sets        []*dataset
	nemo        bool
	first, last *State // of the series, if there is one
}

func (m *Mesh) choose(what, format string, args ...any) {
	(*choices)(&m.Choices).add(what, format, args...)
}

func (m *Mesh) newReader() *Reader { return &Reader{comm: m.comm} }

func (o *opener) buildMesh(src meshSource) (*Mesh, error) {
	m := &Mesh{comm: o.comm, nemo: src.nemo}
	for _, d := range src.sets {
		if d.err != nil {
			return nil, d.err
		}
		if src.nemo {
			m.Name = strings.TrimPrefix(m.Name+" + "+d.label(), " + ")
		}
	}
	o.progress("reading the mesh", 0)
	read := o.readOtherMesh
	if src.nemo {
		read = o.readNEMOMesh
	}
	wet, err := read(m, src)
	if err != nil {
		return nil, err
	}
	if err := o.findInterior(m, wet, src); err != nil {
		return nil, err
	}
	m.Mask = wet.Within(m.Interior)
	m.Surface = columnsOf(m.Mask)
	if m.Surface.Count() == 0 {
		return nil, fmt.Errorf("%s: the mesh has no wet cell; give the run's own with --mesh", m.Name)
	}
	for n, a := range m.Area.Data {
		if i, j := n%m.Nx, n/m.Nx; !(a > 0 && a < 1e15) && m.Surface.Wet(i, j, 0) {
			return nil, fmt.Errorf("%s: the area (%s) of the wet column i=%d, j=%d is %g; give a sound mesh with --mesh", m.Name, m.Choices[0].How, i+1, j+1, a)
		}
	}
	o.warnOfPivots(m, wet)
	o.Meshes = append(o.Meshes, m)
	return m, nil
}

func columnsOf(wet *domain.Mask) *domain.Mask {
	columns := domain.NewMask(wet.Grid().Surface())
	dst := columns.Packed(0)
	for k := 0; k < wet.Grid().Nz; k += 8 {
		for c, b := range wet.Packed(k) {
			dst[c] |= min(b, 1) << 7
		}
	}
	return columns
}

func (m *Mesh) missing(name string) error {
	return fmt.Errorf("%s: variable %s is missing; give a complete mesh_mask or domain_cfg with --mesh", m.Name, name)
}

// sized checks that the variables of a mesh agree with one another.
func (m *Mesh) sized(vars ...*variable) error {
	for _, v := range vars {
		if v != nil && !v.fit(m.Grid) {
			return v.errorf("it is %v, but the rest of the mesh is %v; give a mesh whose parts belong together with --mesh", v.grid, m.Grid)
		}
	}
	return nil
}

func (o *opener) readNEMOMesh(m *Mesh, src meshSource) (*domain.Mask, error) {
	sets := src.sets
	tmask, top, bottom := lookUp(sets, o.voc.rows[roleMask].names...), lookUp(sets, "top_level"), lookUp(sets, "bottom_level")
	switch e3t, profile := lookUp(sets, "e3t_0"), lookUpNumbers(sets, "e3t_1d"); {
	case tmask != nil:
		m.Grid, m.masked = tmask.grid, true
	case top == nil && bottom == nil:
		return nil, m.missing("tmask")
	case top == nil || bottom == nil:
		return nil, m.missing("top_level or bottom_level")
	case e3t == nil && profile == nil:
		return nil, m.missing("e3t_0")
	case e3t == nil:
		m.Grid = domain.Grid{Nx: top.grid.Nx, Ny: top.grid.Ny, Nz: len(profile)}
	default:
		m.Grid = domain.Grid{Nx: top.grid.Nx, Ny: top.grid.Ny, Nz: e3t.grid.Nz}
	}
	if err := o.reserve(m); err != nil {
		return nil, err
	}
	lon, lat := lookUp(sets, "glamt", "nav_lon"), lookUp(sets, "gphit", "nav_lat")
	if err := m.sized(top, bottom, lon, lat, lookUp(sets, "tmaskutil")); err != nil {
		return nil, err
	}
	m.lon, m.lat = lon.field(0), lat.field(0)
	if err := o.readArea(m, src); err != nil {
		return nil, err
	}
	m.restErr = o.findNEMOThickness(m, sets)
	if tmask != nil {
		m.choose("mask", "%s", tmask.name)
		return readMask(o.ctx, o.sweeper, tmask.field(0), m.Grid)
	}
	m.choose("mask", "top_level and bottom_level")
	return o.maskFromLevels(m, top, bottom)
}

func (o *opener) readArea(m *Mesh, src meshSource) (err error) {
	e1t, e2t, area := lookUp(src.sets, "e1t"), lookUp(src.sets, "e2t"), lookUp(src.sets, o.voc.rows[roleArea].names...)
	if err := m.sized(e1t, e2t); err != nil {
		return err
	}
	switch mapped := o.voc.mapped(roleArea); {
	case area == nil && mapped != "":
		return fmt.Errorf("%s: variable %s, which the settings give as the area, is missing; correct the name, or give its file with --mesh", m.Name, mapped)
	case e1t != nil && e2t != nil && (area == nil || mapped == ""):
		m.choose("area", "e1t x e2t")
		m.Area = domain.NewField(m.Grid.Surface(), 0.0)
		return o.sweeper.fillPlane(o.ctx, m.Area, surfacePass([]Field{e1t.field(0), e2t.field(0)}, func(box domain.Box, values [][]float64) {
			for n, x := range values[0] {
				m.Area.Set(box.I0+n%box.Nx(), box.J0+n/box.Nx(), 0, x*values[1][n])
			}
		}))
	case area != nil:
		f := area.field(0)
		if f.factor, err = o.voc.factor(roleArea, area); err == nil {
			err = m.sized(area)
		}
		if err != nil {
			return err
		}
		m.choose("area", "%s in %s", area.name, filepath.Base(area.path))
		m.Area, err = plane(&o.reader, f, m.Grid)
		return err
	case src.nemo && e1t == nil:
		return m.missing("e1t")
	case src.nemo:
		return m.missing("e2t")
	case m.regular != nil && o.meshSets == nil:
		m.Area = m.regular.area(m.Grid)
		m.choose("area", "derived from longitude and latitude")
		o.warn("%s has no cell areas, so they are derived from its longitudes and latitudes, on a sphere of radius 6371 km", m.Name)
		return nil
	case o.meshSets != nil:
		return fmt.Errorf("%s is not a mesh: it has no variable e1t, e2t or areacello; give mesh_mask.nc or domain_cfg.nc with --mesh", o.settings.Mesh)
	}
	return fmt.Errorf("%s: variable %s: there is no mesh beside the file (mesh_mask.nc, domain_cfg.nc, or areacello), so no cell areas; "+
		"give one with --mesh, or have NEMO write it (ln_meshmask = .true.)", m.Name, src.first.lead().Name())
}

// surfacePass hands the first level of some fields to a function, band by band.
func surfacePass(fields []Field, use func(box domain.Box, values [][]float64)) Pass {
	return Pass{Fields: fields, Depth: func(domain.Box) int { return 1 }, Begin: func(_ *Reader, box domain.Box) (Band, error) {
		return Slabs(func(r *Reader, _, _ int) error {
			values := make([][]float64, len(fields))
			for n, f := range fields {
				values[n] = Buffer[float64](r, Slot(n), box.Columns())
				if err := Read(r, f, box, 0, 1, values[n]); err != nil {
					return err
				}
			}
			use(box, values)
			return nil
		}), nil
	}}
}

// readMask returns the mask that is wet where a 3-D field is positive.
func readMask(ctx context.Context, s *Sweeper, f Field, g domain.Grid) (*domain.Mask, error) {
	return buildMask(ctx, s, g, []Field{f}, func(r *Reader, box domain.Box, k0, k1 int) ([]float32, error) {
		values := Buffer[float32](r, Spare, box.Columns()*(k1-k0))
		return values, Read(r, f, box, k0, k1, values)
	})
}

// buildMask makes a cell wet where the slab that read returns is positive and
// no fill value.
func buildMask(ctx context.Context, s *Sweeper, g domain.Grid, fields []Field,
	read func(r *Reader, box domain.Box, k0, k1 int) ([]float32, error),
) (*domain.Mask, error) {
	wet := domain.NewMask(g)
	return wet, s.fillMask(ctx, wet, Pass{Fields: fields, Depth: func(domain.Box) int { return g.Nz }, Begin: func(_ *Reader, box domain.Box) (Band, error) {
		return Slabs(func(r *Reader, k0, k1 int) error {
			values, err := read(r, box, k0, k1)
			for k := k0; k < k1 && err == nil; k++ {
				for j := box.J0; j < box.J1; j++ {
					recode.MarkPositive(wet.Packed(k)[g.Index(box.I0, j, 0):][:box.Nx()], values, 0x80>>(k%8), obviousFill)
					values = values[box.Nx():]
				}
			}
			return err
		}), nil
	}})
}

func (o *opener) maskFromLevels(m *Mesh, top, bottom *variable) (*domain.Mask, error) {
	wet := domain.NewMask(m.Grid)
	return wet, o.sweeper.fillMask(o.ctx, wet, surfacePass([]Field{top.field(0), bottom.field(0)}, func(box domain.Box, levels [][]float64) {
		for n, first := range levels[0] {
			for k := int(first); first >= 1 && float64(k) <= min(levels[1][n], float64(m.Nz)); k++ {
				wet.Set(box.I0+n%box.Nx(), box.J0+n/box.Nx(), k-1, true)
			}
		}
	}))
}

// findNEMOThickness finds the thickness at rest, whose names have changed
// meaning between versions: only its shape tells what a variable is.
func (o *opener) findNEMOThickness(m *Mesh, sets []*dataset) error {
	for _, name := range []string{"e3t_0", "e3t_ps", "e3t"} {
		if v := lookUp(sets, name); v != nil && v.deep() && (v.grid.Columns() > 1 || m.Columns() == 1) {
			m.rest, m.restName = Thickness{cells: v.field(0)}, name
			return m.sized(v)
		}
	}
	for _, name := range []string{"e3t_1d", "e3t_0", "e3t"} {
		profile := lookUpNumbers(sets, name)
		if len(profile) != m.Nz {
			continue
		}
		m.rest, m.restName = Thickness{profile: profile, path: m.Name}, name
		if partial := lookUp(sets, "e3t_ps"); partial != nil {
			m.rest.bottom, m.restName = partial.field(0), name+", with e3t_ps in the bottom cell"
			return m.sized(partial)
		}
		uneven := slices.Contains(slices.Concat(lookUpNumbers(sets, "ln_zps"), lookUpNumbers(sets, "ln_sco")), 1)
		if coordinate := sets[0].attrs.Text("VertCoord"); uneven || coordinate == "zps" || coordinate == "sco" {
			break // a profile would be wrong
		}
		return nil
	}
	return m.missing("e3t_0")
}

// Rest returns the ocean at rest: a state with a thickness and nothing else.
func (m *Mesh) Rest() (*State, error) { return &State{Thickness: m.rest}, m.restErr }

// RestName says what the thickness at rest is made of, or "" if there is none.
func (m *Mesh) RestName() string { return m.restName }

// measureDepth sums each column's thickness at rest as NEMO does: plainly, from
// the top down.
func (o *opener) measureDepth(m *Mesh) error {
	rest, err := m.Rest()
	if err != nil || m.depth.Data != nil {
		return err
	}
	m.depth = domain.NewField(m.Grid.Surface(), 0.0)
	return o.sweeper.fillPlane(o.ctx, m.depth, Pass{Fields: rest.Fields(), Depth: m.Mask.Depth, Begin: func(r *Reader, box domain.Box) (Band, error) {
		band, err := m.NewSlabber(r, rest, box, nil)
		return Slabs(func(r *Reader, k0, k1 int) error {
			slab, err := ReadSlab[float64](r, band, k0, k1)
			e := slab.Thickness
			for k := k0; k < k1 && err == nil; k++ {
				for j := box.J0; j < box.J1; j++ {
					from := m.Index(box.I0, j, 0)
					for i, b := range m.Mask.Packed(k)[from:][:box.Nx()] {
						if b&(0x80>>(k%8)) == 0 {
							continue
						}
						if m.depth.Data[from+i] += e[i]; IsFill(e[i]) {
							return rest.Thickness.FillError(box.I0+i, j, k, e[i])
						}
					}
					e = e[box.Nx():]
				}
			}
			return err
		}), err
	}})
}

// OceanOf returns the mask, wet columns and area of a state that has a mask or
// an area of its own. A column with no area is not part of it.
func (m *Mesh) OceanOf(ctx context.Context, sweeper *Sweeper, s *State) (mask, surface *domain.Mask, area domain.Field[float64], err error) {
	if mask, area = m.Mask, m.Area; s.Mask.Present() {
		if mask, err = readMask(ctx, sweeper, s.Mask, m.Grid); err != nil {
			return nil, nil, area, err
		}
		mask = mask.Within(m.Interior)
	}
	if s.Area.Present() {
		if area, err = plane(m.newReader(), s.Area, m.Grid); err != nil {
			return nil, nil, area, err
		}
		for c, wet := range columnsOf(mask).Packed(0) {
			if a := area.Data[c]; wet != 0 && !(a >= 0 && a < obviousFill) {
				return nil, nil, area, s.Area.FillError(c%m.Nx, c/m.Nx, 0, a)
			}
		}
		mask = mask.Within(domain.MaskOf(area))
	}
	return mask, columnsOf(mask), area, nil
}
