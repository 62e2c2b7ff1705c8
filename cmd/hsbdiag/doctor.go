package main

import "github.com/hsbdiag/hsbdiag/internal/command/doctor"

type doctorCommand struct {
	Format *string `placeholder:"table|json" help:"What to print (default: table)."`
}

func (c *doctorCommand) Run(s *session) error {
	if err := s.configure(&commonFlags{Format: c.Format}); err != nil {
		return err
	}
	r := doctor.Examine()
	if !r.Healthy {
		s.exit = exitFail
	}
	show(s, r, doctor.Write)
	return nil
}
