package demo

import (
	"cmp"
	"context"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

const (
	fill     = 1e20
	timeName = "time_counter"
)

// A variable is a field of a file, with a value for each column c and level k.
type variable struct {
	name  string
	kind  store.Type
	deep  bool
	attrs store.Attrs // with a _FillValue, land holds that
	at    func(c, k int) float64
}

// A file is a NetCDF file that holds a box of the basin. It is open only while
// it is written to, as a run may have thousands.
type file struct {
	path    string
	basin   *basin
	box     domain.Box
	storage Storage
	depth   string // the name of the vertical dimension
	attrs   store.Attrs
	others  []netcdf.VarSpec // beside the fields: axes and scalars
	fields  []variable

	writer *netcdf.Writer // nil until the first write
}

// timeDim is the record dimension, which grows with each record.
var timeDim = store.Dim{Name: timeName, Len: 1, Unlimited: true}

func (f *file) depthDim() store.Dim { return store.Dim{Name: f.depth, Len: f.basin.Nz} }

func (f *file) open() (err error) {
	if f.writer != nil {
		return f.writer.Reopen()
	}
	specs, format := f.others, netcdf.NetCDF4
	if f.storage.Chunks == Classic {
		format = netcdf.Offset64
	}
	for _, v := range f.fields {
		specs = append(specs, f.spec(v))
	}
	f.writer, err = netcdf.Create(f.path, format, f.attrs, specs)
	return err
}

func (f *file) spec(v variable) netcdf.VarSpec {
	z, y, x := f.depthDim(), store.Dim{Name: "y", Len: f.box.Ny()}, store.Dim{Name: "x", Len: f.box.Nx()}
	s := netcdf.VarSpec{
		Name: v.name, Type: v.kind, Dims: []store.Dim{timeDim, y, x}, Attrs: v.attrs,
		Deflate: f.storage.Deflate, Shuffle: f.storage.Deflate > 0,
	}
	if v.deep {
		s.Dims = []store.Dim{timeDim, z, y, x}
		s.Chunk = map[Chunks][]int{ByLevel: {1, 1, y.Len, x.Len}, ByRecord: {1, z.Len, y.Len, x.Len}}[f.storage.Chunks]
	}
	return s
}

// A scribe writes files, with one buffer for them all.
type scribe struct {
	values []float64
}

// write puts one record of some of a file's fields, and one value or list for
// each of the other variables named: the whole of it, or its record.
func (s *scribe) write(ctx context.Context, f *file, record int, fields []variable, others map[string][]float64) error {
	if err := f.open(); err != nil {
		return err
	}
	for _, spec := range f.others {
		if values, given := others[spec.Name]; given && len(spec.Dims) > 0 && spec.Dims[0] == timeDim {
			f.writer.Put(spec.Name, values, record)
		} else if given {
			f.writer.Put(spec.Name, values)
		}
	}
	for _, v := range fields {
		s.put(ctx, f, v, record)
	}
	return cmp.Or(ctx.Err(), f.writer.Close())
}

func (s *scribe) put(ctx context.Context, f *file, v variable, record int) {
	levels := 1
	if v.deep {
		levels = f.basin.Nz
	}
	// A deep chunk goes in whole, or HDF5 would compress it over and over.
	const small = 1 << 20 // cells that are not worth cutting up
	step := 1
	if f.storage.Chunks.deep() || levels*f.box.Columns() <= small {
		step = levels
	}
	for k := 0; k < levels && ctx.Err() == nil; k += step {
		if s.gather(f, v, k, k+step); step == levels {
			f.writer.Put(v.name, s.values, record)
		} else {
			f.writer.Put(v.name, s.values, record, k)
		}
	}
}

// gather fills the buffer with the levels from top up to end.
func (s *scribe) gather(f *file, v variable, top, end int) {
	if n := (end - top) * f.box.Columns(); n > cap(s.values) {
		s.values = make([]float64, n)
	}
	_, filled := v.attrs["_FillValue"]
	values := s.values[:0]
	for k := top; k < end; k++ {
		for j := f.box.J0; j < f.box.J1; j++ {
			for c := j*f.basin.Nx + f.box.I0; c < j*f.basin.Nx+f.box.I1; c++ {
				if filled && !f.basin.wet(c, k) {
					values = append(values, fill)
				} else {
					values = append(values, v.at(c, k))
				}
			}
		}
	}
	s.values = values
}
