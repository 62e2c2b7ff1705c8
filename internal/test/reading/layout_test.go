package reading_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A tiling cuts the grid into ni by nj tiles.
type tiling struct {
	ni, nj     int
	eliminated int // how many of the first tiles are left out, as a model leaves out those of land
	halo       int // the width of each tile's halo
}

func (l tiling) boxes(g domain.Grid) (boxes []domain.Box) {
	for n := l.eliminated; n < l.ni*l.nj; n++ {
		i, j := n%l.ni, n/l.ni
		boxes = append(boxes, domain.Box{
			I0: i * g.Nx / l.ni, I1: (i + 1) * g.Nx / l.ni,
			J0: j * g.Ny / l.nj, J1: (j + 1) * g.Ny / l.nj,
		})
	}
	return boxes
}

// splitOutput is the change that gives each tile of the output a file.
func (l tiling) splitOutput(fx *fixture) {
	fx.replace(outputName, fx.Output.Tiles(outputStem, fx.Grid, l.halo, l.boxes(fx.Grid)))
}

// splitMesh is the change that gives each tile of the mesh a file.
func (l tiling) splitMesh(fx *fixture) {
	fx.replace(meshName, fx.Mesh.Tiles("mesh_mask", fx.Grid, l.halo, l.boxes(fx.Grid)))
}

// rankFile returns the name of the file that holds one rank's part of the output.
func rankFile(rank int) string { return fmt.Sprintf("%s_%04d.nc", outputStem, rank) }

// splitIntoBands cuts the output into bands of rows, as XIOS does.
func splitIntoBands(bands int) change {
	return func(fx *fixture) {
		delete(fx.files, outputName)
		rows := tiling{ni: 1, nj: bands}
		for rank, box := range rows.boxes(fx.Grid) {
			band := fx.Output.Slice("y", box.J0, box.J1)
			band.Set("ibegin", 0).Set("ni", fx.Nx).Set("jbegin", box.J0).Set("nj", box.Ny())
			fx.files[rankFile(rank)] = band
		}
	}
}

func storeAs(storage testfiles.Storage) change {
	return func(fx *fixture) { fx.storage = storage }
}

func compress(chunk map[string]int) change {
	return storeAs(testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk, Deflate: 1, Shuffle: true})
}

// upsideDown returns a copy of one of the usual fixture's files, with its deepest level first.
func upsideDown(f *file, levelDim string) *file { return f.Take(levelDim, 5, 4, 3, 2, 1, 0) }

// layouts are ways to store the same run.
var layouts = map[string]change{
	"classic":       storeAs(testfiles.Storage{Format: netcdf.Classic}),
	"64-bit offset": storeAs(testfiles.Storage{Format: netcdf.Offset64}),
	"big-endian":    storeAs(testfiles.Storage{Format: netcdf.NetCDF4, BigEndian: true}),
	"checksums":     storeAs(testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"x": 5}, Checksum: true}),
	"level chunks":  compress(map[string]int{"time": 1, "z": 1}),
	"record chunks": compress(map[string]int{"time": 1}),
	"ragged chunks": compress(map[string]int{"time": 3, "z": 5, "y": 4, "x": 9}),

	"tiles":           tiling{ni: 3, nj: 2}.splitOutput,
	"halos less land": tiling{ni: 2, nj: 2, eliminated: 1, halo: 2}.splitOutput,
	"chunked tiles": inOrder(
		tiling{ni: 2, nj: 2, eliminated: 1, halo: 1}.splitOutput,
		compress(map[string]int{"x": 3}),
	),
	"mesh in tiles": tiling{ni: 2, nj: 2, eliminated: 1, halo: 1}.splitMesh,
	"XIOS bands":    splitIntoBands(3),

	"reversed order": func(fx *fixture) { fx.Output.Transpose("x", "y", "z", "time") },
	"nameless":       func(fx *fixture) { fx.Output.Drop("z").Rename("x", "a", "y", "b", "z", "c") },
	"nameless and swapped": func(fx *fixture) {
		fx.Output.Drop("z").Transpose("time", "x", "z", "y").Rename("x", "a", "y", "b", "z", "c")
	},
	"deepest first": func(fx *fixture) { fx.files[outputName] = upsideDown(fx.Output, "z") },
	"deepest first with no units": func(fx *fixture) {
		fx.files[outputName] = upsideDown(fx.Output, "z")
		fx.files[outputName].Var("z").Set("units", "")
	},

	"split in time": func(fx *fixture) {
		fx.splitRecords(map[string][]int{
			"SEA_1d_9_9_grid_T.nc": {0}, "SEA_1d_1_2_grid_T.nc": {3}, "SEA_1d_5_6_grid_T.nc": {1, 2},
		})
	},
	"split by variable": func(fx *fixture) {
		delete(fx.files, outputName)
		for _, name := range []string{"thetao", "so", "e3t", "qt", "empmr", "saltflx"} {
			fx.files[outputStem+"_"+name+".nc"] = fx.Output.Copy().Keep(name)
		}
	},
}

func TestRecordsIgnoreLayout(t *testing.T) {
	waysToSum := []string{"{threads: 1, backend: go}", "{threads: 5, ranks: 3x2}", "{threads: 2, ranks: 4}"}
	for _, precision := range []store.Type{store.Float32, store.Float64} {
		newPlain := func() *fixture {
			fx := usualFixture()
			fx.addFluxes()
			for _, name := range []string{"thetao", "so", "e3t", "qt"} {
				fx.Output.Var(name).Retype(precision)
			}
			return fx
		}
		plain := newPlain()
		want := audittest.Run(t, "", plain.write(t)).Records
		audittest.Holds(t, want, plain.want, 0)
		if !(want[3].Values["heat_uncertainty_W_m2"] > 0) {
			t.Fatal("there is no uncertainty to compare")
		}
		for name, layOut := range layouts {
			t.Run(fmt.Sprint(precision, " ", name), func(t *testing.T) {
				fx := newPlain()
				layOut(fx)
				dir := fx.write(t)
				for _, settings := range waysToSum {
					audittest.Same(t, audittest.Run(t, settings, dir).Records, want)
				}
			})
		}
	}
}

