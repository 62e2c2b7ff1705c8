package demo

import (
	"cmp"
	"context"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

const (
	fillValue = 1e20
	timeName  = "time_counter"
)

// A variable is a field of a file, with a value for each column c and level k.
type variable struct {
	name      string
	kind      store.Type
	hasLevels bool        // whether the field is 3-D
	attrs     store.Attrs // If there is a _FillValue, land cells hold it.
	at        func(c, k int) float64
}

// variable2D returns a float64 field of the surface.
func variable2D(name string, at func(c, k int) float64) variable {
	return variable{name: name, kind: store.Float64, at: at}
}

// variable3D returns a float64 field with a value at every level.
func variable3D(name string, at func(c, k int) float64) variable {
	return variable{name: name, kind: store.Float64, hasLevels: true, at: at}
}

// valuesOf returns a function that reads whatever array f holds at the time of the call.
func valuesOf(f *domain.Field[float64]) func(c, k int) float64 {
	columns := f.Columns()
	return func(c, k int) float64 { return f.Data[k*columns+c] }
}

// integers returns an attribute of 32-bit integers.
func integers(values ...int) store.Attr {
	attr := store.Numbers(store.Int32)
	for _, n := range values {
		attr.Numbers = append(attr.Numbers, float64(n))
	}
	return attr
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
	others  []netcdf.VarSpec // the axes and the scalars
	fields  []variable

	writer *netcdf.Writer // nil until the first write
}

// timeDim is the record dimension, which grows with each record.
var timeDim = store.Dim{Name: timeName, Len: 1, Unlimited: true}

func (f *file) depthDim() store.Dim { return store.Dim{Name: f.depth, Len: f.basin.Nz} }

// open creates the file the first time, and reopens it after that.
func (f *file) open() (err error) {
	if f.writer != nil {
		return f.writer.Reopen()
	}
	format := netcdf.NetCDF4
	if f.storage.Chunks == Classic {
		format = netcdf.Offset64
	}
	specs := f.others
	for _, v := range f.fields {
		specs = append(specs, f.spec(v))
	}
	f.writer, err = netcdf.Create(f.path, format, f.attrs, specs)
	return err
}

func (f *file) spec(v variable) netcdf.VarSpec {
	z := f.depthDim()
	y := store.Dim{Name: "y", Len: f.box.Ny()}
	x := store.Dim{Name: "x", Len: f.box.Nx()}
	spec := netcdf.VarSpec{
		Name:    v.name,
		Type:    v.kind,
		Dims:    []store.Dim{timeDim, y, x},
		Attrs:   v.attrs,
		Deflate: f.storage.Deflate,
		Shuffle: f.storage.Deflate > 0,
	}
	if v.hasLevels {
		spec.Dims = []store.Dim{timeDim, z, y, x}
		switch f.storage.Chunks {
		case ByLevel:
			spec.Chunk = []int{1, 1, y.Len, x.Len}
		case ByRecord:
			spec.Chunk = []int{1, z.Len, y.Len, x.Len}
		}
	}
	return spec
}

// A recordWriter writes records to files, with one buffer for them all.
type recordWriter struct {
	buffer []float64
}

// write puts one record of some of a file's fields. It also puts those of the file's
// axes and scalars that are named in others: one record of each that has a time
// dimension, and the whole of the rest.
func (w *recordWriter) write(
	ctx context.Context, f *file, record int, fields []variable, others map[string][]float64,
) error {
	if err := f.open(); err != nil {
		return err
	}
	for _, spec := range f.others {
		values, given := others[spec.Name]
		if !given {
			continue
		}
		if len(spec.Dims) > 0 && spec.Dims[0] == timeDim {
			f.writer.Put(spec.Name, values, record)
		} else {
			f.writer.Put(spec.Name, values)
		}
	}
	for _, v := range fields {
		w.putField(ctx, f, v, record)
	}
	writeErr := f.writer.Close()
	return cmp.Or(ctx.Err(), writeErr)
}

// putField puts one record of a field, and stops early if ctx ends.
func (w *recordWriter) putField(ctx context.Context, f *file, v variable, record int) {
	levels := 1
	if v.hasLevels {
		levels = f.basin.Nz
	}
	// A chunk of several levels is written whole, or HDF5 would compress it again for each level.
	const smallField = 1 << 20 // A field of up to this many cells is not worth cutting up.
	whole := levels == 1 || f.storage.Chunks.spanLevels() || levels*f.box.Columns() <= smallField
	if whole {
		if ctx.Err() == nil {
			f.writer.Put(v.name, w.gather(f, v, 0, levels), record)
		}
		return
	}
	for k := 0; k < levels && ctx.Err() == nil; k++ {
		f.writer.Put(v.name, w.gather(f, v, k, k+1), record, k)
	}
}

// gather returns the levels from top up to end, in the file's box. The next call overwrites them.
func (w *recordWriter) gather(f *file, v variable, top, end int) []float64 {
	if n := (end - top) * f.box.Columns(); n > cap(w.buffer) {
		w.buffer = make([]float64, n)
	}
	_, fillsLand := v.attrs["_FillValue"]
	values := w.buffer[:0]
	for k := top; k < end; k++ {
		for j := f.box.J0; j < f.box.J1; j++ {
			for c := j*f.basin.Nx + f.box.I0; c < j*f.basin.Nx+f.box.I1; c++ {
				if fillsLand && !f.basin.wet(c, k) {
					values = append(values, fillValue)
				} else {
					values = append(values, v.at(c, k))
				}
			}
		}
	}
	return values
}
