package model

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Region is a named set of columns.
type Region struct {
	Name    string
	Columns *domain.Mask // 2-D; it may hold land and copies
}

// Boxes returns the regions of some boxes, by the centres of the mesh's columns.
func (m *Mesh) Boxes(boxes []namelist.Region) (regions []Region, err error) {
	for _, b := range boxes {
		inside := func(i, j, _ int) bool { return b.Index.Contains(i, j) }
		if b.LonLat == nil && b.Index.Intersect(m.Box()) != b.Index {
			return nil, fmt.Errorf("the region %s reaches i=%d, j=%d, but the mesh %s has %dx%d columns; correct it", b.Name, b.Index.I1, b.Index.J1, m.Name, m.Nx, m.Ny)
		}
		if b.LonLat != nil {
			lon, lat, err := m.Positions()
			if err != nil {
				return nil, err
			}
			if lon.Data == nil {
				return nil, fmt.Errorf("%s: variables glamt and gphit are missing, so the region %s cannot be placed; give it by index in the settings, or as a mask with --regions", m.Name, b.Name)
			}
			box := *b.LonLat
			box.West, box.East = asStored(lon.Data, box.West, box.East)
			box.South, box.North = asStored(lat.Data, box.South, box.North)
			inside = func(i, j, _ int) bool {
				return m.Surface.Wet(i, j, 0) && box.Contains(lon.At(i, j, 0), lat.At(i, j, 0))
			}
		}
		regions = append(regions, Region{b.Name, domain.MaskWhere(m.Grid.Surface(), inside)})
	}
	return regions, nil
}

// asStored rounds two edges to float32 if the coordinates are, so that a point
// at 60.1 lies on the edge 60.1.
func asStored(coordinates []float64, a, b float64) (float64, float64) {
	if float32(a) == float32(b) || slices.ContainsFunc(coordinates, func(x float64) bool { return float64(float32(x)) != x }) {
		return a, b
	}
	return float64(float32(a)), float64(float32(b))
}

// ReadRegions reads a file in which each 2-D variable of 0 and 1 is a region,
// and each with CF flag_meanings holds the codes of several. It also says which
// other fields it has passed over.
func (m *Mesh) ReadRegions(path string) (regions []Region, passedOver []string, err error) {
	f, err := netcdf.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("--regions %w", err)
	}
	defer func() { err = cmp.Or(err, f.Close()) }()
	if err := checkSame(m.comm, team.Fact{Name: path, Value: f.Stamp()}); err != nil {
		return nil, nil, err
	}
	s := newScanner(&header{path: path, vars: map[string]*variable{}}, f, "")
	reader := m.newReader()
	for _, v := range f.Vars {
		attrs, err := v.Attrs()
		if err != nil {
			return nil, nil, err
		}
		if err := s.addVariable(v.Name, v, true); err != nil {
			return nil, nil, err
		}
		x, why := s.vars[v.Name], ""
		switch along := directionOf(v.Name, attrs); {
		case along != unknownAxis:
			if err := m.checkPositions(s, v, along); err != nil {
				return nil, nil, err
			}
		case x == nil:
		case x.grid.Nz > 1 || x.records != 1:
			why = "is not 2-D"
		case !x.fit(m.Grid.Surface()):
			why = fmt.Sprintf("is %dx%d, which does not fit the %dx%d columns of the mesh%s", x.grid.Nx, x.grid.Ny, m.Nx, m.Ny, m.haloHint(x))
		default:
			values, err := plane(reader, x.field(0), m.Grid)
			if err != nil {
				return nil, nil, err
			}
			found, err := m.regionsIn(x, attrs, values)
			if err != nil {
				return nil, nil, err
			}
			if regions = append(regions, found...); found == nil {
				why = "holds more than 0 and 1, and has no flag_meanings"
			}
		}
		if why != "" && !gridName.MatchString(v.Name) {
			passedOver = append(passedOver, v.Name+" "+why)
		}
	}
	if regions == nil {
		return nil, nil, fmt.Errorf("%s has no region (%s); give 2-D masks of 0 and 1 on the run's grid, or basin codes with the attributes flag_values and flag_meanings",
			path, cmp.Or(strings.Join(passedOver, "; "), "no 2-D variable"))
	}
	return regions, passedOver, nil
}

