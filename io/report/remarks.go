package report

import "strings"

// A remark is what a caption says of one series. Its text is a sentence that starts in lower case, or is "".
type remark struct{ label, text string }

// joinRemarks gives each different remark once, after a space. It names the series of one that is not true of all.
func joinRemarks(remarks []remark) (joined string) {
	var texts []string
	labels := map[string][]string{} // by text
	for _, r := range remarks {
		if r.text != "" && labels[r.text] == nil {
			texts = append(texts, r.text)
		}
		labels[r.text] = append(labels[r.text], r.label)
	}
	for _, text := range texts {
		if len(labels[text]) < len(remarks) {
			text = "in " + strings.Join(labels[text], " and ") + ", " + text
		}
		joined += " " + capitalised(text)
	}
	return joined
}
