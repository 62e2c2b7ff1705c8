package main

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const (
	markup         = `<script>x</script>&"'`
	markupFileName = `<script>x<b>&"'` // The name of a file cannot hold a slash.
)

// reportOn writes report.html and its figures into a new directory.
func reportOn(t *testing.T, args ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	args = append([]string{"report", "-o", filepath.Join(dir, "report.html"), "--figures", dir}, args...)
	if printed, err := exec.Command("hsbdiag", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return dir
}

// markedUpRun copies the leaky run, and puts markup in its path and in its stream's name.
func markedUpRun(t *testing.T) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), markup)
	must(t, os.CopyFS(dir, os.DirFS(testfiles.Path(leakyRun))))
	for _, path := range testfiles.Glob(t, dir, "*budget_*") {
		name := strings.Replace(filepath.Base(path), "budget", markupFileName, 1)
		must(t, os.Rename(path, filepath.Join(dir, name)))
	}
	return dir
}

// textOfXML returns the text of a file. The file must be well formed, and must have no markup from names.
func textOfXML(t *testing.T, path string) string {
	t.Helper()
	var text strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(readText(t, path)))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if token.Name.Local == "script" || token.Name.Local == "b" {
				t.Errorf("%s has the element %s", path, token.Name.Local)
			}
		}
	}
}

func TestNamesStayTextInSVGAndJUnit(t *testing.T) {
	run := markedUpRun(t)
	dir := reportOn(t, run, "--region", markup+"\x01=-90,-65,0,60")
	expectExit(t, exec.Command("hsbdiag", "check", run, "--junit", filepath.Join(dir, "junit.xml")), exitFail, "")
	for file, name := range map[string]string{
		"regions.svg": markup, "drift-heat.svg": markupFileName, "junit.xml": markupFileName,
	} {
		if text := textOfXML(t, filepath.Join(dir, file)); !strings.Contains(text, name) {
			t.Errorf("%s does not show %s in %q", file, name, strings.Fields(text))
		}
	}
}

var notFiniteInSVG = regexp.MustCompile(`[ ",>ML(-](NaN|\+?Inf)[ ",<L)]`)

func TestSparseRunsDrawWhatTheyHave(t *testing.T) {
	madeUpRun := func(records int, changes ...func(*testfiles.Ocean)) string {
		o := testfiles.NewOcean(domain.Grid{Nx: 12, Ny: 10, Nz: 6}, records)
		for _, change := range changes {
			change(o)
		}
		return saveOcean(t, o)
	}
	makeConstant := func(o *testfiles.Ocean) {
		for name, value := range map[string]float64{"thetao": 0, "so": 35, "e3t": 10} {
			o.Output.Add(name, o.Output.Var(name).Dims, value)
		}
	}
	dropTimeAxis := func(o *testfiles.Ocean) {
		o.Output.Vars = slices.DeleteFunc(o.Output.Vars, func(v *testfiles.Var) bool { return len(v.Dims) < 3 })
	}
	dropSalinity := func(o *testfiles.Ocean) { o.Output.Drop("so") }

	const (
		contents = "content-heat content-salt "
		drifts   = "drift-heat drift-salt drift-volume "
		profiles = "profile-salinity profile-temperature "
	)
	for name, c := range map[string]struct{ path, figures, says string }{
		"one record":   {madeUpRun(1), contents + profiles, "A change needs two times"},
		"no time axis": {madeUpRun(1, makeConstant, dropTimeAxis), contents + profiles, "There is one record"},
		"no change":    {madeUpRun(3, makeConstant), drifts, "mean salinity changes"},
		"no salinity": {
			madeUpRun(3, dropSalinity), "change-heat drift-heat drift-volume section-temperature", "has no salinity",
		},
		"one restart": {
			testfiles.Path(leakyRun + "/GYRE_00000072_restart.nc"),
			"budget-heat budget-salt budget-volume " + contents + drifts + profiles, "no map of the residual",
		},
	} {
		dir := reportOn(t, c.path)
		var figures []string
		for _, path := range testfiles.Glob(t, dir, "*.svg") {
			figures = append(figures, strings.TrimSuffix(filepath.Base(path), ".svg"))
			if notFiniteInSVG.MatchString(readText(t, path)) {
				t.Errorf("%s: %s has a number that is not finite", name, path)
			}
		}
		if want := strings.Fields(c.figures); !slices.Equal(figures, want) {
			t.Errorf("%s draws %q, want %q", name, figures, want)
		}
		if !strings.Contains(readText(t, filepath.Join(dir, "report.html")), c.says) {
			t.Errorf("%s does not say %q", name, c.says)
		}
	}
}
