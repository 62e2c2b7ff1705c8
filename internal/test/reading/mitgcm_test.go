package reading_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const stretchedRun, linearRun, mncRun = "mitgcm/rstar", "mitgcm/linfs", "mitgcm/rstar_mnc"

// The size of those runs.
const columnsInRow, rowsInGrid = 24, 16

func TestMITgcmGivesItsContentsAndPasses(t *testing.T) {
	for _, run := range []string{stretchedRun, linearRun} {
		expectContents(t, testfiles.Path(run), 2)
	}
	for _, run := range []string{stretchedRun, linearRun, mncRun} {
		c := checkOf(t, "", testfiles.Path(run))
		expectVerdict(t, c, "pass pass pass")
		audittest.Warned(t, c.Warnings)
	}
	audittest.Warned(t, checkOf(t, "", testfiles.Path(stretchedRun)).NotChecked, "state in T.0000000145.data")
	if l := locationOf(t, testfiles.Path(stretchedRun)); l.Verdict != hsb.Pass || len(l.Quantities) != 3 {
		t.Errorf("locate gives %s for %v", l.Verdict, l.Quantities)
	}
	audittest.Same(t, recordsOf(t, "snap3d", "", testfiles.Path(mncRun)),
		recordsOf(t, "snap3d", "", testfiles.Path(stretchedRun)))
}

// addToCell changes one value of a .data file of float64. The level counts on through all the fields.
func addToCell(t *testing.T, path string, i, j, level int, more float64) {
	data, err := os.ReadFile(path)
	must(t, err)
	value := data[8*((level*rowsInGrid+j)*columnsInRow+i):]
	binary.BigEndian.PutUint64(value, math.Float64bits(math.Float64frombits(binary.BigEndian.Uint64(value))+more))
	testfiles.Write(t, path, string(data))
}

func TestALeakInMITgcmIsPlaced(t *testing.T) {
	dir := testfiles.CopyRun(t, stretchedRun)
	addToCell(t, filepath.Join(dir, "snap3d.0000000048.data"), 0, 5, 1, 1e-4)
	addToCell(t, filepath.Join(dir, "snap3d.0000000048.data"), 23, 6, 8, 1e-4)
	expectVerdict(t, checkOf(t, "", dir), "fail fail pass")
	expectLeaks(t, locationOf(t, dir), "heat 1,6; salt 24,7")

	dir = testfiles.CopyRun(t, linearRun)
	addToCell(t, filepath.Join(dir, "pickup.0000000096.data"), 0, 5, 1, 1e-4)
	expectVerdict(t, checkOf(t, "", dir), "fail pass pass")
}

func TestMITgcmIsNotBlamedForWhatItsFilesLack(t *testing.T) {
	const tracersOpen, allOpen = "undecided undecided pass", "undecided undecided undecided"
	for _, c := range []struct{ run, file, old, replacement, want, gap string }{
		{stretchedRun, "geothermal.bin", "", "", "undecided pass pass", "geothermal.bin is missing"},
		{stretchedRun, "data", "", "", allOpen, "STDOUT"},
		{stretchedRun, "data.pkg", "", "", allOpen, "data.pkg"},
		{stretchedRun, "data.pkg", "useGMRedi", "useRBCS", tracersOpen, "damping"},
		{stretchedRun, "data", "tempAdvScheme=30", "tempAdvScheme=3", "undecided pass pass", "Adams-Bashforth"},
		{stretchedRun, "data", "select_rStar=2", "select_rStar=0", tracersOpen, "moving-top-cell"},
		{stretchedRun, "data", "staggerTimeStep=.TRUE.", "staggerTimeStep=F", allOpen, "lagging"},
		{linearRun, "surfW.*", "", "", tracersOpen, "WTHMASS"},
		{linearRun, "data.diagnostics", "levels(1,4)=1.", "levels(1,4)=2.", tracersOpen, "at level 1"},
		{mncRun, "data.diagnostics", "", "", allOpen, "TFLUX"},
	} {
		dir := testfiles.CopyRun(t, c.run)
		if c.old == "" {
			testfiles.Remove(t, dir, c.file)
		} else {
			replaceText(t, dir, c.file, c.old, c.replacement)
		}
		expectVerdict(t, checkOf(t, "", dir), c.want, c.gap)
	}
}

func TestMITgcmIsNotBlamedForAveragedFluxes(t *testing.T) {
	dir := testfiles.CopyRun(t, mncRun)
	for _, path := range testfiles.Glob(t, dir, "mnc_0001/surfFlux*") {
		testfiles.Load(t, path).Set("history", "Mon: ncra -O in.nc out.nc").Save(t, path)
	}
	expectVerdict(t, checkOf(t, "", dir), "undecided undecided undecided", "ncra has rewritten")
}

