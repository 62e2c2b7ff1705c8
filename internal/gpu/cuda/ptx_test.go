package cuda

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The driver may fuse arithmetic that names no rounding, which would change the
// bits. Local memory is where an array goes that does not stay in registers.
func TestKernelsAreStrictAndStayInRegisters(t *testing.T) {
	sources, _ := filepath.Glob("../../*/*/*.cu")
	deeper, _ := filepath.Glob("../../*/*/*/*.cu")
	sources = append(sources, deeper...)
	if len(sources) == 0 {
		t.Fatal("there are no kernels")
	}
	forbidden := regexp.MustCompile(`\b(add|sub|mul)\.f(32|64)|\.(local|ftz|approx)\b`)
	for _, source := range sources {
		ptx, err := os.ReadFile(strings.TrimSuffix(source, "cu") + "ptx")
		if bad := forbidden.Find(ptx); err != nil || bad != nil {
			t.Errorf("%s: %s %v", source, bad, err)
		}
	}
}
