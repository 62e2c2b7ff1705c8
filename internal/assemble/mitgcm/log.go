package mitgcm

import (
	"bufio"
	"io"
	"maps"
	"os"
	"regexp"
	"strings"
)

var (
	processPrefix = regexp.MustCompile(`^\(PID\.TID \d+\.\d+\) ?`)
	copiedFile    = regexp.MustCompile(`^// Parameter file "(.*)"`)
	statedName    = regexp.MustCompile(`^ *(\w+) *= */\*`) // Its value is on the next line.
)

// endOfSetup starts a line that comes after all the parameters.
const endOfSetup = "// End of Model config. summary"

// readLog takes the stated values from a standard output, and adds its copy of each file to some texts. It takes
// nothing from one that ends before the parameters do.
func (p *parameters) readLog(path string, texts map[string]string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	const mostBytes = 64 << 20
	stated, copies, isWhole := parseLog(io.LimitReader(file, mostBytes))
	if isWhole {
		p.logPath, p.stated, p.paths = path, stated, append(p.paths, path)
		maps.Copy(texts, copies)
	}
	return nil
}

func parseLog(log io.Reader) (stated, copies map[string]string, isWhole bool) {
	stated, copies = map[string]string{}, map[string]string{}
	var file, name string
	var copied strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		line := processPrefix.ReplaceAllString(lines.Text(), "")
		if words := strings.Fields(line); name != "" && len(words) > 2 && words[1] == "@" { // as in "8 @ 1800."
			stated[name] = strings.TrimSuffix(words[2], ",")
		} else if name != "" && len(words) > 0 {
			stated[name] = strings.TrimSuffix(words[0], ",")
		}
		name = ""
		if match := statedName.FindStringSubmatch(line); match != nil {
			name = strings.ToLower(match[1])
		} else if match := copiedFile.FindStringSubmatch(line); match != nil {
			file = match[1]
			copied.Reset()
		} else if text, isCopy := strings.CutPrefix(line, ">"); isCopy {
			copied.WriteString(text + "\n")
			copies[file] = copied.String()
		} else if strings.HasPrefix(line, endOfSetup) {
			return stated, copies, true
		}
	}
	return stated, copies, false
}
