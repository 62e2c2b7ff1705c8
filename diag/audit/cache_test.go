package audit_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// This file tests --cache. The pool of a run counts the bytes that are read, which shows what the cache has spared.

// A command does some work on a run. It returns all its findings as text, with every bit of every number.
type command func(t *testing.T, a *audit.Audit) (string, error)

func runAndCheck(t *testing.T, a *audit.Audit) (string, error) {
	result, err := a.Run(t.Context())
	if err != nil {
		return "", err
	}
	text, err := checkOnly(t, a)
	return fmt.Sprint(result.Records) + text, err
}

func checkOnly(t *testing.T, a *audit.Audit) (string, error) {
	check, err := a.Check(t.Context())
	if err != nil {
		return "", err
	}
	check.Provenance = audit.Provenance{} // It gives the ranks and the threads.
	text, err := json.Marshal(check)
	return string(text), err
}

func runOnly(t *testing.T, a *audit.Audit) (string, error) {
	result, err := a.Run(t.Context())
	if err != nil {
		return "", err
	}
	return fmt.Sprint(result.Records), nil
}

func reviewOnly(t *testing.T, a *audit.Audit) (string, error) {
	review, err := a.Review(t.Context())
	if err != nil {
		return "", err
	}
	return fmt.Sprint(review.Result.Records, review.Drifts, review.Section, *review.ChangeMap), nil
}

// A cachedRun is a directory of a run, with a cache of its own.
type cachedRun struct {
	t          *testing.T
	dir, cache string
	settings   string // in YAML, a key to a line
	command    command
	ranks      int
}

func newCachedRun(t *testing.T, dir string) *cachedRun {
	return &cachedRun{t: t, dir: dir, cache: filepath.Join(t.TempDir(), "cache"), command: checkOnly, ranks: 1}
}

// answer returns the findings or the error of the command, with the warnings. It also returns the bytes that
// all ranks have read since the run was opened. The cache may be "".
func (r *cachedRun) answer(cache string) (text string, bytes int64) {
	r.t.Helper()
	bytesByRank := make([]int64, r.ranks)
	settings := fmt.Sprintf("cache: %q\n%s", cache, r.settings)
	answers := onRanks(r.t, r.ranks, settings, func(rank int, open opener) (string, error) {
		a, err := open(r.dir)
		if err != nil {
			return "", err
		}
		defer a.Close()
		pool := audittest.RunOf(a).Pool
		before := pool.BytesRead()
		found, err := r.command(r.t, a)
		bytesByRank[rank] = pool.BytesRead() - before
		return fmt.Sprintf("%s\nerror: %v\nwarnings: %q", found, err, a.Warnings()), nil
	})
	if len(slices.Compact(answers)) != 1 {
		r.t.Errorf("the ranks differ: %.300q", answers)
	}
	for _, own := range bytesByRank {
		bytes += own
	}
	return answers[0], bytes
}

// compare is compareAnswers for a command that must succeed.
func (r *cachedRun) compare() (answer string, cachedBytes, fullBytes int64) {
	r.t.Helper()
	answer, cachedBytes, fullBytes = r.compareAnswers()
	if !strings.Contains(answer, "error: <nil>") {
		r.t.Fatalf("%.300s", answer)
	}
	return answer, cachedBytes, fullBytes
}

// compareAnswers checks that the cache changes nothing, not even an error. It returns the answer, and the bytes
// read with and without the cache.
func (r *cachedRun) compareAnswers() (answer string, cachedBytes, fullBytes int64) {
	r.t.Helper()
	want, fullBytes := r.answer("")
	got, cachedBytes := r.answer(r.cache)
	if got != want {
		from := max(0, commonPrefixLength(got, want)-100)
		r.t.Fatalf("with the cache:\n%.300s\nwithout:\n%.300s", got[from:], want[from:])
	}
	return got, cachedBytes, fullBytes
}

var yearsGrid = domain.Grid{Nx: 12, Ny: 10, Nz: 5}

// A growingRun has float32 yearly means of the states and the fluxes, in a file for each year.
type growingRun struct {
	*cachedRun
	ocean *testfiles.Ocean
}

const mostYears = 10

