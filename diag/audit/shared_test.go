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

// This file tests audits whose work is shared among ranks. The ranks are goroutines.

// An opener opens a run on one of the ranks that share it.
type opener func(path string) (*audit.Audit, error)

// A rankWork is what each rank does. It returns its findings as text, so that those of the ranks can be compared.
type rankWork func(rank int, open opener) (string, error)

// onRanks returns each rank's answer. That is its findings, or else "error: " and its error.
// The ranks differ in their number of threads.
func onRanks(t *testing.T, ranks int, settings string, work rankWork) (answers []string) {
	t.Helper()
	parsed, err := namelist.ParseSettings([]byte(settings))
	must(t, err)
	answers = make([]string, ranks)
	pools := make([][]*store.Pool, ranks)
	_ = mpp.Run(ranks, func(comm mpp.Comm) error { // Each rank's error is in its answer.
		rank := comm.Rank()
		options := audit.Options{Settings: parsed, Comm: comm}
		options.Settings.Threads = 1 + rank%3
		open := func(path string) (*audit.Audit, error) {
			a, err := audit.Open(t.Context(), []string{path}, options)
			if err == nil {
				pools[rank] = append(pools[rank], audittest.RunOf(a).Pool)
			}
			return a, err
		}
		answer, err := work(rank, open)
		if err != nil {
			answer = "error: " + err.Error()
		}
		answers[rank] = answer
		return err
	})
	for _, pool := range slices.Concat(pools...) {
		pool.Close()
	}
	return answers
}

// sameOnAnyRanks checks that each of several ranks gives the answer that one rank alone does, and returns that.
func sameOnAnyRanks(t *testing.T, settings string, work rankWork) (answer string) {
	t.Helper()
	want := onRanks(t, 1, settings, work)[0]
	for _, ranks := range []int{2, 3, 7} {
		for rank, got := range onRanks(t, ranks, settings, work) {
			if got != want {
				from := max(0, commonPrefixLength(got, want)-100)
				t.Fatalf("rank %d of %d says\n%.300s\nwant\n%.300s", rank, ranks, got[from:], want[from:])
			}
		}
	}
	return want
}

func commonPrefixLength(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// allResults is the work that finds all the results of a run, with a hash of its maps.
func allResults(t *testing.T, path string) rankWork {
	return func(_ int, open opener) (string, error) {
		a, err := open(path)
		if err != nil {
			return "", err
		}
		hash := sha256.New()
		hashMap := func(m *audit.Map) error {
			_, err := fmt.Fprint(hash, *m)
			return err
		}
		if _, err := a.RunWithMaps(t.Context(), hashMap); err != nil {
			return "", err
		}
		if _, err := a.Locate(t.Context(), hashMap); err != nil {
			return "", err
		}
		review, err := a.Review(t.Context())
		if err != nil {
			return "", err
		}
		// The provenance gives the ranks and threads, so it differs.
		review.Check.Provenance = audit.Provenance{}
		review.Location.Provenance = audit.Provenance{}
		review.Inspection.Provenance = audit.Provenance{}
		verdicts, err := json.Marshal(struct {
			Check      *audit.Check
			Location   *audit.Location
			Inspection *audit.Inspection
		}{review.Check, review.Location, review.Inspection})
		text := fmt.Sprint(review.Warnings, review.Result.Records, review.Drifts, review.Section)
		return text + string(verdicts) + hex.EncodeToString(hash.Sum(nil)), err
	}
}

const someParts = "{layers: [0, 25, 700], region: ['west=-180,-70,-90,90', 'north=0,360,30,90']}"

func TestSharingChangesNoBit(t *testing.T) {
	for _, dir := range testfiles.Glob(t, testfiles.Path("."), "nemo-*/*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if answer := sameOnAnyRanks(t, someParts, allResults(t, dir)); strings.HasPrefix(answer, "error") {
				t.Error(answer)
			}
		})
	}
}

