// Package served reads the datasets that the parent process holds, as the Python package does for those of xarray.
//
// The parent makes a folder, and names it in the variable [FolderVariable]. Each dataset is a header in JSON, under the
// name that its file would have. Any other file in the folder is a link. The values stay with the parent, which
// answers requests on a socket in that folder. Both sides are built together, so the header needs no version.
package served

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// FolderVariable is the environment variable that names the parent's folder.
const FolderVariable = "HSBDIAG_SERVED_FROM"

// Folder returns the parent's folder, or "" if the parent serves nothing.
func Folder() string { return os.Getenv(FolderVariable) }

type header struct {
	Attrs     map[string]attribute
	Variables []variable
	Share     *store.Share
}

type attribute struct {
	Type    store.Type
	Text    string
	Numbers []string // as text, since JSON has no NaN
}

type variable struct {
	Name   string
	Type   store.Type
	Dims   []store.Dim
	Attrs  map[string]attribute
	Number int // by which the parent knows it

	// A variable has an address in the parent's memory if it lies there whole, and otherwise has chunks.
	Address uintptr
	Chunk   []int
}

// Beside returns a format that also opens the headers in a folder, which may be "".
func Beside(format store.Format, folder string) store.Format {
	if folder == "" {
		return format
	}
	openFile, parent := format.Open, &parent{folder: folder}
	format.Open = func(path string, pool *store.Pool) (*store.Dataset, error) {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || !strings.HasPrefix(path, folder+string(filepath.Separator)) {
			return openFile(path, pool)
		}
		return open(path, pool, parent)
	}
	return format
}

func open(path string, pool *store.Pool, p *parent) (*store.Dataset, error) {
	file, err := store.NewFile(path, pool)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	d := &driver{parent: p}
	if err := json.Unmarshal(text, &d.header); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var vars []*store.Var
	for _, v := range d.Variables {
		vars = append(vars, &store.Var{Name: v.Name, Type: v.Type, Dims: v.Dims})
	}
	attrs, err := attrsOf(d.header.Attrs)
	return store.NewDataset(path, file, attrs, vars, d), err
}

func attrsOf(given map[string]attribute) (store.Attrs, error) {
	attrs := store.Attrs{}
	for name, a := range given {
		attr := store.Attr{Type: a.Type, Text: a.Text}
		for _, text := range a.Numbers {
			x, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return nil, err
			}
			attr.Numbers = append(attr.Numbers, x)
		}
		attrs[name] = attr
	}
	return attrs, nil
}

type driver struct {
	header
	parent *parent
}

func (d *driver) Attrs(v *store.Var) (store.Attrs, error) {
	return attrsOf(d.Variables[v.Index()].Attrs)
}

func (d *driver) Close() error { return nil }

func (d *driver) Layout(v *store.Var) (store.Layout, error) {
	own := d.Variables[v.Index()]
	values := &values{parent: d.parent, variable: own}
	layout := store.Layout{Elsewhere: true, Share: d.Share}
	switch {
	case own.Chunk == nil:
		layout.Source = values
	case len(own.Chunk) != len(own.Dims) || slices.ContainsFunc(own.Chunk, func(length int) bool { return length < 1 }):
		return layout, fmt.Errorf("its chunks of %v do not suit its shape %v", own.Chunk, v.Shape())
	default:
		layout.Chunk, layout.Decoder = own.Chunk, values
	}
	return layout, nil
}
