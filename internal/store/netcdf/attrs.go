package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Attrs holds attributes by name.
type Attrs map[string]Attr

// An Attr is the value of an attribute: text, whether stored as characters or
// as strings, or numbers.
type Attr struct {
	Type    Type
	Text    string
	Numbers []float64
}

// Text returns a text attribute without its padding, or "".
func (a Attrs) Text(name string) string { return a[name].Text }

// Number returns the first value of a numeric attribute.
func (a Attrs) Number(name string) (float64, bool) {
	if n := a[name].Numbers; len(n) > 0 {
		return n[0], true
	}
	return 0, false
}

// fill returns what marks the unwritten values of a variable of a numeric type.
func (a Attrs) fill(t Type) float64 {
	if x, declared := a.Number("_FillValue"); declared {
		return x
	}
	return t.DefaultFill()
}

func readAttrs(file, variable C.int) (Attrs, error) {
	var count C.int
	if err := status(C.nc_inq_varnatts(file, variable, &count)); err != nil {
		return nil, err
	}
	attrs := make(Attrs, count)
	name := nameBuffer[:]
	for i := range count {
		if err := status(C.nc_inq_attname(file, variable, i, &name[0])); err != nil {
			return nil, err
		}
		a, err := readAttr(file, variable, &name[0])
		if err != nil {
			return nil, fmt.Errorf("attribute %s: %w", C.GoString(&name[0]), err)
		}
		attrs[C.GoString(&name[0])] = a
	}
	return attrs, nil
}

func readAttr(file, variable C.int, name *C.char) (a Attr, err error) {
	var kind C.nc_type
	var n C.size_t
	if err := status(C.nc_inq_att(file, variable, name, &kind, &n)); err != nil || n == 0 {
		return a, err
	}
	if n > maxValues {
		return a, fmt.Errorf("its %d values are more than the limit of %d", n, maxValues)
	}
	switch a.Type = Type(kind); {
	case a.Type == Char:
		text := make([]byte, n)
		err = status(C.nc_get_att_text(file, variable, name, (*C.char)(unsafe.Pointer(&text[0]))))
		a.Text, _, _ = strings.Cut(string(text), "\x00")
	case a.Type == String:
		texts := make([]*C.char, n)
		if err = status(C.nc_get_att_string(file, variable, name, &texts[0])); err == nil {
			words := make([]string, n)
			for i, t := range texts {
				words[i] = C.GoString(t)
			}
			a.Text = strings.Join(words, " ")
			C.nc_free_string(n, &texts[0])
		}
	case a.Type.Numeric():
		a.Numbers = make([]float64, n)
		err = status(C.nc_get_att_double(file, variable, name, (*C.double)(&a.Numbers[0])))
	}
	a.Text = strings.TrimSpace(a.Text)
	return a, err
}
