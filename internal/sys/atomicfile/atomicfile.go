// Package atomicfile makes a file appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Create lets fill make a file under a temporary name, and then moves it to
// path. A file that is there already stays as it was unless every step succeeds.
func Create(path string, fill func(temporary string) error) error {
	return explain(path, create(path, fill))
}

// unfinished holds the names of the temporary files that are being filled.
var unfinished sync.Map

// Abandon removes the files that are being made. It is for a program that must exit before Create can return.
func Abandon() {
	for temporary := range unfinished.Range {
		_ = os.Remove(temporary.(string)) // Nothing more can be done about a failure.
	}
}

// Probe finds out, before the work is done, whether Create could begin.
func Probe(path string) error {
	r, err := begin(path)
	if err != nil {
		return explain(path, err)
	}
	return explain(path, os.Remove(r.temporary))
}

// explain names the file in an error, and adds a remedy to an error of the file system.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		const remedy = "check the directory and its free space, or choose another name"
		return fmt.Errorf("cannot write %s: %w; %s", path, pathErr.Err, remedy)
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// A replacement is a temporary file that is to take the place of a target.
type replacement struct {
	temporary string
	target    string      // the path, with any link followed
	old       fs.FileInfo // the file that is at the target, or nil if there is none yet
}

// begin makes an empty temporary file beside the file that path leads to.
func begin(path string) (replacement, error) {
	target, err := followLinks(path)
	if err != nil {
		return replacement{}, err
	}
	old, err := os.Stat(target)
	if err == nil && !replaceable(target, old) {
		return replacement{}, errors.New("it is read-only, or not a regular file; choose another name")
	}
	dir, _ := filepath.Split(target) // Split does not clean the path, in which ".." may follow a link.
	temporary := dir + ".hsbdiag-" + rand.Text() + ".tmp"
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return replacement{}, err
	}
	if err := f.Close(); err != nil {
		_ = os.Remove(temporary) // The first error is the one to report.
		return replacement{}, err
	}
	return replacement{temporary: temporary, target: target, old: old}, nil
}

// followLinks returns the file that path leads to, or path itself if nothing is there yet.
func followLinks(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target, nil
	}
	if target, err := os.Readlink(path); err == nil {
		const remedy = "choose another name, or remove the link"
		return "", fmt.Errorf("it is a link to %s, which cannot be reached; %s", target, remedy)
	}
	return path, nil
}

// replaceable reports whether the user may write the file itself. A rename needs only
// the right to write its directory, and would replace a colleague's file.
func replaceable(path string, info fs.FileInfo) bool {
	const writeAccess = 2 // W_OK
	return info.Mode().IsRegular() && info.Mode().Perm()&0o222 != 0 && syscall.Access(path, writeAccess) == nil
}

func create(path string, fill func(temporary string) error) error {
	r, err := begin(path)
	if err != nil {
		return err
	}
	unfinished.Store(r.temporary, nil)
	defer unfinished.Delete(r.temporary)
	defer func() { _ = os.Remove(r.temporary) }() // After a successful rename, there is nothing to remove.
	if err := fill(r.temporary); err != nil {
		// The temporary's name would mean nothing to the user.
		if reason, named := strings.CutPrefix(err.Error(), r.temporary+": "); named {
			return fmt.Errorf("%s; check the free space, or choose another name", reason)
		}
		return err
	}
	return r.commit()
}

// commit gives the temporary the old file's permissions, flushes it to the disk,
// and moves it to the target.
func (r replacement) commit() error {
	err := withFile(r.temporary, func(f *os.File) error {
		if r.old != nil {
			if err := f.Chmod(r.old.Mode().Perm()); err != nil {
				return err
			}
		}
		return f.Sync()
	})
	if err != nil {
		return err
	}
	return os.Rename(r.temporary, r.target)
}

// withFile opens an existing file for writing, calls use, and closes the file.
// It returns the first error.
func withFile(path string, use func(*os.File) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := use(f); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}

// Write is Create for a file that is written as a stream.
func Write(path string, write func(io.Writer) error) error {
	return Create(path, func(temporary string) error {
		return withFile(temporary, func(f *os.File) error {
			w := bufio.NewWriter(f)
			if err := write(w); err != nil {
				return err
			}
			return w.Flush()
		})
	})
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
