package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// A Progress shows on one line of a terminal how far the work has come. Work
// that is soon done shows nothing. It is safe for concurrent use.
type Progress struct {
	Terminal io.Writer
	Now      func() time.Time // the clock, or nil for the real one

	mu                   sync.Mutex
	stage                string
	started, began, last time.Time // the work, this stage, the last update
	shown                bool
}

const (
	quietStart   = 500 * time.Millisecond
	updatePeriod = 200 * time.Millisecond
	leastShare   = 1e-4 // to estimate the time left from
)

// Update takes the share of a stage that is done, from 0 to 1.
func (p *Progress) Update(stage string, done float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.Now != nil {
		now = p.Now()
	}
	if p.started.IsZero() {
		p.started = now
	}
	if stage != p.stage {
		p.stage, p.began = stage, now
	}
	if now.Sub(p.started) < quietStart || now.Sub(p.last) < updatePeriod {
		return
	}
	text := stage
	if spent := now.Sub(p.began); done >= leastShare && spent >= updatePeriod {
		left := time.Duration(float64(spent) * (1 - done) / done)
		text = fmt.Sprintf("%s: %.0f%%, %v left", stage, 100*min(done, 1), max(left, time.Second).Round(time.Second))
	}
	p.last, p.shown = now, true
	_, _ = fmt.Fprintf(p.Terminal, "\r%s\x1b[K", Printable(text)) // progress is no result
}

// Clear wipes the line.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		_, _ = io.WriteString(p.Terminal, "\r\x1b[K")
	}
	p.shown = false
}
