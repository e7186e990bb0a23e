package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/diff"
)

func init() { register(newDiffCommand) }

func newDiffCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "diff CHAT REV [REV]",
		Short: "Show what changed in a chat, message by message",
		Long:  "Show what changed in a chat from one REV to another, or with one REV, from then until now.",
		Example: `  chathub diff 3f9c 2026-03-01
  chathub diff 3f9c 7c1e2aa~1 7c1e2aa`,
		Args: takes("CHAT", "REV", "[REV]"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 || len(args) == 2 {
				return s.completeCommits(cmd, args, typed)
			}
			return s.completeChats(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return s.diff(cmd.Context(), args[0], args[1:]) },
	}
}

func (s *session) diff(ctx context.Context, name string, revs []string) error {
	r, err := s.repo()
	if err != nil {
		return err
	}
	var commits [2]string // "" is now
	for i, rev := range revs {
		c, err := r.Resolve(ctx, rev)
		if err != nil {
			return err
		}
		commits[i] = c.Hash
	}
	_, id, err := s.findPastChat(ctx, name, commits[0])
	if errors.Is(err, repo.ErrNotFound) && commits[1] != "" {
		_, id, err = s.findPastChat(ctx, name, commits[1])
	}
	if err != nil {
		return err
	}
	var versions [2]*chat.Chat // nil where the chat did not exist
	for i, commit := range commits {
		if versions[i], err = loadVersion(r, id, commit); err != nil && !errors.Is(err, repo.ErrNotFound) {
			return err
		}
	}
	if versions == [2]*chat.Chat{} {
		s.warnf("chat %s did not exist at either time: `chathub log %s` lists its commits", id, shellWord(id))
		return errReported
	}
	width, _ := s.stdout.size()
	s.printLines(diff.Lines(versions[0], versions[1], width, s.theme())...)
	return nil
}
