package cli

import (
	"context"

	"github.com/spf13/cobra"

	"chathub/ui/term"
)

func init() { register(newModelsCommand) }

func newModelsCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:   "models",
		Short: "List the models of the backends in use",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			models, failures := s.findModels(cmd.Context())
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			for _, err := range failures {
				s.warnf("warning: %v", err)
			}
			if s.json {
				return s.printJSON(models)
			}
			for _, model := range models {
				s.printLines(term.CleanLine(model))
			}
			return nil
		},
	}, hasJSON)
}

// findModels lists every model as backend/model, with an error for each backend that did not answer.
func (s *session) findModels(ctx context.Context) (models []string, failures []error) {
	for _, offer := range s.backends.Offers(ctx) {
		if models = append(models, offer.Models...); offer.Err != nil {
			failures = append(failures, offer.Err)
		}
	}
	return models, failures
}
