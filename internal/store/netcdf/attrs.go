package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// The functions in this file run on the library's thread.

// readAttrs reads the attributes of a variable, or those of the file if the variable is NC_GLOBAL.
func readAttrs(file, variable C.int) (store.Attrs, error) {
	var count C.int
	if err := status(C.nc_inq_varnatts(file, variable, &count)); err != nil {
		return nil, err
	}
	attrs := make(store.Attrs, count)
	name := &nameBuffer[0]
	for n := range count {
		if err := status(C.nc_inq_attname(file, variable, n, name)); err != nil {
			return nil, err
		}
		attr, err := readAttr(file, variable, name)
		if err != nil {
			return nil, fmt.Errorf("attribute %s: %w", C.GoString(name), err)
		}
		attrs[C.GoString(name)] = attr
	}
	return attrs, nil
}

func readAttr(file, variable C.int, name *C.char) (attr store.Attr, err error) {
	var valueType C.nc_type
	var count C.size_t
	if err := status(C.nc_inq_att(file, variable, name, &valueType, &count)); err != nil || count == 0 {
		return attr, err
	}
	if count > store.MaxValues {
		return attr, fmt.Errorf("its %d values are more than the limit of %d", count, store.MaxValues)
	}
	attr.Type = store.Type(valueType)
	switch {
	case attr.Type == store.Char:
		text := make([]byte, count)
		err = status(C.nc_get_att_text(file, variable, name, (*C.char)(unsafe.Pointer(&text[0]))))
		attr.Text, _, _ = strings.Cut(string(text), "\x00")
	case attr.Type == store.String:
		attr.Text, err = readStringAttr(file, variable, name, count)
	case attr.Type.Numeric():
		attr.Numbers = make([]float64, count)
		err = status(C.nc_get_att_double(file, variable, name, (*C.double)(&attr.Numbers[0])))
	}
	attr.Text = strings.TrimSpace(attr.Text)
	return attr, err
}

// readStringAttr returns the strings of an attribute, joined by spaces.
func readStringAttr(file, variable C.int, name *C.char, count C.size_t) (string, error) {
	texts := make([]*C.char, count)
	if err := status(C.nc_get_att_string(file, variable, name, &texts[0])); err != nil {
		return "", err
	}
	defer C.nc_free_string(count, &texts[0])
	words := make([]string, count)
	for i, text := range texts {
		words[i] = C.GoString(text)
	}
	return strings.Join(words, " "), nil
}
