package namelist

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func saveNamelist(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLaterFileOverridesByKeyAndElement(t *testing.T) {
	n, err := Load(
		saveNamelist(t, "ref", "&g nn_a=1 nn_b=2 nn_c=1,2,3,4 sn_a='old',1 /\n&h nn_a=3 /\n&bad nn_a ? /"),
		saveNamelist(t, "cfg", "&g nn_b=20 nn_c=10,,30 sn_a=,2 /\n&i nn_a=4 /\n&bad nn_b=1 /"))
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"nn_a": "1", "nn_b": "20", "nn_c(1)": "10", "nn_c(2)": "2", "nn_c(3)": "30", "nn_c(4)": "4", "sn_a": "old",
	} {
		expectValue(t, n, "g", key, want)
	}
	expectValue(t, n, "h", "nn_a", "3")
	expectValue(t, n, "i", "nn_a", "4")
	_, _, err = n.Int("bad", "nn_a")
	expectMention(t, err, "ref:3:")
}

func TestUTF16IsReadOnlyWithAByteOrderMark(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		var text []byte
		for _, unit := range utf16.Encode([]rune("\ufeff&g\r\n cn_a = 'é'\r\n/\r\n")) {
			text = order.AppendUint16(text, unit)
		}
		expectValue(t, mustParse(t, string(text)), "g", "cn_a", "é")
		_, err := Parse("cfg", text[2:])
		expectMention(t, err, "cfg is not a text file", "UTF-8")
	}
}

func TestLoadRefusesWhatIsNoNamelist(t *testing.T) {
	if _, err := Load(filepath.Join(t.TempDir(), "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	_, err := Load(t.TempDir())
	expectMention(t, err, "not a regular file")
	_, err = Load(saveNamelist(t, "mesh.nc", "CDF\x01\x00\x00&g "))
	expectMention(t, err, "mesh.nc is not a text file")
}

func TestMaxSizeIsTheLargestAccepted(t *testing.T) {
	full := strings.Repeat(" ", maxSize)
	if _, err := Load(saveNamelist(t, "full", full)); err != nil {
		t.Error(err)
	}
	_, err := Load(saveNamelist(t, "over", full+" "))
	expectMention(t, err, "over is larger than 4 MiB")
	_, err = Parse("over", []byte(full+" "))
	expectMention(t, err, "over is larger than 4 MiB")
}