func TestTheJobsOfMITgcmMayDiffer(t *testing.T) {
	for _, c := range []struct{ file, old, replacement, want, gap string }{
		{"data", "geothermalFile", "# geothermalFile", "undecided pass pass", "differ in their geothermal heat"},
		{"data", "abEps=0.1", "abEps=0.2", "undecided undecided pass", "Adams-Bashforth"},
	} {
		other := testfiles.CopyRun(t, linearRun, "data", "data.pkg", "data.diagnostics", "geothermal.bin")
		dir := testfiles.CopyRun(t, linearRun)
		for _, path := range testfiles.Glob(t, dir, "*.0000000096.*") {
			must(t, os.Rename(path, filepath.Join(other, filepath.Base(path))))
		}
		replaceText(t, other, c.file, c.old, c.replacement)
		expectVerdict(t, checkOf(t, "", dir, other), c.want, c.gap)
	}
}

func TestTheFilesOfMITgcmOverruleAnEditedStep(t *testing.T) {
	dir := testfiles.CopyRun(t, stretchedRun)
	replaceText(t, dir, "data", "deltaT=1800.", "deltaT=900.")
	audittest.Same(t, recordsOf(t, "state", "", dir), recordsOf(t, "state", "", testfiles.Path(stretchedRun)))
	audittest.Warned(t, checkOf(t, "", dir).Warnings, "the files show 1800 s")
}

// cutIntoTiles replaces a pair of MDS files of float64 with four tiles.
func cutIntoTiles(t *testing.T, stem string) {
	const width, height = columnsInRow / 2, rowsInGrid / 2
	data, dataErr := os.ReadFile(stem + ".data")
	meta, metaErr := os.ReadFile(stem + ".meta")
	must(t, errors.Join(dataErr, metaErr, os.Remove(stem+".data"), os.Remove(stem+".meta")))
	wholeGrid := regexp.MustCompile(`24, +1, +24,\s+16, +1, +16`)
	for tile := range 4 {
		i, j := tile%2*width, tile/2*height
		var part []byte
		for row := range len(data) / 8 / columnsInRow {
			if row%rowsInGrid/height == tile/2 {
				part = append(part, data[8*(row*columnsInRow+i):][:8*width]...)
			}
		}
		name := fmt.Sprintf("%s.%03d.%03d", stem, tile%2+1, tile/2+1)
		testfiles.Write(t, name+".data", string(part))
		place := fmt.Sprintf("24, %d, %d, 16, %d, %d", i+1, i+width, j+1, j+height)
		testfiles.Write(t, name+".meta", wholeGrid.ReplaceAllString(string(meta), place))
	}
}

func tiledCopy(t *testing.T, run string) string {
	dir := testfiles.CopyRun(t, run)
	for _, path := range testfiles.Glob(t, dir, "*.data") {
		if filepath.Base(path) != "DRF.data" {
			cutIntoTiles(t, strings.TrimSuffix(path, ".data"))
		}
	}
	return dir
}

func TestTilesOfMITgcmHaveTheBitsOfTheWhole(t *testing.T) {
	for _, run := range []string{stretchedRun, linearRun} {
		whole, dir := testfiles.Path(run), tiledCopy(t, run)
		audittest.Same(t, audittest.Run(t, "", dir).Records, audittest.Run(t, "", whole).Records)
		got, want := locationOf(t, dir).Quantities, locationOf(t, whole).Quantities
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestADamagedFileOfMITgcmIsRefusedByName(t *testing.T) {
	const tile = "surfFlux.0000000048.002.001"
	cutShort := func(name string, size int64) func(dir string) {
		return func(dir string) { must(t, os.Truncate(filepath.Join(dir, name), size)) }
	}
	for named, damage := range map[string]func(dir string){
		tile + ".data has 80 bytes":  cutShort(tile+".data", 80),
		tile + ".meta: ":             cutShort(tile+".meta", 90),
		tile + ".meta: it puts":      func(dir string) { replaceText(t, dir, tile+".meta", "13, 24", "12, 23") },
		tile + `.data\) is missing`:  func(dir string) { testfiles.Remove(t, dir, tile+".*") },
		tile + ".meta, which":        func(dir string) { testfiles.Remove(t, dir, tile+".meta") },
		tile + ".data, which":        func(dir string) { testfiles.Remove(t, dir, tile+".data") },
		`.002.002.data\) is mis`:     func(dir string) { testfiles.Remove(t, dir, "*.002.002.*") },
		"the grid has no DRF":        func(dir string) { testfiles.Remove(t, dir, "DRF.*") },
		"geothermal.bin has 9 bytes": cutShort("geothermal.bin", 9),
	} {
		dir := tiledCopy(t, stretchedRun)
		damage(dir)
		audittest.Refused(t, named, "", dir)
	}
	dir := testfiles.CopyRun(t, mncRun)
	testfiles.Remove(t, dir, "mnc_0001/snap2d*t004.nc")
	audittest.Refused(t, `snap2d.0000000000.t004.nc\) is missing`, "", dir)
}

func TestAnInputThatEndsInDataIsPassedOver(t *testing.T) {
	dir := testfiles.CopyRun(t, linearRun)
	testfiles.Write(t, filepath.Join(dir, "bathymetry.data"), "12345678")
	expectVerdict(t, checkOf(t, "", dir), "pass pass pass")
}
