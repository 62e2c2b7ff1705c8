package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	anyBlock     = regexp.MustCompile("(?s)```.*?```")
	shellCommand = regexp.MustCompile(`(?m)^hsbdiag [^#\n]*`)
	link         = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // With no colon, it is not to the web.
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchors = regexp.MustCompile(`[^\w -]`)
)

// manualPages returns the path of every page of the manual.
func manualPages(t *testing.T) []string {
	t.Helper()
	root := filepath.Dir(testfiles.Path("."))
	readmes := []string{filepath.Join(root, "README.md"), testfiles.Path("README.md")}
	return append(testfiles.Glob(t, root, "docs/*.md"), readmes...)
}

// TestDocsShowRealOutput runs every console block of the manual, and the commands of each sh block that uses testdata.
func TestDocsShowRealOutput(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink(testfiles.Path("."), filepath.Join(dir, "testdata")))
	commands := 0
	for _, page := range manualPages(t) {
		for _, example := range examplesIn(readText(t, page)) {
			line, shown, _ := strings.Cut(example, "\n")
			if err := checkShownOutput(dir, line, shown); err != nil {
				t.Errorf("%s: %s: %v", page, line, err)
			}
			commands++
		}
	}
	if commands < 5 {
		t.Errorf("only %d commands were found in the docs", commands)
	}
}

// examplesIn returns each command line of a page that can be run, followed by the output that is shown for it.
func examplesIn(text string) (examples []string) {
	for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
		examples = append(examples, strings.Split("\n"+block[1], "\n$ ")[1:]...)
	}
	for _, block := range shellBlock.FindAllString(text, -1) {
		if strings.Contains(block, "testdata/") {
			for _, line := range shellCommand.FindAllString(block, -1) {
				examples = append(examples, line+"\n...\n")
			}
		}
	}
	return examples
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

func TestDocsLinkToFilesAndHeadingsThatExist(t *testing.T) {
	links := 0
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(readText(t, page), ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsIn(readText(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
			links++
		}
	}
	if links < 5 {
		t.Errorf("only %d links were found in the docs", links)
	}
}

// anchorsIn returns the names that GitHub gives to the headings of a page.
func anchorsIn(text string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