// newGrowingRun writes the first few years.
func newGrowingRun(t *testing.T, years int) *growingRun {
	o := testfiles.NewOcean(yearsGrid, mostYears)
	random := rand.New(rand.NewPCG(3, 4))
	for name, units := range map[string]string{"ssh": "m", "qt": "W/m2", "empmr": "kg/m2/s", "saltflx": "g/m2/s"} {
		o.Output.Add(name, []store.Dim{o.T, o.Y, o.X}, 0).Set("units", units)
	}
	for _, name := range []string{"ssh", "qt", "empmr", "saltflx"} {
		o.Output.Var(name).Map(func(float64) float64 { return 1e-3 * random.Float64() })
	}
	for _, name := range []string{"thetao", "so", "e3t", "ssh", "qt", "empmr", "saltflx"} {
		o.Output.Var(name).Retype(store.Float32).Set("cell_methods", "time: mean").Set("online_operation", "average")
	}
	o.Output.Var("time").Set("bounds", "time_bounds").Map(func(year float64) float64 { return 365 * (year - 0.5) })
	bounds := o.Output.Add("time_bounds", []store.Dim{o.T, {Name: "bounds", Len: 2}}, 0)
	for year := range mostYears {
		*bounds.At(year, 0), *bounds.At(year, 1) = float64(365*year), float64(365*(year+1))
	}

	r := &growingRun{cachedRun: newCachedRun(t, t.TempDir()), ocean: o}
	o.Mesh.Save(t, filepath.Join(r.dir, "mesh_mask.nc"))
	for year := range years {
		r.write(year)
	}
	return r
}

func (r *growingRun) pathOf(year int) string {
	return filepath.Join(r.dir, fmt.Sprintf("RUN_1y_%d0101_%d1231_grid_T.nc", 2001+year, 2001+year))
}

// yearOf returns the file of a year, which counts from 0, with some changes.
func (r *growingRun) yearOf(year int, changes ...fileChange) *testfiles.File {
	f := r.ocean.Output.Copy().Slice("time", year, year+1)
	for _, change := range changes {
		change(f)
	}
	return f
}

func (r *growingRun) write(year int, changes ...fileChange) {
	r.yearOf(year, changes...).Save(r.t, r.pathOf(year))
}

// expectReading checks that the cache changes nothing, and that only so many states and years of fluxes are read.
// The mesh is read each time, so the bytes are counted from those of a further run, which finds all in the cache.
func (r *growingRun) expectReading(states, fluxYears int) (answer string) {
	r.t.Helper()
	answer, bytes, _ := r.compare()
	_, meshBytes, _ := r.compare()
	plane := 4 * yearsGrid.Columns()
	wetLevels := yearsGrid.Nz - 1
	want := int64(states*(3*wetLevels+1)*plane + fluxYears*3*plane)
	if mostOfMesh := int64(2 * 2 * plane); meshBytes > mostOfMesh || bytes-meshBytes != want {
		r.t.Errorf("%d bytes are read and then %d, want %d more than the mesh's", bytes, meshBytes, want)
	}
	return answer
}

func TestOnlyTheNewYearAndTheOneBeforeAreRead(t *testing.T) {
	for ranks := 1; ranks <= 2; ranks++ {
		r := newGrowingRun(t, 6)
		r.ranks = ranks
		answer := r.expectReading(6, 6)
		if !regexp.MustCompile(`"covariance":(0\.|[1-9])`).MatchString(answer) {
			t.Fatalf("the run does not have the links between states that this tests: %.2000s", answer)
		}
		r.write(6)
		r.expectReading(2, 1)
	}
}

func TestTotalsAreSharedAmongCommandsAndLayouts(t *testing.T) {
	r := newGrowingRun(t, 4)
	r.settings = "ranks: 3x2"
	r.compare()
	r.settings, r.command = "heat-tol: 1e9\nbackend: go", runAndCheck
	r.expectReading(0, 0)
	r.settings, r.ranks = "", 3
	r.expectReading(0, 0)
}

func TestAChangedYearIsReadWithItsNeighbours(t *testing.T) {
	r := newGrowingRun(t, 7)
	before := r.expectReading(7, 7)
	// The file keeps its inode, its size and its time of modification.
	path, other := r.pathOf(3), filepath.Join(t.TempDir(), "other.nc")
	r.yearOf(3, multiplyBy("thetao", 0.5), multiplyBy("qt", 2)).Save(t, other)
	info, err := os.Stat(path)
	must(t, err)
	content, err := os.ReadFile(other)
	must(t, err)
	testfiles.Write(t, path, string(content))
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	if r.expectReading(3, 1) == before {
		t.Error("the change has had no effect")
	}

	must(t, os.Remove(path))
	r.expectReading(2, 0) // Years 2 and 4 have become neighbours.
	must(t, os.Remove(r.pathOf(6)))
	r.expectReading(2, 0) // The mask is checked in the last year, which is now year 5.
}

