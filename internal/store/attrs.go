package store

// Attrs holds attributes by name.
type Attrs map[string]Attr

// An Attr is the value of an attribute. It holds either numbers or text. A file may store the text as characters or
// as strings.
type Attr struct {
	Type    Type
	Text    string
	Numbers []float64
}

// Text returns a text attribute.
func Text(text string) Attr { return Attr{Type: Char, Text: text} }

// Numbers returns a numeric attribute.
func Numbers(t Type, values ...float64) Attr { return Attr{Type: t, Numbers: values} }

// Text returns a text attribute without its padding. It returns "" if there is no such attribute.
func (a Attrs) Text(name string) string { return a[name].Text }

// Number returns the first value of a numeric attribute.
func (a Attrs) Number(name string) (float64, bool) {
	if numbers := a[name].Numbers; len(numbers) > 0 {
		return numbers[0], true
	}
	return 0, false
}

// Fill returns the number that marks the unwritten values of a variable that has these attributes and the type t.
func (a Attrs) Fill(t Type) float64 {
	if fill, declared := a.Number("_FillValue"); declared {
		return fill
	}
	return t.DefaultFill()
}
