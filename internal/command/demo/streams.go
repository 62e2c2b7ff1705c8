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

// defineStreams lists the output files, which are made with their first record.
func (o *output) defineStreams() error {
	tiles, err := domain.Decompose(o.Size, domain.Topology{}, o.Tiles, nil)
	add := func(grid string, fields []variable) {
		for rank, tile := range tiles {
			name, attrs := fmt.Sprintf("%s_%dd_grid_%s", experiment, o.Steps, grid), store.Attrs(nil)
			if box := tile.Inner; len(tiles) > 1 {
				name, attrs = fmt.Sprintf("%s_%04d", name, rank), store.Attrs{
					"DOMAIN_number_total": integers(len(tiles)), "DOMAIN_number": integers(rank),
					"DOMAIN_size_global": integers(o.Size.Nx, o.Size.Ny), "DOMAIN_size_local": integers(box.Nx(), box.Ny()),
					"DOMAIN_position_first": integers(box.I0+1, box.J0+1), "DOMAIN_position_last": integers(box.I1, box.J1),
					"DOMAIN_halo_size_start": integers(0, 0), "DOMAIN_halo_size_end": integers(0, 0),
				}
			}
			f := o.newFile(name, fields)
			f.box, f.attrs, f.depth = tile.Inner, attrs, depthName
			f.others = o.axes(f)
			o.streams = append(o.streams, f)
		}
	}
	add("T", o.cellFields())
	if o.transports != nil {
		add("U", o.faceFields("u", &o.transports.east))
		add("V", o.faceFields("v", &o.transports.north))
	}
	return err
}

func (o *output) axes(f *file) []netcdf.VarSpec {
	clock := func(name string) netcdf.VarSpec {
		return netcdf.VarSpec{Name: name, Type: store.Float64, Dims: []store.Dim{timeDim}, Attrs: store.Attrs{
			"standard_name": store.Text("time"), "units": store.Text("seconds since 0001-01-01 00:00:00"), "calendar": store.Text("360_day"),
		}}
	}
	axes := []netcdf.VarSpec{clock(timeName)}
	if f.fields[0].deep {
		axes = append(axes, netcdf.VarSpec{Name: depthName, Type: store.Float64, Dims: []store.Dim{f.depthDim()},
			Attrs: store.Attrs{"units": store.Text("m"), "positive": store.Text("down")}})
	}
	if o.Files != Contents {
		middle := clock(meanTimeName)
		middle.Attrs["bounds"] = store.Text(meanBoundsName)
		axes = append(axes, middle, netcdf.VarSpec{Name: meanBoundsName, Type: store.Float64, Dims: []store.Dim{timeDim, {Name: "axis_nbounds", Len: 2}}})
	}
	return axes
}

// snapshot labels a variable of an output stream as XIOS would.
func (o *output) snapshot(v variable, units string) variable {
	if o.Float32 {
		v.kind = store.Float32
	}
	v.attrs = store.Attrs{
		"units": store.Text(units), "_FillValue": store.Numbers(v.kind, fill),
		"online_operation": store.Text("instant"), "cell_methods": store.Text("time: point"), "coordinates": store.Text(timeName),
		"interval_operation": store.Text(fmt.Sprintf("%g s", TimeStep)), "interval_write": store.Text(fmt.Sprintf("%d d", o.Steps)),
	}
	return v
}

// mean is the mean over a record's steps of a 2-D field, given its sum over them.
func (o *output) mean(name, units string, sum func(c int) float64) variable {
	v := o.snapshot(flat(name, func(c, _ int) float64 { return sum(c) / float64(o.Steps) }), units)
	v.attrs["online_operation"], v.attrs["cell_methods"], v.attrs["coordinates"] = store.Text("average"), store.Text("time: mean"), store.Text(meanTimeName)
	return v
}

func (o *output) cellFields() []variable {
	s := &o.state
	fields := []variable{
		o.snapshot(deep("e3t", cells(&s.Thickness)), "m"),
		o.snapshot(deep("thetao", cells(&s.Temperature)), "degC"),
		o.snapshot(deep("so", cells(&s.Salinity)), "1e-3"),
	}
	if o.Files == Contents {
		return fields
	}
	flux := func(name, units string, pattern domain.Field[float64]) variable {
		return o.mean(name, units, func(c int) float64 { return o.season * pattern.Data[c] })
	}
	return append(fields, o.snapshot(flat("ssh", cells(&s.SSH)), "m"),
		flux("qt", "W/m2", o.ocean.Heat), flux("saltflx", "g/m2/s", o.ocean.Salt), flux("empmr", "kg/m2/s", o.ocean.Evaporation))
}

func (o *output) faceFields(prefix string, x *crossing) []variable {
	transport := func(name, units string, factor float64, sum []float64) variable {
		return o.mean(prefix+name, units, func(c int) float64 { return sum[c] * factor / TimeStep })
	}
	c := hsb.NEMO()
	return []variable{
		transport("adv_heattr", "W", c.Rho0*c.Cp, x.carried[0]), transport("diff_heattr", "W", c.Rho0*c.Cp, x.mixed[0]),
		transport("adv_salttr", "1e-3*kg/s", c.Rho0, x.carried[1]), transport("diff_salttr", "1e-3*kg/s", c.Rho0, x.mixed[1]),
	}
}

// writeRecord writes the present state, and the means since the last record.
func (o *output) writeRecord(ctx context.Context, record int) error {
	period := float64(o.Steps) * TimeStep
	start, end := float64(record)*period, float64(record+1)*period
	axes := map[string][]float64{timeName: {end}, meanTimeName: {start + period/2}, meanBoundsName: {start, end}, depthName: o.ocean.flow.depths()}
	for _, f := range o.streams {
		if err := o.write(ctx, f, record, f.fields, axes); err != nil {
			return err
		}
	}
	if o.season = 0; o.transports != nil {
		o.transports.reset()
	}
	return nil
}