// The grid is large enough to be taken in several bands, windows and steps.
func TestLargeGridsIgnoreTheSchedule(t *testing.T) {
	fx := newFixture(domain.Grid{Nx: 203, Ny: 131, Nz: 25}, 4)
	var want []audit.Record
	for _, chunk := range []map[string]int{nil, {"time": 1, "z": 1}, {"y": 50, "x": 70}} {
		fx.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk, Shuffle: true}
		dir := fx.write(t)
		for _, settings := range []string{"threads: 1", "{threads: 4, ranks: 1x2}"} {
			got := audittest.Run(t, settings, dir).Records
			if want == nil {
				want = got
				audittest.Holds(t, got, fx.want, 0)
			}
			audittest.Same(t, got, want)
		}
	}
}

func TestTilesMayOutnumberTheOpenFileLimit(t *testing.T) {
	fx := newFixture(domain.Grid{Nx: 36, Ny: 18, Nz: 3}, 2)
	tiling{ni: 18, nj: 18, eliminated: 1, halo: 1}.splitOutput(fx)
	dir := fx.write(t)
	limitOpenFiles(t, 256)
	audittest.Holds(t, audittest.Run(t, "threads: 8", dir).Records, fx.want, 0)
}

// cutFile keeps only the first values along one dimension of a file.
func cutFile(name, dim string, kept int) change {
	return func(fx *fixture) { fx.files[name] = fx.files[name].Slice(dim, 0, kept) }
}

func TestTilesThatMakeNoWholeAreRefused(t *testing.T) {
	fourTiles := tiling{ni: 2, nj: 2}.splitOutput
	isMissing := func(rank int) string { return rankFile(rank) + `\) is missing` }
	runCases(t, []readingCase{
		{name: "a rank of land", change: inOrder(fourTiles, dropFile(rankFile(0))), refusal: isMissing(0)},
		{name: "the last rank", change: inOrder(fourTiles, dropFile(rankFile(3))), refusal: isMissing(3)},
		{name: "a middle band", change: inOrder(splitIntoBands(3), dropFile(rankFile(1))), refusal: isMissing(1)},
		{
			name:    "the last band",
			change:  inOrder(splitIntoBands(3), dropFile(rankFile(2))),
			refusal: "no file holds the wet column",
		},
		{
			name:    "the last band, of land",
			change:  inOrder(splitIntoBands(10), dropFile(rankFile(9))),
			refusal: "no file holds the rows from j=10",
		},
		{
			name:    "water eliminated",
			change:  tiling{ni: 2, nj: 2, eliminated: 2}.splitOutput,
			refusal: "no file holds the wet column i=8, j=2",
		},
		{
			name:    "a variable",
			change:  inOrder(fourTiles, func(fx *fixture) { fx.files[rankFile(2)].Drop("so") }),
			refusal: rankFile(2) + ": variable so is missing",
		},
		{
			name:    "a record",
			change:  inOrder(fourTiles, cutFile(rankFile(2), "time", 3)),
			refusal: rankFile(2) + ".*3 records do not match",
		},
		{name: "a row", change: inOrder(fourTiles, cutFile(rankFile(2), "y", 3)), refusal: rankFile(2) + ".*DOMAIN_"},
		{
			name:    "a stale rank",
			change:  inOrder(fourTiles, func(fx *fixture) { fx.files[rankFile(2)].Set("DOMAIN_number_total", 6) }),
			refusal: rankFile(2) + " is from another decomposition",
		},
		{
			name:     "rebuilt beside its tiles",
			change:   inOrder(fourTiles, func(fx *fixture) { fx.files[outputName] = fx.Output }),
			warnings: []string{"overlap, with the same values"},
		},
		{
			name: "rebuilt with a tile's attributes",
			change: func(fx *fixture) {
				fx.Output.Set("DOMAIN_number_total", 4).Set("DOMAIN_size_global", fx.Nx, fx.Ny)
			},
		},
	})
}

func TestATruncatedFileNamesItself(t *testing.T) {
	for _, format := range []netcdf.Kind{netcdf.Classic, netcdf.CDF5, netcdf.NetCDF4} {
		for _, name := range []string{meshName, outputName} {
			fx := usualFixture()
			fx.storage.Format = format
			dir := fx.write(t)
			path := filepath.Join(dir, name)
			data, err := os.ReadFile(path)
			must(t, err)
			testfiles.Write(t, path, string(data[:len(data)-64]))
			audittest.Refused(t, name+".*truncated", "", dir)
		}
	}
}

func TestSizesBeyondTheLimitsAreRefusedUnread(t *testing.T) {
	for _, size := range []struct{ records, nz, ny, nx int }{
		{1, 75, 1 << 20, 1 << 20},
		{1, 1 << 20, 10, 14},
		{1 << 23, 6, 10, 14},
	} {
		f := testfiles.New()
		f.Add("thetao", dims{
			{Name: "time", Len: size.records}, {Name: "z", Len: size.nz},
			{Name: "y", Len: size.ny}, {Name: "x", Len: size.nx},
		})
		chunk := map[string]int{"time": 1, "z": 1, "y": 8, "x": 8}
		fx := &fixture{
			files:   map[string]*file{outputName: f},
			storage: testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk},
		}
		audittest.Refused(t, outputName+": variable thetao: .*beyond the limit", "", fx.write(t))
	}
}
