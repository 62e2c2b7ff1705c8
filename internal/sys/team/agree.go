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
// that all take the same branch. On the others it keeps its text, and whether it
// is [context.Canceled] or one of the known errors.
func Agree(c mpp.Comm, err error, known ...error) error {
	known = append([]error{context.Canceled}, known...)
	var mine []byte
	if err != nil {
		kind := slices.IndexFunc(known, func(k error) bool { return errors.Is(err, k) })
		mine = append([]byte{byte(kind + 1)}, err.Error()...)
	}
	all, gatherErr := Gather(c, mine)
	first := slices.IndexFunc(all, func(text []byte) bool { return len(text) > 0 })
	if first < 0 || first == c.Rank() {
		return cmp.Or(err, gatherErr)
	}
	theirs := &remoteError{text: string(all[first][1:])}
	if kind := int(all[first][0]); kind > 0 && kind <= len(known) {
		theirs.kind = known[kind-1]
	}
	return theirs
}

// Sign names this rank and its host in an error that it may be alone in seeing.
// Rank 0's is left as it is, so [Agree] gives a signed one only if rank 0 has none.
func Sign(c mpp.Comm, err error) error {
	if err == nil || c.Rank() == 0 {
		return err
	}
	host, _ := os.Hostname() // the rank is some use without it
	return fmt.Errorf("rank %d on %s: %w", c.Rank(), cmp.Or(host, "its host"), err)
}

// A remoteError is another rank's.
type remoteError struct {
	text string
	kind error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.kind }

// A Fact is something that ranks must see alike.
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
	theirs, balance := strings.Split(string(all[0]), endOfFact), map[string]int{}
	for _, line := range lines {
		balance[line]++
	}
	for _, line := range theirs {
		balance[line]--
	}
	for _, line := range slices.Concat(theirs, lines) {
		if name, _, _ := strings.Cut(line, endOfName); balance[line] != 0 {
			return name, nil
		}
	}
	return "", nil
}
