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

// describe prefers the Makefile's stamp to Go's. Go's version has the commit in
// it, unless it is a tag.
func describe(stamp string, info *debug.BuildInfo) string {
	if stamp != "" {
		return stamp
	}
	if info == nil || info.Main.Version == "" {
		return "(devel)"
	}
	for _, s := range info.Settings {
		if short := s.Value[:min(len(s.Value), 12)]; s.Key == "vcs.revision" && !strings.Contains(info.Main.Version, short) {
			return info.Main.Version + " " + short
		}
	}
	return info.Main.Version
}
