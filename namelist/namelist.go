package namelist

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on the input.
const (
	maxSize   = 4 << 20 // the size of one file [bytes]
	maxRepeat = 1 << 20 // a repeat count, and the magnitude of an index
)

// A Namelist holds the groups of one or more files. A nil *Namelist is empty.
// It is safe for concurrent use.
type Namelist struct {
	// groups maps a name in lower case to that group in each file. A later file overrides an earlier one.
	groups map[string][]*group
}

// A group is what one file says between &name and its slash.
type group struct{ assignments []assignment }

// Parse reads the text of one file, which messages call name. It fails only if
// the text as a whole is unusable; other errors wait until a key is asked for.
func Parse(name string, text []byte) (*Namelist, error) {
	if len(text) > maxSize {
		return nil, tooLarge(name)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: save it as UTF-8", name, err)
	}
	source := lineEnds.Replace(string(text))
	p := parser{scanner{file: name, src: source, line: 1}}
	n := &Namelist{groups: p.groups()}

	// A NUL byte shows a binary file if it is in the first line, or if there is no group.
	firstLine, _, _ := strings.Cut(source, "\n")
	if strings.Contains(firstLine, "\x00") || len(n.groups) == 0 && strings.Contains(source, "\x00") {
		return nil, fmt.Errorf("%s is not a text file: give a namelist, saved as ASCII or UTF-8", name)
	}
	return n, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Load reads files in order, as NEMO reads namelist_ref and then namelist_cfg.
// A later file overrides key by key and element by element.
func Load(paths ...string) (*Namelist, error) {
	all := &Namelist{map[string][]*group{}}
	for _, path := range paths {
		text, err := readNamelistFile(path)
		if err != nil {
			return nil, err
		}
		n, err := Parse(path, text)
		if err != nil {
			return nil, err
		}
		for name, g := range n.groups {
			all.groups[name] = append(all.groups[name], g...)
		}
	}
	return all, nil
}

// readNamelistFile returns at most maxSize+1 bytes of a regular file.
func readNamelistFile(path string) ([]byte, error) {
	// Check the file first, because opening a pipe would block.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file: give the path of a namelist, such as namelist_cfg", path)
	case info.Size() > maxSize:
		return nil, tooLarge(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, maxSize+1))
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than %d MiB: check that it is a namelist", name, maxSize>>20)
}

// HasGroup reports whether a file has the group, even one that is empty or has a syntax error.
func (n *Namelist) HasGroup(group string) bool {
	return n != nil && n.groups[strings.ToLower(group)] != nil
}

// Keys returns the keys that a group assigns to, in lower case and in order of name. They
// are without their last subscript.
func (n *Namelist) Keys(group string) (keys []string) {
	for _, a := range n.assignmentsIn(group) {
		if a.base != "" {
			keys = append(keys, a.base)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Groups returns the names of the groups, in lower case and in order of name.
func (n *Namelist) Groups() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.groups))
}
