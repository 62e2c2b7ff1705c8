// Package atomicfile makes a file appear whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Create lets fill make a file under a temporary name, and then moves it to
// path. A file that is there already stays as it was unless all goes well.
func Create(path string, fill func(temporary string) error) error {
	err := create(path, fill)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return fmt.Errorf("cannot write %s: %w; check the directory and its free space, or choose another name", path, pathErr.Err)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func create(path string, fill func(temporary string) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && (!old.Mode().IsRegular() || old.Mode().Perm()&0o222 == 0) {
		return errors.New("it is read-only, or not a regular file; choose another name")
	}
	dir, _ := filepath.Split(path) // not cleaned, as ".." may follow a link
	temporary := dir + ".hsbdiag-" + rand.Text() + ".tmp"
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary) }() // gone already, if all went well
	if err := cmp.Or(f.Close(), fill(temporary)); err != nil {
		return err
	}
	if f, err = os.OpenFile(temporary, os.O_WRONLY, 0); err != nil {
		return err
	}
	if old != nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// Write is Create for a file that is written as a stream.
func Write(path string, write func(io.Writer) error) error {
	return Create(path, func(temporary string) error {
		f, err := os.OpenFile(temporary, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		w := bufio.NewWriter(f)
		return cmp.Or(write(w), w.Flush(), f.Close())
	})
}
