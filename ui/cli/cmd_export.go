package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/export"
	"chathub/ui/term"
)

func init() { register(newExportCommand) }

func newExportCommand(s *session) *cobra.Command {
	var format, out string
	var overwrite bool
	cmd := &cobra.Command{
		Use:   "export [CHAT...] --format md|html|jsonl|csv [--out PATH]",
		Short: "Write chats as Markdown, HTML, JSON Lines or CSV",
		Long: `Write the named chats, or all of them, to stdout or to --out.

Markdown and HTML show the current thread. JSON Lines has every chat whole, and import takes it back.
CSV has a row for each message on any branch. In a folder, Markdown and HTML get a file for each chat.`,
		Example: `  chathub export "Learning Python" --out python.html
  chathub export --format md --out notes/
  chathub export --format jsonl > chats.jsonl`,
		ValidArgsFunction: s.completeAnyChat,
		RunE: func(cmd *cobra.Command, names []string) error {
			format, err := exportFormat(format, out)
			if err != nil {
				return err
			}
			src, err := s.exportSource(cmd.Context(), names)
			switch {
			case err != nil:
				return err
			case out == "" || out == "-":
				return s.exportToStdout(cmd.Context(), format, src)
			}
			// What --out means must not depend on how many chats there happen to be.
			if len(names) == 0 && export.IsFolder(out, format, true) {
				out = strings.TrimSuffix(out, "/") + "/"
			}
			return s.exportToPath(cmd.Context(), out, format, src, overwrite)
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "write `FORMAT`: md, html, jsonl or csv (default: the extension of --out)")
	cmd.Flags().StringVar(&out, "out", "", "write to the file or folder `PATH`")
	cmd.Flags().BoolVar(&overwrite, "overwrite", false, "replace files that exist")
	completeFlag(cmd, "format", cobra.FixedCompletions(export.Formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func exportFormat(flag, out string) (string, error) {
	format, choices := flag, strings.Join(export.Formats, ", ")
	if flag == "" {
		format = strings.TrimPrefix(filepath.Ext(out), ".")
	}
	switch format = strings.ToLower(format); {
	case slices.Contains(export.Formats, format):
		return format, nil
	case flag == "":
		return "", usagef("--format is missing: choose one of %s", choices)
	}
	return "", usagef("%q is not a format: choose one of %s", flag, choices)
}

// exportSource is the named chats, each once, or else all of them with the latest first.
func (s *session) exportSource(ctx context.Context, names []string) (src export.Source, err error) {
	r, err := s.repo()
	if err != nil {
		return src, err
	}
	seen := map[string]bool{}
	add := func(id string) {
		if !seen[id] {
			src.IDs, seen[id] = append(src.IDs, id), true
		}
	}
	for _, name := range names {
		id, err := r.Find(ctx, name, repo.Scope{})
		if err != nil {
			return src, err
		}
		add(id)
	}
	if len(names) == 0 {
		all, err := r.List(ctx, repo.ListQuery{})
		if err != nil {
			return src, err
		}
		for _, c := range all {
			add(c.ID)
		}
	}
	src.Load, src.Attachment = r.Load, r.Attachment
	return src, nil
}

// exportToStdout gives a pipe the exact bytes, and a terminal none that it would obey.
func (s *session) exportToStdout(ctx context.Context, format string, src export.Source) error {
	if s.meter.clear(); !s.stdout.terminal {
		return export.Write(ctx, s.stdout, format, src)
	}
	var text bytes.Buffer
	err := export.Write(ctx, &text, format, src)
	s.stdout.print(term.Clean(text.String()))
	return err
}

func (s *session) exportToPath(ctx context.Context, path, format string, src export.Source, overwrite bool) error {
	counted, tried, read := src, 0, 0
	counted.Load = func(id string) (*chat.Chat, error) {
		tried++
		s.meter.show("exporting", int64(tried), int64(len(src.IDs)))
		c, err := src.Load(id)
		if err == nil {
			read++
		}
		return c, err
	}
	written, err := export.ToPath(ctx, path, format, counted, overwrite)
	if len(written) == 1 {
		path = written[0]
	}
	if len(written) > 0 || err == nil {
		s.printf("Exported %s to %s", count(read, "chat"), term.CleanLine(path))
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: pick another --out, or add --overwrite", err)
	}
	return err
}
