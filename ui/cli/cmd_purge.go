package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"chathub/repo/remote"
)

func init() { register(newPurgeCommand) }

func newPurgeCommand(s *session) *cobra.Command {
	var yes, erase bool
	cmd := &cobra.Command{
		Use:        "purge CHAT",
		SuggestFor: []string{"erase"},
		Short:      "Erase a chat from all history, for good",
		Args: func(cmd *cobra.Command, args []string) error {
			if erase {
				return takes()(cmd, args)
			}
			return takes("CHAT")(cmd, args)
		},
		ValidArgsFunction: s.completeAnyChat,
		RunE: func(cmd *cobra.Command, args []string) error {
			if erase {
				return s.erase(cmd.Context())
			}
			return s.purge(cmd.Context(), args[0], yes)
		},
	}
	cmd.Flags().BoolVar(&erase, "erase", false, "with no CHAT: erase what no ref reaches, after deleting the refs that a purge named")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask for the title")
	return cmd
}

func (s *session) purge(ctx context.Context, name string, yes bool) error {
	r, id, err := s.findPastChat(ctx, name, "")
	if err != nil {
		return err
	}
	plan, err := remote.PlanPurge(ctx, r, id)
	if err != nil {
		return err
	}
	s.printf("%s", plan.Notice())
	if !yes {
		if !interactive() {
			return errors.New("nothing was purged: run it in a terminal, or add --yes")
		}
		answer, err := s.prompt(ctx, "To go ahead, type its title:")
		if err != nil {
			return err
		} else if !plan.Confirms(answer) {
			return errors.New("that is not the title, so nothing was purged")
		}
	}
	purged, err := remote.Purge(ctx, r, id)
	if err == nil {
		s.printf("%s", purged)
	}
	return err
}

func (s *session) erase(ctx context.Context) error {
	r, err := s.repo()
	if err != nil {
		return err
	}
	if err := remote.Erase(ctx, r); err != nil {
		return err
	}
	s.printf("Erased all that no ref reaches.")
	return nil
}
