package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// Schema is the version of the saved formats.
const Schema = 1

// WriteObject writes a struct as one JSON object whose first key is the schema.
// If the struct cannot be encoded, it writes nothing.
func WriteObject[T any](w io.Writer, object T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(object); err != nil {
		return err
	}
	afterBrace := text.Bytes()[1:]
	separator := ","
	if string(afterBrace) == "}\n" { // The struct has no keys.
		separator = "\n"
	}
	if _, err := fmt.Fprintf(w, "{\n  \"schema\": %d%s", Schema, separator); err != nil {
		return err
	}
	_, err := w.Write(afterBrace)
	return err
}
