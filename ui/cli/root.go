// Package cli owns the commands, and is the one place where the parts of chathub are wired together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"chathub/chat/config"
)

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

// What a command may say of itself, as keys of its Annotations.
const (
	hasJSON  = "json"      // it has a --json form
	noConfig = "no-config" // it works even when the configuration does not
)

// commands are added by each cmd_*.go, so that a new command is one new file.
var commands []func(*session) *cobra.Command

func register(build func(*session) *cobra.Command) {
	commands = append(commands, build)
}

// usageError is a mistake on the command line, as opposed to a failure.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// errReported fails a command whose output has already said why.
var errReported = errors.New("failed")

// Run runs a command line and returns its exit status. The example is what `config init` writes.
func Run(args []string, exampleConfig string) int {
	ctx, stop := untilSignalled()
	defer stop()
	s := newSession(exampleConfig)
	root := newRoot(s)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	s.meter.clear()
	if err == nil {
		err = s.stdout.err()
	}
	closeErr := s.close()
	if err == nil {
		err = closeErr
	}

	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // a reader such as head has had all that it wants
		return exitDone
	case misused || !s.started && s.stdout.err() == nil:
		s.warnf("%v\nRun `%s --help` to see how it is used.", err, cmd.CommandPath())
		return exitUsage
	case errors.Is(err, context.Canceled):
		s.warnf("interrupted")
	case !errors.Is(err, errReported):
		s.warnf("%v", err)
	}
	return exitFailed
}

// untilSignalled gives a context that ends on a signal, so that a command can save its work and stop. A second
// ctrl+c kills at once. A closed pipe becomes an error from Write.
func untilSignalled() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	endings := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ended, stop := signal.NotifyContext(context.Background(), endings...)
	ctx, stopInterrupts := signal.NotifyContext(ended, os.Interrupt)
	context.AfterFunc(ctx, stopInterrupts)
	return ctx, stop
}

// Commands is the tree of commands, for writing the man pages.
func Commands() *cobra.Command { return newRoot(newSession("")) }

func newRoot(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "chathub",
		Short: "A terminal chat whose history is a git repository",
		Long: `chathub is a terminal chat whose history is a git repository. With no command, it opens the app.

CHAT is a chat's id, a unique prefix of one, or its exact title. REV is a commit or its prefix, HEAD~N,
or a local date or time such as 2026-03-01 or "2026-03-01 09:30", meaning the last commit by then.`,
		Version:           buildInfo().String(),
		Args:              knownCommand,
		PersistentPreRunE: s.start,
		RunE:              func(cmd *cobra.Command, _ []string) error { return s.runApp(cmd.Context(), "") },

		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetVersionTemplate("{{.Version}}\n")
	flags := root.PersistentFlags()
	flags.StringVar(&s.flags.User, "user", "", "use the chats of the user `NAME`")
	flags.StringVar(&s.flags.Config, "config", "", "read the configuration from `FILE`")
	flags.BoolVar(&s.json, "json", false, "print one JSON document and nothing else")
	completeFlag(root, "user", s.completeUsers)
	for _, build := range commands {
		root.AddCommand(build(s))
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was just added
	help.Args = func(_ *cobra.Command, args []string) error {
		cmd, rest, _ := root.Find(args) // what it cannot find is left in rest
		return knownCommand(cmd, rest)
	}
	mark(help, noConfig)
	return root
}

// knownCommand checks the arguments of a command that takes only the names of other commands.
func knownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	for distance := range 3 { // the nearest names only
		cmd.SuggestionsMinimumDistance = distance
		near := cmd.SuggestionsFor(args[0])
		if len(near) == 0 {
			continue
		}
		return usagef("unknown command %q: did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usagef("unknown command %q", args[0])
}

// takes checks a command's arguments by the names in its usage line. A name in brackets is optional.
func takes(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names):
			return usagef("unexpected argument %q: put quotes round one that has spaces", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return usagef("%s is missing", names[len(args)])
		}
		return nil
	}
}

// mark gives a command the traits hasJSON or noConfig.
func mark(cmd *cobra.Command, traits ...string) *cobra.Command {
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	for _, trait := range traits {
		cmd.Annotations[trait] = "true"
	}
	return cmd
}

// start runs before every command. An error before it sets started is wrong usage.
func (s *session) start(cmd *cobra.Command, _ []string) error {
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return err
	}
	if s.json && cmd.Annotations[hasJSON] == "" {
		return fmt.Errorf("`%s` has no --json form", cmd.CommandPath())
	}
	if err := config.CheckUser(s.flags.User); err != nil && cmd.Flags().Changed("user") {
		return err
	}
	s.started = true
	if cmd.Annotations[noConfig] != "" || cmd.Name() == cobra.ShellCompRequestCmd {
		return nil
	}
	if err := s.configure(); err != nil {
		return err
	}
	for _, warning := range s.config.Warnings {
		s.warnf("warning: %s", warning)
	}
	return nil
}
