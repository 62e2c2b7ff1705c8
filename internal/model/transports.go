package model

// A Face is a side of a column.
type Face int

// The faces that belong to column (i, j): those of U(i, j) and V(i, j).
const (
	East Face = iota + 1
	North
)

// GapsByQuantity holds a list of gaps for each quantity.
type GapsByQuantity [NumQuantities][]Gap

// Transports returns the depth-integrated lateral transports that go with the
// series, and what is wrong with those that it lacks. Only the search for a leak
// needs them, so a fault in their files shows here and not before.
func (s *Series) Transports() ([]*Flux, GapsByQuantity, error) {
	if s.findTransports == nil {
		return nil, GapsByQuantity{}, nil
	}
	return s.findTransports()
}

func (a *assembler) transports() (found []*Flux, gaps GapsByQuantity, err error) {
	for _, row := range meanings {
		if row.face == 0 || a.voc.waived(row.role) {
			continue
		}
		switch f, gap, err := a.readFlux(a.voc.rows[row.role]); {
		case err != nil:
			return nil, gaps, err
		case f == nil:
			gaps[row.quantity] = append(gaps[row.quantity], gap)
		default:
			found = append(found, f)
		}
	}
	return found, gaps, nil
}
