package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"chathub/chat/config"
)

func init() { register(newConfigCommand) }

func newConfigCommand(s *session) *cobra.Command {
	cmd := mark(&cobra.Command{
		Use:   "config",
		Short: "Set up the configuration file",
		Args:  knownCommand,
		RunE:  func(*cobra.Command, []string) error { return usagef("say what to do: `chathub config init`") },
	}, noConfig)
	cmd.AddCommand(mark(&cobra.Command{
		Use:   "init",
		Short: "Write a configuration file that explains every key",
		Args:  takes(),
		RunE:  func(*cobra.Command, []string) error { return s.initConfig() },
	}, hasJSON, noConfig))
	return cmd
}

func (s *session) initConfig() error {
	_, path, err := config.Locate(s.flags)
	if err != nil {
		return err
	}
	switch err := createPrivate(path, s.exampleConfig); {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s already exists: edit it, or move it away to start again", path)
	case err != nil:
		return fmt.Errorf("cannot write the configuration: %w", err)
	case s.json:
		return s.printJSON(map[string]string{"path": path})
	}
	s.printf("Wrote %s", path)
	return nil
}

// createPrivate writes a new file that only its owner can read, since keys may go into it.
func createPrivate(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
