//go:build !amd64 || purego

package recode

// Without vector code, the plain Go loops start at index 0 and do all the work.

func unshuffleHead(_, _ []byte, _, _ int) int                 { return 0 }
func swapHead([]byte, int) int                                { return 0 }
func widenHead([]float64, []float32) int                      { return 0 }
func fromBytesHead([]float32, []int8) int                     { return 0 }
func markPositiveHead([]uint8, []float32, uint8, float32) int { return 0 }
func multiplyHead(_, _ []float64) int                         { return 0 }
