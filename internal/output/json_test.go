package output

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestObjectWithNoKeysIsStillJSON(t *testing.T) {
	var text, compact bytes.Buffer
	if err := WriteObject(&text, struct{}{}); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&compact, text.Bytes()); err != nil || compact.String() != `{"schema":1}` {
		t.Errorf("got %s (%v)", text.String(), err)
	}
}
