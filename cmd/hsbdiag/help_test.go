package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestEveryHelpHasExamplesThatRun(t *testing.T) {
	example := regexp.MustCompile(`(?m)^    (hsbdiag .*)$`)
	dir := t.TempDir()
	expectExit(t, shell(dir, "hsbdiag demo EXP00 --size 12x10x4 && cp -R EXP00 EXP01"), exitOK, "")
	for name, run := range map[string]string{"ICE": "ice_budget", "DYES": "top_dye_norad"} {
		if err := os.Symlink(testfiles.Path("further/"+run), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	topics := []string{""} // The first is the help on the whole program.
	for _, c := range newParser(longHelp).Model.Children {
		topics = append(topics, c.Name)
	}
	for _, topic := range topics {
		help := expectExit(t, shell(dir, "rm -rf leaky; hsbdiag "+topic+" --help"), exitOK, "")
		if other := expectExit(t, shell(dir, "hsbdiag help "+topic), exitOK, ""); other != help {
			t.Errorf("the help on %q has two forms:\n%s\n%s", topic, help, other)
		}
		if !strings.Contains(help, "\n    hsbdiag "+topic) {
			t.Errorf("the help on %q has no example:\n%s", topic, help)
		}
		for _, match := range example.FindAllStringSubmatch(help, -1) {
			line := match[1]
			code := exitOK
			if strings.Contains(line, "check leaky") || strings.Contains(line, "locate leaky") {
				code = exitFail
			} else if strings.Contains(line, "check DYES") { // Its restarts have no budget of heat.
				code = exitUndecided
			}
			expectExit(t, shell(dir, line), code, "")
		}
	}
}

func TestAMistakeGetsASuggestion(t *testing.T) {
	for line, want := range map[string]string{
		"":                             "choose from run, inspect",
		"chekc x":                      `did you mean "check"?`,
		"help chekc":                   `did you mean "check"?`,
		"frobnicate":                   "choose from run, inspect",
		"..":                           `did you mean "hsbdiag run .."?`,
		"--hlep":                       `did you mean "--help"?`,
		"--format json run x":          "the command comes first",
		"run":                          "See hsbdiag run --help.",
		"run x --formt json":           `did you mean "--format"?`,
		"run x -format json":           `did you mean "--format"?`,
		"run x --ref=35":               `did you mean "--reference-salinity"?`,
		"run x --junit r.xml":          "not a flag of run, but of check",
		"run x --format jsno":          `did you mean "json"?`,
		"run x --backend gpu":          `did you mean "cuda"?`,
		"run x --sum kahan":            "choose from exact, ddpdd",
		"demo x --chunks clasic":       `did you mean "classic"?`,
		"locate x -o a.nc --maps b.nc": "give one of them",
	} {
		if printed := expectExit(t, shell(t.TempDir(), "hsbdiag "+line), exitBadInput, want); printed != "" {
			t.Errorf("%s printed %q", line, printed)
		}
	}
}
