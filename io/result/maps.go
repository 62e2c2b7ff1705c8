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
func SaveMaps(
	path, title string, p audit.Provenance, produce func(add func(*audit.Map) error) error,
) (saved bool, err error) {
	var produceErr error
	err = atomicfile.Create(path, func(temporary string) error {
		w := mapWriter{path: temporary, title: title, provenance: p}
		produceErr = produce(w.add)
		if w.file == nil {
			return cmp.Or(w.err, produceErr, errNoMap)
		}
		closeErr := w.file.Close()
		return cmp.Or(w.err, closeErr, produceErr)
	})
	switch {
	case errors.Is(err, errNoMap):
		return false, nil
	case produceErr != nil && !errors.Is(produceErr, errMapNotWritten):
		return false, produceErr // It is not the fault of the file, so it does not name the file.
	}
	return err == nil, err
}

var (
	errNoMap = errors.New("there is no map")
	// errMapNotWritten stops the producer of the maps. The reason is in mapWriter.err.
	errMapNotWritten = errors.New("the map could not be written")
)

// longestSource is the room for the name of a series, which is at most that of a file [bytes].
const longestSource = 256

// A mapWriter creates its file when it gets the first map.
type mapWriter struct {
	path, title string
	provenance  audit.Provenance

	file    *netcdf.Writer
	first   *audit.Map // the first map, without its planes
	axis    timeAxis
	records int   // how many maps have been written
	err     error // the first error in writing
}

func (w *mapWriter) add(m *audit.Map) error {
	if w.file != nil && !sameAxes(m, w.first) {
		return fmt.Errorf("%s and %s differ in their grid, levels or calendar, so one file cannot hold both maps; "+
			"choose one with --from", w.first.Source, m.Source)
	}
	if w.err == nil {
		w.err = w.write(m)
	}
	if w.err != nil {
		return errMapNotWritten
	}
	return nil
}

func sameAxes(a, b *audit.Map) bool {
	return a.Grid == b.Grid && a.Calendar == b.Calendar && len(a.Layers) == len(b.Layers)
}

// write adds a map as the next record. An error of the file itself comes when it is closed.
func (w *mapWriter) write(m *audit.Map) error {
	if w.file == nil {
		if err := w.create(m); err != nil {
			return err
		}
	}
	timeAndBounds, err := w.axis.seconds(m.Time, cmp.Or(m.Start, m.Time), cmp.Or(m.End, m.Time))
	if err != nil {
		return err
	}
	w.file.Put("time", timeAndBounds[:1], w.records)
	w.file.Put("time_bounds", timeAndBounds[1:], w.records)
	for _, f := range m.Fields {
		w.file.Put(f.Key, withFill(f.Values), w.records)
	}
	if !m.Alone {
		w.file.PutStrings("source", []string{m.Source}, w.records)
	}
	w.records++
	return nil
}

// withFill returns a copy of some values that has the fill value in place of NaN.
func withFill(values []float64) []float64 {
	values = slices.Clone(values)
	for n, x := range values {
		if math.IsNaN(x) {
			values[n] = fill
		}
	}
	return values
}

// create makes a file that suits the first map, and writes all that does not change with time.
func (w *mapWriter) create(m *audit.Map) (err error) {
	w.first = &audit.Map{Source: m.Source, Calendar: m.Calendar, Grid: m.Grid, Layers: m.Layers}
	w.axis, err = newTimeAxis(m.Calendar, cmp.Or(m.Start, m.Time))
	if err != nil {
		return err
	}
	attrs, err := globalAttrs(w.title, w.provenance)
	if err != nil {
		return err
	}
	if m.Alone {
		attrs["series"] = store.Text(m.Source)
	}
	variables, err := mapVariables(m, w.axis)
	if err != nil {
		return err
	}
	w.file, err = netcdf.Create(w.path, netcdf.Offset64, attrs, variables)
	if err != nil {
		return err
	}
	w.putGrid(m)
	return nil
}

