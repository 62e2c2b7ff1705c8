package result

import (
	"os"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// must ends the test if there is an error.
func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectMention checks that there is an error, and that it has each of some parts.
func expectMention(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func expectEmptyDirectory(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func load(t *testing.T, path string) *audit.Result {
	t.Helper()
	r, err := Load(path)
	must(t, err)
	return r
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// writeAttrsOnly writes a NetCDF file that has no variables.
func writeAttrsOnly(t *testing.T, path string, attrs store.Attrs) {
	t.Helper()
	w, err := netcdf.Create(path, netcdf.Classic, attrs, nil)
	must(t, err)
	must(t, w.Close())
}

// writeForeign writes a NetCDF file as a model would.
func writeForeign(t *testing.T, path string) {
	t.Helper()
	writeAttrsOnly(t, path, store.Attrs{"source": store.Text("NEMO")})
}
