package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"chathub/repo"
)

func init() { register(newRestoreCommand) }

func newRestoreCommand(s *session) *cobra.Command {
	var at string
	var all bool
	cmd := mark(&cobra.Command{
		Use:        "restore CHAT",
		SuggestFor: []string{"undo", "undelete", "revert", "checkout"},
		Short:      "Bring back a deleted chat, or an earlier state of one or all",
		Long: `Bring back a deleted chat or, with --at, an earlier state of a chat. With --all, every chat goes back, and
those begun later are deleted. A restore is a new commit, so another restore undoes it.`,
		Example: `  chathub restore "Trip to Kyoto"
  chathub restore 3f9c --at HEAD~2
  chathub restore --all --at 2026-03-01`,
		Args: takes("[CHAT]"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 || all {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			deleted, directive := s.completeListed(cmd, typed, repo.ListQuery{Deleted: true})
			present, _ := s.completeChats(cmd, args, typed)
			return append(deleted, present...), directive
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case all && len(args) > 0:
				return usagef("--all restores every chat, so it takes no CHAT")
			case all && at == "":
				return usagef("--all needs --at, to say how far back to go")
			case all:
				return s.restoreAll(cmd.Context(), at)
			case len(args) == 0:
				return usagef("CHAT is missing: `chathub list --deleted` shows the deleted ones")
			}
			return s.restore(cmd.Context(), args[0], at)
		},
	}, hasJSON)
	s.atFlag(cmd, &at, "go back to the state at `REV`")
	cmd.Flags().BoolVar(&all, "all", false, "restore every chat, and delete those begun later")
	return cmd
}

func (s *session) restore(ctx context.Context, name, rev string) error {
	r, at, err := s.pin(ctx, rev)
	if err != nil {
		return err
	}
	var id string
	if at == "" {
		id, err = r.Find(ctx, name, repo.Scope{Deleted: true})
	} else {
		_, id, err = s.findPastChat(ctx, name, at)
	}
	if err != nil {
		return err
	}
	_, lookErr := r.Load(id)
	before, err := r.Head()
	if err != nil {
		return err
	}
	commit, err := r.Restore(ctx, id, at)
	if err != nil {
		return err
	}
	c, err := r.Load(id)
	switch {
	case err != nil:
		return err
	case at == "":
		return s.report(id, commit, "Restored %s.", named(c))
	case commit == before:
		return s.report(id, commit, "%s is already as it was at %s.", named(c), shortHash(at))
	case errors.Is(lookErr, repo.ErrNotFound):
		return s.report(id, commit, "Restored %s as it was at %s.", named(c), shortHash(at))
	}
	return s.report(id, commit, "Restored %s as it was at %s.\nTo undo that, run `chathub restore %s --at %s~1`",
		named(c), shortHash(at), shellWord(id), undoHash(commit))
}

func (s *session) restoreAll(ctx context.Context, rev string) error {
	r, at, err := s.pin(ctx, rev)
	if err != nil {
		return err
	}
	plan, err := r.PlanRestoreAll(ctx, at)
	if err != nil {
		return err
	}
	commit, err := r.RestoreAll(ctx, at)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			Commit  string `json:"commit"`
			Changed int    `json:"changed"`
			Added   int    `json:"added"`
			Removed int    `json:"removed"`
		}{commit, plan.Changed, plan.Added, plan.Removed})
	case plan == repo.RestorePlan{}:
		s.printf("Every chat is already as it was at %s.", shortHash(at))
	default:
		s.printf("Restored every chat as it was at %s: %d changed, %d came back, %d deleted.\nTo undo that, run `chathub restore --all --at %s~1`",
			shortHash(at), plan.Changed, plan.Added, plan.Removed, undoHash(commit))
	}
	return nil
}

// undoHash is long enough to be the only one in any history, since a person will run it as it stands.
func undoHash(hash string) string { return hash[:min(len(hash), 12)] }
