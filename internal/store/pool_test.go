package store_test

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// descriptorOf returns the descriptor that the pool has for an array's file.
func descriptorOf(t *testing.T, a *store.Array) (descriptor *os.File) {
	t.Helper()
	check(t, a.File().Use(func(f *os.File) error {
		descriptor = f
		return nil
	}))
	return descriptor
}

func isOpen(f *os.File) bool {
	_, err := f.Stat()
	return !errors.Is(err, os.ErrClosed)
}

func smallArray(t *testing.T, pool *store.Pool) *store.Array {
	t.Helper()
	return writeArray(t, pool, flat, noise([]int{3}, nil))
}

// limitDescriptors lowers the process's limit on open files until the end of the test.
func limitDescriptors(t *testing.T, limit uint64) {
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
	t.Cleanup(func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) })
}

func TestClosingAPoolLeavesAnotherAlone(t *testing.T) {
	closed, other := newPool(t), newPool(t)
	inClosed, inOther := smallArray(t, closed), smallArray(t, other)
	closedFile, otherFile := descriptorOf(t, inClosed), descriptorOf(t, inOther)
	closed.Close()
	if isOpen(closedFile) || !isOpen(otherFile) {
		t.Errorf("the closed pool's file is open: %t; the other's: %t", isOpen(closedFile), isOpen(otherFile))
	}
	check(t, readAll(&store.Reader{}, inOther))
	if closed.BytesRead() != 0 || other.BytesRead() != 12 {
		t.Errorf("the pools count %d and %d bytes, want 0 and 12", closed.BytesRead(), other.BytesRead())
	}
}

func TestClosedPoolKeepsAFileOpenOnlyWhileItIsRead(t *testing.T) {
	pool := newPool(t)
	a := smallArray(t, pool)
	var inUse *os.File
	check(t, a.File().Use(func(f *os.File) error {
		pool.Close()
		inUse = f
		_, err := f.Stat()
		return err
	}))
	if isOpen(inUse) || isOpen(descriptorOf(t, a)) || pool.MaxLibraryFiles() != 0 {
		t.Error("a closed pool keeps a file open")
	}
}

func TestLeastRecentlyUsedFileIsClosedFirst(t *testing.T) {
	limitDescriptors(t, 256)
	pool := newPool(t)
	busy := smallArray(t, pool)
	busyFile := descriptorOf(t, busy)
	forgottenFile := descriptorOf(t, smallArray(t, pool))
	for range 100 {
		descriptorOf(t, smallArray(t, pool))
		descriptorOf(t, busy)
	}
	if !isOpen(busyFile) || isOpen(forgottenFile) {
		t.Errorf("the busy file is open: %t; the forgotten one: %t", isOpen(busyFile), isOpen(forgottenFile))
	}
}

func TestTwoPoolsReadMoreFilesThanThereAreDescriptors(t *testing.T) {
	const files, threads = 300, 64
	limitDescriptors(t, 256)
	var arrays []*store.Array
	pools := []*store.Pool{newPool(t), newPool(t)}
	for n := range 2 * files {
		arrays = append(arrays, smallArray(t, pools[n%2]))
	}
	var group sync.WaitGroup
	for thread := range 2 * threads {
		group.Go(func() {
			for n := range 50 {
				if err := readAll(&store.Reader{}, arrays[(5*thread+2*n)%len(arrays)]); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

type countedCloses int

func (c *countedCloses) CloseAll() { *c++ }

func TestPoolMakesALibrarysListOnceAndClosesIt(t *testing.T) {
	pool := store.NewPool()
	create := func() store.LibraryFiles { return new(countedCloses) }
	files := pool.LibraryFiles("made-up", create)
	if pool.LibraryFiles("made-up", create) != files || newPool(t).LibraryFiles("made-up", create) == files {
		t.Error("there is not one list for each pool")
	}
	pool.Close()
	if closes := *files.(*countedCloses); closes != 1 {
		t.Errorf("the list was closed %d times", closes)
	}
}

func TestFileThatChangesIsNoticedAndNotOpenedAgain(t *testing.T) {
	then := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		change      func(path string) error
		wantChanged bool
	}{
		"touched": {func(path string) error { return os.Chtimes(path, then, then) }, true},
		"longer":  {func(path string) error { return os.Truncate(path, 100) }, true},
		"moved":   {func(path string) error { return os.Rename(path, path+".old") }, false},
	} {
		pool := newPool(t)
		a := smallArray(t, pool)
		check(t, readAll(&store.Reader{}, a))
		check(t, c.change(a.Path))
		if changed := a.File().Changed(); changed != c.wantChanged {
			t.Errorf("%s: Changed gives %t", name, changed)
		}
		if err := a.File().CheckSame(); !errors.Is(err, store.ErrChanged) {
			t.Errorf("%s: CheckSame gives %v", name, err)
		}
		pool.Close()
		if err := readAll(&store.Reader{}, a); err == nil || c.wantChanged && !errors.Is(err, store.ErrChanged) {
			t.Errorf("%s: reading gives %v", name, err)
		}
	}
}