// Some folders of the corpus are refused. Every rank must then give the same error.
func TestSharingChangesNoBitInTheCorpus(t *testing.T) {
	for _, dir := range testfiles.Glob(t, testfiles.Corpus(t), "*/*") {
		if !isDir(dir) {
			continue
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Logf("%.80s", sameOnAnyRanks(t, someParts, allResults(t, dir)))
		})
	}
}

func deflated(chunk map[string]int) testfiles.Storage {
	return testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunk, Deflate: 1, Shuffle: true}
}

var sharedGrid = domain.Grid{Nx: 40, Ny: 30, Nz: 6}

// saveInSmallChunks saves an ocean so that any rank may hold any cell.
func saveInSmallChunks(t *testing.T, ocean *testfiles.Ocean) (dir string) {
	dir = t.TempDir()
	storage := deflated(map[string]int{"time": 1, "y": 7, "x": 9})
	ocean.Mesh.SaveAs(t, filepath.Join(dir, "mesh_mask.nc"), storage)
	ocean.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), storage)
	return dir
}

// countReading sums a run on some ranks, and checks its contents. It returns the chunks that
// the ranks decoded and the bytes that they read, all together.
func countReading(t *testing.T, dir string, ranks int, want []testfiles.Integrals) (chunks, bytes int64) {
	pools := make([]*store.Pool, ranks)
	answers := onRanks(t, ranks, "", func(rank int, open opener) (string, error) {
		a, err := open(dir)
		if err != nil {
			return "", err
		}
		pools[rank] = audittest.RunOf(a).Pool
		result, err := a.Run(t.Context())
		if err == nil {
			audittest.Holds(t, result.Records, want, 0)
		}
		return "", err
	})
	for _, answer := range answers {
		if answer != "" {
			t.Fatal(answer)
		}
	}
	for _, pool := range pools {
		chunks += pool.ChunksDecoded()
		bytes += pool.BytesRead()
	}
	return chunks, bytes
}

func TestRanksBetweenThemReadWhatOneDoes(t *testing.T) {
	type saver func(t *testing.T, ocean *testfiles.Ocean, dir string)
	inOneFile := func(storage testfiles.Storage) saver {
		return func(t *testing.T, ocean *testfiles.Ocean, dir string) {
			ocean.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), storage)
		}
	}
	inUnlikeChunks := func(t *testing.T, ocean *testfiles.Ocean, dir string) {
		temperature, salinity := ocean.Output.Copy().Drop("so"), ocean.Output.Copy().Drop("thetao", "e3t")
		temperature.SaveAs(t, filepath.Join(dir, "run_thetao.nc"), deflated(map[string]int{"time": 1, "y": 4, "x": 10}))
		salinity.SaveAs(t, filepath.Join(dir, "run_so.nc"), deflated(map[string]int{"time": 1, "y": 6, "x": 4}))
	}
	inTiles := func(t *testing.T, ocean *testfiles.Ocean, dir string) {
		boxes := []domain.Box{
			{I1: 23, J1: 13}, {I0: 23, I1: 40, J1: 13},
			{I1: 11, J0: 13, J1: 30}, {I0: 11, I1: 40, J0: 13, J1: 30},
		}
		for name, tile := range ocean.Output.Tiles("grid_T", ocean.Grid, 1, boxes) {
			tile.SaveAs(t, filepath.Join(dir, name), deflated(map[string]int{"time": 1, "y": 10}))
		}
	}
	withChecksums := testfiles.Storage{
		Format: netcdf.NetCDF4, Chunk: map[string]int{"time": 1, "x": 11}, Checksum: true,
	}
	small := testfiles.NewOcean(sharedGrid, 6)
	// Values that are not compressed need a large grid. On a small one, a single read also takes
	// in the gap between the levels of a band.
	large := testfiles.NewOcean(domain.Grid{Nx: 256, Ny: 256, Nz: 3}, 2)

	for name, c := range map[string]struct {
		ocean      *testfiles.Ocean
		saveOutput saver
	}{
		"a level to a chunk": {small, inOneFile(deflated(map[string]int{"time": 1, "z": 1}))},
		"blocks":             {small, inOneFile(deflated(map[string]int{"time": 1, "z": 4, "y": 7, "x": 9}))},
		"records to a chunk": {small, inOneFile(deflated(map[string]int{"time": 3, "y": 8}))},
		"with checksums":     {small, inOneFile(withChecksums)},
		"not compressed":     {large, inOneFile(testfiles.Storage{Format: netcdf.CDF5})},
		"unlike chunks":      {small, inUnlikeChunks},
		"tiles":              {small, inTiles},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			c.ocean.Mesh.SaveAs(t, filepath.Join(dir, "mesh_mask.nc"), deflated(map[string]int{"y": 10}))
			c.saveOutput(t, c.ocean, dir)
			integrals := c.ocean.Integrals()
			chunksOfOne, bytesOfOne := countReading(t, dir, 1, integrals)
			for _, ranks := range []int{2, 5, 13} {
				// Several ranks may read less than one, as their smaller boxes leave out more land.
				chunks, bytes := countReading(t, dir, ranks, integrals)
				if chunks == 0 || chunks > chunksOfOne || bytes > bytesOfOne || bytes < bytesOfOne/2 {
					t.Errorf("%d ranks decode %d chunks and read %d bytes, and one rank %d and %d",
						ranks, chunks, bytes, chunksOfOne, bytesOfOne)
				}
			}
		})
	}
}

