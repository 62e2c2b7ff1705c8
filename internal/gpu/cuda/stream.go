package cuda

import "unsafe"

// A Stream is a queue of work. The zero value is CUDA's default stream.
type Stream uintptr

// ThreadStream is the stream of the calling thread.
const ThreadStream Stream = 2

// NewStream returns a stream that does not wait for the default one.
func (c *Calls) NewStream() Stream {
	const nonBlocking = 1
	return Stream(c.create(cuStreamCreate, cuStreamDestroy, nonBlocking))
}

// Wait returns when a stream's work is done.
func (c *Calls) Wait(s Stream) { c.call(cuStreamSynchronize, uintptr(s)) }

// Drain does what Wait does, even after an error. It is for cleaning up.
func (c *Calls) Drain(s Stream) { c.callAlways(cuStreamSynchronize, uintptr(s)) }

// An Event is a point in a stream's work.
type Event uintptr

// NewEvent returns an event that keeps no time.
func (c *Calls) NewEvent() Event {
	const noTiming = 2
	return Event(c.create(cuEventCreate, cuEventDestroy, noTiming))
}

// Record moves an event to the end of a stream's work so far.
func (c *Calls) Record(e Event, s Stream) { c.call(cuEventRecord, uintptr(e), uintptr(s)) }

// WaitFor returns when the work before an event is done.
func (c *Calls) WaitFor(e Event) { c.call(cuEventSynchronize, uintptr(e)) }

// Follow makes a stream's later work wait for an event.
func (c *Calls) Follow(s Stream, e Event) { c.call(cuStreamWaitEvent, uintptr(s), uintptr(e), 0) }

// Seconds calls work, and returns how long the device takes to do what work puts into a stream.
func (c *Calls) Seconds(s Stream, work func()) float64 {
	const withTiming = 0
	start := c.create(cuEventCreate, cuEventDestroy, withTiming)
	end := c.create(cuEventCreate, cuEventDestroy, withTiming)
	defer c.destroy(resource{start, cuEventDestroy})
	defer c.destroy(resource{end, cuEventDestroy})
	c.Record(Event(start), s)
	work()
	c.Record(Event(end), s)
	c.WaitFor(Event(end))
	var milliseconds float32
	c.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), start, end)
	return float64(milliseconds) / 1000
}
