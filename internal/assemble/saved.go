package assemble

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/output"
)

const savedResult = "a result that hsbdiag saved, and no output of a model"

// noteSavedText lists the results that were saved as JSON or CSV in a directory.
func (l *fileList) noteSavedText(dir string) {
	entries, _ := l.listings.ReadDir(dir) // An error has been reported already.
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); output.IsSavedText(path) {
			l.saved = append(l.saved, path)
		}
	}
}

// reportSaved lists the saved results among the paths as skipped. One that the user named draws
// a warning too, or an error if the paths hold nothing else.
func reportSaved(in *Input, saved []string) error {
	slices.Sort(saved)
	for _, path := range slices.Compact(saved) {
		in.Run.Skipped.Add(path, savedResult)
		if !in.named[path] {
			continue
		}
		text := fmt.Sprintf("%s is %s; only compare takes one, if run saved it as .json or .nc", path, savedResult)
		if len(in.Sets) == 0 {
			return errors.New(text + ". Give the directory that holds the run's files")
		}
		in.Warn("%s. It is left out", text)
	}
	return nil
}
