package steady

// Mix scrambles the bits of a number, so that every bit of the result depends on every bit of x.
// It is the finaliser of the SplitMix64 generator. No two numbers give the same result, and 0 gives 0.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
