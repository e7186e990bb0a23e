package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"chathub/chat/importer"
	"chathub/repo"
)

func init() { register(newImportCommand) }

func newImportCommand(s *session) *cobra.Command {
	var o repo.ImportOptions
	cmd := mark(&cobra.Command{
		Use:   "import PATH...",
		Short: "Import exports of ChatGPT, Claude, Open WebUI, Gemini, DeepSeek or Grok",
		Long: "Import exports of ChatGPT, Claude, Open WebUI, Gemini, DeepSeek, Grok or chathub, each as its zip, its\n" +
			"folder or its JSON file. Importing again only adds what is new, and undoes nothing that was done here.",
		Example: "  chathub import --attachments ~/Downloads/export.zip",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("import needs the PATH of an export")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return s.importAll(cmd.Context(), args, o) },
	}, hasJSON)
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "only say what would be imported")
	cmd.Flags().BoolVar(&o.Attachments, "attachments", false, "store the attached files too, and not only their names")
	return cmd
}

func (s *session) importAll(ctx context.Context, paths []string, o repo.ImportOptions) error {
	r, err := s.repo()
	if err != nil {
		return err
	}
	report, err := r.Import(ctx, paths, o)
	for _, warning := range report.Warnings {
		s.warnf("%s", warning)
	}
	if s.json {
		if printErr := s.printJSON(struct {
			Added     int             `json:"added"`
			Updated   int             `json:"updated"`
			Unchanged int             `json:"unchanged"`
			Skipped   []importer.Skip `json:"skipped"`
		}{report.Added, report.Updated, report.Unchanged, append([]importer.Skip{}, report.Skipped...)}); err == nil {
			err = printErr
		}
		return err
	}
	for _, skip := range report.Skipped {
		s.printf("skipped %s: %s", skip.Item, skip.Reason)
	}
	if len(report.Sources) > 0 {
		s.printImport(report, o)
	}
	return err
}

func (s *session) printImport(r repo.ImportReport, o repo.ImportOptions) {
	counts := "%s: %d added, %d updated, %d unchanged, %d skipped"
	if o.DryRun {
		counts = "%s: %d to add, %d to update, %d unchanged, %d to skip"
	}
	from := english.WordSeries(r.Sources, "and")
	if !r.First.IsZero() {
		from += ", " + r.First.Local().Format(time.DateOnly) + " to " + r.Last.Local().Format(time.DateOnly)
	}
	s.printf(counts, from, r.Added, r.Updated, r.Unchanged, len(r.Skipped))
	if r.Attachments > 0 && !o.Attachments {
		s.printf("The export has %s (%s). Add --attachments to store the files too.",
			count(r.Attachments, "attachment"), humanize.Bytes(uint64(r.AttachmentBytes)))
	}
}
