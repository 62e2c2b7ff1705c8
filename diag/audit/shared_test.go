package audit_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// An opener opens a run on one of the ranks that share it.
type opener func(path string) (*audit.Audit, error)

// onRanks returns what each rank says of some work, or else its error. The ranks
// differ in their threads.
func onRanks(t *testing.T, ranks int, settings string, work func(rank int, open opener) (string, error)) []string {
	t.Helper()
	s, err := namelist.ParseSettings([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	said := make([]string, ranks)
	pools := make([][]*store.Pool, ranks)
	_ = mpp.Run(ranks, func(comm mpp.Comm) (err error) { // each rank's error is kept
		mine := s
		mine.Threads = 1 + comm.Rank()%3
		if said[comm.Rank()], err = work(comm.Rank(), func(path string) (*audit.Audit, error) {
			a, err := audit.Open(t.Context(), []string{path}, audit.Options{Settings: mine, Comm: comm})
			if err == nil {
				pools[comm.Rank()] = append(pools[comm.Rank()], audittest.RunOf(a).Pool)
			}
			return a, err
		}); err != nil {
			said[comm.Rank()] = "error: " + err.Error()
		}
		return err
	})
	for _, pool := range slices.Concat(pools...) {
		pool.Close()
	}
	return said
}

// sameOnAnyRanks checks that every rank of several says what one alone does, and returns that.
func sameOnAnyRanks(t *testing.T, settings string, work func(int, opener) (string, error)) string {
	t.Helper()
	want := onRanks(t, 1, settings, work)[0]
	for _, ranks := range []int{2, 3, 7} {
		for rank, got := range onRanks(t, ranks, settings, work) {
			if got != want {
				at := 0
				for at < min(len(got), len(want)) && got[at] == want[at] {
					at++
				}
				at = max(0, at-100)
				t.Fatalf("rank %d of %d says\n%.300s\nwant\n%.300s", rank, ranks, got[at:], want[at:])
			}
		}
	}
	return want
}

// everything returns all that can be said of a run, maps included.
func everything(t *testing.T, path string) func(int, opener) (string, error) {
	return func(_ int, open opener) (string, error) {
		a, err := open(path)
		if err != nil {
			return "", err
		}
		maps := sha256.New()
		add := func(m *audit.Map) error {
			_, err := fmt.Fprint(maps, *m)
			return err
		}
		if _, err := a.RunWithMaps(t.Context(), add); err != nil {
			return "", err
		}
		if _, err := a.Locate(t.Context(), add); err != nil {
			return "", err
		}
		r, err := a.Review(t.Context())
		if err != nil {
			return "", err
		}
		r.Check.Provenance, r.Location.Provenance, r.Inspection.Provenance = audit.Provenance{}, audit.Provenance{}, audit.Provenance{}
		verdicts, err := json.Marshal(struct {
			Check      *audit.Check
			Location   *audit.Location
			Inspection *audit.Inspection
		}{r.Check, r.Location, r.Inspection})
		return fmt.Sprint(r.Warnings, r.Result.Records, r.Drifts, r.Section, string(verdicts), hex.EncodeToString(maps.Sum(nil))), err
	}
}

const someParts = "{layers: [0, 25, 700], region: ['west=-180,-70,-90,90', 'north=0,360,30,90']}"

func TestSharingChangesNoBit(t *testing.T) {
	for _, dir := range testfiles.Glob(t, testfiles.Path("."), "nemo-*/*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if said := sameOnAnyRanks(t, someParts, everything(t, dir)); strings.HasPrefix(said, "error") {
				t.Error(said)
			}
		})
	}
}

func TestSharingChangesNoBitInTheCorpus(t *testing.T) {
	for _, dir := range testfiles.Glob(t, testfiles.Corpus(t), "*/*") {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			continue
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if strings.HasSuffix(filepath.ToSlash(dir), "/awkward/damaged_heap") {
				t.Skip("the HDF5 library loops for ever on this folder's damaged file")
			}
			t.Logf("%.80s", sameOnAnyRanks(t, someParts, everything(t, dir)))
		})
	}
}

func deflated(chunk map[string]int) testfiles.Storage {
	return testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk, Deflate: 1, Shuffle: true}
}

var sharedGrid = domain.Grid{Nx: 40, Ny: 30, Nz: 6}

