package cli

import (
	"cmp"
	"net"

	"github.com/spf13/cobra"

	"chathub/ui/httpapi"
)

func init() { register(newServeCommand) }

func newServeCommand(s *session) *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer and record the chats of Open WebUI or any OpenAI client",
		Long: `Answer and record the chats of Open WebUI or any OpenAI client.

Give the client http://127.0.0.1:8787/v1 as its base URL. An address that is not loopback needs a key, from
CHATHUB_SERVE_KEY or from key under [serve] in the configuration. A line for each request goes to stderr.`,
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			address := cmp.Or(listen, s.config.Serve.Listen)
			if _, _, err := net.SplitHostPort(address); err != nil {
				return usagef("--listen must be an address and a port, such as 127.0.0.1:8787")
			}
			l, err := httpapi.Listen(address, s.config.Serve.Key)
			if err != nil {
				return err
			}
			s.warnf("serving http://%s/v1 and recording in %s; ctrl+c stops", l.Addr(), s.config.Home)
			return httpapi.New(s.config, s.backends, s.stderr).Serve(cmd.Context(), l)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "listen on `ADDR`, an address and a port (default 127.0.0.1:8787)")
	return cmd
}
