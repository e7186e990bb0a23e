// Package date reads dates and times as people type them.
package date

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chathub/chat"
)

// ErrNotADate is wrapped by the error for text that looks like no date at all.
var ErrNotADate = errors.New("is not a date: write it as 2026-03-01, or with a time as \"2026-03-01 14:30\"")

// Parse reads a date or a time, in now's time zone unless it names one. A date alone is the end of that day. One
// that could be read in two ways is refused, with the spelling to use.
func Parse(text string, now time.Time) (time.Time, error) {
	t, wholeDay, err := parse(text, now)
	if wholeDay {
		t = time.Date(t.Year(), t.Month(), t.Day(), 23, 59, 59, int(time.Second-1), now.Location())
	}
	return t, err
}

// Start is Parse for the moment at which a date begins. It also takes a whole month or year.
func Start(text string, now time.Time) (time.Time, error) {
	if m := match(`(\d{4})(?:[-/. ](0?[1-9]|1[0-2]))?-?`, respell(text)); m != nil {
		return time.Date(number(m[0]), time.Month(max(1, number(m[1]))), 1, 0, 0, 0, 0, now.Location()), nil
	}
	t, wholeDay, err := parse(text, now)
	if wholeDay {
		t = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, now.Location())
	}
	return t, err
}

func parse(text string, now time.Time) (t time.Time, wholeDay bool, err error) {
	spelling := respell(text)
	if spelling == "now" {
		return now, false, nil
	}
	if m := match(`(\d{1,4}) (h|m)(?:our|inute)s? ago`, spelling); m != nil {
		ago, err := time.ParseDuration(m[0] + m[1])
		return now.Add(-ago), false, err
	}
	date, clock := splitClock(spelling)
	if t, err = parseDay(date, now, clock != nil); err == nil && clock != nil {
		t, err = atClock(t, clock, now.Location())
	}
	if err != nil {
		return time.Time{}, false, fmt.Errorf("%q %w", strings.TrimSpace(text), err)
	}
	return t, clock == nil, nil
}

// respell puts a date in lower case and plain punctuation, and a Japanese one into English.
func respell(text string) string {
	text = chat.Fold(text)
	if m := match(`(.*)(午前|午後)(.*)`, text); m != nil {
		text = m[0] + " " + m[2] + m[1]
	}
	if m := match(`\s*(1[0-2]|0?[1-9])月(.*)`, text); m != nil { // with no year, numbers alone would be ambiguous
		text = strings.ToLower(time.Month(number(m[0])).String()) + " " + m[1]
	}
	return strings.Join(strings.Fields(strings.NewReplacer(
		"週間前", " weeks ago ", "日前", " days ago ", "時間前", " hours ago", "分前", " minutes ago",
		"今日", "today ", "一昨日", "2 days ago ", "昨日", "yesterday ", "午前", "am", "午後", "pm",
		"年", "-", "月", "-", "日", " ", "時", ":", "分", ":", "秒", "", "−", "-", "ー", "-", "‐", "-", "–", "-", ",", " ",
	).Replace(text)), " ")
}

// match returns a pattern's groups, or nil. Patterns are compiled as needed, since most runs read no date.
func match(pattern, text string) []string {
	if groups := regexp.MustCompile("^(?:" + pattern + ")$").FindStringSubmatch(text); groups != nil {
		return groups[1:]
	}
	return nil
}

// splitClock takes a time of day off the end: its hour, minute, second, half of the day and zone.
func splitClock(text string) (date string, clock []string) {
	m := match(`(?:(.*?)(?: at | |t|_))??(\d\d?)(?::(\d\d?)?(?::(\d\d?(?:\.\d+)?)?)? ?(am|pm)?| ?(am|pm)) ?(z|utc|[+-]\d\d:?\d\d)?`, text)
	if m == nil {
		return text, nil
	}
	return m[0], []string{m[1], m[2], m[3], m[4] + m[5], m[6]}
}