// save writes an ocean in small chunks, so that any rank may hold any cell.
func save(t *testing.T, o *testfiles.Ocean) string {
	dir, storage := t.TempDir(), deflated(map[string]int{"time": 1, "y": 7, "x": 9})
	o.Mesh.SaveAs(t, filepath.Join(dir, "mesh_mask.nc"), storage)
	o.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), storage)
	return dir
}

func TestRanksBetweenThemReadWhatOneDoes(t *testing.T) {
	// On a small grid, one read takes in the gap between the levels of a band.
	small, large := testfiles.NewOcean(sharedGrid, 6), testfiles.NewOcean(domain.Grid{Nx: 256, Ny: 256, Nz: 3}, 2)
	var o *testfiles.Ocean
	whole := func(s testfiles.Storage) func(string) {
		return func(dir string) { o.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), s) }
	}
	for name, write := range map[string]func(dir string){
		"a level to a chunk":  whole(deflated(map[string]int{"time": 1, "z": 1})),
		"blocks":              whole(deflated(map[string]int{"time": 1, "z": 4, "y": 7, "x": 9})),
		"records to a chunk":  whole(deflated(map[string]int{"time": 3, "y": 8})),
		"through the library": whole(testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"time": 1, "x": 11}, Checksum: true}),
		"not compressed":      whole(testfiles.Storage{Format: netcdf.CDF5}),
		"unlike chunks": func(dir string) {
			o.Output.Copy().Drop("so").SaveAs(t, filepath.Join(dir, "run_thetao.nc"), deflated(map[string]int{"time": 1, "y": 4, "x": 10}))
			o.Output.Copy().Drop("thetao", "e3t").SaveAs(t, filepath.Join(dir, "run_so.nc"), deflated(map[string]int{"time": 1, "y": 6, "x": 4}))
		},
		"tiles": func(dir string) {
			boxes := []domain.Box{{I1: 23, J1: 13}, {I0: 23, I1: 40, J1: 13}, {I1: 11, J0: 13, J1: 30}, {I0: 11, I1: 40, J0: 13, J1: 30}}
			for name, f := range o.Output.Tiles("grid_T", o.Grid, 1, boxes) {
				f.SaveAs(t, filepath.Join(dir, name), deflated(map[string]int{"time": 1, "y": 10}))
			}
		},
	} {
		if o = small; name == "not compressed" {
			o = large
		}
		dir, integrals := t.TempDir(), o.Integrals()
		o.Mesh.SaveAs(t, filepath.Join(dir, "mesh_mask.nc"), deflated(map[string]int{"y": 10}))
		write(dir)
		read := func(ranks int) (chunks, bytes int64) {
			pools := make([]*store.Pool, ranks)
			for _, said := range onRanks(t, ranks, "", func(rank int, open opener) (string, error) {
				a, err := open(dir)
				if err != nil {
					return "", err
				}
				pools[rank] = audittest.RunOf(a).Pool
				r, err := a.Run(t.Context())
				if err == nil {
					audittest.Holds(t, r.Records, integrals, 0)
				}
				return "", err
			}) {
				if said != "" {
					t.Fatalf("%s: %s", name, said)
				}
			}
			for _, pool := range pools {
				chunks += pool.ChunksDecoded()
				bytes += pool.BytesRead()
			}
			return chunks, bytes
		}
		wantChunks, wantBytes := read(1)
		for _, ranks := range []int{2, 5, 13} {
			// Smaller boxes leave out more land.
			if chunks, bytes := read(ranks); chunks > wantChunks || bytes > wantBytes || bytes < wantBytes/2 || chunks == 0 {
				t.Errorf("%s: %d ranks decode %d chunks and read %d bytes, and one %d and %d", name, ranks, chunks, bytes, wantChunks, wantBytes)
			}
		}
	}
}

