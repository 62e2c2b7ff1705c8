package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// Schema is the version of the saved formats.
const Schema = 1

// WriteObject writes a struct as one JSON object that starts with the schema.
func WriteObject[T any](w io.Writer, object T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(object); err != nil {
		return err
	}
	rest := "," + text.String()[1:]
	if rest == ",}\n" {
		rest = "\n}\n"
	}
	_, err := fmt.Fprintf(w, "{\n  \"schema\": %d%s", Schema, rest)
	return err
}
