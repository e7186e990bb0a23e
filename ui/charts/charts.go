// Package charts draws statistics as lines of text. Size and shade carry every figure, so colour is only a help.
package charts

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"chathub/repo"
	"chathub/ui/term"
	"chathub/ui/theme"
)

// maxWidth is as wide as a chart still reads well.
const maxWidth = 112

// page is the lines drawn so far.
type page struct {
	*theme.Theme
	width int
	lines []string
}

// Draw returns every chart that the statistics have figures for, in lines of at most width cells.
func Draw(s *repo.Stats, width int, t *theme.Theme) []string {
	p := &page{Theme: t, width: min(width, maxWidth)}
	days := activeDays(s)
	if len(days) == 0 {
		p.add("No messages yet.")
		return p.lines
	}
	p.summary(s, days)
	p.calendar(s, days)
	p.months(s, days)
	p.hours(s)
	p.models(s)
	p.sources(s)
	p.tokens(s)
	p.ratings(s)
	return p.lines
}

// activeDays returns the days that have messages, in order.
func activeDays(s *repo.Stats) (days []time.Time) {
	for _, text := range slices.Sorted(maps.Keys(s.Days)) {
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			days = append(days, day)
		}
	}
	return days
}

func (p *page) add(line string) {
	p.lines = append(p.lines, term.Truncate(strings.TrimRight(line, " "), p.width))
}

// heading starts a chart. Its note is left out where it does not fit.
func (p *page) heading(title, note string) {
	p.add("")
	if title = p.Heading.Paint(title); term.Width(title+note)+2 <= p.width {
		title += "  " + p.Faint.Paint(note)
	}
	p.add(title)
}

// flow adds facts side by side, on as many lines as they need.
func (p *page) flow(facts ...string) {
	line := facts[0]
	for _, fact := range facts[1:] {
		if longer := line + p.Faint.Paint(" · ") + fact; term.Width(longer) <= p.width {
			line = longer
			continue
		}
		p.add(line)
		line = fact
	}
	p.add(line)
}

func (p *page) summary(s *repo.Stats, days []time.Time) {
	busiest, streak, longest := days[0], 0, 0
	for i, day := range days {
		if onDay(s, day) >= onDay(s, busiest) {
			busiest = day
		}
		if i > 0 && !days[i-1].AddDate(0, 0, 1).Equal(day) {
			streak = 0
		}
		streak++
		longest = max(longest, streak)
	}
	p.flow(p.Bold.Paint(count(s.Chats, "chat")), p.Bold.Paint(count(s.Messages, "message")),
		count(len(days), "active day"), "since "+days[0].Format("2 Jan 2006"))
	p.flow("longest streak "+count(longest, "day"),
		fmt.Sprintf("busiest day %s (%s)", busiest.Format("2 Jan 2006"), whole(onDay(s, busiest))))
}

func onDay(s *repo.Stats, day time.Time) int {
	return s.Days[day.Format(time.DateOnly)]
}

func whole(n int) string {
	return humanize.Comma(int64(n))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return whole(n) + " " + noun
}

// brief is a number in at most four cells.
func brief(n int) string {
	value := float64(n)
	for _, unit := range []string{"", "k", "M", "G", "T", "P"} {
		switch {
		case value < 9.95 && unit != "":
			return fmt.Sprintf("%.1f%s", value, unit)
		case value < 999.5:
			return fmt.Sprintf("%.0f%s", value, unit)
		}
		value /= 1000
	}
	return fmt.Sprintf("%.0fE", value)
}

// percent never rounds a part to nothing, or to the whole.
func percent(part, total int) string {
	switch share := 100 * float64(part) / float64(max(total, 1)); {
	case part > 0 && share < 1:
		return "<1%"
	case part < total && share > 99:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// ruler is a line of ASCII labels at their places. One that would touch the last, or pass the end, is left out.
type ruler struct {
	text  string
	width int
}

func (r *ruler) put(at int, label string) {
	if (r.text == "" || at > len(r.text)) && at+len(label) <= r.width {
		r.text += strings.Repeat(" ", at-len(r.text)) + label
	}
}
