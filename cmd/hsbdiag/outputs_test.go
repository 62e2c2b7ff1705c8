package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// shell prepares a line of sh in a directory, with a run that leaks as $RUN.
func shell(dir, line string) *exec.Cmd {
	c := exec.Command("sh", "-c", line)
	c.Dir, c.Env = dir, append(os.Environ(), "RUN="+testfiles.Path("nemo-5.0/gyre_leak"))
	return c
}

// expectExit runs a command, checks its exit code and a part of its standard error,
// and returns its standard output.
func expectExit(t *testing.T, c *exec.Cmd, code int, message string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if c.Stdout == nil {
		c.Stdout = &stdout
	}
	if c.Stderr == nil {
		c.Stderr = &stderr
	}
	err := c.Run()
	if text := stderr.String(); c.ProcessState.ExitCode() != code || !strings.Contains(text, message) || strings.Contains(text, ".tmp") {
		t.Errorf("%s: got %v and %q, want exit %d and %q", c.Args[len(c.Args)-1], err, text, code, message)
	}
	return stdout.String()
}

// filesIn returns the content of every file under a directory, hidden or not.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// A limit on the size of files stops a write part way, as a full disk does.
const fillsUp = "ulimit -f 1; "

func TestAFullDiskKeepsTheOldFilesAndStillPrints(t *testing.T) {
	for line, printed := range map[string]string{
		"run $RUN -o r.json":                            "drift in all",
		"run $RUN -o r.csv":                             "drift in all",
		"run $RUN -o r.nc":                              "drift in all",
		"run $RUN --maps m.nc":                          "",
		"locate $RUN -o m.nc":                           "",
		"check $RUN --junit r.xml -o r.json":            "FAIL",
		"report $RUN --from rest -o r.html --figures .": "FAIL\n",
	} {
		t.Run(line, func(t *testing.T) {
			dir := t.TempDir()
			if err := shell(dir, "hsbdiag "+line+"; test $? -le 1").Run(); err != nil {
				t.Fatal(err)
			}
			before := filesIn(t, dir)
			got := expectExit(t, shell(dir, fillsUp+"hsbdiag "+line+" --rho0 1000"), exitBadInput, "free space")
			if !strings.Contains(got, printed) || len(before) == 0 || !maps.Equal(before, filesIn(t, dir)) {
				t.Errorf("printed %q, or the %d files have changed", got, len(before))
			}
		})
	}
}

func TestADemoThatFillsTheDiskLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	expectExit(t, shell(dir, "ulimit -f 16; hsbdiag demo a/b --size 12x10x4 --chunks classic"), exitBadInput, "free space")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestABadStreamCostsNoFile(t *testing.T) {
	const line = "hsbdiag run $RUN --region a=-70,-60,20,30 -o r.json" // which warns
	dir := t.TempDir()
	expectExit(t, shell(dir, line), exitOK, "warning")
	want := filesIn(t, dir)
	reader, broken, err := os.Pipe()
	if err := errors.Join(err, reader.Close()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = broken.Close() }()

	for _, c := range []struct {
		redirection string // descriptor 3 is a pipe with no reader
		code        int
		message     string
	}{
		{">&3", exitBrokenPipe, ""},
		{">&3 2>&3", exitBrokenPipe, ""},
		{">&-", exitBadInput, "standard output: it is closed"},
		{"1</dev/null", exitBadInput, "standard output"},
		{">/dev/full", exitBadInput, "standard output: no space"},
		{"2>/dev/full", exitBadInput, ""},
	} {
		if _, err := os.Stat("/dev/full"); err != nil && strings.Contains(c.redirection, "full") {
			continue
		}
		dir := t.TempDir()
		command := shell(dir, line+" "+c.redirection)
		command.ExtraFiles = []*os.File{broken}
		if expectExit(t, command, c.code, c.message); !maps.Equal(filesIn(t, dir), want) {
			t.Errorf("%s: the result was not saved", c.redirection)
		}
	}
	expectExit(t, shell(dir, "hsbdiag --help 1</dev/null"), exitBadInput, "standard output")
}

func TestAKillInMidWriteKeepsTheOldResult(t *testing.T) {
	dir := t.TempDir()
	const line = "exec hsbdiag run $RUN --layers levels --maps m.nc"
	expectExit(t, shell(dir, line), exitOK, "")
	want := filesIn(t, dir)["m.nc"]
	writing := func() bool {
		temporaries, _ := filepath.Glob(filepath.Join(dir, ".hsbdiag-*"))
		if len(temporaries) == 0 {
			return false
		}
		info, err := os.Stat(temporaries[0])
		return err == nil && info.Size() > 0
	}
	// A run that ends before the signal comes is tried again.
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		for try, caught := 0, false; !caught; try++ {
			if try == 100 {
				t.Fatalf("%v never came in mid-write", signal)
			}
			c, ended := shell(dir, line), make(chan error, 1)
			if err := c.Start(); err != nil {
				t.Fatal(err)
			}
			go func() { ended <- c.Wait() }()
			for len(ended) == 0 && !writing() {
				time.Sleep(100 * time.Microsecond)
			}
			_ = c.Process.Signal(signal) // it may have ended
			caught = <-ended != nil
			if files := filesIn(t, dir); files["m.nc"] != want || signal != syscall.SIGKILL && len(files) != 1 {
				t.Fatalf("%v changed the result, or left %d files", signal, len(files))
			}
		}
	}
	expectExit(t, shell(dir, line), exitOK, "")
}

func TestWhatAUserMayNotWriteIsRefusedBeforeTheWork(t *testing.T) {
	dir, err := os.MkdirTemp("", "rights") // t.TempDir's is closed to other users
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	expectExit(t, shell(dir, `cp "$(command -v hsbdiag)" . && ./hsbdiag demo run --size 8x8x3 && mkdir shut open && echo old >open/r.json &&
		ln -s absent/r.json open/link.json && chmod -R a+rX . && chmod 555 shut && chmod 777 open && chmod 444 open/r.json`), exitOK, "")
	var user *syscall.Credential
	if os.Getuid() == 0 { // then the file is writable, but another user's
		user, err = &syscall.Credential{Uid: 65534, Gid: 65534}, os.Chmod(filepath.Join(dir, "open/r.json"), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	for line, message := range map[string]string{
		"run run -o shut/r.nc": "permission denied", "run run --maps shut/m.nc": "permission denied", "check run --junit shut/r.xml": "permission denied",
		"report run -o shut/r.html": "permission denied", "demo shut/run": "permission denied",
		"run run -o open/r.json": "read-only", "run run -o open/link.json": "link to absent/r.json",
	} {
		c := shell(dir, "./hsbdiag "+line)
		c.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		if printed := expectExit(t, c, exitBadInput, message); printed != "" {
			t.Errorf("%s went on to print %q", line, printed)
		}
	}
	if old, err := os.ReadFile(filepath.Join(dir, "open/r.json")); string(old) != "old\n" {
		t.Errorf("the file holds %q, %v", old, err)
	}
}
