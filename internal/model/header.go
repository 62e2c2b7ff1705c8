package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// Limits on what a file may declare. They are checked before anything of that
// size is allocated.
const (
	maxColumns = 1 << 29
	maxLevels  = 2048
	maxRecords = 1 << 22 // in one file
)

// A header is what is kept of a file once it has been closed.
type header struct {
	path     string
	stamp    string
	attrs    store.Attrs // the global ones that matter
	vars     map[string]*variable
	numbers  map[string][]float64
	leapfrog bool // it has a variable that only leapfrog restarts have
	xy       bool // its coordinates are called x and y, as only NEMO 4.2 has them
	rank     rankInfo
}

var keptAttrs = []string{
	"name", "file_name", "source", "Iperio", "Jperio", "NFold", "NFtype", "VertCoord", "mip_era", "cmor_version", "NumFilesInSet",
}

// A scanner reads one file's header.
type scanner struct {
	*header
	file     *store.Dataset
	calendar string
	axisOf   map[string]axis
	clocks   map[clockUse]*clock
	scales   map[*store.Var]*scale
}

func newScanner(h *header, f *store.Dataset, calendarName string) *scanner {
	return &scanner{h, f, calendarName, map[string]axis{}, map[clockUse]*clock{}, map[*store.Var]*scale{}}
}

func readHeader(path string, pool *store.Pool, voc *vocabulary, calendarName string) (h *header, err error) {
	f, err := netcdf.Format().Open(path, pool)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, f.Close()) }()

	h = &header{path: path, stamp: f.Stamp(), attrs: store.Attrs{}, vars: map[string]*variable{}, numbers: map[string][]float64{}}
	for _, name := range keptAttrs {
		if a, ok := f.Attrs[name]; ok {
			h.attrs[name] = a
		}
	}
	if h.isResult() {
		return h, nil
	}
	h.leapfrog = slices.ContainsFunc(leapfrogNames, func(name string) bool { return f.Var(name) != nil })
	h.xy = f.Var("x") != nil && len(f.Var("x").Dims) == 2

	s := newScanner(h, f, calendarName)
	for _, v := range f.Vars {
		if deep, wanted := voc.wanted[v.Name]; wanted {
			if err := s.addVariable(v.Name, v, deep); err != nil {
				return nil, err
			}
		}
		if slices.Contains(numberNames, v.Name) && isList(v) {
			if h.numbers[v.Name], err = s.readList(v); err != nil {
				return nil, err
			}
		}
	}
	if err := s.addByStandardName(voc); err != nil {
		return nil, err
	}
	if err := s.addMeasures(voc); err != nil {
		return nil, err
	}
	return h, s.place()
}

func (h *header) isResult() bool { return strings.HasPrefix(h.attrs.Text("source"), output.ResultMark) }

// isList reports whether a variable is a few numbers along one dimension at most.
func isList(v *store.Var) bool {
	long := slices.DeleteFunc(v.Shape(), func(n int) bool { return n == 1 })
	return v.Type.Numeric() && (len(long) == 0 || len(long) == 1 && long[0] <= maxLevels)
}

// readList returns a list's numbers. Those of a profile come top first.
func (s *scanner) readList(v *store.Var) ([]float64, error) {
	values, err := v.Floats()
	for _, d := range v.Dims {
		if d.Len > 1 && axisOf(s.file, d) == axisZ {
			if z, _ := s.readScale(d); z.rises() {
				slices.Reverse(values)
			}
		}
	}
	return values, err
}

// addByStandardName files a tracer of unknown name under its role's first name.
func (s *scanner) addByStandardName(voc *vocabulary) error {
	for _, r := range []role{roleTemperature, roleSalinity} {
		if s.numbers["kt"] != nil || voc.mappings[string(r)].Name != "" || s.find(voc, r) != nil {
			continue
		}
		var found []*store.Var
		for _, v := range s.file.Vars {
			if len(v.Dims) >= 3 {
				attrs, _ := v.Attrs() // unreadable attributes name nothing
				if a, ok := s.axes(v, true); standardNames[attrs.Text("standard_name")] == r && ok && a.dim[axisZ] >= 0 {
					found = append(found, v)
				}
			}
		}
		if len(found) > 1 {
			return fmt.Errorf("%s: both %s and %s could be the %s; choose in the settings (variables: {%[4]s: NAME})", s.path, found[0].Name, found[1].Name, r)
		}
		if len(found) == 1 {
			if err := s.addVariable(voc.rows[r].names[0], found[0], true); err != nil {
				return err
			}
		}
	}
	return nil
}

