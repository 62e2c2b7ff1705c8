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

	mu         sync.Mutex
	stage      string
	workStart  time.Time
	stageStart time.Time
	lastDrawn  time.Time
	shown      bool // whether the line holds text
}

const (
	quietStart   = 500 * time.Millisecond // Nothing is shown for this long.
	updatePeriod = 200 * time.Millisecond // The line is drawn at most this often.
	leastShare   = 1e-4                   // The time left is estimated once this share of a stage is done.
)

// eraseToEnd is the escape sequence that erases the rest of the line.
const eraseToEnd = "\x1b[K"

// Update takes the share of a stage that is done, from 0 to 1.
func (p *Progress) Update(stage string, done float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.Now != nil {
		now = p.Now()
	}
	if p.workStart.IsZero() {
		p.workStart = now
	}
	if stage != p.stage {
		p.stage = stage
		p.stageStart = now
	}
	if now.Sub(p.workStart) < quietStart || now.Sub(p.lastDrawn) < updatePeriod {
		return
	}
	text := stage
	if spent := now.Sub(p.stageStart); done >= leastShare && spent >= updatePeriod {
		left := time.Duration(float64(spent) * (1 - done) / done)
		left = max(left, time.Second).Round(time.Second)
		text = fmt.Sprintf("%s: %.0f%%, %v left", stage, 100*min(done, 1), left)
	}
	p.lastDrawn = now
	p.shown = true
	_, _ = io.WriteString(p.Terminal, "\r"+Printable(text)+eraseToEnd) // A failure to show progress does no harm.
}

// Clear erases the line.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		_, _ = io.WriteString(p.Terminal, "\r"+eraseToEnd)
	}
	p.shown = false
}
