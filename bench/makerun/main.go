// Command makerun writes a NEMO-like run of any size for the benchmarks: a third
// land, an uneven bottom, and float32 fields with noise in them.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/io/netcdf"
)

type options struct {
	dir     string
	grid    domain.Grid
	records int
	deflate int
	chunks  string
	tiles   domain.Layout
	fluxes  bool
}

func main() {
	var o options
	size := flag.String("size", "362x332x75", "columns and levels")
	tiles := flag.String("tiles", "1x1", "per-rank output files")
	flag.IntVar(&o.records, "records", 12, "monthly means")
	flag.IntVar(&o.deflate, "deflate", 1, "level, with shuffle; 0 for none")
	flag.StringVar(&o.chunks, "chunks", "level", "level, record, library (libnetcdf's choice), or classic for that format")
	flag.BoolVar(&o.fluxes, "fluxes", false, "add the sea level and surface fluxes")
	flag.Parse()
	_, sizeErr := fmt.Sscanf(*size, "%dx%dx%d", &o.grid.Nx, &o.grid.Ny, &o.grid.Nz)
	_, tilesErr := fmt.Sscanf(*tiles, "%dx%d", &o.tiles.Ni, &o.tiles.Nj)
	if o.dir = flag.Arg(0); sizeErr != nil || tilesErr != nil || flag.NArg() != 1 {
		log.Fatal("usage: makerun [flags] DIR")
	}
	if err := o.write(); err != nil {
		log.Fatal(err)
	}
}

// An ocean is the made-up world.
type ocean struct {
	options
	bottom []int     // wet levels in each column
	e3t    []float64 // by level
	last   []float64 // the fraction of its level that each column's last cell has
	rng    *rand.Rand
}

func newOcean(o options) *ocean {
	g := o.grid
	w := &ocean{options: o, bottom: make([]int, g.Columns()), last: make([]float64, g.Columns()), rng: rand.New(rand.NewPCG(1, 2))}
	for k := range g.Nz {
		w.e3t = append(w.e3t, 1+200*math.Pow(float64(k)/float64(g.Nz), 2))
	}
	height := make([]float64, g.Columns())
	for c := range height {
		x, y := 2*math.Pi*float64(c%g.Nx)/float64(g.Nx), math.Pi*float64(c/g.Nx)/float64(g.Ny)
		height[c] = math.Sin(3*x+2*y)*math.Cos(4*y) + 0.5*math.Sin(7*x-5*y) + 0.2*math.Cos(17*x+13*y)
	}
	coast := slices.Sorted(slices.Values(height))[2*len(height)/3]
	for c, h := range height {
		if h < coast {
			w.bottom[c] = max(1, int(float64(g.Nz-1)*min(1, 0.6+coast-h)))
			w.last[c] = 0.2 + 0.8*w.rng.Float64()
		}
	}
	return w
}

func (w *ocean) latitude(c int) float64 { return -75 + 160*float64(c/w.grid.Nx)/float64(w.grid.Ny) }
func (w *ocean) longitude(c int) float64 {
	return 360*(float64(c%w.grid.Nx)+0.5)/float64(w.grid.Nx) - 180
}
func (w *ocean) e1t(c int) float64 {
	return 4e7 / float64(w.grid.Nx) * math.Cos(w.latitude(c)*math.Pi/180)
}
func (w *ocean) e2t(int) float64 { return 1.8e7 / float64(w.grid.Ny) }

func (w *ocean) rest(c, k int) float64 {
	if k == w.bottom[c]-1 {
		return w.e3t[k] * w.last[c]
	}
	return w.e3t[k]
}

func (w *ocean) ssh(c, record int) float64 {
	return math.Sin(float64(c%w.grid.Nx)/20 + float64(c/w.grid.Nx)/31 + float64(record))
}

// A field gives the value of a column at a level and a record.
type field struct {
	name, units string
	deep        bool
	at          func(c, k, record int) float64
}