// A rank holds planes for every record that it has begun and not yet handed over.
func TestRecordsThatShareChunksAreNotAllHeldAtOnce(t *testing.T) {
	const records, mostHeld = 200, 64
	ocean := testfiles.NewOcean(domain.Grid{Nx: 8, Ny: 8, Nz: 3}, records)
	dir := t.TempDir()
	ocean.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	ocean.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), deflated(map[string]int{"time": records, "y": 2}))
	err := mpp.Run(4, func(comm mpp.Comm) error {
		var summed, handedOver int
		countSummed := func(stage string, done float64) {
			if stage == "summing" {
				summed = int(math.Round(done * records))
			}
		}
		options := audit.Options{Settings: namelist.Settings{Threads: 1}, Comm: comm, Progress: countSummed}
		a, err := audit.Open(t.Context(), []string{dir}, options)
		if err != nil {
			return err
		}
		defer a.Close()
		_, err = a.RunWithMaps(t.Context(), func(*audit.Map) error {
			// At first a rank must hold more than one, or it would decode a chunk again for each record.
			if held := summed - handedOver; held > mostHeld || handedOver == 0 && held < 2 {
				return fmt.Errorf("rank %d holds %d records", comm.Rank(), held)
			}
			handedOver++
			return nil
		})
		return err
	})
	must(t, err)
}

// setFarCell makes a cell wet, and sets its value in the second record. The cell is in the second
// level of row 26, which is far from the first chunk. The index i counts from 0.
func setFarCell(ocean *testfiles.Ocean, name string, i int, value float64) {
	*ocean.Mesh.Var("tmask").At(1, 25, i) = 1
	*ocean.Output.Var(name).At(1, 1, 25, i) = value
}

func makeOneThicknessNegative(ocean *testfiles.Ocean) { *ocean.Mesh.Var("e3t_0").At(1, 25, 30) = -1 }

func TestEveryRankSaysWhatOneHasSeen(t *testing.T) {
	for want, change := range map[string]func(*testfiles.Ocean){
		"i=31, j=26, k=2 of record 2 holds NaN": func(ocean *testfiles.Ocean) {
			setFarCell(ocean, "so", 30, math.NaN())
		},
		"i=31, j=26, k=2 of record 2 holds -99": func(ocean *testfiles.Ocean) {
			setFarCell(ocean, "so", 30, -99)
			setFarCell(ocean, "thetao", 38, 95)
		},
		"holds 0, as does the temperature": func(ocean *testfiles.Ocean) {
			setFarCell(ocean, "so", 30, 0)
			setFarCell(ocean, "thetao", 30, 0)
		},
		"has sea water in cells that the mesh": func(ocean *testfiles.Ocean) {
			*ocean.Output.Var("so").At(1, 0, 25, 0) = 35
		},
		"k=2 has a negative thickness": makeOneThicknessNegative,
	} {
		ocean := testfiles.NewOcean(sharedGrid, 2)
		change(ocean)
		answer := sameOnAnyRanks(t, "layers: [0, 25]", allResults(t, saveInSmallChunks(t, ocean)))
		if !strings.Contains(answer, want) {
			t.Errorf("%.300s\ndoes not say %q", answer, want)
		}
	}
}

