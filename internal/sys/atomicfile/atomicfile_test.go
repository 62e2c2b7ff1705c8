package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func oldFile(t *testing.T, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	check(t, os.WriteFile(path, []byte("old"), mode), os.Chmod(path, mode))
	return path
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

// expectAlone checks a file's text, and that no temporary lies beside it.
func expectAlone(t *testing.T, path, want string) {
	t.Helper()
	got, readErr := os.ReadFile(path)
	entries, listErr := os.ReadDir(filepath.Dir(path))
	check(t, readErr, listErr)
	if string(got) != want || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q alone", got, entries, want)
	}
}

func TestFailedWriteLeavesTheOldFileAndNoTemporary(t *testing.T) {
	path := oldFile(t, 0o600)
	failure := errors.New("no more")
	err := Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<16))
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) || err.Error() != "cannot write "+path+": no more" {
		t.Errorf("got %v", err)
	}
	expectAlone(t, path, "old")
}

func TestPanicLeavesTheOldFileAndNoTemporary(t *testing.T) {
	path := oldFile(t, 0o600)
	defer func() {
		_ = recover()
		expectAlone(t, path, "old")
	}()
	t.Error(Create(path, func(string) error { panic("a mistake") }))
}

func TestReplacementKeepsTheModeAndTheLink(t *testing.T) {
	path := oldFile(t, 0o640)
	link := filepath.Join(t.TempDir(), "link.csv")
	check(t, os.Symlink(path, link), Write(link, writeNew))
	expectAlone(t, path, "new")
	info, err := os.Stat(path)
	check(t, err)
	if info.Mode() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestTemporaryLiesBesideTheTargetBeyondALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	inner := filepath.Join(dir, "inner")
	check(t, os.Mkdir(inner, 0o700), os.Symlink(inner, link))
	check(t, Create(link+"/../out.csv", func(temporary string) error {
		_, err := os.Stat(filepath.Join(dir, filepath.Base(temporary)))
		return err
	}))
}

func TestUnsuitableTargetIsRefusedByName(t *testing.T) {
	readOnly := oldFile(t, 0o444)
	for _, path := range []string{readOnly, t.TempDir(), filepath.Join(t.TempDir(), "absent", "out.csv")} {
		err := Write(path, writeNew)
		if err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("%s: got %v", path, err)
		}
	}
	expectAlone(t, readOnly, "old")
}

func TestAbandonedFileLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := Create(filepath.Join(dir, "result"), func(string) error {
		Abandon()
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("left %v, %v", left, err)
		}
		return nil
	})
	if err == nil {
		t.Error("an abandoned file was saved")
	}
}