// addMeasures files the area and volume that a tracer's cell_measures name under
// their roles' first names.
func (s *scanner) addMeasures(voc *vocabulary) error {
	tracer := cmp.Or(s.find(voc, roleTemperature), s.find(voc, roleSalinity))
	if tracer == nil {
		return nil
	}
	attrs, _ := s.file.Var(tracer.name).Attrs() // addVariable has read them
	for _, m := range []struct {
		kind string
		role role
	}{{"area", roleArea}, {"volume", roleCellVolume}} {
		row := voc.rows[m.role]
		if v := s.file.Var(measure(attrs, m.kind)); v != nil && voc.mappings[string(m.role)].Name == "" && v.Name != row.names[0] {
			if err := s.addVariable(row.names[0], v, row.deep); err != nil {
				return err
			}
		}
	}
	return nil
}

// find returns the best variable for a role, or nil.
func (h *header) find(voc *vocabulary, r role) *variable {
	if all := h.findAll(voc, r); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (h *header) findAll(voc *vocabulary, r role) (found []*variable) {
	m := voc.rows[r]
	for _, name := range m.names {
		if v := h.vars[name]; v != nil && v.operation != useless && (v.deep() && m.deep || v.grid.Nz == 1 && !m.deep) {
			found = append(found, v)
		}
	}
	return found
}

func (s *scanner) axes(v *store.Var, deep bool) (axes, bool) {
	known := make([]axis, len(v.Dims))
	for d, dim := range v.Dims {
		if _, seen := s.axisOf[dim.Name]; !seen {
			s.axisOf[dim.Name] = axisOf(s.file, dim)
		}
		known[d] = s.axisOf[dim.Name]
	}
	return findAxes(known, v.Dims, deep)
}

func (s *scanner) addVariable(key string, v *store.Var, deep bool) error {
	a, isField := s.axes(v, deep)
	if !isField || !v.Type.Numeric() {
		return nil
	}
	shape := v.Shape()
	g := domain.Grid{Nx: a.length(shape, axisX), Ny: a.length(shape, axisY), Nz: a.length(shape, axisZ)}
	x := &variable{name: v.Name, path: s.path, grid: g, records: a.length(shape, axisT)}
	if err := checkLimits(g, x.records); err != nil {
		return x.errorf("%w", err)
	}
	array, err := v.Array()
	if err != nil {
		return err
	}
	attrs, _ := v.Attrs() // Array has read them
	var timeName string
	if d := a.dim[axisT]; d >= 0 {
		timeName = v.Dims[d].Name
	}
	x.labels = readLabels(attrs, timeName)
	t := tile{array: array, axes: a, box: g.Box()}
	if t.packing, err = readPacking(attrs, v.Type); err != nil {
		return x.errorf("%w", err)
	}
	if a.dim[axisZ] >= 0 {
		x.coordinates = s.readCoordinates(v, a, attrs)
		t.upsideDown = x.coordinates.upsideDown
	}
	x.tiles, x.tallest, x.xName = []tile{t}, g.Ny, v.Dims[a.dim[axisX]].Name

	if time := timeVariable(s.file, v, a, attrs); time != nil {
		fromNEMO := attrs.Text("online_operation") != ""
		use := clockUse{time, fromNEMO, x.operation == instant && !fromNEMO}
		if s.clocks[use] == nil {
			s.clocks[use] = readClock(s.file, use, s.calendar)
		}
		x.clock = s.clocks[use]
	}
	s.vars[key] = x
	return nil
}

func checkLimits(g domain.Grid, records int) error {
	switch {
	case g.Nx < 1 || g.Ny < 1 || g.Nz < 1:
		return fmt.Errorf("its grid of %v is empty", g)
	case g.Nx > maxColumns/g.Ny || g.Nz > maxLevels:
		return fmt.Errorf("its grid of %v is beyond the limit of %d columns and %d levels", g, maxColumns, maxLevels)
	case records > maxRecords:
		return fmt.Errorf("its %d records are beyond the limit of %d in a file; split it", records, maxRecords)
	}
	return nil
}