// mapVariables defines the variables of a file of maps. One series has a dimension of
// time. Several follow one another along "record", as they do in the other results.
func mapVariables(m *audit.Map, axis timeAxis) (variableList, error) {
	record := store.Dim{Name: "time", Unlimited: true}
	layer := store.Dim{Name: "layer", Len: len(m.Layers)}
	y, x := store.Dim{Name: "y", Len: m.Grid.Ny}, store.Dim{Name: "x", Len: m.Grid.Nx}

	var list variableList
	var coordinates []string
	if !m.Alone {
		record.Name = "record"
		coordinates = append(coordinates, "time", "source")
		list.addTexts("source", "series of the record", record, store.Dim{Name: "source_length", Len: longestSource})
	}
	list.addTime(axis.attrs("time of the record, or the end of the interval"), record)
	if m.Lon != nil {
		coordinates = append(coordinates, "lon", "lat")
		list.addNumbers("lon", standardAttrs("longitude", "degrees_east"), y, x)
		list.addNumbers("lat", standardAttrs("latitude", "degrees_north"), y, x)
	}
	list.addNumbers("cell_area", standardAttrs("cell_area", "m2"), y, x)
	if m.Layers != nil {
		list.addLayers(m.Layers, layer)
	}

	for _, f := range m.Fields {
		if err := list.checkKey(f.Key); err != nil {
			return nil, err
		}
		attrs := valueAttrs(f.Description, f.Units)
		attrs["cell_measures"] = store.Text("area: cell_area")
		if coordinates != nil {
			attrs["coordinates"] = store.Text(strings.Join(coordinates, " "))
		}
		if f.Layered {
			list.addNumbers(f.Key, attrs, record, layer, y, x)
		} else {
			list.addNumbers(f.Key, attrs, record, y, x)
		}
	}
	return list, nil
}

func standardAttrs(standardName, units string) store.Attrs {
	return store.Attrs{"standard_name": store.Text(standardName), "units": store.Text(units)}
}

// layerDepthName returns the name of the variable that holds the depths of some layers. It is that of their
// dimension only if the depths increase, as those of a coordinate must. Ranges may share a top.
func layerDepthName(layers []audit.Layer) string {
	for n := 1; n < len(layers); n++ {
		if layers[n].Depth <= layers[n-1].Depth {
			return "layer_depth"
		}
	}
	return "layer"
}

// addLayers adds the depths and the names of some layers.
func (list *variableList) addLayers(layers []audit.Layer, along store.Dim) {
	depthAttrs := store.Attrs{
		"long_name": store.Text("depth of the top of the layer, or of the middle of the level"),
		"units":     store.Text("m"),
		"positive":  store.Text("down"),
		"axis":      store.Text("Z"),
	}
	list.addNumbers(layerDepthName(layers), depthAttrs, along)
	length := store.Dim{Name: "layer_length"}
	for _, l := range layers {
		length.Len = max(length.Len, len(l.Name))
	}
	list.addTexts("layer_name", "name of the layer", along, length)
}

// putGrid writes the areas, the positions and the layers.
func (w *mapWriter) putGrid(m *audit.Map) {
	// On land a mesh may have a fill value, which is written as 0.
	const greatestArea = 1e15 // [m2]
	areas := make([]float64, len(m.Area))
	for n, area := range m.Area {
		if area > 0 && area < greatestArea {
			areas[n] = area
		}
	}
	w.file.Put("cell_area", areas)
	if m.Lon != nil {
		w.file.Put("lon", m.Lon)
		w.file.Put("lat", m.Lat)
	}
	if m.Layers != nil {
		var names []string
		var depths []float64
		for _, l := range m.Layers {
			names = append(names, l.Name)
			depths = append(depths, l.Depth)
		}
		w.file.Put(layerDepthName(m.Layers), withFill(depths))
		w.file.PutStrings("layer_name", names)
	}
}