// gridName matches the variables that describe a grid, and are expected beside masks.
var gridName = regexp.MustCompile(`(?i)bounds|_bnds$|^vertices|^[xy]$`)

// directionOf returns axisX for the longitudes of T points, and axisY for their latitudes.
func directionOf(name string, attrs store.Attrs) axis {
	switch {
	case name == "glamt" || slices.Contains(lonNames, name) || eastward(attrs):
		return axisX
	case name == "gphit" || slices.Contains(latNames, name) || northward(attrs):
		return axisY
	}
	return unknownAxis
}

// checkPositions catches masks of the right size that are flipped, start at
// another longitude or belong to another grid.
func (m *Mesh) checkPositions(s *scanner, v *store.Var, along axis) error {
	lon, lat, err := m.Positions()
	if err != nil || lon.Data == nil {
		return err
	}
	ours, length, index := lon.Data, m.Nx, func(c int) int { return c % m.Nx }
	if along == axisY {
		ours, length, index = lat.Data, m.Ny, func(c int) int { return c / m.Nx }
	}
	var theirs []float64
	switch x := s.vars[v.Name]; {
	case x != nil && x.grid.Nz == 1 && x.records > 0 && x.fit(m.Grid.Surface()):
		var values domain.Field[float64]
		values, err = plane(m.newReader(), x.field(0), m.Grid)
		theirs, index = values.Data, func(c int) int { return c }
	case len(v.Dims) == 1 && v.Dims[0].Len == length && v.Type.Numeric():
		theirs, err = valuesOf(v)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	var excess, example int // of the wet columns that disagree, over those that agree
	for c, wet := range m.Surface.Packed(0) {
		switch x := theirs[index(c)]; {
		case wet == 0 || x == 0 || IsFill(x):
		case math.Abs(math.Remainder(x-ours[c], 360)) <= 0.01:
			excess--
		default:
			excess, example = excess+1, c
		}
	}
	if excess > 0 {
		return fmt.Errorf("%s: variable %s disagrees with the mesh %s in most columns (%.6g against %.6g at i=%d, j=%d), so its masks would pick other water; "+
			"put them on the run's grid, in its order", s.path, v.Name, m.Name, theirs[index(example)], ours[example], example%m.Nx+1, example/m.Nx+1)
	}
	return nil
}

func (m *Mesh) regionsIn(v *variable, attrs store.Attrs, values domain.Field[float64]) (regions []Region, err error) {
	where := func(holds func(x float64) bool) *domain.Mask {
		return domain.MaskWhere(values.Grid, func(i, j, _ int) bool {
			return m.Surface.Wet(i, j, 0) && !IsFill(values.At(i, j, 0)) && holds(values.At(i, j, 0))
		})
	}
	names := strings.Fields(attrs.Text("flag_meanings"))
	if len(names) == 0 {
		if where(func(x float64) bool { return x != 0 && x != 1 }).Count() > 0 {
			return nil, nil
		}
		return []Region{{v.name, where(func(x float64) bool { return x == 1 })}}, nil
	}

	codes, bits := numbersIn(attrs["flag_values"]), numbersIn(attrs["flag_masks"])
	if codes == nil {
		codes = bits
	}
	if len(codes) != len(names) || bits != nil && len(bits) != len(names) {
		return nil, v.errorf("it has %d flag_meanings but %d flag_values; give one for each", len(names), len(codes))
	}
	for n, name := range names {
		regions = append(regions, Region{name, where(func(x float64) bool {
			if bits != nil {
				x = float64(int64(x) & int64(bits[n]))
			}
			return x == codes[n]
		})})
	}
	return regions, nil
}

// numbersIn reads a list of numbers, which some files have as text.
func numbersIn(a store.Attr) []float64 {
	numbers := a.Numbers
	for _, word := range strings.Fields(strings.ReplaceAll(a.Text, ",", " ")) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(x) {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}
