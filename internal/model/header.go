package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/calendar"
	"github.com/hsbdiag/hsbdiag/io/netcdf"
)

// Limits on what a file may declare. They are checked before anything of that
// size is allocated.
const (
	MaxColumns = 1 << 29
	MaxLevels  = 2048
	MaxRecords = 1 << 22 // in one file
)

// ResultMark starts the "source" attribute of the files that hsbdiag writes.
const ResultMark = "hsbdiag"

// A header is what is kept of a file once it has been closed.
type header struct {
	path     string
	stamp    string
	attrs    netcdf.Attrs // the global ones that matter
	vars     map[string]*variable
	numbers  map[string][]float64
	leapfrog bool // it has a variable that only leapfrog restarts have
	xy       bool // its coordinates are called x and y, as only NEMO 4.2 has them
	rank     rankInfo
}

// labels are the attributes that say what a variable is.
type labels struct {
	units, standardName, longName, positive string

	operation     operation
	stepSeconds   float64 // between the values that went into a record, or 0
	recordSeconds float64 // between records, or 0
	everyRecord   bool    // the two intervals are the same
	ioipsl        bool
}

// An operation is what was done over time to make a record.
type operation int

const (
	unlabelled operation = iota
	instant
	average
	extreme // a maximum, a sum or the like: no use to a budget
)

var keptAttrs = []string{
	"name", "file_name", "source", "Iperio", "Jperio", "NFold", "NFtype", "VertCoord", "mip_era", "cmor_version", "NumFilesInSet",
}

// A scanner reads one file's header.
type scanner struct {
	*header
	file     *netcdf.File
	calendar string
	axisOf   map[string]axis
	clocks   map[*netcdf.Var]*clock
	scales   map[*netcdf.Var]*scale
}

func newScanner(h *header, f *netcdf.File, calendarName string) *scanner {
	return &scanner{h, f, calendarName, map[string]axis{}, map[*netcdf.Var]*clock{}, map[*netcdf.Var]*scale{}}
}

func readHeader(path string, voc *vocabulary, calendarName string) (h *header, err error) {
	f, err := netcdf.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, f.Close()) }()

	h = &header{path: path, stamp: stampOf(f), attrs: netcdf.Attrs{}, vars: map[string]*variable{}, numbers: map[string][]float64{}}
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
	return h, s.place()
}

func (h *header) isResult() bool { return strings.HasPrefix(h.attrs.Text("source"), ResultMark) }

// isList reports whether a variable is a few numbers along one dimension at most.
func isList(v *netcdf.Var) bool {
	long := slices.DeleteFunc(v.Shape(), func(n int) bool { return n == 1 })
	return v.Type.Numeric() && (len(long) == 0 || len(long) == 1 && long[0] <= MaxLevels)
}

// readList returns a list's numbers. Those of a profile come top first.
func (s *scanner) readList(v *netcdf.Var) ([]float64, error) {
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
		var found []*netcdf.Var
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
		if v := h.vars[name]; v != nil && v.operation != extreme && (v.deep() && m.deep || v.grid.Nz == 1 && !m.deep) {
			found = append(found, v)
		}
	}
	return found
}

func (s *scanner) axes(v *netcdf.Var, deep bool) (axes, bool) {
	known := make([]axis, len(v.Dims))
	for d, dim := range v.Dims {
		if _, seen := s.axisOf[dim.Name]; !seen {
			s.axisOf[dim.Name] = axisOf(s.file, dim)
		}
		known[d] = s.axisOf[dim.Name]
	}
	return findAxes(known, v.Dims, deep)
}

func (s *scanner) addVariable(key string, v *netcdf.Var, deep bool) error {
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
	x.labels = readLabels(attrs)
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
		if s.clocks[time] == nil {
			s.clocks[time] = readClock(s.file, time, s.calendar, attrs.Text("online_operation") != "")
		}
		x.clock = s.clocks[time]
	}
	s.vars[key] = x
	return nil
}

