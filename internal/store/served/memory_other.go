//go:build !linux

package served

func copyFromParent([]byte, uintptr) bool { return false }
