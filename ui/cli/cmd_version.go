package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set for a release, with -ldflags "-X chathub/ui/cli.version=1.2.3".
var version string

func init() { register(newVersionCommand) }

func newVersionCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:   "version",
		Short: "Print the version and how it was built",
		Args:  takes(),
		RunE: func(*cobra.Command, []string) error {
			if s.json {
				return s.printJSON(buildInfo())
			}
			s.printf("%s", buildInfo())
			return nil
		},
	}, hasJSON, noConfig)
}

type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func buildInfo() build {
	b := build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	return b
}

func (b build) String() string {
	if b.Commit == "" {
		return fmt.Sprintf("chathub %s, %s, %s", b.Version, b.Go, b.Platform)
	}
	return fmt.Sprintf("chathub %s, commit %.7s, %s, %s", b.Version, b.Commit, b.Go, b.Platform)
}
