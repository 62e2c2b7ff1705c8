// Package mds reads the binary format of MITgcm. A .data file holds big-endian floats and nothing else, and the
// .meta file beside it describes them. It needs no C.
//
// A dataset has a variable for each name in the .meta file, or else one that is named after the file. Their dimensions
// are k, j and i. Records that belong to no name of their own have the further dimension "record".
package mds

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// The global attributes of a dataset, which are named as in the .meta file.
const (
	DimList = "dimList"        // the global size, the first index and the last, for x, y and perhaps z
	Step    = "timeStepNumber" // it may have no number
	Times   = "timeInterval"   // one number for a snapshot, two for a mean, or none [s]
)

var (
	extension = regexp.MustCompile(`\.(data|meta)$`)
	// modelsSuffix matches the step, the tile or both that end the name of a file that the model has written.
	modelsSuffix = regexp.MustCompile(`(\.\d{10}|(\.\d{10})?\.\d{3}\.\d{3})\.data$`)

	dimensionNames = []string{"i", "j", "k"}
)

// Format returns the MDS format.
func Format() store.Format {
	return store.Format{
		Name:    "MDS",
		Pattern: "*.data with *.meta",
		Match:   extension.MatchString,
		Stem:    func(name string) string { return extension.ReplaceAllString(name, "") },
		Main:    func(path string) string { return extension.ReplaceAllString(path, ".data") },
		Open:    open,
	}
}

func open(path string, pool *store.Pool) (*store.Dataset, error) {
	path = extension.ReplaceAllString(path, ".data")
	metaPath := extension.ReplaceAllString(path, ".meta")
	text, metaErr := readMeta(metaPath)
	file, dataErr := store.NewFile(path, pool)
	isHalf := errors.Is(metaErr, fs.ErrNotExist) || errors.Is(dataErr, fs.ErrNotExist)
	switch {
	case isHalf && !modelsSuffix.MatchString(path) && !strings.Contains(text, "dimList"):
		return nil, fmt.Errorf("%s has no .data and .meta pair: %w", path, store.ErrOtherFormat)
	case metaErr != nil:
		return nil, fmt.Errorf("%s, which describes the .data file beside it: %w; restore it", metaPath, metaErr)
	case dataErr != nil:
		return nil, fmt.Errorf("%s, which the .meta file beside it describes: %w; restore it", path, dataErr)
	}
	m, err := parseMeta(text)
	if err != nil {
		return nil, store.Corruptf("%s: %v", metaPath, err)
	}
	if want := store.Product(m.recordBytes(), int64(m.records)); file.Size() != want {
		return nil, store.Corruptf("%s has %d bytes, but %s calls for %d",
			path, file.Size(), filepath.Base(metaPath), want)
	}
	return m.dataset(path, file), nil
}

// readMeta returns the text of a .meta file.
func readMeta(path string) (string, error) {
	const largest = 1 << 20 // [bytes]
	info, err := os.Stat(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() || info.Size() > largest {
		return "", errors.New("it is no short text")
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// OpenPlanes opens a file that has no .meta, as the model's inputs have not. It holds whole planes of nx by ny values.
func OpenPlanes(path string, pool *store.Pool, name string, t store.Type, nx, ny int) (*store.Dataset, error) {
	file, err := store.NewFile(path, pool)
	if err != nil {
		return nil, err
	}
	m := &meta{extents: []extent{{nx, 1, nx}, {ny, 1, ny}}, valueType: t}
	if file.Size() == 0 || file.Size()%m.recordBytes() != 0 {
		return nil, store.Corruptf("%s has %d bytes, which are no whole planes of %dx%d %v",
			path, file.Size(), nx, ny, t)
	}
	records := store.Dim{Name: "record", Len: int(file.Size() / m.recordBytes())}
	v := &store.Var{Name: name, Type: t, Dims: m.dims(records)}
	return store.NewDataset(path, file, nil, []*store.Var{v}, &driver{addresses: []int64{0}}), nil
}

func (m *meta) recordBytes() int64 {
	sizes := []int{m.valueType.Size()}
	for _, e := range m.extents {
		sizes = append(sizes, e.length())
	}
	return store.Product(sizes...)
}

// dims returns some outer dimensions, and then those of one record.
func (m *meta) dims(outer ...store.Dim) []store.Dim {
	for d, e := range slices.Backward(m.extents) {
		outer = append(outer, store.Dim{Name: dimensionNames[d], Len: e.length()})
	}
	return outer
}

// flatInPickups are the 2-D fields of a pickup. It counts each level of its other fields as a record.
var flatInPickups = []string{"EtaN", "dEtaHdt", "EtaH", "Phi_rLow"}

// levelsOfPickup returns the number of records that each 3-D field takes, or 0 if the file is no such pickup.
func (m *meta) levelsOfPickup() int {
	isFlat := func(name string) bool { return slices.Contains(flatInPickups, name) }
	deep := len(slices.DeleteFunc(slices.Clone(m.fields), isFlat))
	ofDeep := m.records - (len(m.fields) - deep)
	if len(m.extents) != 2 || !slices.Contains(m.fields, "EtaN") || deep == 0 || ofDeep%deep != 0 {
		return 0
	}
	return ofDeep / deep
}

func (m *meta) dataset(path string, file *store.File) *store.Dataset {
	var vars []*store.Var
	d := &driver{attrs: store.Attrs{"missing_value": store.Numbers(m.valueType, m.missing...)}}
	var next int64
	add := func(name string, outer ...store.Dim) {
		v := &store.Var{Name: name, Type: m.valueType, Dims: m.dims(outer...)}
		vars, d.addresses = append(vars, v), append(d.addresses, next)
		next += store.Product(v.Shape()...) * int64(m.valueType.Size())
	}
	ownName, _, _ := strings.Cut(filepath.Base(path), ".")
	switch levels := m.levelsOfPickup(); {
	case levels > 0 || len(m.fields) == m.records:
		for _, name := range m.fields {
			if levels > 0 && !slices.Contains(flatInPickups, name) {
				add(name, store.Dim{Name: "k", Len: levels})
			} else {
				add(name)
			}
		}
	case m.records == 1:
		add(ownName)
	default:
		add(ownName, store.Dim{Name: "record", Len: m.records})
	}

	var dimList []float64
	for _, e := range m.extents {
		dimList = append(dimList, float64(e.global), float64(e.first), float64(e.last))
	}
	attrs := store.Attrs{
		DimList: store.Numbers(store.Int32, dimList...),
		Step:    store.Numbers(store.Int64, m.step...),
		Times:   store.Numbers(store.Float64, m.times...),
	}
	return store.NewDataset(path, file, attrs, vars, d)
}

// A driver knows where each variable starts. All have the same attributes.
type driver struct {
	addresses []int64
	attrs     store.Attrs
}

func (d *driver) Attrs(*store.Var) (store.Attrs, error) { return d.attrs, nil }

func (d *driver) Layout(v *store.Var) (store.Layout, error) {
	return store.Layout{Address: d.addresses[v.Index()], Swapped: !cpu.IsBigEndian}, nil
}

func (d *driver) Close() error { return nil }
