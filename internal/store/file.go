package store

import (
	"container/list"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// A File is a file on disk, as it was when its header was read. Its [Pool] opens and closes it as its arrays are
// read. It is safe for concurrent use.
type File struct {
	pool *Pool
	path string
	info fs.FileInfo
	// readsHeader is set while a small variable is read whole. The pool counts only bulk data.
	readsHeader atomic.Bool
	opening     sync.Mutex // is held while the pool finds or opens the descriptor

	// The pool's lock guards these fields.
	descriptor *os.File      // nil while the file is closed
	users      int           // the number of calls to Use that are under way
	place      *list.Element // in the pool's list of open files
}

// NewFile is called by formats. It notes the identity, the size and the time of a file, but does not open it.
func NewFile(path string, pool *Pool) (*File, error) {
	absolute, err := AbsolutePath(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(absolute)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return &File{pool: pool, path: absolute, info: info}, nil
}

// AbsolutePath returns a path that does not depend on the working directory. A library cannot take the result for a
// URL, which it might fetch. [filepath.Abs] is not enough, because it drops a ".." along with the name before it.
// That leads to another file if the name is a link.
func AbsolutePath(path string) (string, error) {
	dir, name := filepath.Split(path)
	if !filepath.IsAbs(dir) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = here + string(filepath.Separator) + dir
	}
	dir, err := filepath.EvalSymlinks(dir)
	return filepath.Join(dir, name), err
}

// Path returns the absolute path of the file.
func (f *File) Path() string { return f.path }

// Size returns the size that the file had when its header was read [bytes].
func (f *File) Size() int64 { return f.info.Size() }

// Stamp says which version of the file this is, so that ranks can compare what they see. It holds the size and the
// time of the last change. The time is in whole seconds, because file systems differ in what they keep of a second.
func (f *File) Stamp() string { return fmt.Sprint(f.info.Size(), f.info.ModTime().Unix()) }

// Changed reports whether the file has been written to since its header was read. Call it after reading, because an
// open descriptor goes on reading whatever a writer puts there. A file that has only been removed has not changed,
// and nor has the nil File of an array in memory.
func (f *File) Changed() bool {
	if f == nil {
		return false
	}
	now, err := os.Stat(f.path)
	return err == nil && f.differsFrom(now)
}

// CheckSame returns [ErrChanged] unless the path still leads to the very file whose header was read, and that file
// has not changed. A format must call it after each time that it opens the file by name.
func (f *File) CheckSame() error {
	now, err := os.Stat(f.path)
	if err != nil || !os.SameFile(now, f.info) || f.differsFrom(now) {
		return ErrChanged
	}
	return nil
}

func (f *File) differsFrom(now fs.FileInfo) bool {
	return now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())
}

// Use calls read with the file open.
func (f *File) Use(read func(*os.File) error) error {
	descriptor, err := f.pool.acquire(f)
	if err != nil {
		return err
	}
	defer f.pool.release(f)
	return read(descriptor)
}

// ReadData fills dst with the bytes of an array that start at address. They count towards [Pool.BytesRead].
func (f *File) ReadData(dst []byte, address int64) error {
	return f.Use(func(descriptor *os.File) error { return f.readFrom(descriptor, dst, address) })
}

// readFrom is ReadData for a caller that already has the file open.
func (f *File) readFrom(descriptor io.ReaderAt, dst []byte, address int64) error {
	if !f.readsHeader.Load() {
		f.pool.bytesRead.Add(int64(len(dst)))
	}
	_, err := descriptor.ReadAt(dst, address)
	if errors.Is(err, io.EOF) {
		return Corruptf("its data runs past the end of the file")
	}
	return err
}
