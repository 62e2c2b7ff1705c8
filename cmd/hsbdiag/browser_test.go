package main

import (
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// probe is a page that measures the report at the width of a desktop and at that of a telephone.
// It leaves a [browserView] of each in its element pre.
const probe = `<!DOCTYPE html>
<iframe src="report.html" width="1200"></iframe>
<iframe src="report.html" width="400"></iframe>
<pre></pre>
<script>onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  document.querySelector("pre").textContent = JSON.stringify(frames.map(frame => {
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

// A browserView is what a browser makes of the report at one width.
type browserView struct {
	Text      string
	Sections  string // their ids, from the top down
	Painted   []bool // whether each figure shows a picture
	Downloads int
	Overflow  int // how much too wide the page is [pixels]
	Live      int // how many elements are markup from a name, or refer to another file
}

// viewsInBrowser opens the report.html of a directory in a browser.
func viewsInBrowser(t *testing.T, browser, dir string) (views []browserView) {
	t.Helper()
	probePath := filepath.Join(dir, "probe.html")
	testfiles.Write(t, probePath, probe)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + t.TempDir(), "--allow-file-access-from-files", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It does not start as root otherwise.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	command := exec.CommandContext(ctx, browser, append(args, "file://"+probePath)...)
	command.Stderr = &log
	command.WaitDelay = 10 * time.Second
	page, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	_, answer, _ := strings.Cut(string(page), "<pre>")
	answer, _, _ = strings.Cut(answer, "</pre>")
	if err := json.Unmarshal([]byte(html.UnescapeString(answer)), &views); err != nil || len(views) != 2 {
		t.Fatalf("%d views: %v\n%s", len(views), err, &log)
	}
	return views
}

func TestReportRendersInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	longName := strings.Repeat("long", 60)
	dir := reportOn(t, markedUpRun(t),
		"--region", markup+"=-90,-65,0,60", "--region", longName+"=-65,0,0,60", "--layers", "0,100")

	const figures = 6 + 2 + 2 + 2 + 4 // budgets, means, parts, sections and maps
	const sections = "verdict drift budget series parts depth maps files"
	for n, v := range viewsInBrowser(t, browser, dir) {
		if !strings.HasPrefix(v.Text, "FAIL Heat is not conserved") || v.Sections != sections {
			t.Errorf("view %d starts with %.40q, and has %s", n, v.Text, v.Sections)
		}
		if len(v.Painted) != figures || slices.Contains(v.Painted, false) || v.Downloads != 2*figures {
			t.Errorf("view %d paints %v, with %d downloads", n, v.Painted, v.Downloads)
		}
		if v.Overflow > 0 {
			t.Errorf("view %d is %d pixels too wide", n, v.Overflow)
		}
		if v.Live > 0 {
			t.Errorf("view %d has %d live or external elements", n, v.Live)
		}
		if !strings.Contains(v.Text, markup+"\tall") || !strings.Contains(v.Text, markupFileName) {
			t.Errorf("view %d does not show the names as text", n)
		}
	}
}
