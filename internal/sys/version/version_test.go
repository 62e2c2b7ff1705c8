package version

import (
	"runtime/debug"
	"testing"
)

func TestVersionNamesTheCommitOnceIfItIsKnown(t *testing.T) {
	clone := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "0123456789abcdef0123"}}
	built := func(version string, settings []debug.BuildSetting) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Version: version}, Settings: settings}
	}
	const pseudo = "v0.0.0-20260101000000-0123456789ab"
	for _, c := range []struct {
		stamp string
		info  *debug.BuildInfo
		want  string
	}{
		{"0123456-dirty", built(pseudo, clone), "0123456-dirty"},
		{"", built(pseudo, clone), pseudo},
		{"", built(pseudo, nil), pseudo},
		{"", built("v1.0.0", clone), "v1.0.0 0123456789ab"},
		{"", built("v1.0.0", nil), "v1.0.0"},
		{"", built("", nil), "(devel)"},
		{"", nil, "(devel)"},
	} {
		if got := describe(c.stamp, c.info); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
