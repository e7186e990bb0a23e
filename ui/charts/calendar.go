package charts

import (
	"slices"
	"strings"
	"time"

	"chathub/repo"
)

const (
	weekdayWidth = 4
	weeksInYear  = 53
)

// shades run from a quiet day to a busy one.
var shades = [...]string{"░", "▒", "▓", "█"}

// calendar draws a column for each week, up to the last that has a message. Cells are two wide, and so square, if
// that still shows a year or all that there is.
func (p *page) calendar(s *repo.Stats, days []time.Time) {
	last := days[len(days)-1]
	room := max(p.width-weekdayWidth, 1)
	span := int((monday(last).Unix()-monday(days[0]).Unix())/(7*24*60*60)) + 1
	cell := 1
	if room/2 >= min(span, weeksInYear) {
		cell = 2
	}
	weeks := min(room/cell, max(span, weeksInYear))
	first := monday(last).AddDate(0, 0, -7*(weeks-1))
	shade := shader(s, slices.DeleteFunc(slices.Clone(days), first.After))

	p.heading("Messages by day", first.Format("2 Jan 2006")+" to "+last.Format("2 Jan 2006"))
	months := ruler{width: p.width}
	for week := range weeks {
		if sunday := first.AddDate(0, 0, 7*week+6); sunday.Day() <= 7 {
			months.put(weekdayWidth+week*cell, sunday.Format("Jan"))
		}
	}
	p.add(p.Faint.Paint(months.text))
	for weekday, name := range []string{"Mon", "", "Wed", "", "Fri", "", "Sun"} {
		var row strings.Builder
		row.WriteString(p.Faint.Paint((name + "    ")[:weekdayWidth]))
		for day := first.AddDate(0, 0, weekday); !day.After(last); day = day.AddDate(0, 0, 7) {
			if n := onDay(s, day); n > 0 {
				row.WriteString(p.Good.Paint(strings.Repeat(shade(n), cell)))
			} else {
				row.WriteString(p.Border.Paint("·") + strings.Repeat(" ", cell-1))
			}
		}
		p.add(row.String())
	}
	p.add(strings.Repeat(" ", weekdayWidth) + p.Faint.Paint("less ") + p.Border.Paint("·") + " " +
		p.Good.Paint(strings.Join(shades[:], " ")) + p.Faint.Paint(" more"))
}

// shader shades by a day's rank among the different counts, so that one very busy day does not fade all the rest.
func shader(s *repo.Stats, days []time.Time) func(messages int) string {
	counts := make([]int, len(days))
	for i, day := range days {
		counts[i] = onDay(s, day)
	}
	slices.Sort(counts)
	counts = slices.Compact(counts)
	return func(messages int) string {
		rank, _ := slices.BinarySearch(counts, messages)
		return shades[((rank+1)*len(shades)-1)/len(counts)]
	}
}

func monday(day time.Time) time.Time {
	return day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
}
