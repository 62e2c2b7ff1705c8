package parallel

import "context"

// Map returns f of each value, and uses up to the given number of threads. It is for work that is short, and that
// cannot fail.
func Map[In, Out any](threads int, values []In, f func(In) Out) []Out {
	results := make([]Out, len(values))
	_ = For(context.Background(), threads, len(values), func(_, i int) error { // Nothing gives it an error.
		results[i] = f(values[i])
		return nil
	})
	return results
}
