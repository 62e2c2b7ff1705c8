package field

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// These limit what a file may declare. They are checked before anything of that size is allocated.
const (
	MaxColumns = 1 << 29
	MaxLevels  = 2048
	maxRecords = 1 << 22 // in one file
)

func checkLimits(g domain.Grid, records int) error {
	switch {
	case g.Nx < 1 || g.Ny < 1 || g.Nz < 1:
		return fmt.Errorf("its grid of %v is empty", g)
	case g.Nx > MaxColumns/g.Ny || g.Nz > MaxLevels:
		return fmt.Errorf("its grid of %v is beyond the limit of %d columns and %d levels", g, MaxColumns, MaxLevels)
	case records > maxRecords:
		return fmt.Errorf("its %d records are beyond the limit of %d in a file; split it", records, maxRecords)
	}
	return nil
}

// A Scanner describes the variables of one open dataset. It reads each axis once,
// however many variables share it.
type Scanner struct {
	dataset      *store.Dataset
	dialects     []Dialect
	calendarName string

	directions map[string]Axis // by the name of a dimension
	timeAxes   map[timeSource]*TimeAxis
	scales     map[*store.Var]*Scale
	derived    map[*Scale]*Scale // the depths or degrees that each of those stands for
}

// NewScanner starts on a dataset. A calendar name that is not "" overrules the dataset's own.
func NewScanner(dataset *store.Dataset, dialects []Dialect, calendarName string) *Scanner {
	return &Scanner{
		dataset: dataset, dialects: dialects, calendarName: calendarName,
		directions: map[string]Axis{}, timeAxes: map[timeSource]*TimeAxis{}, scales: map[*store.Var]*Scale{},
		derived: map[*Scale]*Scale{},
	}
}

func (s *Scanner) direction(dim store.Dim) Axis {
	axis, known := s.directions[dim.Name]
	if !known {
		axis = axisOf(s.dataset, dim)
		s.directions[dim.Name] = axis
	}
	return axis
}

func (s *Scanner) axes(v *store.Var, hasLevels bool) (a axes, isField bool) {
	known := make([]Axis, len(v.Dims))
	for d, dim := range v.Dims {
		known[d] = s.direction(dim)
	}
	return assignAxes(known, v.Dims, hasLevels)
}

// WhyNoField names the dimensions that keep a variable from being a horizontal field with
// levels. It returns "" if it is one, or has too few dimensions to be one.
func (s *Scanner) WhyNoField(v *store.Var) string {
	a, isField := s.axes(v, true)
	var names, unknown []string
	for _, dim := range v.Dims {
		names = append(names, dim.Name)
		if s.direction(dim) == NoAxis && dim.Len > 1 {
			unknown = append(unknown, dim.Name)
		}
	}
	shape := fmt.Sprintf("variable %s has the dimensions (%s)", v.Name, strings.Join(names, ", "))
	switch {
	case isField:
		return ""
	case a.has(X) && a.has(Y) && unknown != nil:
		return fmt.Sprintf("%s, but only time, depth, y and x are read; take one %s at a time, as with ncks -d %[2]s,0",
			shape, unknown[0])
	case a.has(X) && a.has(Y):
		return shape + ", but only one each of time, depth, y and x is read"
	case a.has(Z) && unknown != nil:
		return fmt.Sprintf("%s, and a grid whose one horizontal dimension is %s is not read", shape, unknown[0])
	}
	return ""
}

// HasLevels reports whether a variable is a horizontal field with a vertical axis.
func (s *Scanner) HasLevels(v *store.Var) bool {
	a, isField := s.axes(v, true)
	return isField && a.has(Z)
}

// Variable describes a variable, or returns nil if it is no horizontal field of numbers.
// If it should have levels, a dimension that says nothing of itself may be taken for them.
func (s *Scanner) Variable(stored *store.Var, hasLevels bool) (*Variable, error) {
	a, isField := s.axes(stored, hasLevels)
	if !isField || !stored.Type.Numeric() {
		return nil, nil
	}
	shape := stored.Shape()
	v := &Variable{
		Name: stored.Name, Path: s.dataset.Path, Grid: a.grid(shape), Records: a.length(shape, T),
		XName: stored.Dims[a.dim[X]].Name,
	}
	if err := checkLimits(v.Grid, v.Records); err != nil {
		return nil, v.Errorf("%w", err)
	}
	array, err := stored.Array()
	if err != nil {
		return nil, err
	}
	attrs, _ := stored.Attrs() // Array has read them.
	tile := Tile{Array: array, Owned: v.Grid.Box(), axes: a}
	tile.packing, err = readPacking(attrs, stored.Type)
	if err != nil {
		return nil, v.Errorf("%w", err)
	}
	v.Coordinates = s.readCoordinates(stored, a, attrs)
	if hasLevels {
		v.CutSigns = s.cutSigns(stored, a, attrs)
	}
	tile.bottomFirst = v.Coordinates.Z.bottomFirst()
	v.Tiles = []Tile{tile}
	v.mostRows = v.Grid.Ny
	if !a.has(Y) {
		v.Shape = Unstructured
	}
	if a.hasPanels {
		if err := v.stackPanels(); err != nil {
			return nil, err
		}
	}

	var timeName string
	if a.has(T) {
		timeName = stored.Dims[a.dim[T]].Name
	}
	v.Labels = readLabels(attrs, timeName, s.dialects)
	v.Time = s.timeAxis(stored, a, attrs, v.Labels)
	if v.Time.Sound() {
		v.Operation = v.Time.operation
	}
	return v, nil
}

// IsList reports whether a variable is a scalar, or a few numbers along one dimension.
func IsList(v *store.Var) bool {
	long := slices.DeleteFunc(v.Shape(), func(length int) bool { return length == 1 })
	return v.Type.Numeric() && (len(long) == 0 || len(long) == 1 && long[0] <= MaxLevels)
}

// List returns the values of a list, and the precision that its file declares. Those of a vertical
// profile come top first.
func (s *Scanner) List(v *store.Var) ([]float64, Precision, error) {
	values, p, err := s.readUnpacked(v)
	if err != nil {
		return nil, Precision{}, err
	}
	for _, dim := range v.Dims {
		if dim.Len > 1 && s.direction(dim) == Z && s.readScale(dim).bottomFirst() {
			slices.Reverse(values)
		}
	}
	return values, p.precision(v.Type, 1, 0), nil
}

// readUnpacked is like [Values], but also returns the packing. Each of its errors names the file.
func (s *Scanner) readUnpacked(v *store.Var) ([]float64, packing, error) {
	values, err := v.Floats()
	if err != nil {
		return nil, packing{}, err
	}
	p, err := unpackAll(v, values)
	if err != nil {
		return nil, packing{}, fmt.Errorf("%s: %w", s.dataset.Path, err)
	}
	return values, p, nil
}
