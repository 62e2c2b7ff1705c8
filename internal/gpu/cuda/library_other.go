//go:build !linux

package cuda

import "fmt"

func lookUp() (entries [numEntries]uintptr, err error) {
	return entries, fmt.Errorf("%w: %s is loaded only on Linux", ErrUnavailable, library)
}

func invoke(uintptr, ...uintptr) uintptr { panic("cuda: no driver is loaded") }
