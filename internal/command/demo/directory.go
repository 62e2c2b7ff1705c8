package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// hiddenPrefix starts the name of the directory that holds the files until all are written.
const hiddenPrefix = ".hsbdiag-"

// fillDirectory lets fill write into a hidden directory within dir, which must be
// new or empty, and then moves the files up. After an error all is as it was.
func fillDirectory(dir string, fill func(hidden string) error) error {
	if dir == "" {
		return errors.New("the directory has no name; name a new or empty one")
	}
	// Join cleans paths too. Cleaning here makes sure that the same directory is checked and filled.
	dir = filepath.Clean(dir)
	if err := checkNewOrEmpty(dir); err != nil {
		return err
	}

	var newDirs []string // The innermost comes first.
	for path := dir; isMissing(path); path = filepath.Dir(path) {
		newDirs = append(newDirs, path)
	}
	if err := fillThroughHidden(dir, fill); err != nil {
		removeEach(newDirs)
		return err
	}
	return nil
}

func checkNewOrEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case len(entries) == 1 && strings.HasPrefix(entries[0].Name(), hiddenPrefix):
		return fmt.Errorf("%s holds %s, from a demo that is still running or was killed; "+
			"remove it, or name a new or empty directory", dir, entries[0].Name())
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty (it holds %s); name a new or empty directory", dir, entries[0].Name())
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name a new or empty directory", err)
	}
	return nil
}

// fillThroughHidden makes dir and a hidden directory in it, calls fill, and moves the
// files up. It always removes the hidden directory.
func fillThroughHidden(dir string, fill func(hidden string) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	hidden, err := os.MkdirTemp(dir, hiddenPrefix+"*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	defer func() { _ = os.RemoveAll(hidden) }() // The first error is the one to report.

	if err := fill(hidden); err != nil {
		if !strings.Contains(err.Error(), hidden) {
			return err
		}
		// The hidden directory's name would mean nothing to the user.
		reason := strings.ReplaceAll(err.Error(), hidden, dir)
		return fmt.Errorf("cannot write the run: %s; check the free space, or name another directory", reason)
	}
	return moveFiles(hidden, dir)
}

// moveFiles moves every file from one directory to another. If it fails, it removes
// those that it has moved.
func moveFiles(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var moved []string
	for _, entry := range entries {
		path := filepath.Join(to, entry.Name())
		if err := os.Rename(filepath.Join(from, entry.Name()), path); err != nil {
			removeEach(moved)
			return err
		}
		moved = append(moved, path)
	}
	return nil
}

// removeEach cleans up after an error, so it ignores errors of its own.
func removeEach(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}

// isMissing reports whether nothing is at path. The root is never missing.
func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path)
}
