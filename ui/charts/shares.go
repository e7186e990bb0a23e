package charts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chathub/repo"
)

// maxRows is how long a table may be. Its last row then sums the rest.
const maxRows = 10

// leading returns the shares that have any size, the largest first.
func leading(all []repo.Share, size func(repo.Share) int) []repo.Share {
	shares := slices.DeleteFunc(slices.Clone(all), func(s repo.Share) bool { return size(s) <= 0 })
	slices.SortStableFunc(shares, func(a, b repo.Share) int { return cmp.Compare(size(b), size(a)) })
	for i := range shares {
		shares[i].Name = cmp.Or(shares[i].Name, "(not recorded)")
	}
	if len(shares) <= maxRows {
		return shares
	}
	rest := repo.Share{Name: fmt.Sprintf("%d others", len(shares)-maxRows+1)}
	for _, s := range shares[maxRows-1:] {
		rest.Add(s.Counts)
	}
	return append(shares[:maxRows-1], rest)
}

func (p *page) models(s *repo.Stats) {
	var rows []row
	for _, m := range leading(s.Models, func(m repo.Share) int { return m.Replies }) {
		rows = append(rows, row{m.Name, []string{whole(m.Replies), percent(m.Replies, s.Replies)},
			p.bar(float64(m.Replies), float64(s.Replies))})
	}
	if len(rows) > 0 {
		p.heading("Replies by model", whole(s.Replies)+" in all")
		p.table(rows)
	}
}

func (p *page) sources(s *repo.Stats) {
	var rows []row
	for _, from := range leading(s.Sources, func(from repo.Share) int { return from.Messages }) {
		rows = append(rows, row{from.Name, []string{whole(from.Messages), percent(from.Messages, s.Messages)},
			p.bar(float64(from.Messages), float64(s.Messages))})
	}
	if len(rows) > 0 {
		p.heading("Messages by source", "where each chat began")
		p.table(rows)
	}
}

func (p *page) tokens(s *repo.Stats) {
	models := leading(s.Models, func(m repo.Share) int { return m.Input + m.Output })
	if len(models) == 0 {
		return
	}
	fastest := slices.MaxFunc(models, func(a, b repo.Share) int { return cmp.Compare(a.Speed(), b.Speed()) }).Speed()
	rows := []row{{figures: []string{p.Faint.Paint("in"), p.Faint.Paint("out"), p.Faint.Paint("tok/s")}}}
	for _, m := range models {
		speed := "-"
		if m.MS > 0 {
			speed = fmt.Sprintf("%.1f", m.Speed())
		}
		rows = append(rows, row{m.Name, []string{brief(m.Input), brief(m.Output), speed}, p.bar(m.Speed(), fastest)})
	}
	p.heading("Tokens and speed", fmt.Sprintf("%s in and %s out, where recorded", brief(s.Input), brief(s.Output)))
	p.table(rows)
}

func (p *page) ratings(s *repo.Stats) {
	rows := []row{{figures: []string{p.Faint.Paint("up"), p.Faint.Paint("down"), p.Faint.Paint("liked")}}}
	for _, m := range leading(s.Models, func(m repo.Share) int { return m.Up + m.Down }) {
		rows = append(rows, row{m.Name, []string{whole(m.Up), whole(m.Down), percent(m.Up, m.Up+m.Down)}, func(cells int) string {
			up := (cells*m.Up + m.Up + m.Down - 1) / (m.Up + m.Down)
			up = min(up, cells-min(m.Down, 1))
			return p.Good.Paint(strings.Repeat("━", up)) + p.Bad.Paint(strings.Repeat("·", cells-up))
		}})
	}
	if len(rows) > 1 {
		p.heading("Ratings by model", "━ up  · down")
		p.table(rows)
	}
}