func (o options) write() error {
	if err := os.MkdirAll(o.dir, 0o777); err != nil {
		return err
	}
	w := newOcean(o)
	flat := func(name string, at func(c int) float64) field {
		return field{name: name, at: func(c, _, _ int) float64 { return at(c) }}
	}
	if err := w.writeFile("mesh_mask.nc", o.grid.Box(), netcdf.Attrs{
		"Iperio": netcdf.Numbers(netcdf.Int32, 1), "NFold": netcdf.Numbers(netcdf.Int32, 0),
	}, false, []field{
		flat("e1t", w.e1t), flat("e2t", w.e2t), flat("gphit", w.latitude), flat("glamt", w.longitude),
		{"tmask", "", true, func(c, k, _ int) float64 { return float64(min(max(w.bottom[c]-k, 0), 1)) }},
		{"e3t_0", "m", true, func(c, k, _ int) float64 { return w.rest(c, k) }},
	}); err != nil {
		return err
	}
	// CDO takes the areas from a file of their own.
	if err := w.writeFile("area.nc", o.grid.Box(), nil, false, []field{flat("area", func(c int) float64 { return w.e1t(c) * w.e2t(c) })}); err != nil {
		return err
	}

	fields := []field{
		{"e3t", "m", true, func(c, k, t int) float64 { return w.rest(c, k) * (1 + (w.ssh(c, t)+0.05*w.rng.NormFloat64())/4000) }},
		{"thetao", "degC", true, func(c, k, _ int) float64 {
			return 2 + 24*math.Cos(w.latitude(c)*math.Pi/180)*math.Exp(-3*float64(k)/float64(o.grid.Nz)) + 0.1*w.rng.NormFloat64()
		}},
		{"so", "1e-3", true, func(c, _, t int) float64 { return 35 + 0.5*w.ssh(c, t) + 0.02*w.rng.NormFloat64() }},
	}
	if o.fluxes {
		noise := func(size float64) func(_, _, _ int) float64 {
			return func(_, _, _ int) float64 { return size * w.rng.NormFloat64() }
		}
		fields = append(fields, field{"zos", "m", false, func(c, _, t int) float64 { return w.ssh(c, t) }},
			field{"qt", "W/m2", false, noise(100)}, field{"empmr", "kg/m2/s", false, noise(1e-5)}, field{"sfx", "g/m2/s", false, noise(1e-4)})
	}
	subdomains, err := domain.Decompose(o.grid, domain.Topology{}, o.tiles, nil)
	for rank, s := range subdomains {
		name, attrs := "grid_T.nc", netcdf.Attrs{}
		if len(subdomains) > 1 {
			ints := func(n ...float64) netcdf.Attr { return netcdf.Numbers(netcdf.Int32, n...) }
			name, attrs = fmt.Sprintf("grid_T_%04d.nc", rank), netcdf.Attrs{
				"DOMAIN_number_total": ints(float64(len(subdomains))), "DOMAIN_number": ints(float64(rank)),
				"DOMAIN_size_global":     ints(float64(o.grid.Nx), float64(o.grid.Ny)),
				"DOMAIN_position_first":  ints(float64(s.Inner.I0+1), float64(s.Inner.J0+1)),
				"DOMAIN_halo_size_start": ints(0, 0), "DOMAIN_halo_size_end": ints(0, 0),
			}
		}
		if err := w.writeFile(name, s.Inner, attrs, true, fields); err != nil {
			return err
		}
	}
	return err
}

// writeFile writes output, which has records and fill on land, or else a mesh.
func (w *ocean) writeFile(name string, box domain.Box, attrs netcdf.Attrs, output bool, fields []field) error {
	t, z := netcdf.Dim{Name: "time_counter", Len: 1, Unlimited: true}, netcdf.Dim{Name: "deptht", Len: w.grid.Nz}
	y, x := netcdf.Dim{Name: "y", Len: box.Ny()}, netcdf.Dim{Name: "x", Len: box.Nx()}
	var vars []netcdf.VarSpec
	if output {
		t.Len = w.records
		vars = []netcdf.VarSpec{
			{Name: t.Name, Type: netcdf.Float64, Dims: []netcdf.Dim{t}, Attrs: netcdf.Attrs{
				"units": netcdf.Text("days since 2000-01-01 00:00:00"), "calendar": netcdf.Text("360_day"), "bounds": netcdf.Text("time_bounds")}},
			{Name: "time_bounds", Type: netcdf.Float64, Dims: []netcdf.Dim{t, {Name: "bounds", Len: 2}}},
		}
	}
	format := netcdf.NetCDF4
	if w.chunks == "classic" {
		format = netcdf.Offset64
	}
	for _, f := range fields {
		vars = append(vars, w.spec(f, output, []netcdf.Dim{t, z, y, x}))
	}
	out, err := netcdf.Create(filepath.Join(w.dir, name), format, attrs, vars)
	if err != nil {
		return err
	}
	var values []float64
	for record := range t.Len {
		if start := 30 * float64(record); output {
			out.Put(t.Name, []float64{start + 15}, record)
			out.Put("time_bounds", []float64{start, start + 30}, record)
		}
		for _, f := range fields {
			// Deep chunks are written whole, or HDF5 would compress them over and over.
			byLevel := f.deep && w.chunks == "level" && w.tiles.Ni*w.tiles.Nj == 1
			for k := 0; k == 0 || f.deep && k < z.Len; k++ {
				if values = w.appendLevel(values, f, box, k, record, output); byLevel {
					out.Put(f.name, values, record, k)
					values = values[:0]
				}
			}
			if !byLevel {
				out.Put(f.name, values, record)
				values = values[:0]
			}
		}
	}
	return out.Close()
}

const fill = 1e20

func (w *ocean) spec(f field, output bool, dims []netcdf.Dim) netcdf.VarSpec {
	v := netcdf.VarSpec{Name: f.name, Type: netcdf.Float64, Dims: dims, Attrs: netcdf.Attrs{"units": netcdf.Text(f.units)}}
	if f.name == "tmask" {
		v.Type = netcdf.Int8
	} else if output {
		v.Type, v.Attrs["_FillValue"], v.Attrs["cell_methods"] = netcdf.Float32, netcdf.Numbers(netcdf.Float32, fill), netcdf.Text("time: mean")
	}
	v.Chunk = map[string][]int{"level": {1, 1, dims[2].Len, dims[3].Len}, "record": {1, dims[1].Len, dims[2].Len, dims[3].Len}}[w.chunks]
	if !f.deep {
		v.Dims, v.Chunk = slices.Delete(dims, 1, 2), nil
	}
	if w.chunks != "classic" {
		v.Deflate, v.Shuffle = w.deflate, w.deflate > 0
	}
	return v
}

func (w *ocean) appendLevel(values []float64, f field, box domain.Box, k, record int, fillLand bool) []float64 {
	for j := box.J0; j < box.J1; j++ {
		for i := box.I0; i < box.I1; i++ {
			if c := w.grid.Index(i, j, 0); fillLand && k >= w.bottom[c] {
				values = append(values, fill)
			} else {
				values = append(values, f.at(c, k, record))
			}
		}
	}
	return values
}
