package main

import "github.com/hsbdiag/hsbdiag/internal/command/doctor"

type doctorCommand struct {
	Format *string `placeholder:"table|json" help:"How to print (default: table)."`
}

func (c *doctorCommand) Run(s *session) error {
	if err := s.configure(&commonFlags{Format: c.Format}); err != nil {
		return err
	}
	findings := doctor.Examine()
	if !findings.Healthy {
		s.exitCode = exitFail
	}
	show(s, findings, doctor.Write)
	return nil
}
