package store

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

// MaxValues is the most values that are read at once from an attribute, or by [Var.Floats] and [Var.Strings].
const MaxValues = 1 << 26

// A Dataset is a set of variables that is open for reading. It is not safe for concurrent use.
type Dataset struct {
	Path  string
	Vars  []*Var // those of the root, if the file has groups
	Attrs Attrs
	// Groups lists the groups below the root, with each before those in it. Package groups brings their variables
	// into reach.
	Groups []*Group

	file     *File // nil if the dataset is in memory
	driver   Driver
	byName   map[string]*Var
	varCount int    // in all groups
	readErr  *error // the first failure to read the values of a small variable; views share it
}

// A Dim is a dimension.
type Dim struct {
	Name      string
	Len       int
	Unlimited bool
	Group     string // the path of the group that defines it, or "" for the root
}

// A Var is a variable of an open dataset.
type Var struct {
	Name string
	Type Type
	Dims []Dim

	dataset *Dataset
	index   int
	attrs   Attrs // nil until they are read
}

// NewDataset is called by formats. The variables need only their exported fields, and then belong to the dataset.
// The file is nil for a dataset in memory.
func NewDataset(path string, file *File, attrs Attrs, vars []*Var, driver Driver) *Dataset {
	d := &Dataset{
		Path: path, Vars: vars, Attrs: attrs,
		file: file, driver: driver, varCount: len(vars), readErr: new(error),
	}
	d.byName = make(map[string]*Var, len(vars))
	for index, v := range vars {
		v.dataset = d
		v.index = index
		d.byName[v.Name] = v
	}
	return d
}

// A Group is a folder of variables in a dataset.
type Group struct {
	Path  string // from the root, as in "run1/ocean"
	Vars  []*Var
	Attrs Attrs
}

// AddGroup is called by formats. The indexes of the group's variables follow those of all that came before.
func (d *Dataset) AddGroup(g *Group) {
	for _, v := range g.Vars {
		v.dataset = d
		v.index = d.varCount
		d.varCount++
	}
	d.Groups = append(d.Groups, g)
}

// View returns the same open file with no groups, and with other attributes and variables. Those come from
// [Var.Renamed]. Only one of the two datasets is to be closed.
func (d *Dataset) View(attrs Attrs, vars []*Var) *Dataset {
	view := &Dataset{Path: d.Path, Vars: vars, Attrs: attrs, file: d.file, driver: d.driver, readErr: d.readErr}
	view.byName = make(map[string]*Var, len(vars))
	for _, v := range vars {
		view.byName[v.Name] = v
	}
	return view
}

// Renamed returns a variable that has the same values, but other labels. The dimensions must keep their lengths.
func (v *Var) Renamed(name string, dims []Dim, attrs Attrs) *Var {
	return &Var{Name: name, Type: v.Type, Dims: dims, dataset: v.dataset, index: v.index, attrs: attrs}
}

// Var returns the variable of that name, or nil.
func (d *Dataset) Var(name string) *Var { return d.byName[name] }

// Stamp returns the [File.Stamp] of the file that the header is from. A dataset in memory has the stamp "".
func (d *Dataset) Stamp() string {
	if d.file == nil {
		return ""
	}
	return d.file.Stamp()
}

// Close closes the dataset. Arrays that were taken from it stay usable.
//
// It fails if the stored values of a small variable could not be decoded. A caller that does without a coordinate or
// its bounds thus cannot take a damaged file for one that lacks them.
func (d *Dataset) Close() error { return cmp.Or(d.driver.Close(), *d.readErr) }

// Index returns the place of the variable in the list that [NewDataset] was given. Those of groups follow.
func (v *Var) Index() int { return v.index }

// Shape returns the lengths of the variable's dimensions.
func (v *Var) Shape() []int {
	shape := make([]int, len(v.Dims))
	for d, dim := range v.Dims {
		shape[d] = dim.Len
	}
	return shape
}

// Attrs returns the variable's attributes.
func (v *Var) Attrs() (Attrs, error) {
	if v.attrs != nil {
		return v.attrs, nil
	}
	attrs, err := v.dataset.driver.Attrs(v)
	if err != nil {
		return nil, v.wrap(err)
	}
	v.attrs = attrs
	return attrs, nil
}

