package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// Agree returns, on every rank, the error of the lowest rank that has one, so
// that all take the same branch. The other ranks get an error with the same text. It
// wraps [context.Canceled], or one of the known errors, if the original does.
func Agree(c mpp.Comm, err error, known ...error) error {
	known = append([]error{context.Canceled}, known...)
	messages, gatherErr := Gather(c, encodeError(err, known))
	first := slices.IndexFunc(messages, func(message []byte) bool { return len(message) > 0 })
	if first < 0 || first == c.Rank() {
		return cmp.Or(err, gatherErr)
	}
	return decodeError(messages[first], known)
}

// encodeError returns nothing for a nil error. For any other, it returns one byte and then the
// text. The byte is the error's place in known, counting from 1, or 0 if it is not there.
func encodeError(err error, known []error) []byte {
	if err == nil {
		return nil
	}
	index := slices.IndexFunc(known, func(target error) bool { return errors.Is(err, target) })
	return append([]byte{byte(index + 1)}, err.Error()...)
}

// decodeError reads a message from encodeError that is not empty.
func decodeError(message []byte, known []error) error {
	err := &remoteError{text: string(message[1:])}
	if place := int(message[0]); place > 0 && place <= len(known) {
		err.kind = known[place-1]
	}
	return err
}

// Sign adds this rank and its host to an error that the other ranks may not have. It leaves
// rank 0's error as it is, so [Agree] gives a signed error only if rank 0 has none.
func Sign(c mpp.Comm, err error) error {
	if err == nil || c.Rank() == 0 {
		return err
	}
	host, _ := os.Hostname() // The rank's number is useful even without the host.
	return fmt.Errorf("rank %d on %s: %w", c.Rank(), cmp.Or(host, "its host"), err)
}

// A remoteError is an error that happened on another rank.
type remoteError struct {
	text string
	kind error // the known error that the original wraps, or nil
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.kind }

// A Fact is a named value that must be the same on all ranks.
type Fact struct{ Name, Value string }

// Differs returns the name of a fact that this rank and rank 0 do not share, or "".
func Differs(c mpp.Comm, facts []Fact) (string, error) {
	const endOfFact, endOfName = "\x00\n", "\x00="
	var lines []string
	for _, f := range facts {
		lines = append(lines, f.Name+endOfName+f.Value)
	}
	var text []byte
	if c.Rank() == 0 {
		text = []byte(strings.Join(lines, endOfFact))
	}
	all, err := Gather(c, text)
	if err != nil {
		return "", err
	}
	theirs := strings.Split(string(all[0]), endOfFact)
	surplus := map[string]int{} // how many more times this rank has a line than rank 0 does
	for _, line := range lines {
		surplus[line]++
	}
	for _, line := range theirs {
		surplus[line]--
	}
	for _, line := range slices.Concat(theirs, lines) {
		if surplus[line] != 0 {
			name, _, _ := strings.Cut(line, endOfName)
			return name, nil
		}
	}
	return "", nil
}
