package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"chathub/repo"
	"chathub/ui"
)

func init() { register(newOpenCommand) }

func newOpenCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:               "open CHAT",
		Short:             "Open the app on a chat",
		Args:              takes("CHAT"),
		ValidArgsFunction: s.completeChats,
		RunE:              func(cmd *cobra.Command, args []string) error { return s.runApp(cmd.Context(), args[0]) },
	}
}

// runApp shows the app, on a chat or for "" on a new one, and again for each user whom the person switches to.
func (s *session) runApp(ctx context.Context, name string) error {
	if !interactive() || !s.stdout.terminal {
		return errors.New("the app needs a terminal: in a script or a pipe, use `chathub ask`")
	}
	for {
		o, err := s.appOptions(ctx, name)
		if err != nil {
			return err
		}
		user, err := ui.Run(o)
		if user == "" || err != nil {
			return err
		}
		if err := s.close(); err != nil {
			return err
		}
		s.opened, s.config.User, name = nil, user, ""
	}
}

func (s *session) appOptions(ctx context.Context, name string) (o ui.Options, err error) {
	o = ui.Options{Config: s.config, Backends: s.backends}
	if o.Repo, err = s.repo(); err != nil || name == "" {
		return o, err
	}
	id, err := o.Repo.Find(ctx, name, repo.Scope{})
	if err == nil {
		o.Chat, err = o.Repo.Load(id)
	}
	s.meter.clear()
	return o, err
}
