package result

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// SaveMaps writes the maps that produce hands over, one at a time, as CF NetCDF.
// The file appears whole or not at all, and not if there is no map.
func SaveMaps(path, title string, p audit.Provenance, produce func(add func(*audit.Map) error) error) (saved bool, err error) {
	var produceErr error
	err = atomicfile.Create(path, func(temporary string) error {
		w := mapWriter{path: temporary, title: title, provenance: p}
		produceErr = produce(w.add)
		if w.file == nil {
			return cmp.Or(w.err, produceErr, errNoMap)
		}
		return cmp.Or(w.err, w.file.Close(), produceErr)
	})
	switch {
	case errors.Is(err, errNoMap):
		return false, nil
	case produceErr != nil && !errors.Is(produceErr, errMapWrite):
		return false, produceErr
	}
	return err == nil, err
}

var (
	errNoMap    = errors.New("there is no map")
	errMapWrite = errors.New("the map could not be written")
)

// longestSource is the room for the name of a series, which is at most a file's.
const longestSource = 256

type mapWriter struct {
	path, title string
	provenance  audit.Provenance
	file        *netcdf.Writer
	first       *audit.Map // less its fields
	axis        timeAxis
	records     int
	err         error
}

func (w *mapWriter) add(m *audit.Map) error {
	if w.file == nil {
		w.err = w.create(m)
	} else if m.Grid != w.first.Grid || m.Calendar != w.first.Calendar || len(m.Layers) != len(w.first.Layers) {
		return fmt.Errorf("%s and %s differ in their grid, levels or calendar, so one file cannot hold both maps; choose one with --from", w.first.Source, m.Source)
	}
	time, timeErr := w.axis.seconds(m.Time)
	start, startErr := w.axis.seconds(m.Start, m.Time)
	end, endErr := w.axis.seconds(m.End, m.Time)
	if w.err = cmp.Or(w.err, timeErr, startErr, endErr); w.err != nil {
		return errMapWrite
	}
	record := w.records
	w.file.Put("time", []float64{time}, record)
	w.file.Put("time_bounds", []float64{start, end}, record)
	for _, f := range m.Fields {
		w.file.Put(f.Key, filled(f.Values), record)
	}
	if !m.Alone {
		w.file.PutStrings("source", []string{m.Source}, record)
	}
	w.records++
	return nil
}

func filled(values []float64) []float64 {
	values = slices.Clone(values)
	for n, x := range values {
		if math.IsNaN(x) {
			values[n] = fill
		}
	}
	return values
}

// create defines the file. One series has a dimension of time; several follow
// one another along "record", as in the other results.
func (w *mapWriter) create(m *audit.Map) (err error) {
	w.first = &audit.Map{Source: m.Source, Calendar: m.Calendar, Grid: m.Grid, Layers: m.Layers}
	if w.axis, err = newTimeAxis([]audit.Record{{Time: cmp.Or(m.Start, m.Time), Calendar: m.Calendar}}); err != nil {
		return err
	}
	attrs, err := globalAttrs(w.title, w.provenance, nil)
	if err != nil {
		return err
	}
	t, y, x := store.Dim{Name: "time", Unlimited: true}, store.Dim{Name: "y", Len: m.Grid.Ny}, store.Dim{Name: "x", Len: m.Grid.Nx}
	layer := store.Dim{Name: "layer", Len: len(m.Layers)}
	var vars []netcdf.VarSpec
	var coordinates []string
	define := func(name string, kind store.Type, attrs store.Attrs, dims ...store.Dim) {
		vars = append(vars, netcdf.VarSpec{Name: name, Type: kind, Dims: dims, Attrs: attrs})
	}
	text := func(description string) store.Attrs {
		return store.Attrs{"long_name": store.Text(description), "_Encoding": store.Text("utf-8")}
	}
	if m.Alone {
		attrs["series"] = store.Text(m.Source)
	} else {
		t.Name, coordinates = "record", []string{"time", "source"}
		define("source", store.Char, text("series of the record"), t, store.Dim{Name: "source_length", Len: longestSource})
	}
	timeAttrs := w.axis.attrs("time of the record, or the end of the interval")
	timeAttrs["standard_name"], timeAttrs["bounds"] = store.Text("time"), store.Text("time_bounds")
	define("time", store.Float64, timeAttrs, t)
	define("time_bounds", store.Float64, nil, t, store.Dim{Name: "bounds", Len: 2})
	if m.Lon != nil {
		coordinates = append(coordinates, "lon", "lat")
		define("lon", store.Float64, store.Attrs{"standard_name": store.Text("longitude"), "units": store.Text("degrees_east")}, y, x)
		define("lat", store.Float64, store.Attrs{"standard_name": store.Text("latitude"), "units": store.Text("degrees_north")}, y, x)
	}
	define("cell_area", store.Float64, store.Attrs{"standard_name": store.Text("cell_area"), "units": store.Text("m2")}, y, x)
	var names []string
	var depths []float64
	for _, l := range m.Layers {
		names, depths = append(names, l.Name), append(depths, l.Depth)
	}
	if m.Layers != nil {
		define("layer", store.Float64, store.Attrs{
			"long_name": store.Text("depth of the top of the layer, or of the middle of the level"),
			"units":     store.Text("m"), "positive": store.Text("down"), "axis": store.Text("Z"),
		}, layer)
		widest := slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) })
		define("layer_name", store.Char, text("name of the layer"), layer, store.Dim{Name: "layer_length", Len: len(widest)})
	}
	for _, f := range m.Fields {
		a := store.Attrs{"long_name": store.Text(f.Description), "units": store.Text(f.Units), "_FillValue": fillValue}
		a["cell_measures"] = store.Text("area: cell_area")
		if coordinates != nil {
			a["coordinates"] = store.Text(strings.Join(coordinates, " "))
		}
		if f.Layered {
			define(f.Key, store.Float64, a, t, layer, y, x)
		} else {
			define(f.Key, store.Float64, a, t, y, x)
		}
	}

	if w.file, err = netcdf.Create(w.path, netcdf.Offset64, attrs, vars); err != nil {
		return err
	}
	area := slices.Clone(m.Area)
	for c, a := range area {
		if !(a > 0 && a < 1e15) {
			area[c] = 0
		}
	}
	w.file.Put("cell_area", area)
	if m.Lon != nil {
		w.file.Put("lon", m.Lon)
		w.file.Put("lat", m.Lat)
	}
	if m.Layers != nil {
		w.file.Put("layer", filled(depths))
		w.file.PutStrings("layer_name", names)
	}
	return nil
}
