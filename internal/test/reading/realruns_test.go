package reading_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/report"
)

// This file holds what the tests of MOM6 and of MITgcm share.

func locationOf(t *testing.T, path string) *audit.Location {
	t.Helper()
	a, err := audittest.Open(t, "", path)
	must(t, err)
	l, err := a.Locate(t.Context(), nil)
	must(t, err)
	return l
}

// expectVerdict takes the verdicts on heat, salt and volume, and patterns that the gaps must match.
func expectVerdict(t *testing.T, c *audit.Check, want string, patterns ...string) {
	t.Helper()
	var verdicts []string
	var gaps string
	for _, q := range c.Quantities {
		verdicts, gaps = append(verdicts, string(q.Verdict)), gaps+fmt.Sprint(q.Missing)
	}
	if got := strings.Join(verdicts, " "); got != want {
		t.Errorf("got %s, want %s; the gaps are %s", got, want, gaps)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(gaps) {
			t.Errorf("no gap is like %q: %s", pattern, gaps)
		}
	}
	if (c.Request != nil) != (c.Verdict == hsb.Undecided) {
		t.Errorf("the verdict %s comes with the request %v", c.Verdict, c.Request)
	}
}

// expectLeaks takes the columns that must leak, as in "heat 11,6; salt 12,7".
func expectLeaks(t *testing.T, l *audit.Location, want string) {
	t.Helper()
	var got []string
	for _, leak := range l.Leaks {
		for _, c := range leak.Columns {
			got = append(got, fmt.Sprintf("%s %d,%d", leak.Quantity, c.I, c.J))
		}
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("got the leaks %q, want %q", got, want)
	}
}

// expectedByTime reads the expected.csv of a run. It is indexed by the day and the time, as in "01T00:00:00".
func expectedByTime(t *testing.T, dir string) map[string]map[string]float64 {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "expected.csv"))
	must(t, err)
	var numbered string // The first column does not tell the rows apart.
	for n, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		numbered += fmt.Sprintf("row %d,%s\n", n, line)
	}
	path := filepath.Join(t.TempDir(), "numbered.csv")
	testfiles.Write(t, path, numbered)
	rows := map[string]map[string]float64{}
	for _, row := range testfiles.Table(t, path) {
		rows[time.Unix(int64(row["time_s"]), 0).UTC().Format("02T15:04:05")] = row
	}
	return rows
}

// expectContents compares every snapshot of a run with its expected.csv, where that has its time.
func expectContents(t *testing.T, dir string, least int) {
	t.Helper()
	rows, compared := expectedByTime(t, dir), 0
	for _, r := range audittest.Run(t, "", dir).Records {
		row := rows[r.Time[len("0001-01-"):]]
		for _, key := range []string{"heat_J", "salt_kg", "volume_m3", "mass_kg", "area_m2"} {
			got, isGiven := r.Values[key]
			want, isKnown := row[key]
			if isGiven && isKnown && !testfiles.Near(got, want, 1e-14) || key == "heat_J" && !isGiven {
				t.Errorf("%s at %s: %s is %.17g, want %.17g", r.Source, r.Time, key, got, want)
			}
		}
		if row != nil {
			compared++
		}
	}
	if compared < least {
		t.Errorf("only %d records were compared", compared)
	}
}

func recordsOf(t *testing.T, source, settings string, paths ...string) []audit.Record {
	t.Helper()
	isOther := func(r audit.Record) bool { return r.Source != source }
	return slices.DeleteFunc(audittest.Run(t, settings, paths...).Records, isOther)
}

// replaceText edits a file of a run.
func replaceText(t *testing.T, dir, name, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	if !strings.Contains(string(text), old) {
		t.Fatalf("%s has no %q", name, old)
	}
	testfiles.Write(t, filepath.Join(dir, name), strings.Replace(string(text), old, replacement, 1))
}

func TestEveryCommandWorksOnBothModels(t *testing.T) {
	const parts = "region: {box: {i: [1, 12], j: [4, 10]}}\nlayers: [0, 100]\n"
	if len(audittest.Run(t, "latitudes: 10", testfiles.Path(stretchedRun)).NorthwardTransport) == 0 {
		t.Error("there is no northward transport")
	}
	// Only two of the runs have the transports that a verdict on a region needs.
	for run, regions := range map[string]int{neutralRun: 1, massRun: 0, stretchedRun: 1, linearRun: 0} {
		dir := testfiles.Path(run)
		usual := audittest.Run(t, parts, dir)
		for _, layout := range []string{"ranks: 3x2", "threads: 1", "cache: " + t.TempDir()} {
			audittest.Same(t, audittest.Run(t, parts+layout, dir).Records, usual.Records)
		}
		a, err := audittest.Open(t, parts, dir)
		must(t, err)
		review, err := a.Review(t.Context())
		must(t, err)
		if review.Check.Verdict != hsb.Pass || len(review.Location.Leaks) > 0 {
			t.Errorf("%s gives %s, and the leaks %v", run, review.Check.Verdict, review.Location.Leaks)
		}
		if len(review.Check.Regions) != regions {
			t.Errorf("%s has verdicts on %d regions, want %d", run, len(review.Check.Regions), regions)
		}
		for _, region := range review.Check.Regions {
			if region.Verdict != hsb.Pass {
				t.Errorf("%s gives %s in its region", run, region.Verdict)
			}
		}
		_, err = report.NewDocument(review)
		must(t, err)
	}
}

func TestCorpusRunsOfMOM6AndMITgcm(t *testing.T) {
	root := testfiles.Corpus(t)
	const pass, undecided = "pass pass pass", "undecided undecided undecided"
	for run, want := range map[string][]string{
		"mitgcm/rstar": {pass}, "mitgcm/rstar_tiles": {pass}, "mitgcm/rstar_mnc": {pass}, "mitgcm/linfs_dst3": {pass},
		"mom6/zstar": {pass}, "mom6/zstar_4rank": {pass}, "mom6/zstar_neutral": {pass}, "mom6/zstar_substep": {pass},
		"mom6/nonbous":          {pass},
		"mom6/zstar_f32":        {undecided, "float64, with 1 in the last column"},
		"mitgcm/rstar_f32":      {undecided, "writeBinaryPrec"},
		"mitgcm/rstar_defaults": {undecided, "timePhase"},
		"mitgcm/linfs":          {"undecided undecided pass", "--from pickup"},
	} {
		t.Run(run, func(t *testing.T) {
			dir := filepath.Join(root, run)
			expectVerdict(t, checkOf(t, "", dir), want[0], want[1:]...)
			location := locationOf(t, dir)
			expectLeaks(t, location, "")
			if (location.Verdict == hsb.Pass) != (want[0] == pass) {
				t.Errorf("locate gives %s", location.Verdict)
			}
			if want[0] != undecided {
				expectContents(t, dir, 4)
			}
		})
	}
	same := func(source, run, twin string) {
		recordsIn := func(dir string) []audit.Record { return recordsOf(t, source, "", filepath.Join(root, dir)) }
		audittest.Same(t, recordsIn(run), recordsIn(twin))
	}
	same("snap3d", "mitgcm/rstar_tiles", "mitgcm/rstar")
	same("snap3d", "mitgcm/rstar_mnc", "mitgcm/rstar")
	for _, source := range []string{"ocean_snap", "restart", "ocean.stats"} {
		same(source, "mom6/zstar_4rank", "mom6/zstar")
	}
}