// A rank holds planes for every record that it has begun and not handed over.
func TestRecordsThatShareChunksAreNotAllHeldAtOnce(t *testing.T) {
	const records, mostEach = 200, 64
	o, dir := testfiles.NewOcean(domain.Grid{Nx: 8, Ny: 8, Nz: 3}, records), t.TempDir()
	o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	o.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), deflated(map[string]int{"time": records, "y": 2}))
	if err := mpp.Run(4, func(comm mpp.Comm) error {
		var summed float64
		a, err := audit.Open(t.Context(), []string{dir}, audit.Options{Settings: namelist.Settings{Threads: 1}, Comm: comm, Progress: func(stage string, done float64) {
			if stage == "summing" {
				summed = done * records
			}
		}})
		if err != nil {
			return err
		}
		defer a.Close()
		handed := 0
		_, err = a.RunWithMaps(t.Context(), func(*audit.Map) error {
			if held := math.Round(summed) - float64(handed); held > mostEach || handed == 0 && held < 2 {
				return fmt.Errorf("rank %d holds %v records", comm.Rank(), held)
			}
			handed++
			return nil
		})
		return err
	}); err != nil {
		t.Error(err)
	}
}

// wetCell returns a cell of the second record of the output, far from the first.
func wetCell(o *testfiles.Ocean, name string, i int) *float64 {
	*o.Mesh.Var("tmask").At(1, 25, i) = 1
	return o.Output.Var(name).At(1, 1, 25, i)
}

func TestEveryRankSaysWhatOneHasSeen(t *testing.T) {
	for want, spoil := range map[string]func(*testfiles.Ocean){
		"i=31, j=26, k=2 of record 2 holds NaN": func(o *testfiles.Ocean) { *wetCell(o, "so", 30) = math.NaN() },
		"i=31, j=26, k=2 of record 2 holds -99": func(o *testfiles.Ocean) { *wetCell(o, "so", 30), *wetCell(o, "thetao", 38) = -99, 95 },
		"holds 0, as does the temperature":      func(o *testfiles.Ocean) { *wetCell(o, "so", 30), *wetCell(o, "thetao", 30) = 0, 0 },
		"has sea water in cells that the mesh":  func(o *testfiles.Ocean) { *o.Output.Var("so").At(1, 0, 25, 0) = 35 },
		"or one above it, has no thickness":     func(o *testfiles.Ocean) { *o.Mesh.Var("e3t_0").At(1, 25, 30) = -1 },
	} {
		o := testfiles.NewOcean(sharedGrid, 2)
		spoil(o)
		if said := sameOnAnyRanks(t, "layers: [0, 25]", everything(t, save(t, o))); !strings.Contains(said, want) {
			t.Errorf("%.300s\ndoes not say %q", said, want)
		}
	}
}

func TestEveryRankDoesWithoutDepthsThatOneLacks(t *testing.T) {
	o := testfiles.NewOcean(sharedGrid, 2)
	*o.Mesh.Var("e3t_0").At(1, 25, 30) = -1
	if said := sameOnAnyRanks(t, "", everything(t, save(t, o))); strings.HasPrefix(said, "error") {
		t.Error(said)
	}
}

func TestRanksShareAMaskThatComesFromValues(t *testing.T) {
	o := testfiles.NewOcean(sharedGrid, 2)
	*o.Output.Var("thetao").At(0, 0, 29, 39) = 1e20 // after which 0 is water
	*o.Output.Var("thetao").At(1, 0, 29, 39) = 1e20
	o.Output.Drop("so").Add("areacello", []store.Dim{o.Y, o.X}, 1e8).Set("units", "m2")
	dir := save(t, o)
	testfiles.Remove(t, dir, "mesh_mask.nc")
	if said := sameOnAnyRanks(t, "", everything(t, dir)); !strings.Contains(said, fmt.Sprintf(`"wet_cells":%d`, o.Cells()-1)) {
		t.Errorf("%.300s", said)
	}
}

func TestRanksFindTheCellsThatDiffer(t *testing.T) {
	o := testfiles.NewOcean(sharedGrid, 2)
	before := save(t, o)
	o.Output.Var("so").Map(func(x float64) float64 { return x * 1.001 })
	after := save(t, o)
	said := sameOnAnyRanks(t, "", func(_ int, open opener) (_ string, err error) {
		sides := []audit.Side{{Name: before}, {Name: after}}
		for n := range sides {
			if sides[n].Audit, err = open(sides[n].Name); err == nil {
				sides[n].Result, err = sides[n].Audit.Run(t.Context())
			}
			if err != nil {
				return "", err
			}
		}
		c, err := audit.Compare(t.Context(), sides[0], sides[1], namelist.Settings{})
		if err != nil {
			return "", err
		}
		text, err := json.Marshal(c.First)
		return string(text), err
	})
	if !strings.Contains(said, "cells_differing") {
		t.Error(said)
	}
}

