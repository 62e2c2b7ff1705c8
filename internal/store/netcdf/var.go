package netcdf

// #include <netcdf.h>
import "C"

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"
)

// maxValues is the most that is read at once from an attribute, or by
// [Var.Floats] and [Var.Strings].
const maxValues = 1 << 26

// A Var is a variable of an open file.
type Var struct {
	Name string
	Type Type
	Dims []Dim

	file  *File
	id    C.int
	attrs Attrs
}

// Shape returns the lengths of the variable's dimensions.
func (v *Var) Shape() []int {
	shape := make([]int, len(v.Dims))
	for i, d := range v.Dims {
		shape[i] = d.Len
	}
	return shape
}

// Attrs returns the variable's attributes.
func (v *Var) Attrs() (Attrs, error) {
	if v.attrs != nil {
		return v.attrs, nil
	}
	err := v.call(func() (err error) {
		v.attrs, err = readAttrs(v.file.id, v.id)
		return err
	})
	return v.attrs, err
}

// Floats returns all the stored values of a numeric variable that has at most 2^26.
func (v *Var) Floats() (values []float64, err error) {
	if !v.Type.Numeric() {
		return nil, fmt.Errorf("%s: variable %s holds %v values, not numbers", v.file.Path, v.Name, v.Type)
	}
	attrs, err := v.Attrs()
	if err != nil {
		return nil, err
	}
	// libnetcdf misplaces the values of a variable that lags an inner dimension.
	if n := product(v.Shape()...); len(v.Dims) > 1 && n <= maxValues && slices.ContainsFunc(v.Dims[1:], func(d Dim) bool { return d.Unlimited }) {
		a, err := v.Array()
		if err != nil {
			return nil, err
		}
		s, n := everything(a)
		values = make([]float64, n)
		return values, Read(&Reader{}, a, s, values)
	}
	err = v.readAll(func(n int) C.int {
		stored := resized(nil, n*v.Type.Size())
		preset(stored, v.Type, attrs.fill(v.Type))
		code := C.nc_get_var(v.file.id, v.id, unsafe.Pointer(&stored[0]))
		values = make([]float64, n)
		convert(values, 1, stored, v.Type)
		return code
	})
	return values, err
}

// Strings returns a small 2-D variable of characters, a string for each row.
func (v *Var) Strings() (rows []string, err error) {
	if v.Type != Char || len(v.Dims) != 2 {
		return nil, fmt.Errorf("%s: variable %s is not a list of strings", v.file.Path, v.Name)
	}
	err = v.readAll(func(n int) C.int {
		text := make([]byte, n)
		code := C.nc_get_var_text(v.file.id, v.id, (*C.char)(unsafe.Pointer(&text[0])))
		for width := v.Dims[1].Len; len(text) > 0; text = text[width:] {
			rows = append(rows, string(bytes.TrimRight(text[:width], "\x00")))
		}
		return code
	})
	return rows, err
}

func (v *Var) readAll(read func(n int) C.int) error {
	n := product(v.Shape()...)
	if n == 0 {
		return nil
	}
	return v.call(func() error {
		if n > maxValues {
			return fmt.Errorf("its %d values are more than the limit of %d", n, maxValues)
		}
		return status(read(int(n)))
	})
}

func (v *Var) call(f func() error) error {
	if err := callOn(v.file.Path, f); err != nil {
		return fmt.Errorf("%s: variable %s: %w", v.file.Path, v.Name, err)
	}
	return nil
}
