package namelist

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

func mustParse(t *testing.T, text string) *Namelist {
	t.Helper()
	n, err := Parse("cfg", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// lookUpAsText looks a key up as the type that NEMO's prefix implies, and returns the value as text.
func lookUpAsText(n *Namelist, group, key string) (string, error) {
	switch strings.ToLower(key[:1]) {
	case "l":
		return asText(n.Bool(group, key))
	case "n":
		return asText(n.Int(group, key))
	case "r":
		return asText(n.Float(group, key))
	default:
		return asText(n.Text(group, key))
	}
}

const absent = "(absent)"

func asText[T scalar](v T, found bool, err error) (string, error) {
	if !found {
		return absent, err
	}
	return fmt.Sprint(v), err
}

func expectValue(t *testing.T, n *Namelist, group, key, want string) {
	t.Helper()
	if got, err := lookUpAsText(n, group, key); got != want || err != nil {
		t.Errorf("%s %s = %q, error %v; want %q", group, key, got, err, want)
	}
}

func expectMention(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v; want one that mentions %q", err, part)
		}
	}
}

// legalBodies go inside a group.
var legalBodies = []struct{ body, key, want string }{
	{"NN_A\t=\t7,", "nn_a", "7"},
	{"nn_a = 010101", "NN_A", "10101"},
	{"nn_a = 1 nn_a = -2", "nn_a", "-2"},
	{"nn_a = 1 ! it's nn_a = 2 / &h", "nn_a", "1"},
	{"nn_a\n = ! soon\n +3", "nn_a", "3"},
	{"nn_a = 1,,", "nn_a", "1"},
	{"nn_a = 1*4", "nn_a", "4"},
	{"nn_a = 5, nn_a = ,", "nn_a", "5"},
	{"nn_a = 5, nn_a = 1*", "nn_a", "5"},
	{"nn_a = nn_b = 2", "nn_a", absent},
	{"nn_a = 8, 7*0, 9", "nn_a(8)", "0"},
	{"nn_a = 8, 7*0, 9", "nn_a(9)", "9"},
	{"nn_a = 8, 7*0, 9", "nn_a(10)", absent},
	{"nn_a = 1, , 2* 5", "nn_a(5)", "5"},
	{"nn_a = 1 2\n 3", "nn_a(3)", "3"},
	{"nn_a = 1 nn_a( 02 ) = 6", "nn_a(2)", "6"},
	{"nn_a = 1 nn_a(2) = 6, 7", "nn_a", "1"},
	{"nn_a(2) = 6, 7", "nn_a(3)", "7"},
	{"nn_a(1) = 6", "nn_a", "6"},
	{"nn_a(-1:1) = 4, 5, 6", "nn_a(0)", "5"},
	{"nn_a(:) = 4, 5", "nn_a(2)", "5"},
	{"nn_a(2:6:2) = 4, 5, 6", "nn_a(6)", "6"},
	{"nn_a(2:6:2) = 4, 5, 6", "nn_a(3)", absent},
	{"nn_a(3:1:-1) = 4, 5, 6", "nn_a(1)", "6"},
	{"nn_a(1:2) = 4, 5, 6", "nn_a(3)", absent},
	{"nn_a(1, 2) = 4", "nn_a(1,2)", "4"},
	{"nn_a = 1048576*3", "nn_a(1048576)", "3"},
	{"rn_a = 1800", "rn_a", "1800"},
	{"rn_a = 1.5D3", "rn_a", "1500"},
	{"rn_a = -.5q+1", "rn_a", "-5"},
	{"rn_a = 25.e-2", "rn_a", "0.25"},
	{"rn_a = 2.5-1", "rn_a", "0.25"},
	{"rn_a = 4200._wp", "rn_a", "4200"},
	{"rn_a = -Infinity", "rn_a", "-Inf"},
	{"z = (1.0, -2.0), (3,4) rn_a = 1", "rn_a", "1"},
	{"ln_a = .TRUE.", "ln_a", "true"},
	{"ln_a = .false", "ln_a", "false"},
	{"ln_a = .t.", "ln_a", "true"},
	{"ln_a = F,", "ln_a", "false"},
	{"ln_a = T  f_x = 1", "ln_a", "true"},
	{"ln_a = F  t\n = 1", "ln_a", "false"},
	{"ln_a = F  t(2) = 1 f%x = 2", "ln_a", "false"},
	{"ln_a = t = 1", "ln_a", absent},
	{"ln_a = T F T", "ln_a(2)", "false"},
	{"cn_a = './'", "cn_a", "./"},
	{`cn_a = " it's ! &h /  "`, "cn_a", " it's ! &h /"},
	{"cn_a = 'it''s'", "cn_a", "it's"},
	{"cn_a = ''", "cn_a", ""},
	{"cn_a = 2*'x'", "cn_a(2)", "x"},
	{"cn_a = 'two\n lines'", "cn_a", "two lines"},
	{"cn_a = \"\x01\xff\x00z\x00 \x00\"", "cn_a", "\x01\xff\x00z"},
	{"cn_a = 'caf\xe9' ! \xb0C", "cn_a", "caf\xe9"},
	{"cn_a = 'voilà' ! “so”", "cn_a", "voilà"},
	{"\u00a0nn_a\u00a0=\xa04\u00a0", "nn_a", "4"},
	{"sn_a = 'file', -1., 'var', .true., ''", "sn_a", "file"},
	{"sn_a = 'file' sn_a = , 12", "sn_a", "file"},
	{"sn_a = 'file', -1", "sn_a%clname", absent},
	{"SN_A%CLNAME = 'file'", "sn_a%clname", "file"},
	{"sn_a(1) = 'age', 'long name'", "sn_a(1)", "age"},
	{"sn_a(1) = 'age', 'long name'", "sn_a(2)", absent},
	{"sn_a(2) % clname = 'x'", "sn_a(2)%clname", "x"},
	{"nn_b = many nn_a = 1", "nn_a", "1"},
}

