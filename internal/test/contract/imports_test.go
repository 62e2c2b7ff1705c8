package contract

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/hsbdiag/hsbdiag/"
	root   = "../../../"
)

// load returns some packages of the module.
func load(t *testing.T, mode packages.LoadMode, patterns ...string) []*packages.Package {
	t.Helper()
	config := packages.Config{Mode: packages.NeedName | mode, Dir: root, BuildFlags: []string{"-tags=mpi"}}
	all, err := packages.Load(&config, patterns...)
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("the packages do not load (make test installs what they need): %v", err)
	}
	return all
}

// read returns a file, which is named from the root of the module.
func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(root + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// tableRows returns the row of each package in the table of docs/architecture.md.
func tableRows(t *testing.T) map[string]int {
	_, section, _ := strings.Cut(read(t, "docs/architecture.md"), "\n## Packages\n")
	table, _, _ := strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(table, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			rows[module+name[1]] = row
		}
	}
	return rows
}

func TestPackagesImportOnlyFromTheRowsAbove(t *testing.T) {
	rows := tableRows(t)
	found := map[string]bool{}
	for _, p := range load(t, packages.NeedImports|packages.NeedFiles, "./...") {
		row, listed := rows[p.PkgPath]
		found[p.PkgPath] = true
		if !listed && len(p.GoFiles) > 0 {
			t.Errorf("docs/architecture.md has no row for %s", p.PkgPath)
		}
		for path := range p.Imports {
			if listed && strings.HasPrefix(path, module) && rows[path] >= row {
				t.Errorf("%s imports %s, which is not above it in docs/architecture.md", p.PkgPath, path)
			}
		}
	}
	for path := range rows {
		if !found[path] {
			t.Errorf("docs/architecture.md lists %s, which is gone", path)
		}
	}
}