func TestAllThatATotalDependsOnIsInItsKey(t *testing.T) {
	inMesh := func(change fileChange) func(*growingRun) {
		return func(r *growingRun) { testfiles.Edit(r.t, r.dir, "mesh_mask.nc", change) }
	}
	set := func(settings string) func(*growingRun) { return func(r *growingRun) { r.settings = settings } }
	moveCoast := func(f *testfiles.File) { *f.Var("tmask").At(1, 7, 7) = 0 }
	ownThickness := func(r *growingRun) {
		testfiles.Edit(r.t, r.dir, "RUN_*", drop("e3t"))
	}
	withTwins := func(r *growingRun) {
		testfiles.Edit(r.t, r.dir, "RUN_*", func(f *testfiles.File) {
			for name, twin := range map[string]string{"thetao": "warmer", "qt": "stronger"} {
				v := f.Var(name)
				f.Add(twin, v.Dims, v.Values...).Map(func(x float64) float64 { return 2 * x }).Attrs = v.Attrs
			}
		})
	}
	const box = "region: {a: {i: [2, 8], j: [2, 9]}}"
	for name, c := range map[string]struct{ prepare, change func(*growingRun) }{
		"the areas":             {nil, inMesh(multiplyBy("e1t", 2))},
		"the mask":              {nil, inMesh(moveCoast)},
		"the thickness at rest": {ownThickness, inMesh(multiplyBy("e3t_0", 2))},
		"the depths of cuts":    {set("layers: [0, 25]"), inMesh(multiplyBy("e3t_0", 1+1e-6))},
		"the layers":            {set("layers: [0, 25]"), set("layers: [0, 30]")},
		"layers or none":        {nil, set("layers: levels")},
		"the regions":           {set(box), set(strings.Replace(box, "8", "9", 1))},
		"the free surface":      {nil, set("free-surface: linear")},
		"the constants":         {set(box), set(box + "\nrho0: 1000")},
		"the tracer":            {withTwins, set("variables: {temperature: warmer}")},
		"the flux":              {withTwins, set("variables: {heat-flux: stronger}")},
		"the summation":         {nil, set("sum: ddpdd")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newGrowingRun(t, 3)
			r.command = runAndCheck
			if c.prepare != nil {
				c.prepare(r)
			}
			before, _, _ := r.compare()
			c.change(r)
			if after, _, _ := r.compare(); after == before {
				t.Errorf("the change does not test the cache: %.300s", after)
			}
		})
	}
}

func TestWarningsAndErrorsAboutCellsComeAgain(t *testing.T) {
	for want, changes := range map[string][]fileChange{
		"holds 95, which no ocean does":        {setAt("thetao", 95, 0, 1, 7, 7)},
		"holds 0, as does the temperature":     {setAt("thetao", 0, 0, 1, 7, 7), setAt("so", 0, 0, 1, 7, 7)},
		"has sea water in cells that the mesh": {setAt("so", 35, 0, 0, 0, 0)},
		"so: the wet cell i=8, j=8, k=2 holds": {setAt("so", math.NaN(), 0, 1, 7, 7)},
		"qt: the wet cell i=8, j=8 holds":      {setAt("qt", math.NaN(), 0, 7, 7)},
		"not in the units":                     {addEverywhere("thetao", 273)},
	} {
		r := newGrowingRun(t, 3)
		r.write(2, changes...)
		for range 2 {
			if answer, _, _ := r.compareAnswers(); !strings.Contains(answer, want) {
				t.Errorf("%s\ndoes not say %q", answer[strings.LastIndex(answer, "error:"):], want)
			}
		}
		r.write(3) // The mask is now checked in another year.
		r.compareAnswers()
	}
}

func TestAnyHistoryOfEditsGivesTheBitsOfAFullRead(t *testing.T) {
	toFloat64 := func(f *testfiles.File) { f.Var("thetao").Retype(store.Float64) }
	for seed := range uint64(2) {
		r, random := newGrowingRun(t, 4), rand.New(rand.NewPCG(seed, 0))
		r.settings = []string{"", "layers: [0, 25]\nregion: {a: {i: [2, 8], j: [2, 9]}}"}[seed%2]
		for range 25 {
			year := 1 + random.IntN(mostYears-1)
			twin := strings.Replace(r.pathOf(year), "1231", "1230", 1)
			_ = os.Remove(twin) // Most years have none.
			switch random.IntN(5) {
			case 0:
				_ = os.Remove(r.pathOf(year)) // It may not have been written.
			case 1:
				r.write(year, multiplyBy("e3t", 1+random.Float64()), multiplyBy("qt", 2))
			case 2: // The year is stored twice, and not quite alike.
				r.write(year)
				r.yearOf(year, toFloat64, multiplyBy("thetao", 1+1e-8)).Save(t, twin)
			default:
				r.write(year)
			}
			r.command, r.ranks = []command{runAndCheck, reviewOnly}[random.IntN(2)], 1+random.IntN(2)
			r.compare()
		}
	}
}

