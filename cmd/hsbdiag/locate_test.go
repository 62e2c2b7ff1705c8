package main

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

func TestTooManyLeakingColumnsAreNotListedAsJSON(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 * memory.MiB))
	leakingIn := func(columns int) *audit.Location {
		return &audit.Location{Leaks: []*audit.Leak{{Columns: make([]*audit.LeakingColumn, columns)}}}
	}
	must(t, checkRoomForJSON(leakingIn(100_000)))
	const want = "listing 1000000 leaking columns as JSON needs about"
	if err := checkRoomForJSON(leakingIn(1_000_000)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}
