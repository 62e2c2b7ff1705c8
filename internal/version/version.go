// Package version says which build of hsbdiag this is.
package version

import "runtime/debug"

// commit is set by the Makefile, for builds that Go does not stamp itself.
var commit string

// String returns the program's name and version.
func String() string {
	if commit != "" {
		return "hsbdiag " + commit
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return "hsbdiag " + info.Main.Version
	}
	return "hsbdiag (devel)"
}
