package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"chathub/ui/markdown"
	"chathub/ui/term"
	"chathub/ui/theme"
)

func init() { register(newDoctorCommand) }

func newDoctorCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:   "doctor",
		Short: "Check the configuration, repository, backends and terminal",
		Long: `Check the configuration, the repository and its catalog, the backends in use and the terminal, and say how to
mend what is wrong. It sends no prompt and never prints a key. It fails if it finds a problem, but not for a warning.`,
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return s.doctor(cmd.Context()) },
	}, hasJSON, noConfig)
}

// A verdict is how a check came out. A warning is something that chathub works in spite of.
type verdict string

const (
	fine    verdict = "ok"
	warning verdict = "warning"
	problem verdict = "problem"
)

// finding is a row of `doctor --json`.
type finding struct {
	Area   string  `json:"area"`
	Status verdict `json:"status"`
	Text   string  `json:"text"`
	Mend   string  `json:"mend,omitempty"` // what to do, where the text does not say
}

func found(status verdict, format string, args ...any) finding {
	return finding{Status: status, Text: fmt.Sprintf(format, args...)}
}

func (f finding) mend(format string, args ...any) finding {
	f.Mend = fmt.Sprintf(format, args...)
	return f
}

func (s *session) doctor(ctx context.Context) error {
	var all []finding
	tally := map[verdict]int{}
	for _, area := range []struct {
		name        string
		needsConfig bool
		check       func(context.Context) []finding
	}{
		{"configuration", false, s.checkConfig},
		{"repository", true, s.checkRepository},
		{"backends", true, s.checkBackends},
		{"terminal", false, s.checkTerminal},
	} {
		findings := []finding{found(warning, "not checked until the configuration is mended")}
		if s.config != nil || !area.needsConfig {
			findings = area.check(ctx)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range findings {
			findings[i].Area = area.name
			tally[findings[i].Status]++
		}
		if all = append(all, findings...); !s.json {
			s.printFindings(area.name, findings)
		}
	}
	switch {
	case s.json:
		_ = s.printJSON(all) // stdout keeps its error
	case tally[problem] > 0:
		s.printf("Found %s.", count(tally[problem], "problem"))
	case tally[warning] > 0:
		s.printf("No problems, and %s.", count(tally[warning], "warning"))
	default:
		s.printf("No problems.")
	}
	if tally[problem] > 0 {
		return errReported
	}
	return nil
}

func (s *session) printFindings(area string, findings []finding) {
	const indent = "           "
	t := s.theme()
	width, _ := s.stdout.size()
	styles := map[verdict]theme.Style{fine: t.Good, warning: t.Warn, problem: t.Bad}
	s.printLines(t.Bold.Paint(strings.ToUpper(area[:1]) + area[1:]))
	for _, f := range findings {
		text := term.Clean(strings.TrimSuffix(f.Text+": "+f.Mend, ": "))
		lines := strings.Split(text, "\n")
		if s.stdout.terminal {
			lines = markdown.Plain(text, max(width-len(indent), 20))
		}
		s.printLines(styles[f.Status].Paint(term.Fit("  "+string(f.Status), len(indent))) + strings.Join(lines, "\n"+indent))
	}
	s.printLines("")
}
