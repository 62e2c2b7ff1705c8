package namelist

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestRealNamelistsHaveNoSyntaxError reads NEMO's files under $HSBDIAG_CORPUS.
func TestRealNamelistsHaveNoSyntaxError(t *testing.T) {
	root := os.Getenv("HSBDIAG_CORPUS")
	if root == "" {
		t.Skip("set HSBDIAG_CORPUS to a folder of NEMO runs")
	}
	files := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !isNEMONamelist(d.Name()) {
			return err
		}
		files++
		n, err := Load(filepath.Join(root, path))
		if err != nil {
			return err
		}
		if len(n.groups) == 0 {
			t.Errorf("%s: no groups", path)
		}
		for _, group := range n.Groups() {
			for _, a := range n.assignmentsIn(group) {
				if a.fault != nil {
					t.Error(a.fault.err)
				}
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d namelists under %s: error %v", files, root, err)
	}
	t.Logf("read %d namelists", files)
}

func isNEMONamelist(name string) bool {
	return strings.HasPrefix(name, "namelist_ref") ||
		strings.HasPrefix(name, "namelist_cfg") ||
		name == "output.namelist.dyn"
}