func TestEveryRankDoesWithoutDepthsThatOneLacks(t *testing.T) {
	ocean := testfiles.NewOcean(sharedGrid, 2)
	// A cell of the ice above some water has no thickness.
	*ocean.Mesh.Var("tmask").At(0, 25, 30), *ocean.Mesh.Var("tmask").At(1, 25, 30) = 0, 1
	*ocean.Mesh.Var("e3t_0").At(0, 25, 30) = 0
	answer := sameOnAnyRanks(t, "", allResults(t, saveInSmallChunks(t, ocean)))
	if strings.HasPrefix(answer, "error") {
		t.Error(answer)
	}
}

func TestRanksShareAMaskThatComesFromValues(t *testing.T) {
	ocean := testfiles.NewOcean(sharedGrid, 2)
	// One cell holds a fill value, and the settings say that 0 does not mark land. So every other cell is wet.
	for record := range 2 {
		*ocean.Output.Var("thetao").At(record, 0, 29, 39) = 1e20
	}
	ocean.Output.Drop("so").Add("areacello", []store.Dim{ocean.Y, ocean.X}, 1e8).Set("units", "m2")
	dir := saveInSmallChunks(t, ocean)
	testfiles.Remove(t, dir, "mesh_mask.nc")
	answer := sameOnAnyRanks(t, "variables: {mask: none}", allResults(t, dir))
	if !strings.Contains(answer, fmt.Sprintf(`"wet_cells":%d`, ocean.Cells()-1)) {
		t.Errorf("%.300s", answer)
	}
	wetCells := len(slices.DeleteFunc(ocean.Mesh.Var("tmask").Values, func(wet float64) bool { return wet == 0 }))
	answer = sameOnAnyRanks(t, "", allResults(t, dir))
	if !strings.Contains(answer, fmt.Sprintf(`"wet_cells":%d`, wetCells)) {
		t.Errorf("without the setting: %.300s", answer)
	}
}

func TestRanksFindTheCellsThatDiffer(t *testing.T) {
	ocean := testfiles.NewOcean(sharedGrid, 2)
	before := saveInSmallChunks(t, ocean)
	multiplyBy("so", 1.001)(ocean.Output)
	after := saveInSmallChunks(t, ocean)
	answer := sameOnAnyRanks(t, "", func(_ int, open opener) (string, error) {
		var sides []audit.Side
		for _, dir := range []string{before, after} {
			a, err := open(dir)
			if err != nil {
				return "", err
			}
			result, err := a.Run(t.Context())
			if err != nil {
				return "", err
			}
			sides = append(sides, audit.Side{Name: dir, Result: result, Audit: a})
		}
		comparison, err := audit.Compare(t.Context(), sides[0], sides[1], namelist.Settings{})
		if err != nil {
			return "", err
		}
		text, err := json.Marshal(comparison.First)
		return string(text), err
	})
	if !strings.Contains(answer, "cells_differing") {
		t.Error(answer)
	}
}

// spreadMagnitudes gives the values so many magnitudes that a double-double cannot hold their sum.
func spreadMagnitudes(v *testfiles.Var) {
	for n := range v.Values {
		v.Values[n] /= math.Pow(3, float64((n+1)%61))
	}
}

func TestStagedSumsKnowACopyHoweverItIsCut(t *testing.T) {
	ocean := testfiles.NewOcean(sharedGrid, 3)
	spreadMagnitudes(ocean.Output.Var("thetao"))
	dir := saveInSmallChunks(t, ocean)
	ocean.Output.Save(t, filepath.Join(dir, "grid_T_0001_0003.nc"))
	for _, ranks := range []int{3, 5} {
		answer := onRanks(t, ranks, "sum: ddpdd", allResults(t, dir))[0]
		if !strings.Contains(answer, "overlap, with the same values") {
			t.Errorf("%d ranks: %.300s", ranks, answer)
		}
	}
}

