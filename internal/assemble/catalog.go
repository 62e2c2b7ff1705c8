package assemble

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// formatByName returns the format that a file's name shows.
func (c Catalog) formatByName(path string) (store.Format, bool) {
	for _, format := range c.Formats {
		if format.Match(path) {
			return format, true
		}
	}
	return store.Format{}, false
}

func (c Catalog) hasKnownName(path string) bool {
	_, known := c.formatByName(path)
	return known
}

// formatOf returns the format that a file's name or its first bytes show. If neither does, it
// returns the first format, which will say what is wrong with the file.
func (c Catalog) formatOf(path string) (format store.Format, known bool) {
	if format, known := c.formatByName(path); known {
		return format, true
	}
	for _, format := range c.Formats {
		if format.Recognise != nil && format.Recognise(path) {
			return format, true
		}
	}
	return c.Formats[0], false
}

// mainFile returns the file that stands for all those of a dataset, given any of them.
func (c Catalog) mainFile(path string) string {
	if format, known := c.formatByName(path); known && format.Main != nil {
		return format.Main(path)
	}
	return path
}

// subfoldersOf is [FileRules.Subfolders] for all the models.
func (c Catalog) subfoldersOf(folder string, listings *Listings) (subfolders []string) {
	for _, m := range c.Models {
		if m.Files.Subfolders != nil {
			subfolders = append(subfolders, m.Files.Subfolders(folder, listings)...)
		}
	}
	return subfolders
}

// stem returns the name of a file, without its directory and its format's extension.
func (c Catalog) stem(path string) string {
	name := filepath.Base(path)
	if format, known := c.formatByName(name); known {
		return format.Stem(name)
	}
	return name
}

// describeFormats words the files that can be read, as in "NetCDF file (*.nc)".
func (c Catalog) describeFormats() string {
	var kinds []string
	for _, format := range c.Formats {
		kinds = append(kinds, fmt.Sprintf("%s file (%s)", format.Name, format.Pattern))
	}
	return strings.Join(kinds, " or ")
}

func (c Catalog) anyRuleMatches(name string, rule func(FileRules) *regexp.Regexp) bool {
	return slices.ContainsFunc(c.Models, func(m *Model) bool {
		pattern := rule(m.Files)
		return pattern != nil && pattern.MatchString(name)
	})
}

func (c Catalog) namesMesh(name string) bool {
	return c.anyRuleMatches(name, func(r FileRules) *regexp.Regexp { return r.Mesh })
}

func (c Catalog) namesRestart(name string) bool {
	return c.anyRuleMatches(name, func(r FileRules) *regexp.Regexp { return r.Restart })
}

func (c Catalog) namesDump(name string) bool {
	return c.anyRuleMatches(name, func(r FileRules) *regexp.Regexp { return r.Dump })
}

func (c Catalog) namesInput(stem string) bool {
	return slices.ContainsFunc(c.Models, func(m *Model) bool { return m.Files.Input != nil && m.Files.Input(stem) })
}

// meshPart is [FileRules.MeshPart] for all the models. A file that is no part stands for itself.
func (c Catalog) meshPart(stem string) (mesh string, isPart bool) {
	for _, m := range c.Models {
		if m.Files.MeshPart == nil {
			continue
		}
		if mesh, isPart := m.Files.MeshPart(stem); isPart {
			return mesh, true
		}
	}
	return stem, false
}