// These runs have restarts with budgets, series that share times, tiles and transports.
func TestNoRecordOfARealRunIsReadTwice(t *testing.T) {
	for _, dir := range testfiles.Glob(t, testfiles.Path("."), "nemo-*/*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			r := newCachedRun(t, dir)
			// A region that fails has its columns closed, which is never cached.
			const regions = "heat-tol: 1\nregion: ['west=-180,-70,-90,90', 'north=0,360,30,90']"
			for _, settings := range []string{"", regions} {
				r.settings, r.command, r.ranks = settings, runAndCheck, 1
				r.compare()
				r.ranks = 2
				_, bytes, fullBytes := r.compare()
				a := openRun(t, dir, rk3)
				// That allows for two factors of the area and two positions, with the halos of any tiles.
				if mostOfMesh := int64(2 * 4 * 8 * audittest.RunOf(a).Meshes[0].Columns()); bytes > mostOfMesh {
					t.Errorf("%d bytes of %d are read again, and the mesh has at most %d", bytes, fullBytes, mostOfMesh)
				}
			}
			r.settings, r.command = "layers: [0, 25, 700]", reviewOnly
			r.compare()
			r.compare()
		})
	}
}

func TestRestartsThatGrowOrDisagreeGiveTheBitsOfAFullRead(t *testing.T) {
	r := newCachedRun(t, testfiles.CopyRun(t, leakyRun))
	r.command = runAndCheck
	const last = "GYRE_00000072_restart.nc"
	testfiles.Remove(t, r.dir, last)
	r.compare()
	restart := testfiles.Load(t, filepath.Join(testfiles.Path(leakyRun), last))
	restart.Save(t, filepath.Join(r.dir, last))
	r.compare()

	// Two cells change places. The totals hardly show that, so the saved samples must.
	a, b := restart.Var("tn").At(0, 0, 5, 5), restart.Var("tn").At(0, 0, 5, 6)
	*a, *b = *b, *a
	restart.Save(t, filepath.Join(r.dir, last))
	for range 2 {
		if answer, _, _ := r.compare(); !strings.Contains(answer, "in the cell i=") {
			t.Errorf("%s", answer[strings.LastIndex(answer, "error:"):])
		}
	}
}

func TestAReportReadsOnlyTheYearsThatItMaps(t *testing.T) {
	r := newGrowingRun(t, mostYears)
	r.command = reviewOnly
	r.compare()
	// It also reads the thicknesses at rest, and the first record of each flux.
	if _, bytes, fullBytes := r.compare(); bytes > fullBytes*3/mostYears {
		t.Errorf("%d bytes of %d are read again", bytes, fullBytes)
	}
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	r := newGrowingRun(t, 3)
	r.compare()
	for _, damage := range []func([]byte) []byte{
		func(content []byte) []byte { return content[:len(content)/2] },
		func(content []byte) []byte { content[len(content)-40] ^= 1; return content },
	} {
		for _, path := range testfiles.Glob(t, r.cache, "*") {
			content, err := os.ReadFile(path)
			must(t, err)
			testfiles.Write(t, path, string(damage(content)))
		}
		r.expectReading(3, 3)
	}
}

func TestJobsMayFillOneCacheTogether(t *testing.T) {
	r := newGrowingRun(t, mostYears)
	r.command = runOnly
	want, _ := r.answer("")
	var jobs sync.WaitGroup
	for range 4 {
		jobs.Go(func() {
			if got, _ := r.answer(r.cache); got != want {
				t.Errorf("got %.300s", got)
			}
		})
	}
	jobs.Wait()
	r.expectReading(0, 0)
}

func TestACacheThatCannotBeWrittenLosesNoResult(t *testing.T) {
	r := newCachedRun(t, testfiles.Path(leakyRun))
	r.command, r.ranks = runOnly, 2
	want, _ := r.answer("")
	testfiles.Write(t, r.cache, "This is no directory.")
	got, _ := r.answer(r.cache)
	results, warnings, _ := strings.Cut(got, "warnings:")
	if !strings.HasPrefix(want, results) || strings.Count(warnings, "the cache "+r.cache+" has not kept") != 1 {
		t.Errorf("the warnings are%s", warnings)
	}
}
