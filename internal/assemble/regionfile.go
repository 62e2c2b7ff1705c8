package assemble

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// A regionFile is an open file of regions. Each 2-D variable of 0 and 1 is a region,
// and each with CF's flag_meanings holds the codes of several.
type regionFile struct {
	in      *Input
	mesh    *ocean.Mesh
	path    string
	scanner *field.Scanner
	reader  *field.Reader
}

// gridName matches the variables that describe a grid, and are expected beside masks.
var gridName = regexp.MustCompile(`(?i)bounds|_bnds$|^vertices|^[xy]$`)

func readRegionFile(in *Input, headers *headerReader, m *ocean.Mesh, path string) (regions []ocean.Region, err error) {
	file, scanner, err := headers.open(path)
	if err != nil {
		return nil, fmt.Errorf("--regions %w", err)
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	if err := checkRanksAgree(in.Run.Comm, team.Fact{Name: path, Value: file.Stamp()}); err != nil {
		return nil, err
	}

	f := regionFile{in: in, mesh: m, path: path, scanner: scanner, reader: in.Run.NewReader()}
	var passedOver []string
	for _, v := range file.Vars {
		found, whyNone, err := f.read(v)
		if err != nil {
			return nil, err
		}
		regions = append(regions, found...)
		if whyNone != "" && !gridName.MatchString(v.Name) {
			passedOver = append(passedOver, v.Name+" "+whyNone)
		}
	}
	if regions == nil {
		return nil, fmt.Errorf("%s has no region (%s); give 2-D masks of 0 and 1 on the run's grid, "+
			"or basin codes with the attributes flag_values and flag_meanings",
			path, cmp.Or(strings.Join(passedOver, "; "), "no 2-D variable"))
	}
	for _, why := range passedOver {
		in.Warn("%s: %s, so it is not used as a region", path, why)
	}
	return regions, nil
}

// read returns the regions in a variable. For a field that holds none, it says why.
func (f regionFile) read(stored *store.Var) (regions []ocean.Region, whyNone string, err error) {
	attrs, err := stored.Attrs()
	if err != nil {
		return nil, "", err
	}
	v, err := f.scanner.Variable(stored, true)
	if err != nil {
		return nil, "", err
	}
	m, model := f.mesh, f.in.Model
	switch {
	case slices.Contains(model.Longitudes, stored.Name) || field.IsLongitude(attrs):
		return nil, "", f.checkPositions(stored, v, field.X)
	case slices.Contains(model.Latitudes, stored.Name) || field.IsLatitude(attrs):
		return nil, "", f.checkPositions(stored, v, field.Y)
	case v == nil:
		return nil, "", nil
	case v.Grid.Nz > 1 || v.Records != 1:
		return nil, "is not 2-D", nil
	case !v.FitTo(m.Grid.Surface()):
		return nil, fmt.Sprintf("is %dx%d, which does not fit the %dx%d columns of the mesh%s",
			v.Grid.Nx, v.Grid.Ny, m.Nx, m.Ny, NewMeshChecker(f.in, m).hintFor(v)), nil
	}
	values, err := field.ReadPlane(f.reader, v.Field(0), m.Grid)
	if err != nil {
		return nil, "", err
	}
	if names := strings.Fields(attrs.Text("flag_meanings")); len(names) > 0 {
		regions, err = f.decodeFlags(v, attrs, names, values)
		return regions, "", err
	}
	if f.where(values, func(x float64) bool { return x != 0 && x != 1 }).Count() > 0 {
		return nil, "holds more than 0 and 1, and has no flag_meanings", nil
	}
	return []ocean.Region{{Name: v.Name, Columns: f.where(values, func(x float64) bool { return x == 1 })}}, "", nil
}

// where returns the wet columns whose value passes a test.
func (f regionFile) where(values domain.Field[float64], holds func(x float64) bool) *domain.Mask {
	return domain.MaskWhere(values.Grid, func(i, j, _ int) bool {
		x := values.At(i, j, 0)
		return f.mesh.Surface.Wet(i, j, 0) && !field.IsFill(x) && holds(x)
	})
}

// decodeFlags follows section 3.5 of CF.
func (f regionFile) decodeFlags(
	v *field.Variable, attrs store.Attrs, names []string, values domain.Field[float64],
) (regions []ocean.Region, err error) {
	codes, bitMasks := field.NumbersIn(attrs["flag_values"]), field.NumbersIn(attrs["flag_masks"])
	if codes == nil {
		codes = bitMasks
	}
	if len(codes) != len(names) || bitMasks != nil && len(bitMasks) != len(names) {
		return nil, v.Errorf("it has %d flag_meanings but %d flag_values; give one for each", len(names), len(codes))
	}
	for n, name := range names {
		columns := f.where(values, func(x float64) bool {
			if bitMasks != nil {
				x = float64(int64(x) & int64(bitMasks[n]))
			}
			return x == codes[n]
		})
		regions = append(regions, ocean.Region{Name: name, Columns: columns})
	}
	return regions, nil
}

// checkPositions compares the file's longitudes or latitudes with the mesh's. That catches masks
// of the right size that are flipped, start at another longitude or belong to another grid.
func (f regionFile) checkPositions(stored *store.Var, v *field.Variable, axis field.Axis) error {
	m := f.mesh
	positions, err := m.Positions(f.reader)
	if err != nil || !positions.Known() {
		return err
	}
	ours := positions.Lon.Data
	if axis == field.Y {
		ours = positions.Lat.Data
	}
	theirs, err := f.readPositions(stored, v, axis)
	if theirs == nil || err != nil {
		return err
	}
	var agreeing, disagreeing, example int
	for c, wet := range m.Surface.Packed(0) {
		switch x := theirs(c); {
		case wet == 0 || x == 0 || field.IsFill(x):
		case math.Abs(math.Remainder(x-ours[c], 360)) <= 0.01:
			agreeing++
		default:
			disagreeing++
			example = c
		}
	}
	if disagreeing > agreeing {
		return fmt.Errorf("%s: variable %s disagrees with the mesh %s in most columns "+
			"(%.6g against %.6g at i=%d, j=%d), so its masks would pick other water; "+
			"put them on the run's grid, in its order",
			f.path, stored.Name, m.Name, theirs(example), ours[example], example%m.Nx+1, example/m.Nx+1)
	}
	return nil
}

// readPositions returns a function that gives the file's position of each column along an
// axis. It returns nil if the variable does not fit the mesh.
func (f regionFile) readPositions(stored *store.Var, v *field.Variable, axis field.Axis) (func(c int) float64, error) {
	m := f.mesh
	if v != nil && v.Grid.Nz == 1 && v.Records > 0 && v.FitTo(m.Grid.Surface()) {
		plane, err := field.ReadPlane(f.reader, v.Field(0), m.Grid)
		return func(c int) float64 { return plane.Data[c] }, err
	}
	length, indexOf := m.Nx, func(c int) int { return c % m.Nx }
	if axis == field.Y {
		length, indexOf = m.Ny, func(c int) int { return c / m.Nx }
	}
	if len(stored.Dims) != 1 || stored.Dims[0].Len != length || !stored.Type.Numeric() {
		return nil, nil
	}
	values, err := field.Values(stored)
	return func(c int) float64 { return values[indexOf(c)] }, err
}
