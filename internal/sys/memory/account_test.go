package memory

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
)

// limitTo sets Go's memory limit for the rest of a test.
func limitTo(t *testing.T, bytes int64) {
	before := debug.SetMemoryLimit(bytes)
	t.Cleanup(func() { debug.SetMemoryLimit(before) })
}

func TestRoomIsTheLimitLessWhatTheAccountHasReserved(t *testing.T) {
	limitTo(t, 100*MiB)
	var account, other Account
	if err := account.Reserve(30 * MiB); err != nil {
		t.Fatal(err)
	}
	if account.Room() != 70*MiB || other.Room() != 100*MiB || Check(100*MiB) != nil {
		t.Errorf("the room is %d, and that of another account is %d", account.Room(), other.Room())
	}
	account.Release(10 * MiB)
	if account.Check(80*MiB) != nil || account.Check(80*MiB+1) == nil || account.Room() != 80*MiB {
		t.Errorf("after a release, the room is %d", account.Room())
	}
	limitTo(t, 15*MiB)
	if account.Room() != 0 {
		t.Errorf("under a limit that is less than what is reserved, the room is %d", account.Room())
	}
}

func TestARefusalNamesTheLimitAndReservesNothing(t *testing.T) {
	limitTo(t, 100*MiB)
	var account Account
	for bytes, want := range map[int]string{
		101 * MiB: "needs about 101 MiB of memory, but GOMEMLIMIT leaves 100 MiB",
		1 * GiB:   "needs about 1024 MiB of memory, but GOMEMLIMIT leaves 100 MiB",
	} {
		if err := account.Reserve(bytes); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	const want = "needs about 12 GiB of memory, but GOMEMLIMIT leaves 100 MiB"
	if err := account.Check(12 * GiB); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestASmallSizeIsNotRoundedToNothing(t *testing.T) {
	limitTo(t, 100*MiB)
	var account Account
	if err := account.Reserve(100*MiB - 300); err != nil {
		t.Fatal(err)
	}
	const want = "needs about 40 KiB of memory, but GOMEMLIMIT leaves 300 bytes"
	if err := account.Check(40 << 10); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTwoGoroutinesCannotReserveTheSameRoom(t *testing.T) {
	limitTo(t, 100*MiB)
	var account Account
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 5000 {
				if account.Reserve(60*MiB) != nil {
					continue
				}
				if holders.Add(1) > 1 || account.reserved.Load() > 100*MiB {
					t.Error("more than the limit was reserved")
					return
				}
				holders.Add(-1)
				account.Release(60 * MiB)
			}
		})
	}
	group.Wait()
}
