package memory

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// An Account keeps count of the memory that one run has set aside for arrays that
// stay. The zero value has nothing reserved. It is safe for concurrent use.
type Account struct {
	reserved  atomic.Int64 // [bytes]
	reserving sync.Mutex   // keeps two goroutines from taking the same room
}

// Room returns what the run may use beside that which it has reserved [bytes].
func (a *Account) Room() int { return max(0, current().bytes-int(a.reserved.Load())) }

// Check returns an error if some bytes do not fit the room. The text of the error
// continues a sentence that starts by naming what needs them.
func (a *Account) Check(bytes float64) error {
	if room := float64(a.Room()); bytes > room {
		return fmt.Errorf("needs about %s of memory, but %s leaves %s",
			sizeText(bytes), current().source, sizeText(room))
	}
	return nil
}

// Reserve takes some bytes out of the room. If they do not fit, it returns the error of [Account.Check].
func (a *Account) Reserve(bytes int) error {
	a.reserving.Lock()
	defer a.reserving.Unlock()
	if err := a.Check(float64(bytes)); err != nil {
		return err
	}
	a.reserved.Add(int64(bytes))
	return nil
}

// Release gives back bytes that were reserved.
func (a *Account) Release(bytes int) { a.reserved.Add(-int64(bytes)) }

func sizeText(bytes float64) string {
	const kiB = 1 << 10
	switch {
	case bytes < kiB:
		return fmt.Sprintf("%.0f bytes", bytes)
	case bytes < MiB:
		return fmt.Sprintf("%.0f KiB", bytes/kiB)
	case bytes < 10*GiB:
		return fmt.Sprintf("%.0f MiB", bytes/MiB)
	}
	return fmt.Sprintf("%.0f GiB", bytes/GiB)
}
