package served

import (
	"os"

	"golang.org/x/sys/unix"
)

// copyFromParent reports whether it has filled dst. Some systems let no child read its parent's memory.
func copyFromParent(dst []byte, address uintptr) bool {
	if len(dst) == 0 {
		return true
	}
	here := []unix.Iovec{{Base: &dst[0]}}
	here[0].SetLen(len(dst))
	n, err := unix.ProcessVMReadv(parentID, here, []unix.RemoteIovec{{Base: address, Len: len(dst)}}, 0)
	return err == nil && n == len(dst)
}

// parentID is taken at the start, since a process gets another parent when its first one ends.
var parentID = os.Getppid()
