// Package version says which build of hsbdiag this is.
package version

import (
	"runtime/debug"
	"strings"
)

// commit is set by the Makefile, for builds that Go does not stamp itself.
var commit string

// String returns the program's name and version.
func String() string {
	info, _ := debug.ReadBuildInfo()
	return "hsbdiag " + describe(commit, info)
}

// describe returns the Makefile's stamp if there is one, and otherwise Go's version of
// the module. That version holds the commit unless it is a tag, so a tag gets it added.
func describe(stamp string, info *debug.BuildInfo) string {
	if stamp != "" {
		return stamp
	}
	if info == nil || info.Main.Version == "" {
		return "(devel)"
	}
	for _, setting := range info.Settings {
		if setting.Key != "vcs.revision" {
			continue
		}
		short := setting.Value[:min(len(setting.Value), 12)]
		if !strings.Contains(info.Main.Version, short) {
			return info.Main.Version + " " + short
		}
	}
	return info.Main.Version
}
