package terminal

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestProgressShowsTimeLeftOnlyForLongWork(t *testing.T) {
	var terminal strings.Builder
	var elapsed time.Duration
	p := Progress{Terminal: &terminal, Now: func() time.Time { return time.Unix(1e9, 0).Add(elapsed) }}
	for _, step := range []struct {
		milliseconds time.Duration
		stage        string
		done         float64
		want         string
	}{
		{0, "heat", 0, ""},
		{400, "heat", 0.1, ""},
		{10_000, "heat", 0.25, "\rheat: 25%, 30s left\x1b[K"},
		{10_100, "heat", 0.26, ""},
		{20_000, "salt\x1b[2J", 0.5, "\rsalt?[2J\x1b[K"},
		{30_000, "salt", 0, "\rsalt\x1b[K"},
		{31_000, "salt", 1e-12, "\rsalt\x1b[K"},
		{32_000, "salt", math.NaN(), "\rsalt\x1b[K"},
		{90_000, "salt", 0.4, "\rsalt: 40%, 1m30s left\x1b[K"},
		{99_000, "salt", 1.2, "\rsalt: 100%, 1s left\x1b[K"},
	} {
		terminal.Reset()
		elapsed = step.milliseconds * time.Millisecond
		p.Update(step.stage, step.done)
		if terminal.String() != step.want {
			t.Errorf("at %v: got %q, want %q", elapsed, terminal.String(), step.want)
		}
	}
	terminal.Reset()
	p.Clear()
	p.Clear()
	if terminal.String() != "\r\x1b[K" {
		t.Errorf("clearing twice wrote %q", terminal.String())
	}
}

func TestProgressNeedsNoClockAndStartsQuietly(t *testing.T) {
	var terminal strings.Builder
	p := Progress{Terminal: &terminal}
	p.Update("heat", 0.5)
	p.Clear()
	if terminal.Len() > 0 {
		t.Errorf("wrote %q", terminal.String())
	}
}
