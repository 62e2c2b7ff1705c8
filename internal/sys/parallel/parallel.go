// Package parallel shares a loop among threads.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// For calls body for each i from 0 to n-1 on up to the given number of
// threads, and tells it which thread it is on. It stops at the first error, or
// when ctx ends. Items start in order, and For returns the error of the lowest item
// that failed, so the outcome does not depend on the threads.
func For(ctx context.Context, threads, n int, body func(thread, i int) error) error {
	var (
		next         atomic.Int64 // the first item that no thread has taken
		mu           sync.Mutex
		lowestFailed = n
		failure      error
	)
	work := func(thread int) {
		for {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			err := ctx.Err()
			if err == nil {
				err = body(thread, i)
			}
			if err == nil {
				continue
			}
			next.Store(int64(n)) // No further item starts.
			mu.Lock()
			if i < lowestFailed {
				lowestFailed = i
				failure = err
			}
			mu.Unlock()
		}
	}
	var wg sync.WaitGroup
	for thread := 1; thread < min(threads, n); thread++ {
		wg.Go(func() { work(thread) })
	}
	work(0)
	wg.Wait()
	return failure
}
