package output

import (
	"io"
	"os"
	"regexp"
)

// savedTextStarts holds, for each extension, what the text of a saved result starts with.
var savedTextStarts = map[string]*regexp.Regexp{
	".json": regexp.MustCompile(`^\s*\{\s*"schema"\s*:\s*\d+\s*,`),
	".csv":  regexp.MustCompile(`^source,time,calendar,region,layer,`),
}

// IsSavedText reports whether a file is JSON or CSV that starts as the results of hsbdiag do.
func IsSavedText(path string) bool {
	start := savedTextStarts[Kind(path)]
	if start == nil {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // Opening a pipe would block.
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It is only read from.
	const enough = 256                  // [bytes]
	text, _ := io.ReadAll(io.LimitReader(file, enough))
	return start.Match(text)
}
