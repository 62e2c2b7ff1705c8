package namelist

import (
	"slices"
	"testing"
)

func TestAKeyThatAFaultMayHideIsAnError(t *testing.T) {
	for _, body := range []string{
		"ln_a T",
		"ln_a = F\n ln_a : T",
		"# ln_a = T",
		"cn_x = 'open  ln_a = T",
		"nn_x = 3ln_a = T",
		"nn_x 3\n junk ln_a = T",
		"ln_\u200ba = T",
		"rn_x = 1/3\n ln_a = T",
		"ln_a =\n yes",
	} {
		t.Run(body, func(t *testing.T) {
			_, _, err := mustParse(t, "&g\n"+body+"\n/").Bool("g", "ln_a")
			expectMention(t, err, "cfg:", "&g")
		})
	}
}

func TestAKeyThatAFaultCannotHideIsRead(t *testing.T) {
	for _, body := range []string{
		"CN_DIR = ./rst_in/      \n     ,\n LN_A = T,",
		"CN_DIR = /scratch/my run/a   ,\n LN_A = T,",
		"CN_DIR = ./   , LN_A = T,",
		"CN_DIR = 2001/01   ,\n LN_A = T,",
		"cn_dir = data/in\n ln_a = T",
		"ln_a = T\n nn_x 3 ! as for ln_a = F",
		"ln_a = T\n ln_a_too F",
		"ln_a F\n ln_a = T",
		"ln_a = T\n rn_x = 1/3",
		"ln_a = T\n nn_x 3 /\n ln_a = F",
	} {
		t.Run(body, func(t *testing.T) { expectValue(t, mustParse(t, "&g\n"+body+"\n/"), "g", "ln_a", "true") })
	}
}

func TestTextNeedsNoQuotesOnlyAsFortranWritesIt(t *testing.T) {
	n := mustParse(t, "&G\n CN_DIR = ./rst/   ,\n SN_A%CLDES = coupled   ,\n cn_x = ./rst/\n/")
	expectValue(t, n, "g", "cn_dir", "./rst/")
	expectValue(t, n, "g", "sn_a%cldes", "coupled")
	_, _, err := n.Text("g", "cn_x")
	expectMention(t, err, "cfg:4: cn_x", "in quotes")
}

func TestGroupsAndKeysAreListedOnceInOrder(t *testing.T) {
	n := mustParse(t, "&H nn_b(2) = 1, NN_A = 2, nn_b = 3 /\n&g /")
	got := slices.Concat(n.Groups(), n.Keys("h"), n.Keys("g"))
	if !slices.Equal(got, []string{"g", "h", "nn_a", "nn_b"}) {
		t.Errorf("got %q", got)
	}
}