func checkLimits(g domain.Grid, records int) error {
	switch {
	case g.Nx < 1 || g.Ny < 1 || g.Nz < 1:
		return fmt.Errorf("its grid of %v is empty", g)
	case g.Nx > MaxColumns/g.Ny || g.Nz > MaxLevels:
		return fmt.Errorf("its grid of %v is beyond the limit of %d columns and %d levels", g, MaxColumns, MaxLevels)
	case records > MaxRecords:
		return fmt.Errorf("its %d records are beyond the limit of %d in a file; split it", records, MaxRecords)
	}
	return nil
}

func readLabels(a netcdf.Attrs) labels {
	l := labels{
		units: a.Text("units"), standardName: a.Text("standard_name"), longName: a.Text("long_name"),
		positive: strings.ToLower(a.Text("positive")),
	}
	online := strings.ToLower(a.Text("online_operation"))
	// The last method is the latest: a tool may have averaged snapshots.
	methods := strings.Fields(strings.ToLower(a.Text("cell_methods")))
	word := online
	for i := 1; i < len(methods); i++ {
		if strings.HasPrefix(methods[i-1], "time") && strings.HasSuffix(methods[i-1], ":") && !strings.HasSuffix(methods[i], ":") {
			word = methods[i]
		}
	}
	switch {
	case word == "" || word == "once":
	case word == "point" || strings.HasPrefix(word, "inst"):
		l.operation = instant
	case word == "mean" || strings.HasPrefix(word, "ave"):
		l.operation = average
	default:
		l.operation = extreme
	}

	seconds := func(name string) float64 {
		if n, isNumber := a.Number(name); isNumber {
			return n
		}
		n, _ := calendar.ParseDuration(a.Text(name))
		return n
	}
	l.stepSeconds, l.recordSeconds = seconds("interval_operation"), seconds("interval_write")
	l.everyRecord = l.stepSeconds > 0 && l.stepSeconds == l.recordSeconds ||
		a.Text("interval_write") != "" && a.Text("interval_write") == a.Text("interval_operation")
	l.ioipsl = strings.HasSuffix(online, "(x)") && a["interval_write"].Type.Numeric()
	return l
}

// A packing turns stored numbers into values.
type packing struct {
	scale, offset float64
	wrap          float64   // added to a negative number that is meant as unsigned
	fills         []float64 // those that do not give themselves away by their size
}

func (p *packing) scaled() bool { return p.scale != 1 || p.offset != 0 || p.wrap != 0 }

func readPacking(a netcdf.Attrs, t netcdf.Type) (packing, error) {
	p := packing{scale: 1}
	for name, into := range map[string]*float64{"scale_factor": &p.scale, "add_offset": &p.offset} {
		if n, isNumber := a.Number(name); isNumber {
			*into = n
		} else if a.Text(name) != "" {
			return p, fmt.Errorf("its %s is the text %q; store it as a number", name, a.Text(name))
		}
	}
	if p.scale == 0 || math.IsNaN(p.scale*0+p.offset*0) {
		return p, errors.New("its scale_factor or add_offset is unusable; unpack or repack it")
	}
	isFloat := t == netcdf.Float32 || t == netcdf.Float64
	if strings.EqualFold(a.Text("_Unsigned"), "true") && !isFloat {
		p.wrap = math.Ldexp(1, 8*t.Size())
	}

	fills := map[float64]bool{}
	for _, fill := range slices.Concat(a["_FillValue"].Numbers, a["missing_value"].Numbers) {
		if t == netcdf.Float32 {
			fill = float64(float32(fill))
		}
		// Zero is too common a value to be taken for a hole.
		if fill != 0 || p.scaled() {
			fills[fill] = true
		}
	}
	if a["_FillValue"].Numbers == nil && t.Size() > 1 && p.wrap == 0 {
		fills[t.DefaultFill()] = true
	}
	for fill := range maps.Keys(fills) {
		if math.Abs(fill) < obviousFill || p.scaled() {
			p.fills = append(p.fills, fill)
		}
	}
	return p, nil
}
