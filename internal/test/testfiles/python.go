package testfiles

import (
	"os/exec"
	"strings"
	"testing"
)

// Python returns a Python that has xarray, or skips the test.
func Python(t *testing.T) string {
	t.Helper()
	path, err := exec.CommandContext(t.Context(), Path("../scripts/install"), "python").Output()
	if err != nil {
		t.Skip("xarray is not installed; run scripts/install peers")
	}
	return strings.TrimSpace(string(path))
}
