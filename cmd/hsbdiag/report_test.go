package main

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const (
	markup     = `<script>x</script>&"'`
	markupFile = `<script>x<b>&"'` // the name of a file cannot hold a slash
)

// reportOn writes report.html and its figures into a new directory.
func reportOn(t *testing.T, args ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if output, err := exec.Command("hsbdiag", append([]string{"report", "-o", filepath.Join(dir, "report.html"), "--figures", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

// markedUpRun is the leaking run, with markup in its path and its stream's name.
func markedUpRun(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), markup)
	err := os.CopyFS(dir, os.DirFS(testfiles.Path("nemo-5.0/gyre_leak")))
	for _, path := range testfiles.Glob(t, dir, "*budget_*") {
		err = errors.Join(err, os.Rename(path, filepath.Join(dir, strings.Replace(filepath.Base(path), "budget", markupFile, 1))))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// textOf returns the text of a well-formed XML file, which must have no markup from names.
func textOf(t *testing.T, path string) (text string) {
	t.Helper()
	content, err := os.ReadFile(path)
	for decoder := xml.NewDecoder(strings.NewReader(string(content))); err == nil; {
		var token xml.Token
		token, err = decoder.Token()
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			if token.Name.Local == "script" || token.Name.Local == "b" {
				t.Errorf("%s has the element %s", path, token.Name.Local)
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatalf("%s: %v", path, err)
	}
	return text
}

func TestNamesStayTextInSVGAndJUnit(t *testing.T) {
	run := markedUpRun(t)
	dir := reportOn(t, run, "--region", markup+"\x01=-90,-65,0,60")
	output, _ := exec.Command("hsbdiag", "check", run, "--junit", filepath.Join(dir, "junit.xml")).CombinedOutput() // which exits 1
	for file, name := range map[string]string{"regions.svg": markup, "drift-heat.svg": markupFile, "junit.xml": markupFile} {
		if text := textOf(t, filepath.Join(dir, file)); !strings.Contains(text, name) {
			t.Errorf("%s does not show %s in %q\n%s", file, name, strings.Fields(text), output)
		}
	}
}

func TestSparseRunsDrawWhatTheyHave(t *testing.T) {
	made := func(records int, change func(*testfiles.Ocean)) string {
		o, dir := testfiles.NewOcean(domain.Grid{Nx: 12, Ny: 10, Nz: 6}, records), t.TempDir()
		change(o)
		o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
		o.Output.Save(t, filepath.Join(dir, "grid_T.nc"))
		return dir
	}
	constant := func(o *testfiles.Ocean) {
		for name, value := range map[string]float64{"thetao": 0, "so": 35, "e3t": 10} {
			o.Output.Add(name, o.Output.Var(name).Dims, value)
		}
	}
	undated := func(o *testfiles.Ocean) {
		constant(o)
		o.Output.Vars = slices.DeleteFunc(o.Output.Vars, func(v *testfiles.Var) bool { return len(v.Dims) < 3 })
	}
	const single = "content-heat content-salt profile-salinity profile-temperature"
	for name, c := range map[string]struct{ path, figures, says string }{
		"one record":   {made(1, func(*testfiles.Ocean) {}), single, "Drift needs two times"},
		"no time axis": {made(1, undated), single, "There is one record"},
		"no change":    {made(3, constant), "drift-heat drift-salt drift-volume", "mean salinity changes"},
		"no salinity":  {made(3, func(o *testfiles.Ocean) { o.Output.Drop("so") }), "change-heat drift-heat drift-volume section-temperature", "has no salinity"},
		"one restart": {
			testfiles.Path("nemo-5.0/gyre_leak/GYRE_00000072_restart.nc"),
			"content-heat content-salt drift-heat drift-salt drift-volume profile-salinity profile-temperature", "no map of the residual",
		},
	} {
		dir := reportOn(t, c.path)
		var figures []string
		for _, path := range testfiles.Glob(t, dir, "*.svg") {
			figures = append(figures, strings.TrimSuffix(filepath.Base(path), ".svg"))
			if svg, err := os.ReadFile(path); err != nil || regexp.MustCompile(`[ ",>ML(-](NaN|\+?Inf)[ ",<L)]`).Match(svg) {
				t.Errorf("%s: %s has a number that is not finite (%v)", name, path, err)
			}
		}
		page, err := os.ReadFile(filepath.Join(dir, "report.html"))
		if got := strings.Join(figures, " "); err != nil || got != c.figures || !strings.Contains(string(page), c.says) {
			t.Errorf("%s draws %q; want %q, and the words %q (%v)", name, got, c.figures, c.says, err)
		}
	}
}

// probe measures the report, as it was written, at the width of a desk and of a telephone.
const probe = `<!DOCTYPE html><iframe src="report.html" width="1200"></iframe><iframe src="report.html" width="400"></iframe><pre></pre>
<script>onload = () => {
  document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    all("details").forEach(d => d.open = true);
    const painted = img => {
      const box = img.getBoundingClientRect(), canvas = new OffscreenCanvas(200, 100).getContext("2d");
      if (!img.naturalWidth || box.width < 200 || box.height < 80) return false;
      canvas.drawImage(img, 0, 0, 200, 100);
      return new Set(new Uint32Array(canvas.getImageData(0, 0, 200, 100).data.buffer)).size > 20;
    };
    return {
      Text: page.body.innerText,
      Painted: all("figure img").map(painted),
      Downloads: all("a[download]").length,
      Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      Sections: all("header, section").sort((a, b) => a.offsetTop - b.offsetTop).map(s => s.id).join(" "),
      Live: all("script, b, [src]:not([src^='data:']), [href]:not([href^='data:'], [href^='#'])").length,
    };
  }));
}</script>`

func TestReportRendersInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	dir := reportOn(t, markedUpRun(t), "--region", markup+"=-90,-65,0,60", "--region", strings.Repeat("long", 60)+"=-65,0,0,60", "--layers", "0,100")
	testfiles.Write(t, filepath.Join(dir, "probe.html"), probe)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--allow-file-access-from-files", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	command := exec.CommandContext(ctx, browser, append(args, "file://"+filepath.Join(dir, "probe.html"))...)
	command.Stderr, command.WaitDelay = &log, 10*time.Second
	dom, err := command.Output()
	_, answer, _ := strings.Cut(string(dom), "<pre>")
	answer, _, _ = strings.Cut(answer, "</pre>")
	var views []struct {
		Text, Sections            string
		Painted                   []bool
		Downloads, Overflow, Live int
	}
	if err := errors.Join(err, json.Unmarshal([]byte(html.UnescapeString(answer)), &views)); err != nil || len(views) != 2 {
		t.Fatalf("%d views: %v\n%s", len(views), err, &log)
	}
	const figures = 3 + 2 + 2 + 4 // drifts, parts, sections and maps
	for n, v := range views {
		if !strings.HasPrefix(v.Text, "FAIL Heat is not conserved") || v.Sections != "verdict drift budget parts depth maps files" {
			t.Errorf("view %d starts with %.40q, and has %s", n, v.Text, v.Sections)
		}
		if len(v.Painted) != figures || slices.Contains(v.Painted, false) || v.Downloads != 2*figures {
			t.Errorf("view %d paints %v, with %d downloads", n, v.Painted, v.Downloads)
		}
		if v.Overflow > 0 {
			t.Errorf("view %d is %d pixels too wide", n, v.Overflow)
		}
		if v.Live > 0 || !strings.Contains(v.Text, markup+"\tall") || !strings.Contains(v.Text, markupFile) {
			t.Errorf("view %d has %d live or external elements, or does not show the names as text", n, v.Live)
		}
	}
}
