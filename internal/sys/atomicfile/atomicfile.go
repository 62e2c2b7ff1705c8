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
	"strings"
	"syscall"
)

// Create lets fill make a file under a temporary name, and then moves it to
// path. A file that is there already stays as it was unless all goes well.
func Create(path string, fill func(temporary string) error) error {
	return explain(path, create(path, fill))
}

// Probe finds out, before the work is done, whether Create could begin.
func Probe(path string) error {
	_, _, f, err := begin(path)
	if err == nil {
		err = cmp.Or(f.Close(), os.Remove(f.Name()))
	}
	return explain(path, err)
}

func explain(path string, err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return fmt.Errorf("cannot write %s: %w; check the directory and its free space, or choose another name", path, pathErr.Err)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// begin makes the temporary for the file that is behind any link. old is nil if
// there is no such file yet.
func begin(path string) (target string, old fs.FileInfo, temporary *os.File, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		if behind, err := os.Readlink(path); err == nil {
			return "", nil, nil, fmt.Errorf("it is a link to %s, which cannot be reached; choose another name, or remove the link", behind)
		}
		target = path
	}
	if old, err = os.Stat(target); err == nil && !replaceable(target, old) {
		return "", nil, nil, errors.New("it is read-only, or not a regular file; choose another name")
	}
	dir, _ := filepath.Split(target) // not cleaned, as ".." may follow a link
	temporary, err = os.OpenFile(dir+".hsbdiag-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return target, old, temporary, err
}

// replaceable asks for the right to write the file itself. A rename needs only the
// right to write its directory, and would replace a colleague's file.
func replaceable(path string, info fs.FileInfo) bool {
	const writeAccess = 2 // W_OK
	return info.Mode().IsRegular() && info.Mode().Perm()&0o222 != 0 && syscall.Access(path, writeAccess) == nil
}

func create(path string, fill func(temporary string) error) error {
	path, old, f, err := begin(path)
	if err != nil {
		return err
	}
	temporary := f.Name()
	defer func() { _ = os.Remove(temporary) }() // gone already, if all went well
	if err := cmp.Or(f.Close(), fill(temporary)); err != nil {
		// The temporary's name would mean nothing to the user.
		if reason, named := strings.CutPrefix(err.Error(), temporary+": "); named {
			return fmt.Errorf("%s; check the free space, or choose another name", reason)
		}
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

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
