package cli

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"
)

func init() { register(newPackCommand) }

// newPackCommand is for packInBackground, not for people.
func newPackCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:    "__pack",
		Hidden: true,
		Args:   takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !s.hasRepo() {
				return nil
			}
			r, err := s.repo()
			if err != nil {
				return err
			}
			return r.Maintain(cmd.Context())
		},
	}
}

// packInBackground leaves packing to a process of its own, as git does, so that no command waits for it. The
// process shares no terminal or pipe with this one. If it fails or is killed, the next write starts another.
func (s *session) packInBackground() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	pack := exec.Command(program, "__pack", "--user="+s.config.User, "--config="+os.DevNull)
	pack.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if pack.Start() == nil {
		const gently = 10
		_ = syscall.Setpriority(syscall.PRIO_PGRP, pack.Process.Pid, gently)
	}
}
