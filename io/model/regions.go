package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/io/netcdf"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Region is a named set of columns.
type Region struct {
	Name    string
	Columns *domain.Mask // 2-D; it may hold land and copies
}

// Boxes returns the regions of some boxes, by the centres of the mesh's columns.
func (m *Mesh) Boxes(boxes []namelist.Region) (regions []Region, err error) {
	var lon, lat domain.Field[float64]
	for _, b := range boxes {
		inside := func(i, j, _ int) bool { return b.Index.Contains(i, j) }
		if b.LonLat == nil && b.Index.Intersect(m.Box()) != b.Index {
			return nil, fmt.Errorf("the region %s reaches i=%d, j=%d, but the mesh %s has %dx%d columns; correct it", b.Name, b.Index.I1, b.Index.J1, m.Name, m.Nx, m.Ny)
		}
		if b.LonLat != nil {
			if lon.Data == nil {
				if lon, lat, err = m.Positions(); err != nil {
					return nil, err
				}
			}
			if lon.Data == nil {
				return nil, fmt.Errorf("%s: variables glamt and gphit are missing, so the region %s cannot be placed; give it by index in the settings, or as a mask with --regions", m.Name, b.Name)
			}
			inside = func(i, j, _ int) bool {
				return m.Surface.Wet(i, j, 0) && b.LonLat.Contains(lon.At(i, j, 0), lat.At(i, j, 0))
			}
		}
		regions = append(regions, Region{b.Name, domain.MaskWhere(m.Grid.Surface(), inside)})
	}
	return regions, nil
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
	s := newScanner(&header{path: path, vars: map[string]*variable{}}, f, "")
	var reader Reader
	for _, v := range f.Vars {
		attrs, err := v.Attrs()
		if err != nil {
			return nil, nil, err
		}
		name := strings.ToLower(v.Name)
		if eastward(attrs) || northward(attrs) || slices.Contains(flatNames, v.Name) && v.Name != "wet" || name == "x" || name == "y" ||
			strings.Contains(name, "bounds") || strings.HasSuffix(name, "_bnds") || strings.HasPrefix(name, "vertices") {
			continue
		}
		if err := s.addVariable(v.Name, v, true); err != nil {
			return nil, nil, err
		}
		x := s.vars[v.Name]
		if x == nil {
			continue
		}
		if x.grid.Nz > 1 || x.records != 1 {
			passedOver = append(passedOver, v.Name+" is not 2-D")
			continue
		}
		if !x.fit(m.Grid.Surface()) {
			return nil, nil, x.errorf("its size, %dx%d, does not fit the %dx%d columns of the mesh %s; give regions on this grid", x.grid.Nx, x.grid.Ny, m.Nx, m.Ny, m.Name)
		}
		values, err := plane(&reader, x.field(0), m.Grid)
		if err != nil {
			return nil, nil, err
		}
		found, err := m.regionsIn(x, attrs, values)
		if err != nil {
			return nil, nil, err
		}
		if regions = append(regions, found...); found == nil {
			passedOver = append(passedOver, v.Name+" holds more than 0 and 1, and has no flag_meanings")
		}
	}
	if regions == nil {
		return nil, nil, fmt.Errorf("%s has no region (%s); give 2-D masks of 0 and 1, or basin codes with the attributes flag_values and flag_meanings",
			path, cmp.Or(strings.Join(passedOver, "; "), "no 2-D variable"))
	}
	return regions, passedOver, nil
}

func (m *Mesh) regionsIn(v *variable, attrs netcdf.Attrs, values domain.Field[float64]) (regions []Region, err error) {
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

	codes, bits := flagNumbers(attrs["flag_values"]), flagNumbers(attrs["flag_masks"])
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

// flagNumbers reads a list of codes, which CMIP writes as text.
func flagNumbers(a netcdf.Attr) []float64 {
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
