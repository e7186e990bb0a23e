package cli

import (
	"github.com/spf13/cobra"

	"chathub/repo"
	"chathub/ui/charts"
)

func init() { register(newStatsCommand) }

func newStatsCommand(s *session) *cobra.Command {
	return mark(&cobra.Command{
		Use:   "stats",
		Short: "Chart your use over time, by model and by source",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := s.repo()
			if err != nil {
				return err
			}
			s.takeHandEdits(cmd.Context(), r)
			stats, err := r.Stats(cmd.Context())
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(newStatsDocument(stats))
			}
			width, _ := s.stdout.size()
			s.printLines(charts.Draw(stats, width, s.theme())...)
			return nil
		},
	}, hasJSON)
}

// statsDocument is `stats --json`. Every by_ key maps to a count of messages.
type statsDocument struct {
	Chats      int                   `json:"chats"`
	Messages   int                   `json:"messages"`
	Alternates int                   `json:"alternates"`
	ByModel    map[string]int        `json:"by_model"`
	ByMonth    map[string]int        `json:"by_month"`
	BySource   map[string]int        `json:"by_source"`
	ByHour     [24]int               `json:"by_hour"`
	ByDay      map[string]int        `json:"by_day"`
	Models     map[string]modelUsage `json:"models"`
}

type modelUsage struct {
	Input  int     `json:"input"`
	Output int     `json:"output"`
	Speed  float64 `json:"tokens_per_second,omitzero"`
	Up     int     `json:"up"`
	Down   int     `json:"down"`
}

func newStatsDocument(s *repo.Stats) statsDocument {
	d := statsDocument{Chats: s.Chats, Messages: s.Messages, Alternates: s.Alternates, ByMonth: s.Months, ByHour: s.Hours,
		ByDay: s.Days, ByModel: map[string]int{}, BySource: map[string]int{}, Models: map[string]modelUsage{}}
	for _, m := range s.Models {
		if m.Name != "" {
			d.ByModel[m.Name], d.Models[m.Name] = m.Messages, modelUsage{m.Input, m.Output, m.Speed(), m.Up, m.Down}
		}
	}
	for _, source := range s.Sources {
		d.BySource[source.Name] = source.Messages
	}
	return d
}
