package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// TestDocsShowRealOutput runs every console block of the manual.
func TestDocsShowRealOutput(t *testing.T) {
	testdata := testfiles.Path(".")
	root := filepath.Dir(testdata)
	dir := t.TempDir()
	must(t, os.Symlink(testdata, filepath.Join(dir, "testdata")))
	commands := 0
	for _, page := range append(testfiles.Glob(t, root, "docs/*.md"), filepath.Join(root, "README.md")) {
		for _, block := range consoleBlock.FindAllStringSubmatch(readText(t, page), -1) {
			for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
				line, shown, _ := strings.Cut(step, "\n")
				if err := checkShownOutput(dir, line, shown); err != nil {
					t.Errorf("%s: %s: %v", page, line, err)
				}
				commands++
			}
		}
	}
	if commands < 5 {
		t.Errorf("only %d commands were found in the docs", commands)
	}
}

// checkShownOutput runs a command line in a directory. The output that is shown must
// appear as it stands, but a line of "..." skips any amount.
func checkShownOutput(dir, line, shown string) error {
	command := exec.Command("hsbdiag", strings.Fields(line)[1:]...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil || command.ProcessState.ExitCode() == exitBadInput {
		return fmt.Errorf("%w\n%s", err, printed)
	}
	rest := string(printed)
	for part := range strings.SplitSeq(strings.TrimSuffix(shown, "\n")+"\n", "...\n") {
		_, after, found := strings.Cut(rest, part)
		if !found {
			return fmt.Errorf("it does not print\n%s\nbut\n%s", part, printed)
		}
		rest = after
	}
	return nil
}
