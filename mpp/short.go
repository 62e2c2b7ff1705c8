package mpp

import "errors"

// ShortWords is the length of the short integer form of an [Exact]. That form holds any sum below 2^270, which is
// more than three factors of 1e19 for each of 2^80 cells.
const ShortWords = 42

// PutShort writes the sum as integers, and reports false if it is too large or is not finite. The element-wise total
// of up to [MaxRanks] such forms is a form of their sum. Equal sums may give different integers.
func (e *Exact) PutShort(to *[ShortWords]int64) bool {
	clear(to[:])
	if e.words[wordNaN]|e.words[wordPosInf]|e.words[wordNegInf] != 0 {
		return false
	}
	low, high := e.usedDigits()
	if low == numDigits {
		return true
	}
	if high < ShortWords {
		copy(to[low:], e.words[low:high])
		carryDigits(to[low : high+1]) // The last of these takes the sign, so that the digits above it stay 0.
		return true
	}
	magnitude := *e
	sign := int64(magnitude.takeSign(0, numDigits))
	for n := range to {
		to[n] = sign * magnitude.words[n]
	}
	return [numDigits - ShortWords]int64(magnitude.words[ShortWords:]) == [numDigits - ShortWords]int64{}
}

var errNotShort = errors.New("mpp: the integers are not the short form of an exact sum")

// SetShort sets e from the total of the short forms of some ranks.
func (e *Exact) SetShort(from *[ShortWords]int64, ranks int) error {
	limit := int64(ranks) << digitBits
	for _, digit := range from {
		if uint64(digit+limit) > 2*uint64(limit) {
			return errNotShort
		}
	}
	copy(e.words[:], from[:])
	clear(e.words[ShortWords:])
	e.addPending(int64(ranks))
	return nil
}