// Array returns the variable's bulk data.
func (v *Var) Array() (*Array, error) {
	if _, err := v.Attrs(); err != nil {
		return nil, err
	}
	return v.arrayOf(v.Type)
}

// arrayOf returns the variable's bulk data, with its bytes taken as values of the given type.
func (v *Var) arrayOf(t Type) (*Array, error) {
	shape := v.Shape()
	if !t.Numeric() || len(shape) > MaxRank || Product(shape...) >= maxArrayValues {
		err := fmt.Errorf("it is %v %v, but only numbers in up to %d dimensions can be read", v.Type, shape, MaxRank)
		return nil, v.wrap(err)
	}
	layout, err := v.dataset.driver.Layout(v)
	if err != nil {
		return nil, v.wrap(err)
	}
	if layout.Extent == nil {
		layout.Extent = slices.Clone(shape)
	}
	return &Array{Path: v.dataset.Path, Name: v.Name, Type: t, Shape: shape, file: v.dataset.file, layout: layout}, nil
}

// Floats returns all the stored values of a numeric variable that has at most [MaxValues].
func (v *Var) Floats() ([]float64, error) {
	if !v.Type.Numeric() {
		return nil, fmt.Errorf("%s: variable %s holds %v values, not numbers", v.dataset.Path, v.Name, v.Type)
	}
	if _, err := v.Attrs(); err != nil {
		return nil, err
	}
	return v.readAll(v.Type)
}

// Strings returns a small 2-D variable of characters, with one string for each row.
func (v *Var) Strings() ([]string, error) {
	if v.Type != Char || len(v.Dims) != 2 {
		return nil, fmt.Errorf("%s: variable %s is not a list of strings", v.dataset.Path, v.Name)
	}
	text, err := v.readText()
	if err != nil || len(text) == 0 {
		return nil, err
	}
	var rows []string
	for row := range slices.Chunk(text, v.Dims[1].Len) {
		rows = append(rows, string(bytes.TrimRight(row, "\x00")))
	}
	return rows, nil
}

// readAll returns all the values of the variable, with its bytes taken as values of the given type.
func (v *Var) readAll(t Type) ([]float64, error) {
	count, err := v.smallCount()
	if err != nil || count == 0 {
		return nil, err
	}
	values := make([]float64, count)
	if whole := v.wholeReader(); whole != nil {
		stored := make([]byte, count*t.Size())
		if err := whole.ReadWhole(v, stored); err != nil {
			return nil, v.wrap(err)
		}
		convert(values, 1, stored, t)
		return values, nil
	}
	if file := v.dataset.file; file != nil {
		file.readsHeader.Store(true)
		defer file.readsHeader.Store(false)
	}
	array, err := v.arrayOf(t)
	if err == nil {
		err = Read(&Reader{}, array, array.All(), values)
	}
	if err != nil {
		*v.dataset.readErr = cmp.Or(*v.dataset.readErr, err)
		return nil, err
	}
	return values, nil
}

// readText returns all the characters of the variable.
func (v *Var) readText() ([]byte, error) {
	count, err := v.smallCount()
	if err != nil || count == 0 {
		return nil, err
	}
	text := make([]byte, count)
	if whole := v.wholeReader(); whole != nil {
		if err := whole.ReadWhole(v, text); err != nil {
			return nil, v.wrap(err)
		}
		return text, nil
	}
	codes, err := v.readAll(Uint8)
	for i, code := range codes {
		text[i] = byte(code)
	}
	return text, err
}

// smallCount returns the number of values in the variable, or an error if they are too many to read at once.
func (v *Var) smallCount() (int, error) {
	count := Product(v.Shape()...)
	if count > MaxValues {
		return 0, v.wrap(fmt.Errorf("its %d values are more than the limit of %d", count, MaxValues))
	}
	return int(count), nil
}

// wholeReader returns the driver if that can read all of the variable by itself, and nil otherwise.
func (v *Var) wholeReader() WholeReader {
	if whole, ok := v.dataset.driver.(WholeReader); ok && whole.CanReadWhole(v) {
		return whole
	}
	return nil
}

func (v *Var) wrap(err error) error { return variableError(v.dataset.Path, v.Name, err) }
