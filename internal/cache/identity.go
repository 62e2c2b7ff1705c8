package cache

import (
	"time"

	"golang.org/x/sys/unix"
)

// A file system counts time in ticks, whose length is at most one of these.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second // of one that keeps whole seconds
)

// FileKey returns a key that changes whenever the file at an absolute path does. It is made of the path, the inode,
// the size, and the times of the last changes to the content and to the inode. No tool can set that last time back.
//
// A second write within the same tick of the file system's clock would leave all of those as they are. So the
// key stands only for what is read from the settled time on, which has passed unless the file is very new.
func FileKey(path string) (key Key, settled time.Time) {
	var status unix.Stat_t
	if err := unix.Stat(path, &status); err != nil {
		return Key{}, time.Time{}
	}
	changed, tick := time.Unix(status.Ctim.Unix()), fineTick
	if changed.Nanosecond() == 0 {
		tick = coarseTick
	}
	// The clock of a file server may be ahead of this machine's.
	settled = time.Now().Add(min(time.Until(changed), 0) + tick)
	// The number of the device is left out, since it differs among the machines that mount one file system.
	return NewDigest("file").Add(path, status.Ino, status.Size, status.Mtim, status.Ctim).Key(), settled
}