// scatter gives values so many sizes that a double-double cannot hold their sum.
func scatter(v *testfiles.Var) {
	n := 0
	v.Map(func(x float64) float64 { n++; return x / math.Pow(3, float64(n%61)) })
}

func TestStagedSumsKnowACopyHoweverItIsCut(t *testing.T) {
	o := testfiles.NewOcean(sharedGrid, 3)
	scatter(o.Output.Var("thetao"))
	dir := save(t, o)
	o.Output.Save(t, filepath.Join(dir, "grid_T_0001_0003.nc"))
	for _, ranks := range []int{3, 5} {
		if said := onRanks(t, ranks, "sum: ddpdd", everything(t, dir))[0]; !strings.Contains(said, "overlap, with the same values") {
			t.Errorf("%d ranks: %.300s", ranks, said)
		}
	}
}

func TestStagedSumsKnowAnInitialStateHoweverItIsCut(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "mesh_mask.nc", "namelist_*", "*restart.nc")
	testfiles.Edit(t, dir, "*restart.nc", func(f *testfiles.File) { scatter(f.Var("hc_loc_ini")) })
	last := filepath.Join(dir, "GYRE_00000072_restart.nc")
	testfiles.Load(t, last).SaveAs(t, last, deflated(map[string]int{"y": 3, "x": 5}))
	sameOnAnyRanks(t, "sum: ddpdd", func(_ int, open opener) (starts string, err error) {
		a, err := open(dir)
		if err != nil {
			t.Error(err)
			return "", err
		}
		c, err := a.Check(t.Context())
		if err != nil {
			return "", err
		}
		for _, j := range c.Series[0].Intervals {
			starts += fmt.Sprintln(j.Start, j.End)
		}
		return starts, nil
	})
}

func TestRanksThatSeeOtherFilesStop(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak")
	host, _ := os.Hostname()
	for want, paths := range map[string][]string{
		"ranks 0 and 1 do not see " + dir + "/GYRE_00000072_restart.nc alike": {dir + "/*restart.nc", dir + "/*36_restart.nc", dir + "/*restart.nc"},
		"error: rank 2 on " + host + ": " + dir + "/absent: no such file":     {dir, dir, dir + "/absent"},
		"error: " + dir + "/absent: no such file":                             {dir + "/absent", dir + "/absent"},
	} {
		said := onRanks(t, len(paths), "", func(rank int, open opener) (string, error) { return everything(t, paths[rank])(rank, open) })
		if len(slices.Compact(said)) != 1 || !strings.Contains(said[0], want) {
			t.Errorf("got %.300q, want %q", said, want)
		}
	}
}

func TestTheRankThatCannotOpenAFileIsNamed(t *testing.T) {
	o := testfiles.NewOcean(sharedGrid, 2)
	dir := save(t, o)
	o.Output.Copy().Slice("time", 0, 1).SaveAs(t, filepath.Join(dir, "grid_T.nc"), deflated(map[string]int{"z": 1}))
	o.Output.Slice("time", 1, 2).SaveAs(t, filepath.Join(dir, "grid_T_0002_0002.nc"), deflated(map[string]int{"z": 1}))
	var opened, removed sync.WaitGroup
	opened.Add(2)
	removed.Go(func() {
		opened.Wait()
		_ = os.Remove(filepath.Join(dir, "grid_T_0002_0002.nc")) // or the run succeeds
	})
	said := onRanks(t, 2, "", func(_ int, open opener) (string, error) {
		a, err := open(dir)
		if err == nil {
			audittest.RunOf(a).Pool.Close() // An open descriptor would outlive the file's name.
		}
		opened.Done()
		if removed.Wait(); err == nil {
			_, err = a.Run(t.Context())
		}
		return "", err
	})
	if !strings.HasPrefix(said[0], "error: rank 1 on ") {
		t.Errorf("%.300q", said)
	}
}

func TestSimulatedRanksAreRefusedAmongRealOnes(t *testing.T) {
	if said := onRanks(t, 2, "ranks: 2x2", everything(t, testfiles.Path("nemo-5.0/gyre_leak"))); !strings.Contains(said[0], "--ranks 2x2 simulates") {
		t.Errorf("%.300s", said[0])
	}
}