func TestLegalSyntaxIsRead(t *testing.T) {
	for _, c := range legalBodies {
		t.Run(c.body, func(t *testing.T) {
			n := mustParse(t, "&g\n"+c.body+"\n nn_last = 99\n/\n")
			expectValue(t, n, "g", c.key, c.want)
			expectValue(t, n, "g", "nn_last", "99")
		})
	}
}

// groupSpellings all set nn_a to 1 in g, and nn_b to 2 in h.
var groupSpellings = []string{
	"&g nn_a=1/&h nn_b=2/",
	"&G, nn_a=1 / end of g\n  &H! why\nnn_b=2,/",
	"$g nn_a=1 $end\n$h nn_b=2$END",
	"$g nn_a=1 $\n&h nn_b=2 &end",
	"it's a title, by R&D\n&g nn_a=1 /\nnn_a = 5 \"\n&h nn_b=2 /",
	"!&g nn_a=5 /\n&gg nn_a=6 /\n&g nn_a=1 /\n&h nn_b=2 /",
	"&g nn_a=1 /\n&g nn_a=5 nn_b=5 /\n&g ??? /\n&h nn_b=2 /",
	"&g\n nn_a=1\n  &h\n nn_b=2",
	"&g ! a\r nn_a=1\r/\r&h\r\n nn_b=2\r\n/\r\n\x1a",
	"\ufeff&g nn_a=1 /\n&h\u00a0nn_b=2 /",
}

func TestGroupsAreFoundHoweverWritten(t *testing.T) {
	for _, text := range groupSpellings {
		t.Run(text, func(t *testing.T) {
			n := mustParse(t, text)
			expectValue(t, n, "g", "nn_a", "1")
			expectValue(t, n, "g", "nn_b", absent)
			expectValue(t, n, "H", "nn_b", "2")
			if !n.HasGroup("G") || n.HasGroup("end") {
				t.Error("want group g, and none called end")
			}
		})
	}
}

