package namelist

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on the input.
const (
	maxSize   = 4 << 20 // of one file [bytes]
	maxRepeat = 1 << 20 // of a repeat count, and of the magnitude of an index
)

// A Namelist holds the groups of one or more files. A nil *Namelist is empty.
// It is safe for concurrent use.
type Namelist struct {
	groups map[string][]*group // by name in lower case; later ones override
}

// A group is what one file says between &name and its slash.
type group struct {
	assignments []assignment
	err         error // what spoils it
}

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
	p := parser{scanner{file: name, src: lineEnds.Replace(string(text)), line: 1}}
	n := &Namelist{p.groups()}
	if first, _, _ := strings.Cut(p.src, "\n"); strings.Contains(first, "\x00") ||
		len(n.groups) == 0 && strings.Contains(p.src, "\x00") {
		return nil, fmt.Errorf("%s is not a text file: give a namelist, saved as ASCII or UTF-8", name)
	}
	return n, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Load reads files in order, as NEMO reads namelist_ref and then namelist_cfg:
// a later one overrides key by key and element by element.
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
	info, err := os.Stat(path) // before opening, which blocks on a pipe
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

// HasGroup reports whether a file has the group, even empty or spoiled.
func (n *Namelist) HasGroup(group string) bool {
	return n != nil && n.groups[strings.ToLower(group)] != nil
}
