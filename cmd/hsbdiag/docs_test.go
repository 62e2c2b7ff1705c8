package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

var transcript = regexp.MustCompile("(?s)```console\n(.*?)```")

// TestDocsShowRealOutput runs every console block of the manual. Output that is
// shown must appear as it stands, and a line of "..." skips any amount.
func TestDocsShowRealOutput(t *testing.T) {
	root, dir := filepath.Dir(testfiles.Path(".")), t.TempDir()
	if err := os.Symlink(testfiles.Path("."), filepath.Join(dir, "testdata")); err != nil {
		t.Fatal(err)
	}
	commands := 0
	for _, page := range append(testfiles.Glob(t, root, "docs/*.md"), filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range transcript.FindAllStringSubmatch(string(text), -1) {
			for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
				line, shown, _ := strings.Cut(step, "\n")
				command := exec.Command("hsbdiag", strings.Fields(line)[1:]...)
				command.Dir, commands = dir, commands+1
				output, err := command.CombinedOutput()
				if exit := (*exec.ExitError)(nil); err != nil && (!errors.As(err, &exit) || exit.ExitCode() == exitBadInput) {
					t.Errorf("%s: %s: %v\n%s", page, line, err, output)
				}
				rest := string(output)
				for part := range strings.SplitSeq(strings.TrimSuffix(shown, "\n")+"\n", "...\n") {
					var found bool
					if _, rest, found = strings.Cut(rest, part); !found {
						t.Errorf("%s: %s does not print\n%s\nbut\n%s", page, line, part, output)
						break
					}
				}
			}
		}
	}
	if commands < 5 {
		t.Errorf("only %d commands were found in the docs", commands)
	}
}