func atClock(day time.Time, clock []string, zone *time.Location) (time.Time, error) {
	hour, minute, half, offset := number(clock[0]), number(clock[1]), clock[3], strings.ReplaceAll(clock[4], ":", "")
	seconds, _ := time.ParseDuration(cmp.Or(clock[2], "0") + "s")
	if hour > 23 || minute > 59 || seconds >= time.Minute || half != "" && hour > 12 {
		return day, errors.New("has a time of day that does not exist")
	}
	if half != "" {
		if hour %= 12; half == "pm" {
			hour += 12
		}
	}
	if offset == "z" || offset == "utc" {
		zone = time.UTC
	} else if offset != "" {
		t, err := time.Parse("-0700", offset)
		if err != nil {
			return day, errors.New("has a time zone that does not exist")
		}
		_, east := t.Zone()
		zone = time.FixedZone("", east)
	}
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, 0, 0, zone).Add(seconds), nil
}

// parseDay returns a time whose date is the one meant. A time of day with no date is today's.
func parseDay(text string, now time.Time, timed bool) (time.Time, error) {
	if text == "today" || text == "" && timed {
		return now, nil
	}
	if text == "yesterday" {
		return now.AddDate(0, 0, -1), nil
	}
	if m := match(`(\d{1,4}) (day|week)s? ago`, text); m != nil {
		return now.AddDate(0, 0, -number(m[0])*map[string]int{"day": 1, "week": 7}[m[1]]), nil
	}
	const gap, name, nth = ` ?[-/. ] ?`, `([a-z]{3,9})\.?`, `(\d\d?)(?:st|nd|rd|th)?`
	if m := match(`(\d{4})`+gap+`(\d\d?)`+gap+`(\d\d?)\.?|(\d{4})(\d\d)(\d\d)`, text); m != nil {
		return calendarDay(m[0]+m[3], number(m[1]+m[4]), m[2]+m[5], now)
	}
	if m := match(name+gap+nth+`(?:`+gap+`(\d{4}))?`, text); m != nil && monthNamed(m[0]) > 0 {
		return calendarDay(m[2], monthNamed(m[0]), m[1], now)
	}
	if m := match(nth+gap+name+`(?:`+gap+`(\d{4}))?`, text); m != nil && monthNamed(m[1]) > 0 {
		return calendarDay(m[2], monthNamed(m[1]), m[0], now)
	}
	if m := match(`(\d\d?)`+gap+`(\d\d?)`+gap+`(\d{4})`, text); m != nil {
		return yearLast(number(m[0]), number(m[1]), m[2], now)
	}
	return now, ErrNotADate
}

// yearLast reads a date in numbers that Americans write with the month first, and most others with the day first.
func yearLast(a, b int, year string, now time.Time) (time.Time, error) {
	month, day := min(a, b), max(a, b)
	if day <= 12 && month > 0 && month != day {
		return now, fmt.Errorf("could be two dates: write %s-%02d-%02d for %s %[3]d, or %[1]s-%02[3]d-%02[2]d for %[2]d %[5]s",
			year, a, b, time.Month(a), time.Month(b))
	}
	return calendarDay(year, month, strconv.Itoa(day), now)
}

// calendarDay checks a date. With no year, it is the last such day that has come.
func calendarDay(year string, month int, day string, now time.Time) (time.Time, error) {
	y := number(year)
	if year == "" {
		if y = now.Year(); cmp.Or(cmp.Compare(month, int(now.Month())), cmp.Compare(number(day), now.Day())) > 0 {
			y--
		}
	}
	t := time.Date(y, time.Month(month), number(day), 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != number(day) {
		return t, errors.New("is not a day in the calendar: write it as year-month-day, such as 2026-03-01")
	}
	return t, nil
}

// monthNamed takes an English month, or its start, and gives 0 for anything else.
func monthNamed(name string) int {
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), name) {
			return int(m)
		}
	}
	return 0
}

// number reads digits that a pattern has matched. None are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
