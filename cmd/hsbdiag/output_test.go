package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// filesIn returns the content of every file under a directory, hidden or not.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = readText(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// limitFileSize stops a write part way, as a full disk does.
const limitFileSize = "ulimit -f 1; "

func TestAFullDiskKeepsTheOldFilesAndStillPrints(t *testing.T) {
	for line, wantPrinted := range map[string]string{
		"run $RUN -o r.json":                            "drift from the residuals",
		"run $RUN -o r.csv":                             "drift from the residuals",
		"run $RUN -o r.nc":                              "drift from the residuals",
		"run $RUN --maps m.nc":                          "",
		"locate $RUN -o m.nc":                           "",
		"check $RUN --junit r.xml -o r.json":            "FAIL",
		"report $RUN --from rest -o r.html --figures .": "FAIL\n",
	} {
		t.Run(line, func(t *testing.T) {
			dir := t.TempDir()
			must(t, shell(dir, "hsbdiag "+line+"; test $? -le 1").Run())
			before := filesIn(t, dir)
			// Another density would give other files.
			again := shell(dir, limitFileSize+"hsbdiag "+line+" --rho0 1000")
			if printed := expectExit(t, again, exitBadInput, "free space"); !strings.Contains(printed, wantPrinted) {
				t.Errorf("printed %q, want %q in it", printed, wantPrinted)
			}
			if len(before) == 0 || !maps.Equal(before, filesIn(t, dir)) {
				t.Errorf("the %d files have changed", len(before))
			}
		})
	}
}

func TestADemoThatFillsTheDiskLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	command := shell(dir, "ulimit -f 16; hsbdiag demo a/b --size 12x10x4 --chunks classic")
	expectExit(t, command, exitBadInput, "free space")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestTheResultIsSavedEvenIfAStreamFails(t *testing.T) {
	const line = "hsbdiag run $RUN --region a=-70,-60,20,30 -o r.json" // This gives a warning.
	dir := t.TempDir()
	expectExit(t, shell(dir, line), exitOK, "warning")
	want := filesIn(t, dir)

	reader, brokenPipe, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer func() { _ = brokenPipe.Close() }()

	for _, c := range []struct {
		redirection string // Descriptor 3 is the broken pipe.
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
		command.ExtraFiles = []*os.File{brokenPipe}
		expectExit(t, command, c.code, c.message)
		if !maps.Equal(filesIn(t, dir), want) {
			t.Errorf("%s: the result was not saved", c.redirection)
		}
	}
	expectExit(t, shell(dir, "hsbdiag --help 1</dev/null"), exitBadInput, "standard output")
}

// signalInMidWrite starts a command, and signals it once it has begun a temporary file.
// It reports whether the signal came before the command had ended.
func signalInMidWrite(t *testing.T, command *exec.Cmd, signal syscall.Signal) (inTime bool) {
	t.Helper()
	must(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for len(ended) == 0 && !hasBytes(filepath.Join(command.Dir, ".hsbdiag-*")) {
		time.Sleep(100 * time.Microsecond)
	}
	_ = command.Process.Signal(signal) // It may have ended.
	return <-ended != nil
}

func TestAKillInMidWriteKeepsTheOldResult(t *testing.T) {
	const line = "exec hsbdiag run $RUN --layers levels --maps m.nc"
	dir := t.TempDir()
	expectExit(t, shell(dir, line), exitOK, "")
	want := filesIn(t, dir)["m.nc"]
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		// A run that ends before the signal comes is tried again.
		inTime := false
		for try := 0; !inTime; try++ {
			if try == 100 {
				t.Fatalf("%v never came in mid-write", signal)
			}
			inTime = signalInMidWrite(t, shell(dir, line), signal)
			files := filesIn(t, dir)
			if files["m.nc"] != want {
				t.Fatalf("%v changed the result", signal)
			}
			if signal != syscall.SIGKILL && len(files) != 1 {
				t.Fatalf("%v left %d files", signal, len(files))
			}
		}
	}
	expectExit(t, shell(dir, line), exitOK, "")
}

func TestWhatAUserMayNotWriteIsRefusedBeforeTheWork(t *testing.T) {
	dir, err := os.MkdirTemp("", "rights") // A directory from t.TempDir is closed to other users.
	must(t, err)
	defer func() { _ = os.RemoveAll(dir) }()
	const setUp = `set -e
		cp "$(command -v hsbdiag)" .
		./hsbdiag demo run --size 8x8x3
		mkdir shut open
		echo old >open/r.json
		ln -s absent/r.json open/link.json
		chmod -R a+rX .
		chmod 555 shut
		chmod 777 open
		chmod 444 open/r.json`
	expectExit(t, shell(dir, setUp), exitOK, "")
	oldResult := filepath.Join(dir, "open/r.json")

	// Root may write anything, so another user runs the commands. The file is then writable, but not by that user.
	var user *syscall.Credential
	if os.Getuid() == 0 {
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(t, os.Chmod(oldResult, 0o644))
	}
	for line, message := range map[string]string{
		"run run -o shut/r.nc":         "permission denied",
		"run run --maps shut/m.nc":     "permission denied",
		"check run --junit shut/r.xml": "permission denied",
		"report run -o shut/r.html":    "permission denied",
		"demo shut/run":                "permission denied",
		"run run -o open/r.json":       "read-only",
		"run run -o open/link.json":    "link to absent/r.json",
	} {
		command := shell(dir, "./hsbdiag "+line)
		command.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		if printed := expectExit(t, command, exitBadInput, message); printed != "" {
			t.Errorf("%s went on to print %q", line, printed)
		}
	}
	if content := readText(t, oldResult); content != "old\n" {
		t.Errorf("the file holds %q", content)
	}
}
