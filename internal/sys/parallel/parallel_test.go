package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachItemRunsOnceOnAThreadOfItsOwn(t *testing.T) {
	for _, threads := range []int{0, 1, 3, 64} {
		for _, n := range []int{0, 1, 2, 1000} {
			runs := make([]int, n)
			busy := make([]atomic.Bool, max(threads, 1))
			err := For(t.Context(), threads, n, func(thread, i int) error {
				if busy[thread].Swap(true) {
					return errors.New("two items share a thread")
				}
				runs[i]++
				busy[thread].Store(false)
				return nil
			})
			if err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
				t.Errorf("%d threads, %d items: %v, %v", threads, n, err, runs)
			}
		}
	}
}

func TestLowestErrorWinsWhicheverComesFirst(t *testing.T) {
	failures := []error{errors.New("item 0"), errors.New("item 1")}
	for first := range 2 {
		started, failed := make(chan struct{}), make(chan struct{})
		err := For(t.Context(), 2, 100, func(_, i int) error {
			if i == first {
				<-started
				defer close(failed)
			} else {
				close(started) // A third item would panic here.
				<-failed
			}
			return failures[i]
		})
		if !errors.Is(err, failures[0]) {
			t.Errorf("got %v", err)
		}
	}
}

func TestNothingStartsAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last int
	err := For(ctx, 1, 100, func(_, i int) error {
		last = i
		if i == 4 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || last != 4 {
		t.Errorf("got %v after item %d", err, last)
	}
}

func TestTheSpareSlotIsNoCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	defer hasSpareSlot.Store(false)
	for range 2 {
		AddSpareSlot()
		if cores, slots := Cores(), runtime.GOMAXPROCS(0); cores != 3 || slots != 4 {
			t.Errorf("three cores have become %d, with %d slots", cores, slots)
		}
	}
}