func TestStagedSumsKnowAnInitialStateHoweverItIsCut(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun, "mesh_mask.nc", "namelist_*", "*restart.nc")
	testfiles.Edit(t, dir, "*restart.nc", func(f *testfiles.File) { spreadMagnitudes(f.Var("hc_loc_ini")) })
	last := filepath.Join(dir, "GYRE_00000072_restart.nc")
	testfiles.Load(t, last).SaveAs(t, last, deflated(map[string]int{"y": 3, "x": 5}))
	answer := sameOnAnyRanks(t, "sum: ddpdd", func(_ int, open opener) (intervals string, err error) {
		a, err := open(dir)
		if err != nil {
			return "", err
		}
		check, err := a.Check(t.Context())
		if err != nil {
			return "", err
		}
		for _, j := range check.Series[0].Intervals {
			intervals += fmt.Sprintln(j.Start, j.End)
		}
		return intervals, nil
	})
	expectText(t, answer, "0001-01-07T00:00:00 0001-01-13T00:00:00")
}

func TestRanksThatSeeOtherFilesStop(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun)
	host, _ := os.Hostname()
	bothRestarts, firstRestart, absent := dir+"/*restart.nc", dir+"/*36_restart.nc", dir+"/absent"
	for _, c := range []struct {
		paths []string // by rank
		want  string
	}{
		{
			paths: []string{bothRestarts, firstRestart, bothRestarts},
			want:  "ranks 0 and 1 do not see " + dir + "/GYRE_00000072_restart.nc alike",
		},
		{paths: []string{dir, dir, absent}, want: "error: rank 2 on " + host + ": " + absent + ": no such file"},
		{paths: []string{absent, absent}, want: "error: " + absent + ": no such file"},
	} {
		answers := onRanks(t, len(c.paths), "", func(rank int, open opener) (string, error) {
			return allResults(t, c.paths[rank])(rank, open)
		})
		if distinct := slices.Compact(answers); len(distinct) != 1 || !strings.Contains(distinct[0], c.want) {
			t.Errorf("got %.300q, want %q", distinct, c.want)
		}
	}
}

// Each of two ranks gets one record. The second record's file is removed after both ranks have opened the run.
func TestTheRankThatCannotOpenAFileIsNamed(t *testing.T) {
	ocean := testfiles.NewOcean(sharedGrid, 2)
	dir := saveInSmallChunks(t, ocean)
	storage := deflated(map[string]int{"z": 1})
	secondFile := filepath.Join(dir, "grid_T_0002_0002.nc")
	ocean.Output.Copy().Slice("time", 0, 1).SaveAs(t, filepath.Join(dir, "grid_T.nc"), storage)
	ocean.Output.Slice("time", 1, 2).SaveAs(t, secondFile, storage)

	var opened, removed sync.WaitGroup
	opened.Add(2)
	removed.Go(func() {
		opened.Wait()
		_ = os.Remove(secondFile) // If this fails, the run succeeds, and so the test fails.
	})
	answers := onRanks(t, 2, "", func(_ int, open opener) (string, error) {
		a, err := open(dir)
		if err == nil {
			audittest.RunOf(a).Pool.Close() // An open descriptor would outlive the file's name.
		}
		opened.Done()
		removed.Wait()
		if err == nil {
			_, err = a.Run(t.Context())
		}
		return "", err
	})
	if !strings.HasPrefix(answers[0], "error: rank 1 on ") {
		t.Errorf("%.300q", answers)
	}
}

func TestSimulatedRanksAreRefusedAmongRealOnes(t *testing.T) {
	answer := onRanks(t, 2, "ranks: 2x2", allResults(t, testfiles.Path(leakyRun)))[0]
	if !strings.Contains(answer, "--ranks 2x2 simulates") {
		t.Errorf("%.300s", answer)
	}
}
