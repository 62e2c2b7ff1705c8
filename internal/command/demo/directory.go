package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// fillDirectory lets fill write into a hidden directory within dir, which must be
// new or empty, and then moves the files up. After an error all is as it was.
func fillDirectory(dir string, fill func(hidden string) error) (err error) {
	if dir == "" {
		return errors.New("the directory has no name; name a new or empty one")
	}
	dir = filepath.Clean(dir) // as Join will, so that one directory is checked and filled
	switch entries, err := os.ReadDir(dir); {
	case len(entries) == 1 && strings.HasPrefix(entries[0].Name(), ".hsbdiag-"):
		return fmt.Errorf("%s holds %s, from a demo that is still running or was killed; remove it, or name a new or empty directory", dir, entries[0].Name())
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty (it holds %s); name a new or empty directory", dir, entries[0].Name())
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name a new or empty directory", err)
	}

	var made []string // innermost first
	for path := dir; isMissing(path); path = filepath.Dir(path) {
		made = append(made, path)
	}
	hidden := ""
	defer func() {
		_ = os.RemoveAll(hidden) // the first error is the one to report
		if err != nil {
			for _, path := range made {
				_ = os.Remove(path)
			}
		}
	}()
	if err = os.MkdirAll(dir, 0o777); err == nil {
		hidden, err = os.MkdirTemp(dir, ".hsbdiag-*.tmp")
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	if err := fill(hidden); err != nil && strings.Contains(err.Error(), hidden) {
		return fmt.Errorf("cannot write the run: %s; check the free space, or name another directory", strings.ReplaceAll(err.Error(), hidden, dir))
	} else if err != nil {
		return err
	}

	entries, err := os.ReadDir(hidden)
	for n := 0; n < len(entries) && err == nil; n++ {
		path := filepath.Join(dir, entries[n].Name())
		if err = os.Rename(filepath.Join(hidden, entries[n].Name()), path); err == nil {
			made = append([]string{path}, made...)
		}
	}
	return err
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path)
}
