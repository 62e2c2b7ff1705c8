package ocean

// GapOfPart returns the gap of tracers that cover only a part of the ocean, given what shows that.
func GapOfPart(why string) Gap {
	return Gap{Term: "the rest of the ocean", Certain: true, Why: why, Remedy: "give the tracers of the whole ocean"}
}

// WhyPart says what shows that the states are, or seem to be, a part of a larger ocean. It returns "" if nothing does.
func (s *Series) WhyPart() string {
	if s.WhyCut == "" && s.MayBeCut != nil {
		return s.MayBeCut.Why
	}
	return s.WhyCut
}
