package demo

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// Snapshots are at time_counter. Means have an axis of their own, with bounds.
const (
	meanTimeName   = "time_centered"
	meanBoundsName = "time_centered_bounds"
	depthName      = "deptht"
)

// defineStreams lists the output files. Each is created with its first record.
func (o *output) defineStreams() error {
	tiles, err := domain.Decompose(o.Size, domain.Topology{}, o.Tiles, nil)
	if err != nil {
		return err
	}
	o.addStream("T", o.cellFields(), tiles)
	if o.transports != nil {
		o.addStream("U", o.faceFields("u", &o.transports.east), tiles)
		o.addStream("V", o.faceFields("v", &o.transports.north), tiles)
	}
	return nil
}

// addStream lists a file for each tile of the fields on one kind of grid point.
func (o *output) addStream(point string, fields []variable, tiles []domain.Subdomain) {
	for rank, tile := range tiles {
		name := fmt.Sprintf("%s_%dd_grid_%s", experiment, o.Steps, point)
		var attrs store.Attrs
		if len(tiles) > 1 {
			name = fmt.Sprintf("%s_%04d", name, rank)
			attrs = tileAttrs(o.Size, tile.Inner, rank, len(tiles))
		}
		f := o.newFile(name, fields)
		f.box = tile.Inner
		f.attrs = attrs
		f.depth = depthName
		f.others = o.axes(f)
		o.streams = append(o.streams, f)
	}
}

// tileAttrs returns the attributes that place one rank's file in the global grid.
func tileAttrs(global domain.Grid, box domain.Box, rank, ranks int) store.Attrs {
	return store.Attrs{
		"DOMAIN_number_total":    integers(ranks),
		"DOMAIN_number":          integers(rank),
		"DOMAIN_size_global":     integers(global.Nx, global.Ny),
		"DOMAIN_size_local":      integers(box.Nx(), box.Ny()),
		"DOMAIN_position_first":  integers(box.I0+1, box.J0+1),
		"DOMAIN_position_last":   integers(box.I1, box.J1),
		"DOMAIN_halo_size_start": integers(0, 0),
		"DOMAIN_halo_size_end":   integers(0, 0),
	}
}

// axes returns the coordinates of a stream's file.
func (o *output) axes(f *file) []netcdf.VarSpec {
	axes := []netcdf.VarSpec{timeAxis(timeName)}
	if f.fields[0].hasLevels {
		axes = append(axes, netcdf.VarSpec{
			Name:  depthName,
			Type:  store.Float64,
			Dims:  []store.Dim{f.depthDim()},
			Attrs: store.Attrs{"units": store.Text("m"), "positive": store.Text("down")},
		})
	}
	if o.Files != Contents {
		meanTime := timeAxis(meanTimeName)
		meanTime.Attrs["bounds"] = store.Text(meanBoundsName)
		bounds := netcdf.VarSpec{
			Name: meanBoundsName,
			Type: store.Float64,
			Dims: []store.Dim{timeDim, {Name: "axis_nbounds", Len: 2}},
		}
		axes = append(axes, meanTime, bounds)
	}
	return axes
}

func timeAxis(name string) netcdf.VarSpec {
	return netcdf.VarSpec{Name: name, Type: store.Float64, Dims: []store.Dim{timeDim}, Attrs: store.Attrs{
		"standard_name": store.Text("time"),
		"units":         store.Text("seconds since 0001-01-01 00:00:00"),
		"calendar":      store.Text("360_day"),
	}}
}

// snapshot labels a variable of an output stream as XIOS would.
func (o *output) snapshot(v variable, units string) variable {
	if o.Float32 {
		v.kind = store.Float32
	}
	v.attrs = store.Attrs{
		"units":              store.Text(units),
		"_FillValue":         store.Numbers(v.kind, fillValue),
		"online_operation":   store.Text("instant"),
		"cell_methods":       store.Text("time: point"),
		"coordinates":        store.Text(timeName),
		"interval_operation": store.Text(fmt.Sprintf("%g s", TimeStep)),
		"interval_write":     store.Text(fmt.Sprintf("%d d", o.Steps)),
	}
	return v
}

// mean returns the mean of a 2-D field over a record's steps, given its sum over them.
func (o *output) mean(name, units string, sum func(c int) float64) variable {
	v := o.snapshot(variable2D(name, func(c, _ int) float64 { return sum(c) / float64(o.Steps) }), units)
	v.attrs["online_operation"] = store.Text("average")
	v.attrs["cell_methods"] = store.Text("time: mean")
	v.attrs["coordinates"] = store.Text(meanTimeName)
	return v
}

// cellFields returns the variables at the centres of the cells.
func (o *output) cellFields() []variable {
	fields := []variable{
		o.snapshot(variable3D("e3t", valuesOf(&o.state.Thickness)), "m"),
		o.snapshot(variable3D("thetao", valuesOf(&o.state.Temperature)), "degC"),
		o.snapshot(variable3D("so", valuesOf(&o.state.Salinity)), "1e-3"),
	}
	if o.Files == Contents {
		return fields
	}
	flux := func(name, units string, peak domain.Field[float64]) variable {
		return o.mean(name, units, func(c int) float64 { return o.seasonSum * peak.Data[c] })
	}
	return append(fields,
		o.snapshot(variable2D("ssh", valuesOf(&o.state.SSH)), "m"),
		flux("qt", "W/m2", o.ocean.Heat),
		flux("saltflx", "g/m2/s", o.ocean.Salt),
		flux("empmr", "kg/m2/s", o.ocean.Evaporation),
	)
}

// faceFields returns the transports through the east faces ("u") or the north faces ("v").
func (o *output) faceFields(prefix string, sums *faceSums) []variable {
	transport := func(name, units string, factor float64, sum []float64) variable {
		return o.mean(prefix+name, units, func(c int) float64 { return sum[c] * factor / TimeStep })
	}
	constants := hsb.NEMO()
	heatCapacity := constants.Rho0 * constants.Cp // [J m-3 K-1]
	return []variable{
		transport("adv_heattr", "W", heatCapacity, sums.heat.advected),
		transport("diff_heattr", "W", heatCapacity, sums.heat.mixed),
		transport("adv_salttr", "1e-3*kg/s", constants.Rho0, sums.salt.advected),
		transport("diff_salttr", "1e-3*kg/s", constants.Rho0, sums.salt.mixed),
	}
}

// writeRecord writes the present state and the means since the last record. It then starts new means.
func (o *output) writeRecord(ctx context.Context, record int) error {
	period := float64(o.Steps) * TimeStep
	start, end := float64(record)*period, float64(record+1)*period
	axes := map[string][]float64{
		timeName:       {end},
		meanTimeName:   {start + period/2},
		meanBoundsName: {start, end},
		depthName:      o.ocean.flow.levelDepths(),
	}
	for _, f := range o.streams {
		if err := o.write(ctx, f, record, f.fields, axes); err != nil {
			return err
		}
	}
	o.seasonSum = 0
	if o.transports != nil {
		o.transports.reset()
	}
	return nil
}
