package cache

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

const modulePath = "github.com/hsbdiag/hsbdiag"

// ProgramKey returns a key that changes whenever the program's arithmetic may have. Nobody has to raise a number
// for that, as it changes with every commit.
func ProgramKey() Key {
	info, _ := debug.ReadBuildInfo()
	executable, _ := os.Executable() // Without a path, the key of the file is unknown.
	return programKey(version.String(), info, executable)
}

func programKey(name string, info *debug.BuildInfo, executable string) Key {
	d := NewDigest("program").Add(name, runtime.Version(), runtime.GOARCH)
	isAnotherProgram := info == nil || info.Main.Path != modulePath
	if !isAnotherProgram && !strings.Contains(name, "devel") && !strings.Contains(name, "dirty") {
		return d.Key()
	}
	// The version does not say which sources were built, so only the file of the program can.
	if info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-buildmode", Value: "c-shared"}) {
		return Key{} // That file does not hold a shared library.
	}
	file, _ := FileKey(executable)
	return d.AddKeys(file).Key()
}
