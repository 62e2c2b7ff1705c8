package result

import (
	"cmp"
	"errors"
	"math"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/model"
	"github.com/hsbdiag/hsbdiag/io/netcdf"
)

// SaveMaps writes the maps that produce hands over, one at a time, as CF NetCDF.
// The file appears whole or not at all, and not if there is no map.
func SaveMaps(path string, p audit.Provenance, produce func(add func(*audit.ResidualMap) error) error) (saved bool, err error) {
	var produceErr error
	err = atomicfile.Create(path, func(temporary string) error {
		w := mapWriter{path: temporary, provenance: p}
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

type mapWriter struct {
	path       string
	provenance audit.Provenance
	file       *netcdf.Writer
	axis       timeAxis
	records    int
	err        error
}

// A mapField is one of the variables of a map.
type mapField struct {
	column audit.Column
	values []float64
}

func mapFields(m *audit.ResidualMap) (fields []mapField) {
	for _, c := range audit.Columns {
		for _, q := range []model.Quantity{model.Heat, model.Salt} {
			if values := map[audit.Key][]float64{audit.ResidualKeys[q]: m.Residual[q], audit.UncertaintyKeys[q]: m.Uncertainty[q]}[c.Key]; values != nil {
				fields = append(fields, mapField{c, values})
			}
		}
	}
	return fields
}

func (w *mapWriter) add(m *audit.ResidualMap) error {
	if w.file == nil {
		w.err = w.create(m)
	}
	start, startErr := w.axis.seconds(m.Start)
	end, endErr := w.axis.seconds(m.End)
	if w.err = cmp.Or(w.err, startErr, endErr); w.err != nil {
		return errMapWrite
	}
	w.file.Put("time", []float64{end}, w.records)
	w.file.Put("time_bounds", []float64{start, end}, w.records)
	for _, f := range mapFields(m) {
		values := make([]float64, len(f.values))
		for c, x := range f.values {
			if values[c] = x; math.IsNaN(x) {
				values[c] = fill
			}
		}
		w.file.Put(string(f.column.Key), values, w.records)
	}
	w.records++
	return nil
}

func (w *mapWriter) create(m *audit.ResidualMap) (err error) {
	if w.axis, err = newTimeAxis([]audit.Record{{Time: m.Start, Calendar: m.Calendar}}); err != nil {
		return err
	}
	attrs, err := globalAttrs("Budget residual of each water column of "+m.Source, w.provenance, nil)
	if err != nil {
		return err
	}
	t, y, x := netcdf.Dim{Name: "time", Unlimited: true}, netcdf.Dim{Name: "y", Len: m.Grid.Ny}, netcdf.Dim{Name: "x", Len: m.Grid.Nx}
	timeAttrs := w.axis.attrs("end of the interval")
	timeAttrs["standard_name"], timeAttrs["bounds"] = netcdf.Text("time"), netcdf.Text("time_bounds")
	vars := []netcdf.VarSpec{
		{Name: "time", Type: netcdf.Float64, Dims: []netcdf.Dim{t}, Attrs: timeAttrs},
		{Name: "time_bounds", Type: netcdf.Float64, Dims: []netcdf.Dim{t, {Name: "bounds", Len: 2}}},
	}
	for _, f := range mapFields(m) {
		a := netcdf.Attrs{
			"long_name": netcdf.Text(f.column.Description), "units": netcdf.Text(f.column.Units),
			"_FillValue": fillValue, "cell_methods": netcdf.Text("time: mean"),
		}
		if m.Lon != nil {
			a["coordinates"] = netcdf.Text("lon lat")
		}
		vars = append(vars, netcdf.VarSpec{Name: string(f.column.Key), Type: netcdf.Float64, Dims: []netcdf.Dim{t, y, x}, Attrs: a})
	}
	if m.Lon != nil {
		for _, c := range [][3]string{{"lon", "longitude", "degrees_east"}, {"lat", "latitude", "degrees_north"}} {
			vars = append(vars, netcdf.VarSpec{Name: c[0], Type: netcdf.Float64, Dims: []netcdf.Dim{y, x},
				Attrs: netcdf.Attrs{"standard_name": netcdf.Text(c[1]), "units": netcdf.Text(c[2])}})
		}
	}
	if w.file, err = netcdf.Create(w.path, netcdf.Offset64, attrs, vars); err == nil && m.Lon != nil {
		w.file.Put("lon", m.Lon)
		w.file.Put("lat", m.Lat)
	}
	return err
}
