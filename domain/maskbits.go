package domain

// LevelsPerByte is how many levels of a column share one byte of a [Mask].
const LevelsPerByte = 8

// LevelBit returns the bit that stands for level k in the bytes of [Mask.Packed].
func LevelBit(k int) uint8 { return 0x80 >> (k & (LevelsPerByte - 1)) }