var brokenLines = []struct{ line, remedy string }{
	{"nn_x 3", "key = value"},
	{"f_x 3", "key = value"},
	{"nn_x == 3", "key = value"},
	{"nn_x = 3nn_y = 4", "key = value"},
	{"nn_x = $FIRST_STEP", "key = value"},
	{"rn_x = 1800 s", "key = value"},
	{"# nn_x = 3", "comment with !"},
	{"cn_x = 'open", "close the text"},
	{"cn_x = 'it's'", "double any '"},
	{"cn_x = 'half’", "straight '"},
	{"cn_x = “smart”", "straight quotes"},
	{"cn_x = \x91smart\x92", "straight quotes"},
	{"rn_x = −1", "plain signs"},
	{"rn_x = 1/3", "one number"},
	{"rn_x = 3600 / 2", "one number"},
	{"z = (1.0, 2.0", "complex"},
	{"nn_x = 0*1", "1 to 1048576"},
	{"nn_x = 1048577*1", "1 to 1048576"},
	{"nn_x = 99999999999999999999*1", "1 to 1048576"},
	{"nn_x(1048577) = 1", "up to 1048576"},
	{"nn_x(1:2:0) = 1", "first:last:step"},
	{"nn_x() = 1", "first:last:step"},
}

func TestSyntaxErrorAffectsOnlyTheKeysThatItMayHide(t *testing.T) {
	for _, c := range brokenLines {
		t.Run(c.line, func(t *testing.T) {
			for _, rest := range []string{"\n cn_dir = '/'\n/", ""} {
				n := mustParse(t, "&f nn_a = 1 /\r\n&g\n ln_a = T\n "+c.line+rest+"\n&h cn_b = '/b' /\n")
				_, err := lookUpAsText(n, "g", faultyKey.FindString(c.line))
				expectMention(t, err, "cfg:4:", fmt.Sprintf("%q", c.line), c.remedy, "&g")
				expectValue(t, n, "g", "ln_a", "true")
				expectValue(t, n, "g", "ln_b", absent)
				expectValue(t, n, "f", "nn_a", "1")
				expectValue(t, n, "h", "cn_b", "/b")
				if rest != "" && !strings.Contains(c.remedy, "one number") {
					expectValue(t, n, "g", "cn_dir", "/")
				}
			}
		})
	}
}

var faultyKey = regexp.MustCompile(`\w+`)

// A quadratic parser would need minutes for these inputs. A linear one needs a moment.
func TestRepetitiveInputTakesLinearTime(t *testing.T) {
	for _, unit := range []string{
		"&g x='", "&g x=''' ", "&g x=\"\n", "&g ? ", "&a",
		"t ", "t%", "t(", "(1) ", "t\n!\n", ",", " ", "1048576*1 ", "'\na", "x=./a ", "?\n", "x='\n", "x=1,",
	} {
		start := time.Now()
		n := mustParse(t, "&g x="+strings.Repeat(unit, maxSize/4/len(unit))+"\n&h nn_a=1 /")
		expectValue(t, n, "h", "nn_a", "1")
		if took := time.Since(start); took > 20*time.Second {
			t.Errorf("repeating %q took %v", unit, took)
		}
	}
}

// FuzzNothingHidesALaterGroup also checks that no text or key panics.
func FuzzNothingHidesALaterGroup(f *testing.F) {
	for _, c := range legalBodies {
		f.Add("&g "+c.body+" /", c.key)
	}
	for _, c := range brokenLines {
		f.Add("&g "+c.line, "nn_x(1)")
	}
	for _, text := range groupSpellings {
		f.Add(text, "nn_a")
	}
	f.Fuzz(func(t *testing.T, text, key string) {
		_, _ = Parse("cfg", []byte(text))
		if strings.Contains(strings.ToLower(text), "sentinel") || len(text) > maxSize/2 {
			t.Skip()
		}
		n := mustParse(t, "\n"+text+"\n&sentinel nn_a = 7 /")
		expectValue(t, n, "sentinel", "nn_a", "7")
		_, _, _ = n.Bool("g", key)
		_, _, _ = n.Int("g", key)
		_, _, _ = n.Float("g", key)
		_, _, _ = n.Text("g", key)
	})
}
