package field

import (
	"regexp"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// CutSigns say what shows that a variable was cut out of a larger one. Each is "" if nothing does.
type CutSigns struct {
	Levels  string // that it has only some of the levels
	Columns string // that it has only some of the columns
	Mask    string // that some of its water has been turned to land
}

// originalShape is the attribute in which the Python package passes on the shape that xarray found in the file.
const originalShape = "original_shape"

var (
	ncoCut        = regexp.MustCompile(`(?m)(?:^|[ /])nc(?:ks|rcat|ra|es|ea|ap2|pdq) .*`)
	ncoDimension  = regexp.MustCompile(` (?:-d ?|--(?:dmn|dimension)[ =])([^ ,]+),`)
	cdoCutColumns = regexp.MustCompile(`[ -](sellonlatbox|selindexbox|selregion),`)
	cdoCutLevels  = regexp.MustCompile(`[ -](sellevel|sellevidx|sellevrange|select\S*,lev\w*)[,=]`)
	cdoMask       = regexp.MustCompile(`[ -](masklonlatbox|maskindexbox|maskregion),`)
	// takesAll matches the arguments of NCO and CDO that cut nothing, such as those that only shift the longitudes.
	takesAll = regexp.MustCompile(`sellonlatbox,(-180,180|0,360),-90,90\b|-d ?[^ ,]+,0?, `)
)

// cutSigns looks at the shape that a variable once had, at the numbers of its cells, and at its file's history.
func (s *Scanner) cutSigns(stored *store.Var, a axes, attrs store.Attrs) (signs CutSigns) {
	history := takesAll.ReplaceAllString(s.dataset.Attrs.Text("history"), "")
	if match := cdoMask.FindStringSubmatch(history); match != nil {
		signs.Mask = "its history shows CDO's " + match[1]
	}
	var original []int
	for _, length := range attrs[originalShape].Numbers {
		original = append(original, int(length))
	}
	for _, axis := range []Axis{X, Y, Z} {
		if !a.has(axis) {
			continue
		}
		dim, sign, cdoCut := stored.Dims[a.dim[axis]], &signs.Columns, cdoCutColumns
		if axis == Z {
			sign, cdoCut = &signs.Levels, cdoCutLevels
		}
		switch scale := s.readScale(dim); {
		case original != nil && hasShrunk(stored.Shape(), original, a, axis):
			*sign = "its dimension " + dim.Name + " is shorter than in its file"
		case scale != nil && scale.countsFromAbove():
			*sign = "the numbers along " + dim.Name + " do not start at the first cell"
		case history == "":
		case isCutByNCO(history, dim.Name):
			*sign = "its history shows that NCO has cut " + dim.Name
		case cdoCut.MatchString(history):
			*sign = "its history shows CDO's " + cdoCut.FindStringSubmatch(history)[1]
		}
	}
	return signs
}

// hasShrunk reports whether an axis seems shorter than it was in an original shape. That shape has no names, and its
// dimensions may have been put in another order since, or been dropped.
func hasShrunk(shape, original []int, a axes, axis Axis) bool {
	sorted := func(lengths []int) []int { return slices.Sorted(slices.Values(lengths)) }
	if slices.Equal(sorted(shape), sorted(original)) {
		return false
	}
	// The records may have become more, but an axis in space that is longer has been moved.
	inSpace := slices.DeleteFunc([]Axis{X, Y, Z}, func(other Axis) bool { return !a.has(other) })
	isLonger := func(other Axis) bool { return shape[a.dim[other]] > original[a.dim[other]] }
	length := shape[a.dim[axis]]
	if len(shape) == len(original) && !slices.ContainsFunc(inSpace, isLonger) && length < original[a.dim[axis]] {
		return true
	}
	// Otherwise it may have shrunk if more axes have its length than had it before.
	surplus, hadLonger := 0, false
	for _, other := range inSpace {
		if shape[a.dim[other]] == length {
			surplus++
		}
	}
	for _, before := range original {
		if before == length {
			surplus--
		}
		hadLonger = hadLonger || before > length
	}
	return surplus > 0 && hadLonger
}

func isCutByNCO(history, dimension string) bool {
	for _, command := range ncoCut.FindAllString(history, -1) {
		for _, match := range ncoDimension.FindAllStringSubmatch(command, -1) {
			if match[1] == dimension {
				return true
			}
		}
	}
	return false
}

// countsFromAbove reports whether an axis with no units numbers its cells one by one, but starts above 1.
func (s *Scale) countsFromAbove() bool {
	for n, x := range s.Centres {
		if x != float64(int(s.Centres[0])+n) {
			return false
		}
	}
	return len(s.Centres) > 1 && s.Centres[0] > 1 && slices.Contains(countingUnits, NormalUnits(s.Units))
}
