package reading_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const stem = "SEA_1d_20010101_20010104_grid_T"

// boxes cuts the grid into ni by nj parts, less the first few.
func (s *scene) boxes(ni, nj, eliminated int) (boxes []domain.Box) {
	for n := eliminated; n < ni*nj; n++ {
		i, j := n%ni, n/ni
		boxes = append(boxes, domain.Box{I0: i * s.Nx / ni, I1: (i + 1) * s.Nx / ni, J0: j * s.Ny / nj, J1: (j + 1) * s.Ny / nj})
	}
	return boxes
}

func (s *scene) tile(ni, nj, eliminated, halo int) {
	s.replace(outputName, s.Output.Tiles(stem, s.Grid, halo, s.boxes(ni, nj, eliminated)))
}

// band cuts the output into XIOS's bands of rows.
func (s *scene) band(n int) {
	delete(s.files, outputName)
	for rank, b := range s.boxes(1, n, 0) {
		s.files[fmt.Sprintf("%s_%04d.nc", stem, rank)] = s.Output.Slice("y", b.J0, b.J1).Set("ibegin", 0).Set("ni", s.Nx).Set("jbegin", b.J0).Set("nj", b.Ny())
	}
}

// addFluxes gives the output inputs, so that records have residuals and uncertainties.
func (s *scene) addFluxes() {
	s.Output.Add("mid", dims{s.T}, s.Output.Var("time").Values...).Map(func(t float64) float64 { return t - 0.5 }).
		Set("units", "days since 2001-01-01").Set("calendar", "noleap").Set("bounds", "mid_bnds")
	bounds := s.Output.Add("mid_bnds", dims{s.T, {Name: "bnds", Len: 2}}, 0)
	for n := range bounds.Values {
		bounds.Values[n] = float64((n + 1) / 2)
	}
	for _, name := range []string{"qt", "empmr", "saltflx"} {
		s.Output.Add(name, dims{s.T, s.Y, s.X}, s.Output.Var("e3t").Values[:s.T.Len*s.Columns()]...).Set("coordinates", "mid").Set("cell_methods", "time: mean")
	}
	s.texts["namelist_cfg"] = "&namrun /"
}

func chunked(chunk map[string]int) func(*scene) {
	return func(s *scene) {
		s.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk, Deflate: 1, Shuffle: true}
	}
}

func TestRecordsIgnoreLayout(t *testing.T) {
	stored := func(storage testfiles.Storage) func(*scene) { return func(s *scene) { s.storage = storage } }
	layouts := map[string]func(*scene){
		"classic":         stored(testfiles.Storage{Format: netcdf.Classic}),
		"64-bit offset":   stored(testfiles.Storage{Format: netcdf.Offset64}),
		"big-endian":      stored(testfiles.Storage{Format: netcdf.NetCDF4, BigEndian: true}),
		"checksums":       stored(testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"x": 5}, Checksum: true}),
		"level chunks":    chunked(map[string]int{"time": 1, "z": 1}),
		"record chunks":   chunked(map[string]int{"time": 1}),
		"ragged chunks":   chunked(map[string]int{"time": 3, "z": 5, "y": 4, "x": 9}),
		"tiles":           func(s *scene) { s.tile(3, 2, 0, 0) },
		"halos less land": func(s *scene) { s.tile(2, 2, 1, 2) },
		"chunked tiles":   func(s *scene) { s.tile(2, 2, 1, 1); chunked(map[string]int{"x": 3})(s) },
		"mesh in tiles":   func(s *scene) { s.replace(meshName, s.Mesh.Tiles("mesh_mask", s.Grid, 1, s.boxes(2, 2, 1))) },
		"XIOS bands":      func(s *scene) { s.band(3) },
		"reversed order":  func(s *scene) { s.Output.Transpose("x", "y", "z", "time") },
		"nameless":        func(s *scene) { s.Output.Drop("z").Rename("x", "a", "y", "b", "z", "c") },
		"nameless and swapped": func(s *scene) {
			s.Output.Drop("z").Transpose("time", "x", "z", "y").Rename("x", "a", "y", "b", "z", "c")
		},
		"deepest first": func(s *scene) { s.files[outputName] = s.Output.Take("z", 5, 4, 3, 2, 1, 0) },
		"deepest first with no units": func(s *scene) {
			s.files[outputName] = s.Output.Take("z", 5, 4, 3, 2, 1, 0)
			s.files[outputName].Var("z").Set("units", "")
		},
		"split in time": func(s *scene) {
			s.deal(map[string][]int{"SEA_1d_9_9_grid_T.nc": {0}, "SEA_1d_1_2_grid_T.nc": {3}, "SEA_1d_5_6_grid_T.nc": {1, 2}})
		},
		"split by variable": func(s *scene) {
			delete(s.files, outputName)
			for _, name := range []string{"thetao", "so", "e3t", "qt", "empmr", "saltflx"} {
				s.files[stem+"_"+name+".nc"] = s.Output.Copy().Keep(name)
			}
		},
	}
	for _, precision := range []store.Type{store.Float32, store.Float64} {
		start := func() *scene {
			s := usualScene()
			s.addFluxes()
			for _, name := range []string{"thetao", "so", "e3t", "qt"} {
				s.Output.Var(name).Retype(precision)
			}
			return s
		}
		plain := start()
		want := audittest.Run(t, "", plain.write(t)).Records
		if audittest.Holds(t, want, plain.want, 0); !(want[3].Values["heat_uncertainty_W_m2"] > 0) {
			t.Fatal("there is no uncertainty to compare")
		}
		for name, lay := range layouts {
			t.Run(fmt.Sprint(precision, " ", name), func(t *testing.T) {
				s := start()
				lay(s)
				dir := s.write(t)
				for _, settings := range []string{"{threads: 1, backend: go}", "{threads: 5, ranks: 3x2}", "{threads: 2, ranks: 4}"} {
					audittest.Same(t, audittest.Run(t, settings, dir).Records, want)
				}
			})
		}
	}
}

