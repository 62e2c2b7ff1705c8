package main

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store/served"
)

// isCalledByPython reports whether the Python package has started the command.
func isCalledByPython() bool { return served.Folder() != "" }

// describeToPython leaves the units and the meaning of each of a result's numbers in the package's folder.
func describeToPython(r *audit.Result) error {
	if !isCalledByPython() {
		return nil
	}
	text, err := json.Marshal(r.Columns())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(served.Folder(), "columns.json"), text, 0o600)
}