// The grid is large enough to be taken in several bands, windows and steps.
func TestLargeGridsIgnoreTheSchedule(t *testing.T) {
	s := newScene(domain.Grid{Nx: 203, Ny: 131, Nz: 25}, 4)
	var want []audit.Record
	for _, chunk := range []map[string]int{nil, {"time": 1, "z": 1}, {"y": 50, "x": 70}} {
		s.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk, Shuffle: true}
		dir := s.write(t)
		for _, settings := range []string{"threads: 1", "{threads: 4, ranks: 1x2}"} {
			got := audittest.Run(t, settings, dir).Records
			if want == nil {
				want = got
				audittest.Holds(t, got, s.want, 0)
			}
			audittest.Same(t, got, want)
		}
	}
}

func TestTilesMayOutnumberTheOpenFileLimit(t *testing.T) {
	s := newScene(domain.Grid{Nx: 36, Ny: 18, Nz: 3}, 2)
	s.tile(18, 18, 1, 1)
	dir := s.write(t)
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) }()
	audittest.Holds(t, audittest.Run(t, "threads: 8", dir).Records, s.want, 0)
}

func TestTilesThatMakeNoWholeAreRefused(t *testing.T) {
	rank := func(n int) string { return fmt.Sprintf("%s_%04d.nc", stem, n) }
	tiled := func(change func(s *scene)) func(*scene) { return func(s *scene) { s.tile(2, 2, 0, 0); change(s) } }
	spring(t, []trap{
		{name: "a rank of land", set: tiled(func(s *scene) { delete(s.files, rank(0)) }), refusal: rank(0) + `\) is missing`},
		{name: "the last rank", set: tiled(func(s *scene) { delete(s.files, rank(3)) }), refusal: rank(3) + `\) is missing`},
		{name: "a middle band", set: func(s *scene) { s.band(3); delete(s.files, rank(1)) }, refusal: rank(1) + `\) is missing`},
		{name: "the last band", set: func(s *scene) { s.band(3); delete(s.files, rank(2)) }, refusal: "no file holds the wet column"},
		{name: "the last band, of land", set: func(s *scene) { s.band(10); delete(s.files, rank(9)) }, refusal: "no file holds the rows from j=10"},
		{name: "water eliminated", set: func(s *scene) { s.tile(2, 2, 2, 0) }, refusal: "no file holds the wet column i=8, j=2"},
		{name: "a variable", set: tiled(func(s *scene) { s.files[rank(2)].Drop("so") }), refusal: rank(2) + ": variable so is missing"},
		{name: "a record", set: tiled(func(s *scene) { s.files[rank(2)] = s.files[rank(2)].Slice("time", 0, 3) }), refusal: rank(2) + ".*3 records do not match"},
		{name: "a row", set: tiled(func(s *scene) { s.files[rank(2)] = s.files[rank(2)].Slice("y", 0, 3) }), refusal: rank(2) + ".*DOMAIN_"},
		{name: "a stale rank", set: tiled(func(s *scene) { s.files[rank(2)].Set("DOMAIN_number_total", 6) }), refusal: rank(2) + " is from another decomposition"},
		{name: "rebuilt beside its tiles", set: tiled(func(s *scene) { s.files[outputName] = s.Output }), warns: warns("overlap, with the same values")},
		{name: "rebuilt with a tile's attributes", set: func(s *scene) { s.Output.Set("DOMAIN_number_total", 4).Set("DOMAIN_size_global", s.Nx, s.Ny) }},
	})
}

func TestATruncatedFileNamesItself(t *testing.T) {
	for _, format := range []netcdf.Kind{netcdf.Classic, netcdf.CDF5, netcdf.NetCDF4} {
		for _, name := range []string{meshName, outputName} {
			s := usualScene()
			s.storage.Format = format
			dir := s.write(t)
			data, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				t.Fatal(err)
			}
			testfiles.Write(t, filepath.Join(dir, name), string(data[:len(data)-64]))
			audittest.Refused(t, name+".*truncated", "", dir)
		}
	}
}

func TestSizesBeyondTheLimitsAreRefusedUnread(t *testing.T) {
	for _, size := range [][]int{{1, 75, 1 << 20, 1 << 20}, {1, 1 << 20, 10, 14}, {1 << 23, 6, 10, 14}} {
		f, axes := testfiles.New(), dims{{Name: "time"}, {Name: "z"}, {Name: "y"}, {Name: "x"}}
		for d := range axes {
			axes[d].Len = size[d]
		}
		f.Add("thetao", slices.Clone(axes))
		s := &scene{files: map[string]*file{outputName: f}, storage: testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"time": 1, "z": 1, "y": 8, "x": 8}}}
		audittest.Refused(t, outputName+": variable thetao: .*beyond the limit", "", s.write(t))
	}
}
